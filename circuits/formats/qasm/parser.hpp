// Reads OpenQASM 2 and 3 into a tree. Each group of methods is in the file that is named above it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "circuits/expansion/classical/evaluator.hpp"
#include "circuits/formats/qasm/expression_parser.hpp"
#include "circuits/formats/qasm/includes.hpp"
#include "circuits/formats/qasm/lexer.hpp"
#include "circuits/formats/qasm/results.hpp"
#include "circuits/model/tree.hpp"

namespace ketwarp::detail {

class QasmParser final : private ExpressionScope {
 public:
  // Fills `tree`, which is empty but for the text in its source 0.
  static void parse(CircuitTree& tree, const ReadOptions& options);

 private:
  // Gates have names of their own, apart from these.
  struct Symbol {
    enum class Kind : std::uint8_t { value, variable, qubits, bits, gate_qubit, subroutine, duration };
    Kind kind = Kind::value;
    int index = 0;         // Of the variable, wire list or subroutine, or among the gate's qubits.
    Formula formula = {};  // What a `value` stands for: it is never assigned.
    std::size_t scope = 0;
  };

  struct Gate {
    enum class Kind : std::uint8_t { callable, opaque, being_defined };
    Kind kind = Kind::callable;
    Callee callee = {};
    std::size_t parameters = 0;
    std::size_t qubits = 0;
    std::size_t unused_parameters = 0;  // At the end of their list.
  };

  struct InitialValue {
    Formula formula;
    Position used_at = {};  // As a constant, after which the variable cannot be set.
  };

  struct LoopExits {
    bool leaves = false;
    bool skips = false;  // The rest of a turn.
  };

  struct Keyword {
    void (QasmParser::*parse)(const Token& keyword, Block& block);
    int since_version = 3;
    bool only_global = false;
    bool in_gates = false;
  };

  QasmParser(CircuitTree& tree, const ReadOptions& options);

  // statements.cpp
  void parse_file(Block& block);
  void parse_version();
  void parse_statement(Block& block);
  void parse_body(Block& block);
  void parse_include(const Token& keyword, Block& block);
  void parse_measure(const Token& keyword, Block& block);
  void parse_reset(const Token& keyword, Block& block);
  void parse_barrier(const Token& keyword, Block& block);
  void parse_delay(const Token& keyword, Block& block);
  void parse_box(const Token& keyword, Block& block);
  void refuse_statement(const Token& keyword, Block& block);
  void skip_until(std::string_view closer);
  void skip_durationof();
  [[nodiscard]] static const Keyword* find_keyword(std::string_view word);

  // pragmas.cpp
  void parse_directive(Block& block);
  Statement parse_braket_unitary(const Token& start);
  Statement parse_braket_noise(const Token& start);
  std::vector<Operand> parse_braket_qubits();

  // control_flow.cpp
  Formula parse_condition();
  void parse_if(const Token& keyword, Block& block);
  LoopExits parse_loop_body(Block& body);
  void parse_while(const Token& keyword, Block& block);
  void parse_for(const Token& keyword, Block& block);
  Formula parse_elements(Selection& indices);
  [[nodiscard]] std::uint64_t least_turns(const Selection& values);
  void parse_switch(const Token& keyword, Block& block);
  void parse_jump(const Token& keyword, Block& block);
  void note_end();

  // subroutines.cpp
  void parse_subroutine(const Token& keyword, Block& block);
  Subroutine::Formal parse_subroutine_formal();
  void parse_return(const Token& keyword, Block& block);
  std::optional<int> parse_subroutine_call(const Token& name, int index, bool keeps_value);
  [[nodiscard]] std::size_t hoisted() const override;
  void guard_hoisted(std::size_t first, const Formula& condition) override;

  // variables.cpp
  ClassicalType parse_type(const Token& name);
  [[nodiscard]] static Term conversion_to(ClassicalType type, Position position);
  std::pair<Token, Variable> parse_typed_name(const Token& word);
  int add_variable(const Token& name, Variable variable, Block* declared_in);
  void parse_const(const Token& keyword, Block& block);
  void parse_constant(const Token& word);
  void parse_variable(const Token& keyword, Block& block);
  void parse_array_values(const Formula& target, std::span<const int> dimensions, const Token& name,
                          Block& block);
  void check_fits(const Formula& formula, ClassicalType type, const Token& name);
  [[nodiscard]] Formula convert(Formula formula, ClassicalType type, const Token& name);
  void remember_initial_value(int variable, const Formula& value, const Token& name);
  void parse_value_for(Formula target, const Token& start, Block& block);
  Formula parse_target(const Token& name);
  void parse_assignment(const Token& name, Block& block);
  [[nodiscard]] bool assigns_measurement() const;
  [[nodiscard]] static Formula reference_to(int variable, const Token& name) {
    return {{.op = Op::variable, .position = name.position, .integer = variable}};
  }

