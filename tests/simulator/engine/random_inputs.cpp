#include "tests/simulator/engine/random_inputs.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>
#include <string>

namespace ketwarp::test {

std::vector<double> RandomInputs::angles(std::size_t count) {
  std::vector<double> values(count);
  for (double& value : values) value = angle();
  return values;
}

std::vector<double> RandomInputs::special_angles(std::size_t count) {
  constexpr double kPi = std::numbers::pi;
  const std::array special = {0.0, kPi, -kPi, 2 * kPi, 3 * kPi, kPi / 2, 1e-300, std::nextafter(kPi, 4.0)};
  std::vector<double> values(count);
  for (double& value : values) value = special.at(between(0, special.size() - 1));
  return values;
}

Vector RandomInputs::state(int qubits) {
  std::normal_distribution<double> gaussian;
  Vector amplitudes(std::size_t{1} << qubits);
  for (auto& amplitude : amplitudes) amplitude = {gaussian(engine_), gaussian(engine_)};
  const double length = distance(amplitudes, Vector(amplitudes.size()));
  for (auto& amplitude : amplitudes) amplitude /= length;
  return amplitudes;
}

PauliSum RandomInputs::observable(int qubits, int terms) {
  const std::uint64_t all = (std::uint64_t{1} << qubits) - 1;
  const auto sparse = [&] { return engine_() & engine_() & all; };
  PauliSum sum;
  for (std::uint64_t x = 0; terms > std::ssize(sum.terms()) && sum.terms().size() < all * all;) {
    sum.add({x, sparse(), 0});
    if (between(0, 2) == 0) x = sparse();  // so that groups have several terms
  }
  PauliSum weighted;
  for (const MaskedTerm& term : sum.masks()) weighted.add({term.x, term.z, angle() / 7 / terms});
  return weighted;
}

Circuit RandomInputs::blank_circuit(int qubits) {
  Circuit circuit(qubits);
  for (int i = 0; i < kParameters; ++i) circuit.parameter(numbered(i));
  return circuit;
}

RandomInputs::Placement RandomInputs::place(const Circuit& circuit, int targets) {
  std::vector<int> order(circuit.qubits());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::shuffle(order, engine_);
  Placement placement{{order.begin(), order.begin() + targets}, {.inverse = between(0, 4) == 0}};
  const int controls = between(0, 3) == 0 ? between(0, std::min(circuit.qubits() - targets, 4)) : 0;
  for (int i = 0; i < controls; ++i) {
    (between(0, 2) == 0 ? placement.modifiers.negative_controls : placement.modifiers.controls)
        .push_back(order[targets + i]);
  }
  return placement;
}

Expression RandomInputs::expression(Circuit& circuit) {
  Expression first = circuit.parameter(numbered(between(0, kParameters - 1)));
  const Expression second = circuit.parameter(numbered(between(0, kParameters - 2)));
  switch (between(0, 7)) {
    case 0:
    case 1: return angle();
    case 2: return special_angles(1).front();
    case 3: return -first / 2;
    case 4: return first + sin(second);
    default: return first;
  }
}

void RandomInputs::add_gate(Circuit& circuit, const GateDescription& gate) {
  const Placement placement = place(circuit, gate.qubits);
  std::vector<Expression> arguments(gate.parameters.size());
  for (Expression& argument : arguments) argument = expression(circuit);
  circuit.gate(gate.name, placement.qubits, arguments, placement.modifiers);
}

// A reflection with its columns given phases: dense, or diagonal without the reflection, and never symmetric.
void RandomInputs::add_unitary(Circuit& circuit, int targets) {
  const Vector normal = state(targets);
  const double reflection = between(0, 3) == 0 ? 0 : 2;
  Vector matrix(normal.size() * normal.size());
  for (std::size_t column = 0; column < normal.size(); ++column) {
    const std::complex<double> phase = std::polar(1.0, angle());
    for (std::size_t row = 0; row < normal.size(); ++row) {
      matrix[(row * normal.size()) + column] =
          ((row == column ? 1.0 : 0.0) - (reflection * normal[row] * std::conj(normal[column]))) * phase;
    }
  }
  const Placement placement = place(circuit, targets);
  circuit.unitary(placement.qubits, matrix, placement.modifiers);
}

void RandomInputs::add_pauli_rotation(Circuit& circuit, int width) {
  const std::string letters = std::array{"XYZ", "XY", "Z"}.at(between(0, 2));
  std::string paulis(width, 'I');
  for (char& pauli : paulis) pauli = letters[between(0, std::ssize(letters) - 1)];
  const Placement placement = place(circuit, width);
  circuit.pauli_rotation(paulis, placement.qubits, expression(circuit), placement.modifiers);
}

void RandomInputs::add_excitation(Circuit& circuit, int rank) {
  Placement placement = place(circuit, 2 * rank);
  const std::vector<int>& modes = placement.qubits;
  // The qubits between the modes are operands too.
  const auto [lowest, highest] = std::ranges::minmax(modes);
  const auto is_between = [first = lowest, last = highest](int qubit) {
    return qubit > first && qubit < last;
  };
  std::erase_if(placement.modifiers.controls, is_between);
  std::erase_if(placement.modifiers.negative_controls, is_between);
  circuit.excitation({modes.begin(), modes.begin() + rank}, {modes.begin() + rank, modes.end()},
                     expression(circuit), placement.modifiers);
}

Circuit RandomInputs::circuit(int qubits, int gates) {
  Circuit circuit = blank_circuit(qubits);
  while (gates > 0) {
    const GateDescription& gate = list_gates()[between(0, std::ssize(list_gates()) - 1)];
    if (gate.qubits > qubits) continue;
    switch (between(0, 19)) {
      case 0: add_unitary(circuit, between(1, std::min(qubits, 6))); break;
      case 1: add_pauli_rotation(circuit, between(1, qubits)); break;
      case 2: add_pauli_rotation(circuit, qubits - between(0, std::min(qubits - 1, 2))); break;
      default: add_gate(circuit, gate);
    }
    --gates;
  }
  return circuit;
}

// Special angles give the products zeros, and those beside them give entries of every small size.
Circuit RandomInputs::spreading(int qubits, int gates_between) {
  std::vector<int> order(qubits);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::shuffle(order, engine_);
  Circuit circuit = blank_circuit(qubits);
  if (between(0, 1) == 0) circuit.gate("h", {order[between(0, qubits - 1)]});
  for (int reached = 1; reached <= qubits; ++reached) {
    const int newest = order[reached - 1];
    circuit.gate("ry", {newest}, {circuit.parameter(numbered(reached % kParameters))});
    if (reached == 1) continue;
    // This makes the next qubit wait, without moving it.
    circuit.gate("cx", {order[reached - 2], newest}).gate("cz", {newest, order[reached % qubits]});
    if (between(0, 2) != 0) continue;
    std::vector<int> some(order.begin(), order.begin() + reached);
    std::ranges::shuffle(some, engine_);
    some.resize(std::min(reached, 5));
    circuit.append(this->circuit(static_cast<int>(some.size()), between(1, gates_between)), some);
    // So do these for all that have been reached, which no one tile holds.
    for (int k = 1; k < reached && between(0, 31) != 0; ++k) circuit.gate("cx", {order[k - 1], order[k]});
    circuit.gate("cz", {newest, order[reached % qubits]});
  }
  return circuit;
}

Circuit RandomInputs::runs_on_pairs(int qubits, int runs) {
  const auto one_of = [this](const std::vector<std::string_view>& names) -> const GateDescription& {
    return *std::ranges::find(list_gates(), names[between(0, static_cast<int>(names.size()) - 1)],
                              &GateDescription::name);
  };
  Circuit circuit = blank_circuit(qubits);
  for (int run = 0; run < runs; ++run) {
    const int first = between(0, qubits - 1);
    const std::array pair = {first, (first + between(1, qubits - 1)) % qubits};
    const int style = between(0, 5);
    const bool keeps_parity = between(0, 3) == 0;
    const auto argument = [&] {
      if (style > 1) return angle();
      return special_angles(1)[0] + (style * std::pow(10.0, -between(1, 16)));
    };
    for (int left = between(1, 12); left > 0;) {
      const GateDescription& gate =
          style == 2 ? one_of({"cx", "cx", "rz", "x"})
          : keeps_parity
              ? one_of({"rxx", "ryy", "rzz", "fsim", "xx_plus_yy", "xx_minus_yy", "iswap", "s", "rz"})
              : list_gates()[between(0, std::ssize(list_gates()) - 1)];
      if (gate.qubits != 1 && gate.qubits != 2) continue;
      const int side = between(0, 1);
      std::vector<int> targets = {pair.at(side), pair.at(1 - side)};
      Modifiers modifiers;
      if (gate.qubits == 1 && between(0, 5) == 0) modifiers.negative_controls = {targets[1]};
      targets.resize(gate.qubits);
      std::vector<Expression> arguments(gate.parameters.size());
      std::ranges::generate(arguments, argument);
      circuit.gate(gate.name, targets, arguments, modifiers);
      --left;
    }
    if (between(0, 7) == 0) circuit.append(this->circuit(qubits, 1));
  }
  return circuit;
}

}  // namespace ketwarp::test
