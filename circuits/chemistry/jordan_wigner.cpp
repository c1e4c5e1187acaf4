// With E_pq the move of an electron from orbital q to p,
//   H = core + sum (h_pq - sum_r (pr|rq) / 2) E_pq + sum (pq|rs) E_pq E_rs / 2.
// E_pq is half of a hopping minus i times a current. Real integrals pair hoppings with hoppings and currents
// with currents, and only as anticommutators, so all arithmetic is real. For real orbitals the currents
// cancel.
#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/core.h>

#include <ketwarp/molecule.hpp>

#include "circuits/chemistry/determinants.hpp"
#include "circuits/chemistry/integrals.hpp"
#include "circuits/chemistry/pauli_algebra.hpp"
#include "circuits/chemistry/spin.hpp"

namespace ketwarp {
namespace {

using namespace detail;

// Between orbitals p >= q. Of the four terms of each kind, the first two are for spin up.
struct Move {
  int p = 0;
  int q = 0;
  std::array<MaskedTerm, 4> hopping = {};
  std::array<MaskedTerm, 4> current = {};
};

Move move_between(int p, int q, const SpinLayout& layout) {
  Move move = {p, q};
  for (int spin = 0; spin < 2; ++spin) {
    const int to = layout.qubit(p, spin);
    const int from = layout.qubit(q, spin);
    std::ranges::copy(hopping(to, from), move.hopping.begin() + (2 * spin));
    if (p != q) std::ranges::copy(current(to, from), move.current.begin() + (2 * spin));
  }
  return move;
}

void add_one_body(std::vector<MaskedTerm>& terms, const Molecule& molecule, const Move& move) {
  for (int k = 0; k < 4; ++k) {
    const int spin = k / 2;
    double weight = molecule.one_body[one_body_index(molecule, spin, move.p, move.q)];
    for (int r = 0; r < molecule.orbitals; ++r)
      weight -= molecule.two_body[two_body_index(molecule, spin, spin, {move.p, r, r, move.q})] / 2;
    terms.push_back({move.hopping[k].x, move.hopping[k].z, weight * move.hopping[k].coefficient});
  }
}

void add_two_body(std::vector<MaskedTerm>& terms, const Molecule& molecule, const Move& a, const Move& b) {
  const double share = &a == &b ? 0.25 : 0.5;
  for (int i = 0; i < 4; ++i) {
    for (int k = 0; k < 4; ++k) {
      const double along = molecule.two_body[two_body_index(molecule, i / 2, k / 2, {a.p, a.q, b.p, b.q})];
      const double against = molecule.two_body[two_body_index(molecule, i / 2, k / 2, {a.q, a.p, b.p, b.q})];
      if (against != -along)
        add_symmetric_product(terms, a.hopping[i], b.hopping[k], share * (against + along));
      if (against != along)
        add_symmetric_product(terms, a.current[i], b.current[k], share * (against - along));
    }
  }
}

void check(const Molecule& molecule) {
  const auto require = [](bool holds, std::string_view what) {
    if (!holds) throw Error(ErrorKind::invalid_input, fmt::format("a molecule needs {}", what));
  };
  const int n = molecule.orbitals;
  require(n >= 1 && n <= kMaxOrbitals, fmt::format("1 to {} orbitals, not {}", kMaxOrbitals, n));
  require(
      molecule.one_body.size() == one_body_size(molecule) &&
          molecule.two_body.size() == two_body_size(molecule),
      fmt::format("{} one-body and {} two-body integrals", one_body_size(molecule), two_body_size(molecule)));
  const std::vector<int>& labels = molecule.orbital_symmetries;
  require(labels.empty() || (labels.size() == one_body_size(molecule) / n &&
                             std::ranges::all_of(labels, [](int label) { return label >= 1 && label <= 8; })),
          "a symmetry from 1 to 8 for each orbital, or none at all");
  require(molecule.electrons.value_or(0) >= 0 && molecule.electrons.value_or(0) <= 2 * n,
          "at most two electrons for each orbital");
  require(!molecule.reference || (molecule.reference->up | molecule.reference->down) <= bits_below(n),
          "a reference within its orbitals");
  const auto agree = [](double a, double b) {
    return std::abs(a) < kLargestIntegral && std::abs(a - b) <= 1e-8 * std::max(1.0, std::abs(a));
  };
  bool is_hermitian = agree(molecule.core_energy, molecule.core_energy);
  for (int pq = 0; pq < n * n; ++pq) {
    const auto [p, q] = std::div(pq, n);
    for (const auto& [first, second] : {std::pair(0, 0), {0, 1}, {1, 1}}) {
      is_hermitian &= agree(molecule.one_body[one_body_index(molecule, second, p, q)],
                            molecule.one_body[one_body_index(molecule, second, q, p)]);
      for (int rs = 0; rs < n * n; ++rs) {
        const auto [r, s] = std::div(rs, n);
        const double integral = molecule.two_body[two_body_index(molecule, first, second, {p, q, r, s})];
        is_hermitian &=
            agree(integral, molecule.two_body[two_body_index(molecule, first, second, {q, p, s, r})]) &&
            agree(integral, molecule.two_body[two_body_index(molecule, second, first, {r, s, p, q})]);
      }
    }
  }
  require(is_hermitian, "finite integrals with h_pq = h_qp and (pq|rs) = (qp|sr) = (rs|pq)");
}

std::optional<Determinant> lowest_of(const Molecule& molecule, const PauliSum& sum,
                                     const SpinLayout& layout) {
  if (!molecule.electrons) return std::nullopt;
  const std::optional occupied =
      lowest_determinant(sum, {.qubits = layout.qubits,
                               .electrons = molecule.electrons,
                               .spin = molecule.spin.value_or(*molecule.electrons % 2),
                               .spin_order = layout.order,
                               .conserves_total_spin = !molecule.unrestricted});
  if (!occupied) return std::nullopt;
  Determinant determinant;
  for (int orbital = 0; orbital < molecule.orbitals; ++orbital) {
    determinant.up |= ((*occupied >> layout.qubit(orbital, 0)) & 1) << orbital;
    determinant.down |= ((*occupied >> layout.qubit(orbital, 1)) & 1) << orbital;
  }
  return determinant;
}

}  // namespace

Hamiltonian jordan_wigner(Molecule molecule, SpinOrder order) {
  check(molecule);
  const SpinLayout layout = {2 * molecule.orbitals, order};
  std::vector<MaskedTerm> terms = {{.coefficient = molecule.core_energy}};
  std::vector<Move> moves;
  for (int p = 0; p < molecule.orbitals; ++p) {
    for (int q = 0; q <= p; ++q)
      add_one_body(terms, molecule, moves.emplace_back(move_between(p, q, layout)));
  }
  for (std::size_t pq = 0; pq < moves.size(); ++pq) {
    for (std::size_t rs = 0; rs <= pq; ++rs) add_two_body(terms, molecule, moves[pq], moves[rs]);
  }
  Hamiltonian mapped = {.sum = to_sum(std::move(terms)),
                        .qubits = layout.qubits,
                        .electrons = molecule.electrons,
                        .spin_order = order};
  if (!molecule.reference) molecule.reference = lowest_of(molecule, mapped.sum, layout);
  mapped.molecule = std::make_shared<const Molecule>(std::move(molecule));
  return mapped;
}

}  // namespace ketwarp
