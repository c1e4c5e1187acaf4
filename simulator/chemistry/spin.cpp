#include <array>
#include <cstdint>

#include <fmt/format.h>
#include <ketwarp/chemistry.hpp>
#include <ketwarp/error.hpp>

namespace ketwarp {
namespace {

void check_modes(int qubits) {
  constexpr int kWidestSum = 64;
  if (qubits >= 0 && qubits <= kWidestSum) return;
  throw Error(ErrorKind::invalid_input,
              fmt::format("an observable has 0 to {} qubits, not {}", kWidestSum, qubits));
}

// The occupation of a mode is (1 - Z) / 2.
void add_occupation(PauliSum& sum, int mode, double weight) {
  sum.add({.coefficient = weight / 2}).add({.z = std::uint64_t{1} << mode, .coefficient = -weight / 2});
}

// The x, y and z components, of two terms each. An orbital's two modes are neighbours, so no Z lies between.
std::array<std::array<PauliTerm, 2>, 3> orbital_spin(int orbital) {
  const std::uint64_t up = std::uint64_t{1} << (2 * orbital);
  const std::uint64_t down = up << 1;
  const std::uint64_t both = up | down;
  return {{{{{both, 0, 0.25}, {both, both, 0.25}}},
           {{{both, up, 0.25}, {both, down, -0.25}}},
           {{{0, down, 0.25}, {0, up, -0.25}}}}};
}

void add_spin_product(PauliSum& sum, int orbital, int other) {
  const auto left = orbital_spin(orbital);
  const auto right = orbital_spin(other);
  for (std::size_t axis = 0; axis < left.size(); ++axis) {
    for (const PauliTerm& a : left.at(axis)) {
      for (const PauliTerm& b : right.at(axis))
        sum.add({a.x | b.x, a.z | b.z, 2 * a.coefficient * b.coefficient});
    }
  }
}

}  // namespace

PauliSum electron_number(int qubits) {
  check_modes(qubits);
  PauliSum sum;
  for (int mode = 0; mode < qubits; ++mode) add_occupation(sum, mode, 1);
  return sum;
}

PauliSum spin_z(int qubits) {
  check_modes(qubits);
  PauliSum sum;
  for (int mode = 0; mode < qubits; ++mode) add_occupation(sum, mode, mode % 2 == 0 ? 0.5 : -0.5);
  return sum;
}

PauliSum spin_squared(int qubits) {
  check_modes(qubits);
  if (qubits % 2 != 0)
    throw Error(ErrorKind::invalid_input,
                fmt::format("spin needs two qubits for each orbital, not {} in all", qubits));
  PauliSum sum;
  for (int orbital = 0; orbital < qubits / 2; ++orbital) {
    // 3/4 where the orbital holds one electron.
    sum.add({.coefficient = 0.375}).add({.z = std::uint64_t{3} << (2 * orbital), .coefficient = -0.375});
    for (int other = 0; other < orbital; ++other) add_spin_product(sum, orbital, other);
  }
  return sum;
}

}  // namespace ketwarp
