#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/core.h>

#include "circuits/limits.hpp"
#include "circuits/qasm/dialects.hpp"
#include "circuits/qasm/parser.hpp"
#include "circuits/text/characters.hpp"

// NOLINTBEGIN(misc-no-recursion): open_scope and the IncludeStack bound it.
namespace ketwarp::detail {
namespace {

// Removes the first word from `text`.
std::string_view take_word(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of("# \t"), text.size()));
  const std::string_view word = text.substr(0, text.find_first_of(" \t(;"));
  text.remove_prefix(word.size());
  return word;
}

}  // namespace

QasmParser::QasmParser(CircuitTree& tree, const ReadOptions& options)
    : tree_(&tree),
      lexer_(tree.sources, 0),
      includes_(tree.sources, options),
      constants_(tree.sources, tree.parameter_names) {}

void QasmParser::parse(CircuitTree& tree, const ReadOptions& options) {
  QasmParser parser(tree, options);
  if (!parser.lexer_.at("OPENQASM")) parser.version_ = guess_version(tree.sources, 0);
  // Growing the list would touch twice the memory, which is much of the time for a large file.
  constexpr std::ptrdiff_t kMostReserved = 4'000'000;
  tree.body.reserve(std::min(std::ranges::count(tree.sources.text(0), ';'), kMostReserved));
  parser.parse_file(tree.body);
  if (tree.qubits == 0) parser.lexer_.fail_expecting("a declaration of qubits");
  if (parser.uses_braket_ && !parser.has_include_) use_braket_u(tree);
}

const QasmParser::Keyword* QasmParser::find_keyword(std::string_view word) {
  static const auto keywords = [] {
    std::unordered_map<std::string_view, Keyword> table;
    const auto add = [&](std::initializer_list<std::string_view> words, const Keyword& keyword) {
      for (const std::string_view name : words) table.emplace(name, keyword);
    };
    using Self = QasmParser;
    add({"include"}, {.parse = &Self::parse_include, .since_version = 2, .only_global = true});
    add({"qreg"}, {.parse = &Self::parse_register, .since_version = 2, .only_global = true});
    add({"creg"}, {.parse = &Self::parse_register, .since_version = 2});
    add({"gate", "opaque"}, {.parse = &Self::parse_definition, .since_version = 2, .only_global = true});
    add({"measure"}, {.parse = &Self::parse_measure, .since_version = 2});
    add({"reset"}, {.parse = &Self::parse_reset, .since_version = 2});
    add({"barrier"}, {.parse = &Self::parse_barrier, .since_version = 2, .in_gates = true});
    add({"delay"}, {.parse = &Self::parse_delay, .since_version = 2, .in_gates = true});
    add({"if"}, {.parse = &Self::refuse_statement, .since_version = 2});
    add({"qubit"}, {.parse = &Self::parse_register, .only_global = true});
    add({"bit"}, {.parse = &Self::parse_register});
    add({"input"}, {.parse = &Self::parse_input, .only_global = true});
    add({"output"}, {.parse = &Self::parse_output, .only_global = true});
    add({"const"}, {.parse = &Self::parse_const, .in_gates = true});
    add({"int", "uint", "float", "angle"}, {.parse = &Self::parse_variable, .in_gates = true});
    add({"duration", "stretch"}, {.parse = &Self::parse_duration});
    add({"box"}, {.parse = &Self::parse_box});
    add({"for"}, {.parse = &Self::parse_for, .in_gates = true});
    add({"ctrl", "negctrl", "inv", "pow"}, {.parse = &Self::parse_call, .in_gates = true});
    add({"else", "while", "switch", "break", "continue", "end", "def", "return", "extern", "let", "defcal",
         "cal", "defcalgrammar", "array", "bool", "complex"},
        {.parse = &Self::refuse_statement, .in_gates = true});
    return table;
  }();
  const auto found = keywords.find(word);
  return found == keywords.end() ? nullptr : &found->second;
}

void QasmParser::parse_file(Block& block) {
  if (lexer_.at("OPENQASM")) parse_version();
  while (!lexer_.at(Token::Kind::end)) parse_statement(block);
}

void QasmParser::parse_version() {
  lexer_.take();
  const Token number = lexer_.expect(Token::Kind::number, "a version number");
  const std::string_view major = number.text.substr(0, number.text.find('.'));
  if (major != "2" && major != "3") {
    fail(number,
         fmt::format("OpenQASM {} is not supported: the versions are 2 and 3", printable(number.text)),
         ErrorKind::unsupported);
  }
  const int version = major == "2" ? 2 : 3;
  if (number.position.source != 0 && version != version_) {
    fail(number, fmt::format("this file is OpenQASM {}, but the file that includes it is OpenQASM {}",
                             version, version_));
  }
  version_ = version;
  lexer_.expect(";");
}

