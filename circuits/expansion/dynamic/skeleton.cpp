#include "circuits/expansion/dynamic/skeleton.hpp"

#include <algorithm>
#include <utility>

#include "circuits/expansion/dynamic/footprint.hpp"
#include "circuits/expansion/dynamic/interpreter.hpp"

namespace ketwarp::detail {
namespace {

template <class... Actions>
bool is_one_of(const Statement& statement) {
  return (std::holds_alternative<Actions>(statement.action) || ...);
}

// As most gates do.
bool reads_nothing(const GateCall& call) {
  return std::ranges::none_of(call.angles, reads_memory) &&
         std::ranges::none_of(call.modifiers, reads_memory, &Modifier::exponent) &&
         std::ranges::all_of(call.operands, [](const Operand& operand) {
           return std::ranges::none_of(operand.selection.items, reads_memory);
         });
}

// Whether what it holds can be deferred one statement at a time.
bool is_transparent(const Statement& statement) {
  const auto* loop = std::get_if<Loop>(&statement.action);
  return loop != nullptr ? !loop->may_leave : is_one_of<Branch, Switch>(statement);
}

class SkeletonRun final : public QuantumListener {
 public:
  SkeletonRun(const CircuitTree& tree, std::span<const double> parameters, SkeletonSink& sink)
      : tree_(tree),
        sink_(sink),
        parameters_(parameters.begin(), parameters.end()),
        graph_(tree.sources, tree.parameter_names),
        interpreter_(tree, graph_, &parameters_),
        progress_(interpreter_.progress() = ShotProgress::at_start(tree)),
        evaluator_(tree, graph_, progress_.budget, progress_.memory, &parameters_),
        expander_(tree, graph_, evaluator_, progress_.budget, progress_.memory),
        footprints_(tree, progress_.memory, evaluator_, expander_),
        values_(cell_of_variable(tree, static_cast<int>(tree.variables.size()))) {}

  std::optional<std::vector<FinalBit>> run() {
    if (interpreter_.run(*this) || has_given_up_ || !sink_.wants_more()) return std::nullopt;
    std::vector<FinalBit> bits(tree_.bits);
    for (int bit = 0; bit < tree_.bits; ++bit)
      bits[bit] = {.value = values_[bit], .constant = !values_[bit] && progress_.memory.bit(bit)};
    return bits;
  }

  void gate(const Operation& operation, Position /*position*/) override { sink_.gate(operation); }
  void after_call(const FinishedCall& call) override { sink_.after_call(call); }
  void channel(const ChannelCall& channel, Position /*position*/) override { sink_.channel(channel); }
  void reset(int qubit, Position /*position*/) override { sink_.reset(qubit); }
  ShotMemory::Outcome measure(int /*qubit*/, Position position) override {
    progress_.budget.fail(position, "a measurement was not deferred", ErrorKind::internal);
  }

  bool admits(const Statement& statement) override {
    if (!sink_.wants_more()) return give_up();
    const auto* call = std::get_if<GateCall>(&statement.action);
    // A subroutine is entered only if nothing in it varies, and it leaves nothing that is not kept.
    if ((call != nullptr && reads_nothing(*call)) || is_in_subroutine()) return true;
    if (const auto* declaration = std::get_if<Declaration>(&statement.action))
      values_[cell_of_variable(tree_, declaration->variable)].reset();
    if (is_transparent(statement) && !vary(footprints_.of_head(statement).reads)) return true;

    const Footprint footprint = footprints_.of(statement);
    if (is_one_of<Alias>(statement)) return vary(footprint.reads) ? give_up() : keep(statement);
    if (const auto* measure = std::get_if<Measure>(&statement.action);
        measure != nullptr && measure->variable.empty() && !vary(footprint.reads))
      return defer_each(*measure, statement.position);
    if (footprint.measures || vary(footprint.reads) || vary(footprint.writes))
      return defer(statement, footprint);
    if (is_one_of<Declaration, Assignment>(statement)) return keep(statement);
    if (!footprint.calls_write) return true;
    const bool is_classical_call =
        is_one_of<SubroutineCall>(statement) && footprint.qubits.empty() && !footprint.jumps_out;
    return is_classical_call ? keep(statement) : defer(statement, footprint);
  }

