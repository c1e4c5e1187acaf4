// The state of one expansion. Statements are in expander.cpp, their arguments in operands.cpp, and the `pow`
// modifier in powers.cpp.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "circuits/expansion/expand.hpp"

namespace ketwarp::detail {

class Expander {
 public:
  Expander(const CircuitTree& tree, AngleGraph& angles, const OperationSink& sink, const CallSink& calls);
  Expansion run();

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

  // The values of a range, which may be too many to list.
  struct Range {
    std::int64_t start = 0;
    std::int64_t step = 1;
    std::uint64_t count = 0;

    [[nodiscard]] std::int64_t at(std::uint64_t k) const {
      return static_cast<std::int64_t>(static_cast<std::uint64_t>(start) +
                                       (k * static_cast<std::uint64_t>(step)));
    }
  };

  enum class Use : std::uint8_t { none, gate, measurement };

  static constexpr std::uint64_t kStepsPerCall = 8;

  void run_block(const Block& block, std::size_t depth, bool inverse);
  void run_loop(const Loop& loop, Position position, std::size_t depth, bool inverse);
  void run_call(const GateCall& call, Position position, std::size_t depth, bool inverse,
                std::span<const Value> outer_exponents = {});
  void run_measure(const Measure& measure, Position position);
  void run_reset(const Reset& reset, Position position);

  Value evaluate(const Formula& formula, const Frame& frame);
  std::int64_t evaluate_whole(const Formula& formula, const Frame& frame, Position position,
                              std::string_view role);
  Range evaluate_range(const Selection& selection, const Frame& frame, Position position,
                       const WireList* list);
  void select(const Operand& operand, std::size_t depth, std::vector<int>& wires);
  std::size_t select_operands(const GateCall& call, std::size_t depth);
  void bind_qubits(const GateCall& call, std::size_t depth, std::size_t turn);
  void bind_angles(const GateCall& call, std::size_t depth);
  [[noreturn]] void refuse_sizes(const Operand& first, std::size_t first_size, const Operand& second,
                                 std::size_t second_size) const;

  void apply(const Call& call, bool inverse);
  [[nodiscard]] Operation operation_of(const Call& call) const;
  void emit(Operation operation, Position position);
  void use(int qubit, Position position);

  void apply_power(const Call& call, std::span<const Value> exponents);
  void apply_defined_power(const Call& call, std::span<const Value> exponents);
  void apply_rotation_power(const Call& call, std::span<const Value> exponents);
  void apply_matrix_power(const Call& call, const Matrix& matrix, std::span<const Value> exponents);
  void repeat(const Call& call, std::span<const Value> exponents, std::string_view obstacle);
  void emit_phase(const Value& phase, Position position);
  std::optional<Matrix> matrix_of_definition(const Call& call);

  void enter(Position position);
  void spend(std::uint64_t steps);
  // Refuses at once what is sure to pass the limit later.
  void foresee(std::uint64_t times, std::uint64_t calls) const;
  [[noreturn]] void refuse_size() const;
  [[noreturn]] void fail(Position position, std::string_view message,
                         ErrorKind kind = ErrorKind::invalid_input) const;

  const CircuitTree* tree_;
  AngleGraph* angles_;
  const OperationSink* sink_;
  const CallSink* calls_;
  int muted_ = 0;
  bool building_matrix_ = false;  // Operations then act on a gate's own qubits, not the circuit's.
  Expansion result_;

  std::deque<Frame> frames_;
  std::vector<Control> controls_;
  int nesting_ = 0;
  const Statement* outermost_ = nullptr;  // The statement of the circuit's body that is running.
  std::uint64_t steps_ = 0;
  std::uint64_t weighted_gates_ = 0;

  std::vector<Use> uses_;
  std::vector<Position> measured_at_;
  std::vector<bool> was_reset_;
  std::vector<int> qubit_of_bit_;
  std::vector<std::uint64_t> last_call_of_qubit_;  // Finds a repeated operand in linear time.
  std::uint64_t call_number_ = 0;
};

}  // namespace ketwarp::detail
