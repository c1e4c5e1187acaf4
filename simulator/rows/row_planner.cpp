#include "simulator/rows/row_planner.hpp"

#include <algorithm>
#include <numeric>
#include <utility>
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

// `angles` has the angle of each user, or RowFactor::kConstant.
void write_uses(std::span<const u32> angles, RowProgram& program) {
  const auto value_of = [&](u32 user) { return program.angles[angles[user]].value; };
  program.first_uses.resize(program.parameters.size() + program.constants.size() + program.operations.size() +
                            1);
  for (u32 user = 0; user < angles.size(); ++user) {
    if (angles[user] == RowFactor::kConstant) continue;
    program.uses.push_back(user);
    ++program.first_uses[value_of(user) + 1];
  }
  std::ranges::stable_sort(program.uses, {}, value_of);
  std::partial_sum(program.first_uses.begin(), program.first_uses.end(), program.first_uses.begin());
}

RowProgram giving_its_angles(RowProgram program) {
  program.gives = RowOutputs::angles;
  program.outputs = program.angles.size();
  std::vector<u32> own(program.outputs);
  std::iota(own.begin(), own.end(), 0);
  write_uses(own, program);
  return program;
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
  std::vector<u32> angles(program.factors.size());
  std::ranges::transform(program.factors, angles.begin(), &RowFactor::angle);
  write_uses(angles, program);
  write_observables(signature.observables, program);
  return program;
}

RowProgram plan_angles(const AngleProgram& slots, std::span<const std::size_t> inputs,
                       std::span<const Angle> angles) {
  RowProgram program;
  const std::vector<u32> values = write_values(slots, inputs, program);
  // Constant angles are multiples of one more constant, before which the results' places move up.
  const auto one = static_cast<u32>(program.parameters.size() + program.constants.size());
  program.constants.push_back(1);
  const auto moved = [one](u32 value) { return value < one ? value : value + 1; };
  for (RowOperation& operation : program.operations)
    operation = {operation.op, moved(operation.x), moved(operation.y)};
  for (const Angle& angle : angles)
    program.angles.push_back({angle.is_constant() ? one : moved(values[angle.slot]), angle.factor});
  return giving_its_angles(std::move(program));
}

RowProgram plan_sums(u32 values, std::span<const std::vector<RowProduct>> sums) {
  RowProgram program = {.constants = {0}};
  for (u32 column = 0; column < values; ++column) program.parameters.push_back({column});
  for (const std::vector<RowProduct>& sum : sums) {
    for (const RowProduct& product : sum) program.constants.push_back(product.coefficient);
  }
  const auto result_of = [&](Op op, u32 x, u32 y) {
    program.operations.push_back({op, x, y});
    return static_cast<u32>(values + program.constants.size() + program.operations.size() - 1);
  };
  const u32 zero = values;
  u32 coefficient = zero;
  for (const std::vector<RowProduct>& sum : sums) {
    // Operations run one after the other, so the usual case takes none.
    if (sum.size() == 1 && sum.front().factors.size() == 1) {
      program.angles.push_back({sum.front().factors.front(), sum.front().coefficient});
      ++coefficient;
      continue;
    }
    u32 total = zero;
    for (const RowProduct& product : sum) {
      u32 term = ++coefficient;
      for (const u32 factor : product.factors) term = result_of(Op::multiply, term, factor);
      total = result_of(Op::add, total, term);
    }
    program.angles.push_back({total, 1});
  }
  return giving_its_angles(std::move(program));
}

}  // namespace ketwarp::detail