void QasmParser::parse_statement(Block& block) {
  if (lexer_.accept(";")) return;
  if (lexer_.at("#") || (version_ == 3 && (lexer_.at("@") || lexer_.at("pragma")))) {
    parse_directive();
    return;
  }
  if (version_ == 3 && lexer_.at("{")) {
    parse_body(block);
    return;
  }
  const Token word = lexer_.expect(Token::Kind::name, "a statement");
  const Keyword* keyword = gates_.contains(word.text) ? nullptr : find_keyword(word.text);
  const bool is_assignment =
      lexer_.at("[") || (lexer_.at(Token::Kind::symbol) && lexer_.peek().text.ends_with('='));
  if (is_assignment &&
      (keyword == nullptr || (keyword->since_version > version_ && symbols_.contains(word.text)))) {
    parse_assignment(word, block);
  } else if (keyword == nullptr) {
    if (word.text == "OPENQASM") fail(word, "the OPENQASM line must come first, and only once");
    parse_call(word, block);
  } else if (keyword->since_version > version_) {
    fail(word, fmt::format("'{}' belongs to OpenQASM 3, but this file is read as OpenQASM 2", word.text));
  } else if (!defining_.empty() && !keyword->in_gates) {
    fail(word, fmt::format("'{}' cannot appear in the body of gate {}", word.text, in_quotes(defining_)));
  } else if (keyword->only_global && !scopes_.empty()) {
    fail(word, fmt::format("'{}' cannot appear inside a block", word.text));
  } else {
    (this->*keyword->parse)(word, block);
  }
}

// Statements in braces, or a single one, in a scope of their own.
void QasmParser::parse_body(Block& block) {
  open_scope();
  if (lexer_.accept("{")) {
    while (!lexer_.accept("}")) {
      if (lexer_.at(Token::Kind::end)) lexer_.fail_expecting("'}'");
      parse_statement(block);
    }
  } else {
    parse_statement(block);
  }
  close_scope();
}

// A pragma or an annotation. The specification lets a tool pass over those it does not know.
void QasmParser::parse_directive() {
  const Token start = lexer_.peek();
  Lexer after = lexer_;
  const std::string_view line = after.take_line();
  std::string_view rest = line;
  const bool is_pragma = take_word(rest) == "pragma";
  if (!is_pragma && start.text != "@") fail(start, "unexpected character '#': a comment starts with //");
  lexer_ = after;
  if (!is_pragma || take_word(rest) != "braket") {
    tree_->warn(start.position, fmt::format("{} is ignored", in_quotes(line)));
    return;
  }
  uses_braket_ = true;
  const std::string_view kind = take_word(rest);
  if (kind == "result") {
    tree_->warn(start.position,
                "'#pragma braket result' is ignored: results are chosen when the circuit is run");
  } else if (kind != "verbatim") {
    fail(start, fmt::format("'#pragma braket {}' is not supported yet", printable(kind)),
         ErrorKind::unsupported);
  }
}

void QasmParser::parse_assignment(const Token& name, Block& block) {
  const auto found = symbols_.find(name.text);
  if (found == symbols_.end()) fail(name, fmt::format("{} is not declared", in_quotes(name.text)));
  if (found->second.kind == Symbol::Kind::qubits || found->second.kind == Symbol::Kind::gate_qubit) {
    fail(name, fmt::format("a gate's name must come before {}", in_quotes(name.text)));
  }
  if (found->second.kind == Symbol::Kind::bits) {
    if (!defining_.empty())
      fail(name, fmt::format("{} cannot be set in the body of gate {}", in_quotes(name.text),
                             in_quotes(defining_)));
    Operand bits = parse_bits(name);
    if (lexer_.accept("=") && lexer_.accept("measure")) {
      block.push_back(
          {.action = Measure{.operands = {parse_qubits(), std::move(bits)}}, .position = name.position});
      lexer_.expect(";");
      return;
    }
    if (lexer_.at_last_token()) lexer_.fail_expecting("a measurement");
  }
  fail(name, fmt::format("classical assignment, here to {}, is not supported yet", in_quotes(name.text)),
       ErrorKind::unsupported);
}

void QasmParser::parse_include(const Token& /*keyword*/, Block& block) {
  const Token quoted = lexer_.expect(Token::Kind::string, "a file name in quotes");
  const std::string_view file = quoted.text.substr(1, quoted.text.size() - 2);
  lexer_.expect(";");
  has_include_ = true;
  if (is_standard_header(file)) {
    if (std::ranges::count(standard_headers_, file) > 0) return;
    standard_headers_.push_back(file);
    for (const GateDefinition& definition : tree_->definitions) {
      if (!header_defines(file, definition.name)) continue;
      fail(quoted,
           fmt::format("{} defines gate {}, which is already defined", file, in_quotes(definition.name)));
    }
    return;
  }
  const int source = includes_.open(file, quoted.position);
  const Lexer outer = std::exchange(lexer_, Lexer(tree_->sources, source));
  parse_file(block);
  lexer_ = outer;
  includes_.close();
}

