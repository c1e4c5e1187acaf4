// Unfolds the call of a gate into operations. Calls and loops are in expander.cpp, their arguments in
// operands.cpp, and the `pow` modifier in powers.cpp.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "circuits/expansion/classical/evaluator.hpp"
#include "circuits/expansion/expand.hpp"

namespace ketwarp::detail {

// Hears what a running tree does to its qubits.
class QuantumListener {
 public:
  virtual ~QuantumListener() = default;
  virtual void gate(const Operation& operation, Position position) = 0;
  virtual void after_call(const FinishedCall& call) = 0;
  virtual void channel(const ChannelCall& channel, Position position) = 0;
  // Returns a name for the outcome.
  virtual ShotMemory::Outcome measure(int qubit, Position position) = 0;
  virtual void reset(int qubit, Position position) = 0;
  // Asked before each try at a statement outside gate definitions. One that is not admitted is skipped.
  virtual bool admits(const Statement& /*statement*/) { return true; }
};

// The values of a range, which may be too many to list.
struct ValueRange {
  std::int64_t start = 0;
  std::int64_t step = 1;
  std::uint64_t count = 0;

  [[nodiscard]] std::int64_t at(std::uint64_t k) const {
    return static_cast<std::int64_t>(static_cast<std::uint64_t>(start) +
                                     (k * static_cast<std::uint64_t>(step)));
  }
};

// A `depth` counts the gate definitions that are open. No formula that it is given may read an open bit.
class Expander {
 public:
  Expander(const CircuitTree& tree, AngleGraph& angles, FormulaEvaluator& evaluator, WorkBudget& budget,
           const ShotMemory& memory);

  void expand_call(const GateCall& call, Position position, QuantumListener& listener);
  void select(const Operand& operand, std::size_t depth, std::vector<int>& wires);
  ValueRange evaluate_range(const Selection& selection, std::size_t depth, Position position,
                            const WireList* list);
  [[noreturn]] void refuse_sizes(const Operand& first, std::size_t first_size, const Operand& second,
                                 std::size_t second_size) const;
  [[nodiscard]] const std::vector<Position>& truncations() const { return truncations_; }

 private:
  // What the names inside a call stand for. There is one for each depth of calls, reused so that a call
  // allocates nothing.
  struct Frame {
    std::vector<Value> locals;  // The call's angles, then loop variables.
    std::vector<int> qubits;    // Without the controls.
    // For the call being made from this frame.
    std::vector<int> written;      // All its qubits.
    std::vector<Value> exponents;  // Innermost first.
    std::vector<std::vector<int>> operands;
  };

  // A gate whose angles and qubits are in frames_[depth].
  struct Call {
    Callee callee;
    std::size_t depth = 0;
    Position position = {};
  };

  static constexpr std::uint64_t kStepsPerCall = WorkBudget::kStepsPerCall;

  void run_block(const Block& block, std::size_t depth, bool inverse);
  void run_loop(const Loop& loop, Position position, std::size_t depth, bool inverse);
  void run_call(const GateCall& call, Position position, std::size_t depth, bool inverse,
                std::span<const Value> outer_exponents = {});

  Value evaluate(const Formula& formula, std::size_t depth);
  Value evaluate_for_gate(const Formula& formula, std::size_t depth);
  std::int64_t evaluate_whole(const Formula& formula, std::size_t depth, Position position,
                              std::string_view role);
  [[nodiscard]] int place_in(const WireList& list, std::int64_t index, Position position) const;
  std::size_t select_operands(const GateCall& call, std::size_t depth);
  void bind_qubits(const GateCall& call, std::size_t depth, std::size_t turn);
  void bind_angles(const GateCall& call, std::size_t depth);

  void apply(const Call& call, bool inverse);
  [[nodiscard]] Operation operation_of(const Call& call) const;
  void emit(Operation operation, Position position);

  void apply_power(const Call& call, std::span<const Value> exponents);
  void apply_defined_power(const Call& call, std::span<const Value> exponents);
  void apply_rotation_power(const Call& call, std::span<const Value> exponents);
  void apply_matrix_power(const Call& call, const Matrix& matrix, std::span<const Value> exponents);
  void repeat(const Call& call, std::span<const Value> exponents, std::string_view obstacle);
  void emit_phase(const Value& phase, Position position);
  std::optional<Matrix> matrix_of_definition(const Call& call);

  const CircuitTree* tree_;
  AngleGraph* angles_;
  FormulaEvaluator* evaluator_;
  WorkBudget* budget_;
  const ShotMemory* memory_;
  QuantumListener* listener_ = nullptr;
  // While a gate's matrix is built, this takes the operations, which act on the gate's own qubits.
  const OperationSink* matrix_sink_ = nullptr;
  int modified_calls_ = 0;  // Open ones with a control or a power, inside which no call is reported.

  std::deque<Frame> frames_;
  std::vector<Control> controls_;
  std::vector<Position> truncations_;
  std::vector<std::uint64_t> last_call_of_qubit_;  // Finds a repeated operand in linear time.
  std::uint64_t call_number_ = 0;
};

}  // namespace ketwarp::detail
