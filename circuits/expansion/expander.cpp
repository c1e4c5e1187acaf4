#include "circuits/expansion/expander.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "circuits/limits.hpp"
#include "circuits/text/characters.hpp"

namespace ketwarp::detail {
namespace {

constexpr int kUnwritten = -1;

}  // namespace

Expander::Expander(const CircuitTree& tree, AngleGraph& angles, const OperationSink& sink,
                   const CallSink& calls)
    : tree_(&tree),
      angles_(&angles),
      sink_(&sink),
      calls_(&calls),
      frames_(1),
      uses_(tree.qubits),
      measured_at_(tree.qubits),
      was_reset_(tree.qubits),
      qubit_of_bit_(tree.bits, kUnwritten),
      last_call_of_qubit_(std::max(tree.qubits, kMaxDenseQubits)) {}

Expansion Expander::run() {
  run_block(tree_->body, 0, false);
  for (int bit = 0; bit < tree_->bits; ++bit) {
    if (qubit_of_bit_[bit] != kUnwritten)
      result_.measurements.push_back({.qubit = qubit_of_bit_[bit], .bit = bit});
  }
  return std::move(result_);
}

// NOLINTBEGIN(misc-no-recursion): nesting_ bounds it.
void Expander::run_block(const Block& block, std::size_t depth, bool inverse) {
  for (std::size_t k = 0; k < block.size(); ++k) {
    const Statement& statement = block[inverse ? block.size() - 1 - k : k];
    if (nesting_ == 0) outermost_ = &statement;
    if (const auto* call = std::get_if<GateCall>(&statement.action)) {
      run_call(*call, statement.position, depth, inverse);
    } else if (const auto* loop = std::get_if<Loop>(&statement.action)) {
      run_loop(*loop, statement.position, depth, inverse);
    } else if (const auto* measure = std::get_if<Measure>(&statement.action)) {
      run_measure(*measure, statement.position);
    } else {
      run_reset(std::get<Reset>(statement.action), statement.position);
    }
  }
}

void Expander::run_loop(const Loop& loop, Position position, std::size_t depth, bool inverse) {
  enter(position);
  Frame& frame = frames_[depth];
  const bool is_set = loop.values.kind == Selection::Kind::set;
  const Range range = is_set ? Range{.count = loop.values.items.size()}
                             : evaluate_range(loop.values, frame, position, nullptr);
  spend(kStepsPerCall + loop.body.size());
  foresee(range.count, 1 + least_calls(*tree_, loop.body));
  for (std::uint64_t k = 0; k < range.count; ++k) {
    spend(kStepsPerCall);
    const std::uint64_t turn = loop.backwards != inverse ? range.count - 1 - k : k;
    frame.locals.push_back(is_set ? evaluate(loop.values.items[turn], frame)
                                  : Value::of_integer(range.at(turn)));
    run_block(loop.body, depth, inverse);
    frame.locals.pop_back();
  }
  --nesting_;
}

void Expander::run_call(const GateCall& call, Position position, std::size_t depth, bool inverse,
                        std::span<const Value> outer_exponents) {
  enter(position);
  if (frames_.size() == depth + 1) frames_.emplace_back();
  Frame& frame = frames_[depth];
  spend(call.modifiers.size() + outer_exponents.size());

  // An inverse is the power -1, and only next to other powers does its place matter.
  bool has_power = !outer_exponents.empty();
  frame.exponents.clear();
  for (std::size_t k = call.modifiers.size(); k-- > 0;) {
    const Modifier& modifier = call.modifiers[k];
    if (modifier.kind == Modifier::Kind::inverse) frame.exponents.push_back(Value::of_integer(-1));
    if (modifier.kind == Modifier::Kind::power) frame.exponents.push_back(evaluate(modifier.exponent, frame));
    has_power = has_power || modifier.kind == Modifier::Kind::power;
  }
  frame.exponents.insert(frame.exponents.end(), outer_exponents.begin(), outer_exponents.end());
  if (inverse) frame.exponents.push_back(Value::of_integer(-1));

  bind_angles(call, depth);
  const std::size_t turns = select_operands(call, depth);
  const std::size_t outer_controls = controls_.size();
  const Call bound = {.callee = call.callee, .depth = depth + 1, .position = position};
  const bool controlled = std::ranges::any_of(call.modifiers, [](const Modifier& m) { return m.count > 0; });
  const int mutes = has_power || controlled ? 1 : 0;
  for (std::size_t turn = 0; turn < turns; ++turn) {
    spend(kStepsPerCall + call.operands.size());
    bind_qubits(call, depth, call.backwards != inverse ? turns - 1 - turn : turn);
    muted_ += mutes;
    if (has_power) {
      apply_power(bound, frame.exponents);
    } else {
      apply(bound, frame.exponents.size() % 2 == 1);
    }
    muted_ -= mutes;
    controls_.resize(outer_controls);
    if (muted_ == 0 && calls_->after_call)
      calls_->after_call(
          {.name = tree_->name_view(call.callee), .qubits = frame.written, .controlled = controlled});
  }
  --nesting_;
}

void Expander::apply(const Call& call, bool inverse) {
  if (call.callee.kind == Callee::Kind::definition) {
    const GateDefinition& definition = tree_->definitions[call.callee.index];
    foresee(1, definition.least_calls);
    run_block(definition.body, call.depth, inverse);
  } else {
    Operation operation = operation_of(call);
    operation.inverse = inverse;
    emit(operation, call.position);
  }
}
// NOLINTEND(misc-no-recursion)

Operation Expander::operation_of(const Call& call) const {
  const Frame& frame = frames_[call.depth];
  Operation operation = {.angles = frame.locals, .targets = frame.qubits};
  if (call.callee.kind == Callee::Kind::table) {
    operation.gate = &gate_table()[call.callee.index];
  } else if (call.callee.kind == Callee::Kind::unitary) {
    operation.matrix = tree_->unitaries[call.callee.index].get();
  } else {
    operation.paulis = tree_->pauli_strings[call.callee.index];
  }
  return operation;
}

void Expander::emit(Operation operation, Position position) {
  operation.controls = controls_;
  spend(controls_.size());
  if (!building_matrix_) {
    for (const int qubit : operation.targets) use(qubit, position);
    for (const Control& control : controls_) use(control.qubit, position);
    ++result_.gate_count;
    // A large matrix counts for the memory it takes.
    weighted_gates_ +=
        operation.matrix != nullptr ? std::max<std::size_t>(operation.matrix->entries.size() / 16, 1) : 1;
    if (weighted_gates_ > kMaxGates) refuse_size();
  }
  (*sink_)(operation);
}

void Expander::use(int qubit, Position position) {
  if (uses_[qubit] == Use::measurement) {
    const Position measured = measured_at_[qubit];
    fail(position,
         fmt::format("mid-circuit measurement is not supported yet: {} is used after it was measured{}",
                     tree_->name_of_qubit(qubit),
                     measured.is_known() ? " at " + tree_->sources.locate(measured) : ""),
         ErrorKind::unsupported);
  }
  uses_[qubit] = Use::gate;
}

void Expander::run_measure(const Measure& measure, Position position) {
  std::vector<int> qubits;
  std::vector<int> bits;
  select(measure.operands[0], 0, qubits);
  if (measure.operands.size() == 2) {
    select(measure.operands[1], 0, bits);
    if (bits.size() != qubits.size())
      refuse_sizes(measure.operands[0], qubits.size(), measure.operands[1], bits.size());
  }
  spend(2 * kStepsPerCall);
  // Measuring a qubit again repeats the result, so both measurements can count as final.
  for (std::size_t k = 0; k < qubits.size(); ++k) {
    uses_[qubits[k]] = Use::measurement;
    measured_at_[qubits[k]] = position;
    if (!bits.empty()) qubit_of_bit_[bits[k]] = qubits[k];
  }
}

void Expander::run_reset(const Reset& reset, Position position) {
  std::vector<int> qubits;
  select(reset.qubits, 0, qubits);
  spend(kStepsPerCall);
  for (const int qubit : qubits) {
    if (uses_[qubit] != Use::none) {
      fail(position,
           fmt::format("reset of a used qubit is not supported yet: {} has been used",
                       tree_->name_of_qubit(qubit)),
           ErrorKind::unsupported);
    }
    if (!was_reset_[qubit]) result_.reset_qubits.push_back(qubit);
    was_reset_[qubit] = true;
  }
}

void Expander::enter(Position position) {
  if (++nesting_ > kMaxExpansionDepth) {
    fail(position, fmt::format("gates and loops are nested more than {} deep", kMaxExpansionDepth),
         ErrorKind::unsupported);
  }
}

void Expander::spend(std::uint64_t steps) {
  steps_ += steps;
  if (steps_ > kMaxExpansionSteps) refuse_size();
}

void Expander::foresee(std::uint64_t times, std::uint64_t calls) const {
  constexpr std::uint64_t kMaxCalls = kMaxExpansionSteps / kStepsPerCall;
  if (times > kMaxCalls || times * calls > kMaxCalls) refuse_size();
}

void Expander::refuse_size() const {
  const auto* call = std::get_if<GateCall>(&outermost_->action);
  const std::string culprit = call != nullptr ? "gate " + in_quotes(tree_->name_of(call->callee))
                              : std::holds_alternative<Loop>(outermost_->action) ? "this loop"
                                                                                 : "this statement";
  tree_->sources.fail(
      outermost_->position,
      fmt::format(
          "the circuit is too large: {} takes it past the limit of {} gates, or of {} steps of expansion",
          culprit, kMaxGates, kMaxExpansionSteps),
      ErrorKind::unsupported);
}

void Expander::fail(Position position, std::string_view message, ErrorKind kind) const {
  const Position origin = outermost_->position;
  const bool is_nested = nesting_ > 1 && origin.is_known();
  tree_->sources.fail(
      position, message, kind,
      is_nested ? tree_->sources.locate(origin) + ": note: reached from here" : std::string());
}

}  // namespace ketwarp::detail