void QasmParser::parse_measure(const Token& keyword, Block& block) {
  Measure measure = {.operands = {parse_qubits()}};
  if (version_ == 2 || lexer_.at("->")) {
    lexer_.expect("->");
    measure.operands.push_back(parse_bits(lexer_.expect(Token::Kind::name, "a classical register")));
  }
  lexer_.expect(";");
  block.push_back({.action = std::move(measure), .position = keyword.position});
}

void QasmParser::parse_reset(const Token& keyword, Block& block) {
  block.push_back({.action = Reset{.qubits = parse_qubits()}, .position = keyword.position});
  lexer_.expect(";");
}

// Barriers, delays and boxes only constrain timing, which a state vector does not have.
void QasmParser::parse_barrier(const Token& /*keyword*/, Block& /*block*/) { parse_qubit_list(); }

void QasmParser::parse_delay(const Token& /*keyword*/, Block& /*block*/) {
  lexer_.expect(version_ == 2 ? "(" : "[");
  skip_until(version_ == 2 ? ")" : "]");
  parse_qubit_list();
}

void QasmParser::parse_box(const Token& /*keyword*/, Block& block) {
  if (lexer_.accept("[")) skip_until("]");
  if (!lexer_.at("{")) lexer_.fail_expecting("'{'");
  parse_body(block);
}

// Passes over a duration. It stops at anything that could be a statement, so that none is lost to a typo.
void QasmParser::skip_until(std::string_view closer) {
  int depth = 0;
  for (bool after_value = false; depth > 0 || !lexer_.accept(closer);) {
    if (lexer_.at("durationof"))
      fail(lexer_.peek(), "'durationof' is not supported yet", ErrorKind::unsupported);
    const bool is_name = lexer_.at(Token::Kind::name);
    if (lexer_.at("(")) ++depth;
    if (lexer_.at(")")) --depth;
    if (depth < 0 || lexer_.at(Token::Kind::end) || lexer_.at(";") || lexer_.at("{") ||
        (after_value && is_name)) {
      lexer_.fail_expecting(in_quotes(closer));
    }
    after_value = is_name || lexer_.at(")");
    lexer_.take();
  }
}

void QasmParser::parse_for(const Token& keyword, Block& block) {
  Token variable = lexer_.expect(Token::Kind::name, "a loop variable");
  Formula value = {{.op = Op::local, .integer = static_cast<std::int64_t>(locals_)}};
  // Early OpenQASM 3 gave the variable no type.
  if (!lexer_.at("in")) {
    value.push_back({.op = parse_type(variable).conversion(), .position = variable.position});
    variable = lexer_.expect(Token::Kind::name, "a loop variable");
  }
  lexer_.expect("in");
  const Token opening = lexer_.peek();
  if (lexer_.at(Token::Kind::name)) {
    fail(opening, fmt::format("a loop over the elements of {} is not supported yet", in_quotes(opening.text)),
         ErrorKind::unsupported);
  }
  Loop loop = {.values = lexer_.at("{") ? parse_set() : parse_selection(), .body = {}};
  const std::vector<Formula>& items = loop.values.items;
  if (opening.text == "[" &&
      (loop.values.kind != Selection::Kind::range || items[0].empty() || items[2].empty())) {
    fail(opening, "a loop needs a range [start:end] or [start:step:end], or a set {a, b}");
  }
  open_scope();
  declare(variable, {.formula = std::move(value)});
  ++locals_;
  parse_body(loop.body);
  --locals_;
  close_scope();
  loop.least_calls = 1 + (least_turns(loop.values) * (1 + least_calls(*tree_, loop.body)));
  block.push_back({.action = std::move(loop), .position = keyword.position});
}

// 0 if it depends on an outer loop.
std::uint64_t QasmParser::least_turns(const Selection& values) {
  if (values.kind == Selection::Kind::set) return values.items.size();
  const std::optional<Value> start = constant_value(values.items[0]);
  const std::optional<Value> step =
      values.items[1].empty() ? Value::of_integer(1) : constant_value(values.items[1]);
  const std::optional<Value> stop = constant_value(values.items[2]);
  if (!start || !step || !stop || step->real == 0) return 0;
  const double turns = std::floor((stop->real - start->real) / step->real) + 1;
  return static_cast<std::uint64_t>(std::clamp(turns, 0.0, static_cast<double>(kMaxExpansionSteps)));
}

void QasmParser::refuse_statement(const Token& keyword, Block& /*block*/) {
  fail(keyword, fmt::format("'{}' is not supported yet", keyword.text), ErrorKind::unsupported);
}

}  // namespace ketwarp::detail
// NOLINTEND(misc-no-recursion)
