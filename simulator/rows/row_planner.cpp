#include "simulator/rows/row_planner.hpp"

#include <algorithm>
#include <numeric>
#include <variant>

#include "linalg/runtime/bits.hpp"
#include "simulator/lowering/angle_tape.hpp"
#include "simulator/ranks/backend_traits.hpp"
#include "simulator/ranks/shares.hpp"
#include "simulator/rows/step_writer.hpp"
#include "simulator/spaces/observable.hpp"

namespace ketwarp::detail {
namespace {

// Each gate visits all slots while it is planned, and each term while it runs.
constexpr u64 kMostVisits = u64{1} << 23;

bool can_plan(const LoweredCircuit& circuit, const RowSignature& signature) {
  if (circuit.qubits > kMaxRowQubits || (signature.takes_amplitudes && circuit.reset_qubits != 0))
    return false;
  u64 visits = 0;
  for (const PauliSum& observable : signature.observables) visits += observable.terms().size();
  for (const Primitive& primitive : circuit.segment) {
    const auto* gate = std::get_if<FixedGate>(&primitive);
    const u64 order = gate == nullptr ? 1 : bit(static_cast<int>(gate->targets.size()));
    constexpr double kRounding = 1e-14;
    if (gate != nullptr && distance_from_unitary({order, gate->matrix}) > kRounding) return false;
    visits += order;
  }
  constexpr int kLeastBits = 6;
  return visits << std::max(circuit.qubits, kLeastBits) <= kMostVisits;
}

// Returns the value of each angle's slot.
std::vector<u32> write_values(const AngleProgram& angles, std::span<const std::size_t> inputs,
                              RowProgram& program) {
  program.parameters.resize(angles.parameter_count(), {.is_weight = true});
  for (u32 column = 0; column < inputs.size(); ++column) program.parameters[inputs[column]] = {column};
  for (RowParameter& parameter : program.parameters) {
    if (parameter.is_weight) parameter.column = program.weights++;
  }
  program.constants.assign(angles.constants().begin(), angles.constants().end());
  for (const AngleTape::Step& step : angles.tape().steps)
    program.operations.push_back({step.op, static_cast<u32>(step.x), static_cast<u32>(step.y)});
  std::vector<u32> values;
  for (const AngleProgram::Output& output : angles.tape().outputs) values.push_back(output.node);
  return values;
}

void write_uses(RowProgram& program) {
  const auto value_of = [&](u32 factor) { return program.angles[program.factors[factor].angle].value; };
  program.first_uses.resize(program.parameters.size() + program.constants.size() + program.operations.size() +
                            1);
  for (u32 factor = 0; factor < program.factors.size(); ++factor) {
    if (program.factors[factor].angle == RowFactor::kConstant) continue;
    program.uses.push_back(factor);
    ++program.first_uses[value_of(factor) + 1];
  }
  std::ranges::stable_sort(program.uses, {}, value_of);
  std::partial_sum(program.first_uses.begin(), program.first_uses.end(), program.first_uses.begin());
}

void write_observables(std::span<const PauliSum> observables, RowProgram& program) {
  program.first_groups = {0};
  for (const PauliSum& observable : observables) {
    const PauliTable table = place_observable(observable, Layout::natural(program.qubits));
    for (const FlipGroup& group : table.groups)
      program.groups.emplace_back(group).end += program.terms.size();
    program.terms.insert(program.terms.end(), table.terms.begin(), table.terms.end());
    program.first_groups.push_back(program.groups.size());
  }
}

// The outcome's qubits become the highest.
std::vector<Slot> by_outcome(const std::vector<Slot>& slots, int qubits, std::span<const int> outcomes) {
  std::vector<int> order;
  for (int qubit = 0; qubit < qubits; ++qubit) {
    if (std::ranges::count(outcomes, qubit) == 0) order.push_back(qubit);
  }
  order.insert(order.end(), outcomes.begin(), outcomes.end());
  std::vector<Slot> arranged(slots.size());
  for (std::size_t k = 0; k < slots.size(); ++k) arranged[k] = slots[spread_over(order, k)];
  return arranged;
}

}  // namespace

bool suits_rows(const Options& options, int qubits, std::size_t rows) {
  if (!traits_of(options.backend).is_optimised || is_spread(options) || options.space == Space::sector ||
      qubits > kMaxRowQubits)
    return false;
  if (options.backend == Backend::gpu) return true;
  // The planner pads a state to 9 qubits, but fills SIMD lanes with a single one, and gives each thread a
  // row.
  constexpr int kMuchPadded = 6;
  constexpr int kPadded = 9;
  return qubits <= kMuchPadded || rows >= (qubits <= kPadded ? 8 : 64);
}

std::optional<RowProgram> plan_rows(const LoweredCircuit& circuit, const RowSignature& signature) {
  if (!can_plan(circuit, signature)) return std::nullopt;
  RowProgram program = {.qubits = circuit.qubits,
                        .takes_amplitudes = signature.takes_amplitudes,
                        .outputs = static_cast<u32>(signature.observables.size())};
  if (program.outputs == 0) {
    program.gives = signature.outcomes.empty() ? RowOutputs::state : RowOutputs::probabilities;
    program.outputs = signature.outcomes.empty() ? program.size() : 1U << signature.outcomes.size();
  }
  StepWriter writer(program, write_values(circuit.angles, signature.inputs, program));
  for (const Primitive& primitive : circuit.segment)
    std::visit([&](const auto& gate) { writer.add(gate); }, primitive);
  program.exit = by_outcome(writer.finish(), circuit.qubits, signature.outcomes);
  write_uses(program);
  write_observables(signature.observables, program);
  return program;
}

}  // namespace ketwarp::detail
