#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <ketwarp/chemistry.hpp>
#include <ketwarp/error.hpp>

#include "circuits/chemistry/determinants.hpp"
#include "kernels/body/arithmetic.hpp"

namespace ketwarp {
namespace {

using namespace detail;

// A mode's spin, and its place among the occupied or the empty ones of that spin.
struct Mode {
  int spin = 0;
  std::int64_t place = 0;
};

class AmplitudeTables {
 public:
  AmplitudeTables(const Reference& reference, const ClusterAmplitudes& given)
      : spins_{reference.sector.qubits, *reference.sector.spin_order},
        occupied_(mask_of(reference.occupied)),
        is_restricted_(given.singles.size() == 1) {
    for (int spin = 0; spin < 2; ++spin)
      singles_[spin] =
          checked(given.singles[is_restricted_ ? 0 : spin], {count(spin, true), count(spin, false)});
    for (int block = 0; block < 3; ++block) {
      const int first = block / 2;
      const int second = (block + 1) / 2;
      doubles_[block] =
          checked(given.doubles[is_restricted_ ? 0 : block],
                  {count(first, true), count(second, true), count(first, false), count(second, false)});
    }
  }

  [[nodiscard]] double of(const Excitation& excitation) const {
    Mode i = mode(excitation.from.front());
    Mode a = mode(excitation.to.front());
    if (excitation.from.size() == 1) return entry(singles_[i.spin], {i, a});
    Mode j = mode(excitation.from.back());
    Mode b = mode(excitation.to.back());
    // The tables have the up electron first.
    const double sign = (i.spin > j.spin) == (a.spin > b.spin) ? 1 : -1;
    if (i.spin > j.spin) std::swap(i, j);
    if (a.spin > b.spin) std::swap(a, b);
    const Array& table = doubles_[i.spin + j.spin];
    return sign * (entry(table, {i, j, a, b}) -
                   (is_restricted_ && i.spin == j.spin ? entry(table, {i, j, b, a}) : 0));
  }

 private:
  [[nodiscard]] std::uint64_t modes(int spin, bool occupied) const {
    return (spin == 0 ? spins_.up_qubits() : spins_.down_qubits()) & (occupied ? occupied_ : ~occupied_);
  }
  [[nodiscard]] std::int64_t count(int spin, bool occupied) const {
    return std::popcount(modes(spin, occupied));
  }
  [[nodiscard]] Mode mode(int qubit) const {
    const int spin = has_bit(spins_.up_qubits(), qubit) ? 0 : 1;
    return {spin, std::popcount(modes(spin, has_bit(occupied_, qubit)) & bits_below(qubit))};
  }

  static Array checked(const Array& table, const std::vector<std::int64_t>& shape) {
    if (table.shape() == shape && table.dtype() == DType::float64) return table.to(Device::cpu()).copy();
    throw Error(
        ErrorKind::invalid_input,
        fmt::format("this reference takes cluster amplitudes of float64 and shape ({}), not of {} and ({})",
                    fmt::join(shape, ", "), to_string(table.dtype()), fmt::join(table.shape(), ", ")));
  }
  static double entry(const Array& table, const std::vector<Mode>& indices) {
    std::int64_t at = 0;
    for (std::size_t axis = 0; axis < indices.size(); ++axis)
      at += indices[axis].place * table.strides()[axis];
    return static_cast<const double*>(table.data())[at];
  }

  SpinLayout spins_;
  std::uint64_t occupied_;
  bool is_restricted_;
  std::array<Array, 2> singles_;
  std::array<Array, 3> doubles_;
};

}  // namespace

std::vector<double> uccsd_parameters(const Reference& reference, const ClusterAmplitudes& amplitudes) {
  const std::size_t singles = amplitudes.singles.size();
  if (singles < 1 || singles > 2 || amplitudes.doubles.size() != (2 * singles) - 1 ||
      !reference.sector.spin_order) {
    throw Error(ErrorKind::invalid_input,
                "cluster amplitudes are one t1 and one t2, or two and three, for a Hamiltonian that "
                "conserves each spin");
  }
  const AmplitudeTables tables(reference, amplitudes);
  std::vector<double> parameters;
  for (const Excitation& excitation : singles_and_doubles(reference))
    parameters.push_back(tables.of(excitation));
  return parameters;
}

}  // namespace ketwarp
