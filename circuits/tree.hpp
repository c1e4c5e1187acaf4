// What a Circuit holds. Whoever builds a tree checks names and counts; expansion checks the rest.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include <ketwarp/circuit.hpp>

#include "circuits/angles/formula.hpp"
#include "circuits/gates/matrix.hpp"
#include "circuits/text/source.hpp"

namespace ketwarp::detail {

// A name for some qubits or classical bits.
struct WireList {
  std::string name;
  std::vector<int> wires;
  bool holds_bits = false;
  bool is_scalar = false;  // One wire that takes no index, and is repeated in a broadcast.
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
};

struct Statement {
  std::variant<GateCall, Measure, Reset, Loop> action;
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

struct CircuitTree {
  int qubits = 0;
  int bits = 0;
  Block body;

  std::vector<std::string> parameter_names;
  std::map<std::string, int, std::less<>> parameter_index;
  std::vector<ClassicalRegister> classical_registers;
  std::vector<WireList> wire_lists;
  std::vector<GateDefinition> definitions;
  std::vector<std::shared_ptr<const Matrix>> unitaries;
  std::vector<std::string> pauli_strings;

  SourceSet sources;
  std::vector<std::string> warnings;

  // The index of the parameter, which is declared if it is new.
  int parameter(std::string_view name);
  // Returns its first bit.
  int add_classical_register(std::string_view name, std::int64_t size, Position position = {});
  void warn(Position position, std::string_view message);

  [[nodiscard]] std::string name_of(Callee callee) const;
  [[nodiscard]] std::string name_of_qubit(int qubit) const;
};

// A lower bound on the calls that running `block` makes, cut off well above any limit.
[[nodiscard]] std::uint64_t least_calls(const CircuitTree& tree, const Block& block);

// The place in `list` of an index, which counts from the back if it is negative.
[[nodiscard]] int resolve_index(const CircuitTree& tree, const WireList& list, std::int64_t index,
                                Position position);

struct CircuitAccess {
  [[nodiscard]] static const CircuitTree& tree(const Circuit& circuit) { return *circuit.tree_; }
  [[nodiscard]] static CircuitTree& tree(Circuit& circuit) { return *circuit.tree_; }
};

}  // namespace ketwarp::detail