  // declarations.cpp
  std::pair<Token, std::optional<std::int64_t>> parse_sized_name(const Token& keyword);
  void parse_register(const Token& keyword, Block& block);
  void parse_input(const Token& keyword, Block& block);
  void parse_input_array(const Token& word, Block& block);
  void parse_input_duration(const Token& word);
  [[nodiscard]] Formula input_value(const std::string& name, ClassicalType type, Position position);
  void parse_output(const Token& keyword, Block& block);
  void parse_duration(const Token& keyword, Block& block);
  void parse_let(const Token& keyword, Block& block);
  int add_alias(const Token& name, bool holds_bits, bool is_scalar);
  int add_wire_list(const Token& name, std::int64_t size, bool holds_bits);

  // names.cpp
  void declare(const Token& name, Symbol symbol);
  void open_scope();
  void close_scope();
  Formula parse_formula(Division division = Division::by_type);
  Formula parse_classical_formula();
  bool resolve_value(const Token& name, Formula& formula) override;
  [[nodiscard]] std::string suggestion_for(const Token& name) const override;
  bool parse_function_call(const Token& name, Formula& formula) override;
  std::int64_t parse_width(Lexer& /*lexer*/) override { return parse_constant_integer("a width"); }
  [[nodiscard]] CircuitTree* tree() override { return tree_; }
  std::int64_t parse_sizeof();
  void count_substituted(std::size_t terms, Position position);
  [[nodiscard]] std::optional<Datum> constant_datum(const Formula& formula);
  [[nodiscard]] std::optional<Value> constant_value(const Formula& formula);
  std::int64_t parse_constant_integer(std::string_view role);

  // gates.cpp
  void parse_definition(const Token& keyword, Block& block);
  std::size_t parse_formals(Symbol::Kind kind, std::string_view closer);
  void check_definable(const Token& name) const;
  void parse_call(const Token& first, Block& block);
  Modifier parse_modifier(const Token& word);
  const Gate& resolve_gate(const Token& name);
  std::vector<Operand> parse_qubit_list(std::size_t expected = 0);
  Operand parse_qubits();
  Operand parse_bits(const Token& name);
  Operand parse_members(const Token& name, const Symbol& symbol);
  Selection parse_selection();
  Selection parse_set();
  const Symbol& find_register(const Token& name) const;

  [[noreturn]] void fail(const Token& token, std::string_view message,
                         ErrorKind kind = ErrorKind::invalid_input) const {
    lexer_.fail(token.position, message, kind);
  }

  CircuitTree* tree_;
  Lexer lexer_;
  IncludeStack includes_;
  AngleGraph constants_;
  WorkBudget budget_;
  ShotMemory no_memory_;
  FormulaEvaluator evaluator_;
  int version_ = 3;

  std::unordered_map<std::string_view, Gate> gates_;  // Those defined, and the built-in ones in use.
  std::unordered_map<std::string_view, Symbol> symbols_;
  // For each open scope, its names and what they hide.
  std::vector<std::vector<std::pair<std::string_view, std::optional<Symbol>>>> scopes_;
  std::size_t locals_ = 0;
  std::size_t substituted_terms_ = 0;
  std::string_view defining_;             // The gate whose body this is, if any.
  std::vector<bool> parameter_is_used_;   // By that body.
  std::optional<Subroutine> subroutine_;  // The one whose body this is.
  std::optional<LoopExits> loop_exits_;   // Of the innermost loop, so far.
  std::size_t far_jumps_ = 0;             // How often `return` and `end` have been read.
  Block* hoisting_ = nullptr;             // Where the calls in an expression go, if it may have any.
  std::unordered_map<int, InitialValue> initial_values_;  // Of the variables that have not been assigned.
  std::vector<GlobalVariable> globals_;
  bool declares_outputs_ = false;
  bool needs_constants_ = false;
  bool in_pragma_ = false;

  std::vector<std::string_view> standard_headers_;
  bool has_include_ = false;
  bool uses_braket_ = false;
  bool uses_physical_qubits_ = false;
};

}  // namespace ketwarp::detail
