#include "simulator/spaces/reference/state_operations.hpp"

#include <array>
#include <bit>
#include <cmath>

#include "simulator/spaces/reference/product.hpp"

namespace ketwarp::detail {
namespace {

using Index = std::uint64_t;
// A sum of 2^30 doubles would lose more than the 1e-12 that the reference promises.
using WideComplex = std::complex<long double>;

HostComplex at(const Eigen::VectorXcd& state, Index index) { return state[static_cast<Eigen::Index>(index)]; }
HostComplex& at(Eigen::VectorXcd& state, Index index) { return state[static_cast<Eigen::Index>(index)]; }

// Visits each index in `where` whose bits under `cleared` are 0.
template <typename Visit>
void for_each_index(const Eigen::VectorXcd& state, Subspace where, Index cleared, const Visit& visit) {
  const Index fixed = where.mask | cleared;
  // Setting the fixed bits before adding 1 carries the count across them.
  for (Index free = 0; free < static_cast<Index>(state.size()); free = ((free | fixed) + 1) & ~fixed) {
    visit(free | where.value);
  }
}

// offsets[k] has the bits of k, spread over the targets.
std::vector<Index> spread(std::span<const int> targets) {
  std::vector<Index> offsets(Index{1} << targets.size());
  for (Index k = 0; k < offsets.size(); ++k) {
    for (std::size_t t = 0; t < targets.size(); ++t)
      offsets[k] |= ((k >> t) & 1U) << static_cast<unsigned>(targets[t]);
  }
  return offsets;
}

// Visits each index in `where` with that entry of matrix * state. It may change the entry in `state`.
template <typename Visit>
void for_each_product_entry(const Eigen::VectorXcd& state, const Matrix& matrix, std::span<const int> targets,
                            Subspace where, const Visit& visit) {
  const std::vector<Index> offsets = spread(targets);
  std::vector<HostComplex> group(matrix.order);
  for_each_index(state, where, offsets.back(), [&](Index base) {
    for (std::size_t k = 0; k < matrix.order; ++k) group[k] = at(state, base | offsets[k]);
    for (std::size_t row = 0; row < matrix.order; ++row) {
      HostComplex sum = 0;
      for (std::size_t column = 0; column < matrix.order; ++column)
        sum += matrix(row, column) * group[column];
      visit(base | offsets[row], sum);
    }
  });
}

// Entry `index` of P |ket>. Since Y = i X Z, P is X^x Z^z times i for each Y.
HostComplex pauli_entry(PauliMasks pauli, const Eigen::VectorXcd& ket, Index index) {
  constexpr std::array<HostComplex, 4> kPowersOfI = {{{1, 0}, {0, 1}, {-1, 0}, {0, -1}}};
  const Index source = index ^ pauli.x;
  const int quarter_turns = std::popcount(pauli.x & pauli.z) + (2 * std::popcount(source & pauli.z));
  return kPowersOfI.at(quarter_turns % 4) * at(ket, source);
}

// Visits each pair of basis states with T |source> = sign |target>.
template <typename Visit>
void for_each_move(const Eigen::VectorXcd& state, Ladders ladders, Index z, Subspace where,
                   const Visit& visit) {
  for_each_index(state, where, ladders.raised | ladders.lowered, [&](Index rest) {
    visit(rest | ladders.lowered, rest | ladders.raised, std::popcount(rest & z) % 2 == 0 ? 1.0 : -1.0);
  });
}

}  // namespace

void apply_matrix(Eigen::VectorXcd& state, const Matrix& matrix, std::span<const int> targets,
                  Subspace where) {
  for_each_product_entry(state, matrix, targets, where,
                         [&](Index index, HostComplex entry) { at(state, index) = entry; });
}

HostComplex matrix_element(const Eigen::VectorXcd& bra, const Matrix& matrix, std::span<const int> targets,
                           Subspace where, const Eigen::VectorXcd& ket) {
  WideComplex sum = 0;
  for_each_product_entry(ket, matrix, targets, where,
                         [&](Index index, HostComplex entry) { sum += std::conj(at(bra, index)) * entry; });
  return HostComplex(sum);
}

void apply_rotation(Eigen::VectorXcd& state, PauliMasks pauli, double angle, Subspace where) {
  const double cosine = std::cos(angle / 2);
  const HostComplex minus_i_sine(0, -std::sin(angle / 2));
  const auto rotated = [&](Index index) {
    return (cosine * at(state, index)) + (minus_i_sine * pauli_entry(pauli, state, index));
  };
  // P pairs each index with index ^ x. Clearing one bit of x visits each pair once.
  for_each_index(state, where, std::bit_floor(pauli.x), [&](Index index) {
    const HostComplex first = rotated(index);
    const HostComplex second = rotated(index ^ pauli.x);
    at(state, index) = first;
    at(state, index ^ pauli.x) = second;
  });
}

HostComplex pauli_element(const Eigen::VectorXcd& bra, PauliMasks pauli, Subspace where,
                          const Eigen::VectorXcd& ket) {
  WideComplex sum = 0;
  for_each_index(ket, where, 0,
                 [&](Index index) { sum += std::conj(at(bra, index)) * pauli_entry(pauli, ket, index); });
  return HostComplex(sum);
}

void apply_excitation(Eigen::VectorXcd& state, Ladders ladders, std::uint64_t z, double angle,
                      Subspace where) {
  const double cosine = std::cos(angle / 2);
  const double sine = std::sin(angle / 2);
  for_each_move(state, ladders, z, where, [&](Index source, Index target, double sign) {
    const HostComplex before = at(state, source);
    at(state, source) = (cosine * before) - (sign * sine * at(state, target));
    at(state, target) = (cosine * at(state, target)) + (sign * sine * before);
  });
}

HostComplex excitation_element(const Eigen::VectorXcd& bra, Ladders ladders, std::uint64_t z, Subspace where,
                               const Eigen::VectorXcd& ket) {
  WideComplex sum = 0;
  for_each_move(ket, ladders, z, where, [&](Index source, Index target, double sign) {
    sum += sign *
           ((std::conj(at(bra, target)) * at(ket, source)) - (std::conj(at(bra, source)) * at(ket, target)));
  });
  return HostComplex(sum);
}

void add_pauli_product(Eigen::VectorXcd& sum, double coefficient, PauliMasks pauli,
                       const Eigen::VectorXcd& ket) {
  for_each_index(ket, {}, 0,
                 [&](Index index) { at(sum, index) += coefficient * pauli_entry(pauli, ket, index); });
}

double reference_product(const PauliSum& hamiltonian, std::span<const HostComplex> ket,
                         std::span<HostComplex> product) {
  const Eigen::VectorXcd vector = Eigen::Map<const Eigen::VectorXcd>(ket.data(), std::ssize(ket));
  Eigen::VectorXcd sum = Eigen::VectorXcd::Zero(vector.size());
  for (const MaskedTerm& term : hamiltonian.masks())
    add_pauli_product(sum, term.coefficient, {term.x, term.z}, vector);
  Eigen::Map<Eigen::VectorXcd>(product.data(), sum.size()) = sum;
  return pauli_element(vector, {}, {}, sum).real();
}

}  // namespace ketwarp::detail
