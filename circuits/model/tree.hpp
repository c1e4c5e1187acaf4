// What a Circuit holds. Whoever builds a tree checks names and counts; expansion checks the rest.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include <ketwarp/circuit.hpp>

#include "circuits/model/angles/formula.hpp"
#include "circuits/model/gates/matrix.hpp"
#include "circuits/model/variable.hpp"
#include "circuits/model/wide_integer.hpp"
#include "circuits/text/source.hpp"

namespace ketwarp::detail {

// A name for some qubits or classical bits.
struct WireList {
  std::string name;
  std::vector<int> wires;
  bool holds_bits = false;
  bool is_scalar = false;  // One wire that takes no index, and is repeated in a broadcast.
  // For a `let` or a subroutine's qubits: which of a shot's aliases has the wires. There are none here.
  static constexpr int kNoAlias = -1;
  int alias = kNoAlias;
};

// Members of a wire list, or the values of a loop variable.
struct Selection {
  enum class Kind : std::uint8_t {
    fixed,  // Operand::index, which is in range.
    all,
    index,  // One item.
    range,  // Start, step and inclusive end; an empty item takes its default.
    set,
  };
  Kind kind = Kind::fixed;
  std::vector<Formula> items = {};
};

struct Operand {
  // With no list, `index` is a qubit or bit of the circuit or, in a definition, one of the gate's qubits.
  static constexpr int kNoList = -1;
  int list = kNoList;
  int index = 0;
  Selection selection = {};
  Position position = {};

  // Otherwise its statement is broadcast over it.
  [[nodiscard]] bool is_single() const {
    return selection.kind == Selection::Kind::fixed || selection.kind == Selection::Kind::index;
  }
};

struct Callee {
  enum class Kind : std::uint8_t { table, definition, unitary, pauli_rotation };
  Kind kind = Kind::table;
  int index = 0;  // In the gate table, or in the tree's list of that kind.
};

struct Modifier {
  enum class Kind : std::uint8_t { control, negative_control, inverse, power };
  Kind kind = Kind::control;
  int count = 0;  // Of the operands that it takes as controls.
  Formula exponent = {};
};

struct GateCall {
  Callee callee;
  std::vector<Modifier> modifiers;  // Outermost first, as are the controls among the operands.
  std::vector<Formula> angles;
  std::vector<Operand> operands;
  bool backwards = false;  // The order of a broadcast, whose calls may share qubits.
};

struct Measure {
  std::vector<Operand> operands;  // The qubits and, unless the results are dropped, the bits.
  Formula variable = {};  // In place of the bits: a variable or a part of one, as an Assignment's target.
};

struct Reset {
  Operand qubits;
};

struct Statement;
using Block = std::vector<Statement>;

struct Loop {
  Selection values;
  Block body;
  std::uint64_t least_calls = 1;  // Made by all its turns, as far as that is known before it runs.
  bool backwards = false;
  bool may_leave = false;  // Whether a Jump may cut its turns short.
};

struct Branch {
  Formula condition;
  Block body;
  Block otherwise;
};

struct WhileLoop {
  Formula condition;
  Block body;
};

struct Switch {
  struct Case {
    std::vector<Formula> values;  // Constants. The default has none, and is last.
    Block body;
  };
  Formula subject;
  std::vector<Case> cases;
};

struct Jump {
  // `break`, `continue`, `return` and `end`. What is returned has been assigned to Subroutine::result.
  enum class Kind : std::uint8_t { leave_loop, next_turn, leave_subroutine, end };
  Kind kind = Kind::end;
};

// Sets a variable to 0. An initial value follows as an Assignment.
struct Declaration {
  int variable = 0;
};

// The value is cast to the target's type.
struct Assignment {
  Formula target;  // Op::variable or Op::bits, with any indices and slices.
  Formula value;
};

// `let`: the wire list stands for the parts, joined.
struct Alias {
  int list = 0;
  std::vector<Operand> parts;
};

// A call inside an expression comes before that statement, and leaves its result in a variable of its own.
struct SubroutineCall {
  int subroutine = 0;
  std::vector<Operand> qubits = {};  // The arguments of each kind, in order.
  std::vector<Formula> values = {};
  std::optional<int> result = {};
};

// Noise that the circuit itself asks for.
struct ApplyChannel {
  int channel = 0;
  std::vector<Operand> qubits;  // Single ones. The first is the lowest bit of a Kraus matrix's indices.
};

struct Statement {
  std::variant<GateCall, Measure, Reset, Loop, Branch, WhileLoop, Switch, Jump, Declaration, Assignment,
               Alias, SubroutineCall, ApplyChannel>
      action;
  Position position = {};
};

// Its body holds only gate calls and loops, and calls only earlier definitions.
struct GateDefinition {
  std::string name;
  std::size_t parameters = 0;
  std::size_t qubits = 0;
  Block body = {};
  std::uint64_t least_calls = 1;  // Made by one call, itself included. Refuses a blow-up before it starts.
};

// `def`. It calls only earlier subroutines, so each of its variables needs only one place in memory.
struct Subroutine {
  struct Formal {
    bool is_quantum = false;
    int index = 0;  // Of its wire list, or of its variable.
    int qubits = 0;
  };
  std::string name;
  std::vector<Formal> formals = {};
  std::optional<int> result = {};  // A variable, which has no Declaration.
  Block body = {};
  std::uint64_t least_calls = 1;
  bool may_end = false;  // Whether it may end the shot.
};

struct CircuitTree {
  int qubits = 0;
  int bits = 0;
  Block body;