 private:
  [[nodiscard]] bool is_in_subroutine() const {
    return std::ranges::any_of(progress_.stack, [](const ShotProgress::OpenBlock& open) {
      return open.owner != nullptr && is_one_of<SubroutineCall>(*open.owner);
    });
  }

  [[nodiscard]] bool vary(std::span<const int> cells) const {
    return std::ranges::any_of(cells, [&](int cell) { return values_[cell].has_value(); });
  }

  // Inside loops of one turn, which give their variables the values that they have now.
  [[nodiscard]] Statement standing_alone(Statement statement) const {
    const std::span<const Value> locals = progress_.memory.own_locals();
    for (std::size_t k = locals.size(); k-- > 0;) {
      const Position position = statement.position;
      const Term value = {locals[k].is_integer ? Op::integer : Op::real, position, locals[k].integer,
                          locals[k].real};
      Loop loop = {.values = {.kind = Selection::Kind::set, .items = {{value}}}};
      loop.body.push_back(std::move(statement));
      statement = {std::move(loop), position};
    }
    return statement;
  }

  // These return what admits() does.
  bool give_up() {
    has_given_up_ = true;
    progress_.stack.clear();
    return false;
  }

  bool keep(const Statement& statement) {
    sink_.keep(standing_alone(statement));
    return true;
  }

  bool defer(const Statement& statement, const Footprint& footprint) {
    if (footprint.jumps_out) return give_up();
    Deferred deferred = {standing_alone(statement), footprint.qubits};
    deferred.measures = footprint.measures;
    for (const int cell : footprint.reads) {
      if (const std::optional<int> value = values_[cell];
          value && !std::ranges::binary_search(footprint.writes, cell))
        deferred.read_values.push_back(*value);
    }
    for (const int cell : footprint.writes) deferred.changed_values.push_back(value_in(cell));
    sink_.defer(std::move(deferred));
    return false;
  }

  bool defer_each(const Measure& measure, Position position) {
    std::vector<int> qubits;
    std::vector<int> bits;
    expander_.select(measure.operands.front(), 0, qubits);
    if (measure.operands.size() == 2) {
      expander_.select(measure.operands.back(), 0, bits);
      if (bits.size() != qubits.size()) return true;  // for the interpreter to refuse
    }
    for (std::size_t k = 0; k < qubits.size(); ++k) {
      Measure one = {.operands = {{.index = qubits[k]}}};
      std::vector<int> changed;
      if (!bits.empty()) {
        one.operands.push_back({.index = bits[k]});
        values_[bits[k]].reset();
        changed.push_back(value_in(bits[k]));
      }
      sink_.defer({.statement = {std::move(one), position},
                   .qubits = {qubits[k]},
                   .changed_values = std::move(changed),
                   .measures = true,
                   .is_one_measurement = true});
    }
    return false;
  }

  int value_in(int cell) {
    std::optional<int>& value = values_[cell];
    if (!value) value = value_count_++;
    return *value;
  }

  const CircuitTree& tree_;
  SkeletonSink& sink_;
  std::vector<double> parameters_;
  AngleGraph graph_;
  TreeInterpreter interpreter_;
  ShotProgress& progress_;
  FormulaEvaluator evaluator_;
  Expander expander_;
  FootprintFinder footprints_;
  // For each cell that varies. What the interpreter's memory has there is out of date.
  std::vector<std::optional<int>> values_;
  int value_count_ = 0;
  bool has_given_up_ = false;
};

}  // namespace

std::optional<std::vector<FinalBit>> run_skeleton(const CircuitTree& tree, std::span<const double> parameters,
                                                  SkeletonSink& sink) {
  check_parameters(tree, parameters);
  return SkeletonRun(tree, parameters, sink).run();
}

}  // namespace ketwarp::detail
