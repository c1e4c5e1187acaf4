// Runs a tree's statements in order, for expand() and for the Machine. It keeps its own stack, so that it can
// stop at a bit that is still open and go on later. Control flow is in control.cpp.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "circuits/expansion/classical/evaluator.hpp"
#include "circuits/expansion/expander.hpp"

namespace ketwarp::detail {

inline constexpr const char* kStrayJump = "'break' and 'continue' must be inside a loop";

// How far a shot has come: all that an Interpreter needs to go on with it.
struct ShotProgress {
  struct OpenBlock {
    const Block* block = nullptr;
    const Statement* owner = nullptr;
    std::size_t next = 0;
    ValueRange turns = {};        // Those that a `for` loop has left.
    std::size_t outer_local = 0;  // The caller's ShotMemory::first_local.
  };

  // With nothing to run.
  explicit ShotProgress(const CircuitTree& tree) : budget(tree) {}
  [[nodiscard]] static ShotProgress at_start(const CircuitTree& tree);

  ShotMemory memory;
  WorkBudget budget;
  std::vector<OpenBlock> stack;
  std::vector<Value> set_values;  // Those that loops over sets have left, the next one last.
};

class TreeInterpreter {
 public:
  // Without `parameters`, what depends on them becomes nodes of `graph`.
  TreeInterpreter(const CircuitTree& tree, AngleGraph& graph,
                  const std::vector<double>* parameters = nullptr);
  TreeInterpreter(const TreeInterpreter&) = delete;
  TreeInterpreter& operator=(const TreeInterpreter&) = delete;

  [[nodiscard]] ShotProgress& progress() { return progress_; }
  [[nodiscard]] const std::vector<Position>& truncations() const { return expander_.truncations(); }

  // Runs to the end, or returns the outcome that it needs.
  [[nodiscard]] std::optional<ShotMemory::Outcome> run(QuantumListener& listener);
  // Runs those quantum statements of the circuit's body, from the `first` on and on every path, that need no
  // classical value. This finds their faults before any shot reaches them.
  void rehearse(std::size_t first, QuantumListener& listener);

 private:
  using OpenBlock = ShotProgress::OpenBlock;
  static constexpr std::uint64_t kStepsPerStatement = 2 * WorkBudget::kStepsPerCall;

  // Each returns false if it has to wait, and is then run again.
  bool execute(const Statement& statement);
  bool execute(const GateCall& call, const Statement& statement);
  bool execute(const Measure& measure, const Statement& statement);
  bool execute(const Reset& reset, const Statement& statement);
  bool execute(const ApplyChannel& channel, const Statement& statement);
  bool execute(const Declaration& declaration, const Statement& statement);
  bool execute(const Assignment& assignment, const Statement& statement);
  bool execute(const Alias& alias, const Statement& statement);
  bool execute(const Loop& loop, const Statement& statement);
  bool execute(const WhileLoop& loop, const Statement& statement);
  bool execute(const Branch& branch, const Statement& statement);
  bool execute(const Switch& choice, const Statement& statement);
  bool execute(const Jump& jump, const Statement& statement);
  bool execute(const SubroutineCall& call, const Statement& statement);
  bool finish_block();

  void open_block(const Block& block, const Statement& owner);
  void close_block();
  void rehearse(const Statement& statement);
  [[nodiscard]] bool are_ready(std::span<const Formula> formulas);
  [[nodiscard]] bool are_ready(std::span<const Operand> operands);
  [[nodiscard]] FormulaEvaluator::Locals locals() const { return progress_.memory.own_locals(); }

  const CircuitTree* tree_;
  ShotProgress progress_;
  FormulaEvaluator evaluator_;
  Expander expander_;
  QuantumListener* listener_ = nullptr;
  std::vector<int> qubits_;
  std::vector<int> bits_;
};

}  // namespace ketwarp::detail
