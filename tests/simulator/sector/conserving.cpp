#include "tests/simulator/sector/conserving.hpp"

#include <algorithm>
#include <bit>
#include <numbers>
#include <numeric>

#include <fmt/core.h>
#include <Eigen/QR>

namespace ketwarp::test {

Filling Filling::of_spins(int orbitals, SpinOrder order, int up, int down) {
  Filling filling = {{{}, {}}, {up, down}};
  for (int qubit = 0; qubit < 2 * orbitals; ++qubit)
    filling.kinds[order == SpinOrder::interleaved ? qubit % 2 : qubit / orbitals].push_back(qubit);
  return filling;
}

Filling Filling::of_chain(int qubits, int ones) {
  Filling filling = {{std::vector<int>(qubits)}, {ones}};
  std::iota(filling.kinds[0].begin(), filling.kinds[0].end(), 0);
  return filling;
}

int Filling::qubits() const { return static_cast<int>(kinds.size() * kinds[0].size()); }

std::vector<double> ConservingInputs::parameters() {
  std::vector<double> values(kParameters);
  for (double& value : values) value = 3 * number();
  return values;
}

std::vector<int> ConservingInputs::draw_pairs(const Filling& filling, int& pairs) {
  std::vector<std::vector<int>> left = filling.kinds;
  for (std::vector<int>& kind : left) std::ranges::shuffle(kind, random_);
  std::vector<int> qubits;
  for (int k = 0; k < pairs; ++k) {
    std::vector<int>& kind = left[below(left.size())];
    if (kind.size() < 2) continue;
    qubits.insert(qubits.end(), kind.end() - 2, kind.end());
    kind.resize(kind.size() - 2);
  }
  pairs = static_cast<int>(qubits.size()) / 2;
  for (const std::vector<int>& kind : left) qubits.insert(qubits.end(), kind.begin(), kind.end());
  std::shuffle(qubits.begin() + (2 * pairs), qubits.end(), random_);
  return qubits;
}

std::vector<std::complex<double>> ConservingInputs::conserving_matrix(int qubits, bool is_real) {
  const unsigned order = 1U << qubits;
  std::vector<std::complex<double>> matrix(order * order);
  for (int ones = 0; ones <= qubits; ++ones) {
    std::vector<unsigned> states;
    for (unsigned state = 0; state < order; ++state) {
      if (std::popcount(state) == ones) states.push_back(state);
    }
    Eigen::MatrixXcd block(states.size(), states.size());
    for (std::complex<double>& entry : block.reshaped()) entry = {number(), is_real ? 0 : number()};
    block = block.householderQr().householderQ();
    for (int row = 0; row < block.rows(); ++row) {
      for (int column = 0; column < block.cols(); ++column)
        matrix[(states[row] * order) + states[column]] = block(row, column);
    }
  }
  return matrix;
}

void ConservingInputs::add_mixing_gate(Circuit& circuit, const Filling& filling, const Expression& angle,
                                       bool is_real) {
  const int choice = below(is_real ? 7 : 11);
  int pairs = choice < 3 ? choice + 1 : 1;
  const std::vector<int> qubits = draw_pairs(filling, pairs);
  if (pairs == 0) return;
  const std::vector pair = {qubits[0], qubits[1]};
  Modifiers modifiers = {.inverse = below(4) == 0};
  if (std::ssize(qubits) > 2 * pairs && below(4) == 0 && choice != 5)
    (below(2) == 0 ? modifiers.controls : modifiers.negative_controls) = {qubits.back()};
  std::vector<int> from;
  std::vector<int> to;
  for (int k = 0; k < 2 * pairs; ++k) (k % 2 == 0 ? from : to).push_back(qubits[k]);
  std::vector<int> kind = filling.kinds[below(filling.kinds.size())];
  std::ranges::shuffle(kind, random_);
  kind.resize(std::min<std::size_t>(kind.size(), 2 + below(3)));
  switch (choice) {
    case 3: circuit.gate("swap", pair, {}, modifiers); break;
    case 4: circuit.ladder_rotation("+-", pair, angle, modifiers); break;
    case 5:
      circuit.unitary(kind, conserving_matrix(static_cast<int>(kind.size()), is_real), modifiers);
      break;
    case 6: circuit.gate("cx", pair).gate("cry", {pair[1], pair[0]}, {angle}).gate("cx", pair); break;
    case 7:
      circuit.gate("xx_plus_yy", pair,
                   {angle, below(2) == 0 ? Expression(number()) : circuit.parameter("p0")}, modifiers);
      break;
    case 8:
      circuit.gate("rxx", pair, {angle}).gate("rzz", pair, {number()}).gate("ryy", pair, {angle});
      break;
    case 9: circuit.gate("fsim", pair, {angle, number()}, modifiers); break;
    case 10: circuit.gate("iswap", pair, {}, modifiers); break;
    default: circuit.excitation(from, to, angle, modifiers);
  }
}

void ConservingInputs::add_diagonal_gate(Circuit& circuit, const Filling& filling, const Expression& angle,
                                         bool is_real) {
  int pairs = 0;
  std::vector<int> qubits = draw_pairs(filling, pairs);
  qubits.resize(1 + below(std::min<std::size_t>(qubits.size(), 3)));
  const Modifiers controlled = {.controls = {qubits.begin() + 1, qubits.end()}};
  switch (is_real ? 0 : below(5)) {
    case 0: circuit.gate("z", {qubits[0]}, {}, controlled); break;
    case 1: circuit.gate("p", {qubits[0]}, {angle}, controlled); break;
    case 2: circuit.gate("rz", {qubits[0]}, {angle}, {.negative_controls = controlled.controls}); break;
    case 3: circuit.pauli_rotation(std::string(qubits.size(), 'Z'), qubits, angle); break;
    default: circuit.global_phase(angle);
  }
}

Circuit ConservingInputs::circuit(const Filling& filling, int gates, bool is_real) {
  Circuit circuit(filling.qubits());
  for (int k = 0; k < kParameters; ++k) circuit.parameter(fmt::format("p{}", k));
  for (std::size_t kind = 0; kind < filling.kinds.size(); ++kind) {
    std::vector<int> qubits = filling.kinds[kind];
    std::ranges::shuffle(qubits, random_);
    for (int k = 0; k < filling.ones[kind]; ++k)
      circuit.gate(is_real || below(2) == 0 ? "x" : "y", {qubits[k]});
  }
  for (int k = 0; k < gates; ++k) {
    const Expression angle = below(3) == 0
                                 ? Expression(3 * number())
                                 : number() * circuit.parameter(fmt::format("p{}", below(kParameters)));
    below(4) == 0 ? add_diagonal_gate(circuit, filling, angle, is_real)
                  : add_mixing_gate(circuit, filling, angle, is_real);
  }
  return circuit;
}

PauliSum ConservingInputs::observable(const Filling& filling, int terms) {
  PauliSum sum;
  for (int k = 0; k < terms; ++k) {
    int pairs = below(4);
    const std::vector<int> qubits = draw_pairs(filling, pairs);
    PauliString string;
    for (int i = 0; i < std::ssize(qubits); ++i)
      string.set({qubits[i], i < 2 * pairs ? "XY"[below(2)] : "IIZ"[below(3)]});
    if (below(8) == 0) string.set({qubits.back(), 'X'});
    sum.add(string, 2 * number() / terms);
  }
  return sum;
}

Molecule ConservingInputs::molecule(int orbitals, bool has_real_orbitals) {
  const int n = orbitals;
  Molecule molecule = {.orbitals = n,
                       .core_energy = number(),
                       .one_body = std::vector<double>(n * n),
                       .two_body = std::vector<double>(n * n * n * n)};
  for (int pq = 0; pq < n * n; ++pq) {
    const int qp = (pq % n * n) + (pq / n);
    molecule.one_body[pq] = molecule.one_body[qp] = number() / n;
    for (int rs = 0; rs < n * n; ++rs) {
      const int sr = (rs % n * n) + (rs / n);
      std::vector<std::pair<int, int>> equal = {{pq, rs}, {qp, sr}};
      if (has_real_orbitals) equal.insert(equal.end(), {{qp, rs}, {pq, sr}});
      const double integral = number() / (n * n);
      for (const auto& [left, right] : equal)
        molecule.two_body[(left * n * n) + right] = molecule.two_body[(right * n * n) + left] = integral;
    }
  }
  return molecule;
}

}  // namespace ketwarp::test
