#include "simulator/spaces/reference/reference.hpp"

#include <bit>
#include <cstdint>
#include <ranges>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include <ketwarp/device.hpp>

#include "circuits/expansion/expand.hpp"
#include "circuits/text/characters.hpp"
#include "linalg/runtime/interruption.hpp"
#include "simulator/lowering/angle_program.hpp"
#include "simulator/spaces/reference/state_operations.hpp"

namespace ketwarp::detail {
namespace {

constexpr int kNoSlot = -1;

std::uint64_t bit(int qubit) { return std::uint64_t{1} << static_cast<unsigned>(qubit); }

// An Operation that outlives the expansion.
struct Gate {
  const GateInfo* info = nullptr;
  Matrix dense;
  PauliMasks pauli;
  Ladders ladders;  // Beside the Z of `pauli`, in an excitation.
  std::vector<int> targets;
  Subspace where;
  bool inverse = false;
  std::vector<double> angles;
  std::vector<int> slots;  // Of each angle in the AngleProgram, or kNoSlot.

  [[nodiscard]] bool is_excitation() const { return (ladders.raised | ladders.lowered) != 0; }
  [[nodiscard]] bool is_pauli_rotation() const { return info == nullptr && dense.order == 0; }

  void apply(Eigen::VectorXcd& state, bool undo) const {
    poll_progress();
    if (is_excitation()) {
      apply_excitation(state, ladders, pauli.z, inverse != undo ? -angles[0] : angles[0], where);
      return;
    }
    if (is_pauli_rotation()) {
      apply_rotation(state, pauli, inverse != undo ? -angles[0] : angles[0], where);
      return;
    }
    const Matrix matrix = info != nullptr ? info->matrix(angles) : dense;
    apply_matrix(state, inverse != undo ? adjoint(matrix) : matrix, targets, where);
  }

  // <bra| dG/d(angle k) G^-1 |ket>, for a ket just after this gate G.
  [[nodiscard]] HostComplex derivative_element(const Eigen::VectorXcd& bra, std::size_t k,
                                               const Eigen::VectorXcd& ket) const {
    if (is_excitation())
      return (inverse ? -0.5 : 0.5) * excitation_element(bra, ladders, pauli.z, where, ket);
    if (is_pauli_rotation())
      return HostComplex(0, inverse ? 0.5 : -0.5) * pauli_element(bra, pauli, where, ket);
    const Matrix matrix = info->matrix(angles);
    const Matrix derivative = info->derivative(angles, k);
    return matrix_element(bra, inverse ? adjoint(derivative) * matrix : derivative * adjoint(matrix), targets,
                          where, ket);
  }
};

Gate record(const Operation& operation, std::vector<AngleProgram::Output>& outputs) {
  Gate gate = {.info = operation.gate,
               .targets = {operation.targets.begin(), operation.targets.end()},
               .inverse = operation.inverse};
  if (operation.matrix != nullptr) gate.dense = *operation.matrix;
  for (std::size_t k = 0; k < operation.paulis.size(); ++k) {
    const char letter = operation.paulis[k];
    if (letter == 'X' || letter == 'Y') gate.pauli.x |= bit(gate.targets[k]);
    if (letter == 'Z' || letter == 'Y') gate.pauli.z |= bit(gate.targets[k]);
    if (letter == '+') gate.ladders.raised |= bit(gate.targets[k]);
    if (letter == '-') gate.ladders.lowered |= bit(gate.targets[k]);
  }
  for (const Control& control : operation.controls) {
    gate.where.mask |= bit(control.qubit);
    if (control.value) gate.where.value |= bit(control.qubit);
  }
  for (const Value& angle : operation.angles) {
    gate.angles.push_back(angle.real);
    gate.slots.push_back(angle.is_constant() ? kNoSlot : static_cast<int>(outputs.size()));
    if (!angle.is_constant()) outputs.push_back({.node = angle.node});
  }
  return gate;
}

// A circuit at given parameters.
struct BoundCircuit {
  std::vector<Gate> gates;
  AngleProgram program;
  std::vector<int> reset_qubits;