  std::vector<std::string> parameter_names;
  std::map<std::string, int, std::less<>> parameter_index;
  std::vector<std::string> duration_inputs;  // They have no effect, so they need no value and may have any.
  std::vector<ClassicalRegister> classical_registers;
  std::vector<WireList> wire_lists;
  std::vector<GateDefinition> definitions;
  std::vector<std::shared_ptr<const Matrix>> unitaries;
  std::vector<std::string> pauli_strings;
  std::vector<std::shared_ptr<const std::vector<Matrix>>> channels;  // Kraus sets.
  std::vector<Subroutine> subroutines;
  std::vector<Variable> variables;
  std::vector<WideInteger> wide_integers;

  // What a shot's memory holds beside the registers.
  int variable_words = 0;
  int variable_reals = 0;
  int aliases = 0;

  SourceSet sources;
  std::vector<std::string> warnings;
  std::map<std::string, std::map<std::string, std::size_t>> warning_tally;  // By kind, then by message.

  // The index of the parameter, which is declared if it is new.
  int parameter(std::string_view name);
  // Returns its first bit.
  int add_classical_register(std::string_view name, std::int64_t size, Position position = {});
  // Returns its index.
  int add_variable(Variable variable, Position position = {});
  // Only the first few of a message, and the first messages of a `kind`, are kept.
  void warn(Position position, std::string_view message, std::string_view kind = {});

  [[nodiscard]] bool has_channels() const { return !channels.empty(); }
  [[nodiscard]] std::string name_of(Callee callee) const { return std::string(name_view(callee)); }
  [[nodiscard]] std::string_view name_view(Callee callee) const;
  [[nodiscard]] std::string name_of_qubit(int qubit) const;
};

// The blocks directly inside a statement.
[[nodiscard]] std::vector<const Block*> inner_blocks(const Statement& statement);
[[nodiscard]] std::vector<Block*> inner_blocks(Statement& statement);

// The indices of an array's element, which are none for any other variable. The last one runs fastest.
[[nodiscard]] std::vector<int> indices_of(const Variable& variable, int element);
// `variable[i][j]`, with those indices.
[[nodiscard]] Formula element_of(const CircuitTree& tree, int variable, int element, Position position);

// A lower bound on the calls that running all of `block` makes, cut off well above any limit.
[[nodiscard]] std::uint64_t least_calls(const CircuitTree& tree, const Block& block);

// The place in `list` of an index, which counts from the back if it is negative.
[[nodiscard]] int resolve_index(const CircuitTree& tree, const WireList& list, std::int64_t index,
                                Position position);
// The same for an alias, which now has `size` wires.
[[nodiscard]] int resolve_index(const CircuitTree& tree, const WireList& list, std::int64_t size,
                                std::int64_t index, Position position);

struct CircuitAccess {
  [[nodiscard]] static const CircuitTree& tree(const Circuit& circuit) { return *circuit.tree_; }
  [[nodiscard]] static CircuitTree& tree(Circuit& circuit) { return *circuit.tree_; }
};

}  // namespace ketwarp::detail
