// Reads OpenQASM 2 and 3 into a tree. Statements are in statements.cpp, registers and variables in
// declarations.cpp, and the definitions and calls of gates in gates.cpp.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "circuits/angles/angle_graph.hpp"
#include "circuits/qasm/expression_parser.hpp"
#include "circuits/qasm/includes.hpp"
#include "circuits/qasm/lexer.hpp"
#include "circuits/tree.hpp"

namespace ketwarp::detail {

class QasmParser {
 public:
  // Fills `tree`, which is empty but for the text in its source 0.
  static void parse(CircuitTree& tree, const ReadOptions& options);

 private:
  // Gates have names of their own, apart from these.
  struct Symbol {
    enum class Kind : std::uint8_t { value, qubits, bits, gate_qubit, unusable };
    Kind kind = Kind::value;
    int index = 0;         // Of the wire list, or among the gate's qubits.
    Formula formula = {};  // No assignment is supported, so a value is always what it was declared as.
    std::size_t scope = 0;
  };

  struct Gate {
    enum class Kind : std::uint8_t { callable, opaque, being_defined };
    Kind kind = Kind::callable;
    Callee callee = {};
    std::size_t parameters = 0;
    std::size_t qubits = 0;
  };

  struct ScalarType {
    Token name;
    std::optional<std::int64_t> width;

    [[nodiscard]] bool is_integer() const { return name.text == "int" || name.text == "uint"; }
    [[nodiscard]] Op conversion() const { return is_integer() ? Op::to_integer : Op::to_real; }
  };

  struct Keyword {
    void (QasmParser::*parse)(const Token& keyword, Block& block);
    int since_version = 3;
    bool only_global = false;
    bool in_gates = false;
  };

  QasmParser(CircuitTree& tree, const ReadOptions& options);

  void parse_file(Block& block);
  void parse_version();
  void parse_statement(Block& block);
  void parse_body(Block& block);
  void parse_directive();
  void parse_assignment(const Token& name, Block& block);
  void parse_include(const Token& keyword, Block& block);
  void parse_measure(const Token& keyword, Block& block);
  void parse_reset(const Token& keyword, Block& block);
  void parse_barrier(const Token& keyword, Block& block);
  void parse_delay(const Token& keyword, Block& block);
  void parse_box(const Token& keyword, Block& block);
  void parse_for(const Token& keyword, Block& block);
  void refuse_statement(const Token& keyword, Block& block);
  [[nodiscard]] std::uint64_t least_turns(const Selection& values);
  void skip_until(std::string_view closer);
  [[nodiscard]] static const Keyword* find_keyword(std::string_view word);

  void parse_register(const Token& keyword, Block& block);
  void parse_input(const Token& keyword, Block& block);
  void parse_output(const Token& keyword, Block& block);
  void parse_const(const Token& keyword, Block& block);
  void parse_variable(const Token& keyword, Block& block);
  void parse_duration(const Token& keyword, Block& block);
  ScalarType parse_type(const Token& name);
  [[nodiscard]] Formula convert(const ScalarType& type, Formula formula, const Token& name);
  int add_wire_list(const Token& name, std::int64_t size, bool holds_bits);
  void declare(const Token& name, Symbol symbol);
  void open_scope();
  void close_scope();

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

  Formula parse_formula(Division division = Division::by_type);
  bool resolve_value(const Token& name, Formula& formula);
  [[nodiscard]] std::optional<Value> constant_value(const Formula& formula);
  std::int64_t parse_constant_integer(std::string_view role);

  [[noreturn]] void fail(const Token& token, std::string_view message,
                         ErrorKind kind = ErrorKind::invalid_input) const {
    lexer_.fail(token.position, message, kind);
  }

  CircuitTree* tree_;
  Lexer lexer_;
  IncludeStack includes_;
  AngleGraph constants_;
  int version_ = 3;

  std::unordered_map<std::string_view, Gate> gates_;  // Those defined, and the built-in ones in use.
  std::unordered_map<std::string_view, Symbol> symbols_;
  // For each open scope, its names and what they hide.
  std::vector<std::vector<std::pair<std::string_view, std::optional<Symbol>>>> scopes_;
  std::size_t locals_ = 0;
  std::size_t substituted_terms_ = 0;
  std::string_view defining_;  // The gate whose body this is, if any.

  std::vector<std::string_view> standard_headers_;
  bool has_include_ = false;
  bool uses_braket_ = false;
  bool uses_physical_qubits_ = false;
};

}  // namespace ketwarp::detail