  void apply(Eigen::VectorXcd& state) const {
    for (const Gate& gate : gates) gate.apply(state, false);
  }
};

BoundCircuit bind_circuit(const Circuit& circuit, std::span<const double> parameters) {
  const CircuitTree& tree = CircuitAccess::tree(circuit);
  AngleGraph graph(tree.sources, tree.parameter_names);
  std::vector<AngleProgram::Output> outputs;
  BoundCircuit bound;
  bound.reset_qubits = expand(tree, graph, [&](const Operation& operation) {
                         bound.gates.push_back(record(operation, outputs));
                       }).reset_qubits;
  bound.program = AngleProgram(graph, outputs);
  std::vector<double> angles(outputs.size());
  bound.program.evaluate(parameters, angles);
  for (Gate& gate : bound.gates) {
    for (std::size_t k = 0; k < gate.slots.size(); ++k) {
      if (gate.slots[k] != kNoSlot) gate.angles[k] = angles[gate.slots[k]];
    }
  }
  return bound;
}

// The system may grant more than it has, and end the process when the memory is used.
void require_host_vectors(int qubits, int vectors) {
  constexpr int kAlwaysFits = 20;
  if (qubits <= kAlwaysFits) return;
  const std::uint64_t free_bytes = available_bytes(Device::cpu());
  const std::uint64_t bytes_per_amplitude = sizeof(HostComplex) * vectors;
  const int most_qubits = static_cast<int>(std::bit_width(free_bytes / bytes_per_amplitude)) - 1;
  if (qubits <= most_qubits) return;
  throw Error(
      ErrorKind::out_of_memory,
      fmt::format("{0} qubits need {1} x 2^{0} bytes but the CPU has {2} free; at most {3} qubits fit",
                  qubits, bytes_per_amplitude, free_bytes, most_qubits));
}

Eigen::VectorXcd zero_vector(int qubits) {
  return Eigen::VectorXcd::Zero(static_cast<Eigen::Index>(bit(qubits)));
}

int qubits_of(const Eigen::VectorXcd& state) {
  const auto size = static_cast<std::uint64_t>(state.size());
  if (!std::has_single_bit(size)) {
    throw Error(ErrorKind::invalid_input, fmt::format("a state has 2^n amplitudes, not {}", size));
  }
  return std::countr_zero(size);
}

void check_fits(std::string_view what, int qubits, int state_qubits) {
  if (qubits <= state_qubits) return;
  throw Error(ErrorKind::invalid_input, fmt::format("the {} acts on qubit {}, but the state has {}", what,
                                                    qubits - 1, counted(state_qubits, "qubit")));
}

}  // namespace
}  // namespace ketwarp::detail

namespace ketwarp::reference {

Eigen::VectorXcd simulate(const Circuit& circuit, std::span<const double> parameters) {
  detail::require_host_vectors(circuit.qubits(), 1);
  Eigen::VectorXcd state = detail::zero_vector(circuit.qubits());
  state[0] = 1;
  detail::bind_circuit(circuit, parameters).apply(state);
  return state;
}

void apply(const Circuit& circuit, std::span<const double> parameters, Eigen::VectorXcd& state) {
  detail::check_fits("circuit", circuit.qubits(), detail::qubits_of(state));
  const detail::BoundCircuit bound = detail::bind_circuit(circuit, parameters);
  for (const int qubit : bound.reset_qubits) {
    const detail::Subspace ones = {.mask = detail::bit(qubit), .value = detail::bit(qubit)};
    if (pauli_element(state, {}, ones, state).real() > 1e-24) {
      throw Error(
          ErrorKind::unsupported,
          fmt::format("a reset of a used qubit leaves no single final state: qubit {} of the state is not 0",
                      qubit));
    }
  }
  bound.apply(state);
}

double expectation(const Eigen::VectorXcd& state, const PauliSum& observable) {
  detail::check_fits("observable", observable.qubits(), detail::qubits_of(state));
  long double sum = 0;
  for (const MaskedTerm& term : observable.masks()) {
    detail::poll_progress();
    sum += term.coefficient * detail::pauli_element(state, {.x = term.x, .z = term.z}, {}, state).real();
  }
  return static_cast<double>(sum);
}

// With ket = the state after a gate G, and bra = H |final state> taken back to the same point, an angle of
// G contributes 2 Re <bra| dG G^-1 |ket>.
double value_and_gradient(const Circuit& circuit, const PauliSum& observable,
                          std::span<const double> parameters, std::span<double> gradient) {
  detail::check_fits("observable", observable.qubits(), circuit.qubits());
  detail::require_host_vectors(circuit.qubits(), 2);
  Eigen::VectorXcd ket = detail::zero_vector(circuit.qubits());
  Eigen::VectorXcd bra = detail::zero_vector(circuit.qubits());
  detail::BoundCircuit bound = detail::bind_circuit(circuit, parameters);
  ket[0] = 1;
  bound.apply(ket);
  for (const MaskedTerm& term : observable.masks()) {
    detail::poll_progress();
    detail::add_pauli_product(bra, term.coefficient, {.x = term.x, .z = term.z}, ket);
  }
  const double value = detail::pauli_element(bra, {}, {}, ket).real();

  std::vector<double> angle_derivatives(bound.program.size());
  for (const detail::Gate& gate : std::views::reverse(bound.gates)) {
    for (std::size_t k = 0; k < gate.slots.size(); ++k) {
      if (gate.slots[k] != detail::kNoSlot)
        angle_derivatives[gate.slots[k]] = 2 * gate.derivative_element(bra, k, ket).real();
    }
    gate.apply(ket, true);
    gate.apply(bra, true);
  }
  bound.program.pull_back(angle_derivatives, gradient);
  return value;
}

}  // namespace ketwarp::reference
