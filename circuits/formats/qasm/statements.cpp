#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "circuits/formats/qasm/dialects.hpp"
#include "circuits/formats/qasm/parser.hpp"
#include "circuits/text/characters.hpp"
#include "circuits/text/limits.hpp"

// NOLINTBEGIN(misc-no-recursion): open_scope and the IncludeStack bound it.
namespace ketwarp::detail {

QasmParser::QasmParser(CircuitTree& tree, const ReadOptions& options)
    : tree_(&tree),
      lexer_(tree.sources, 0),
      includes_(tree.sources, options),
      constants_(tree.sources, tree.parameter_names),
      budget_(tree),
      evaluator_(tree, constants_, budget_, no_memory_) {}

void QasmParser::parse(CircuitTree& tree, const ReadOptions& options) {
  QasmParser parser(tree, options);
  if (!parser.lexer_.at("OPENQASM")) parser.version_ = guess_version(tree.sources, 0);
  // Growing the list would touch twice the memory, which is much of the time for a large file.
  constexpr std::ptrdiff_t kMostReserved = 4'000'000;
  tree.body.reserve(std::min(std::ranges::count(tree.sources.text(0), ';'), kMostReserved));
  parser.parse_file(tree.body);
  if (tree.qubits == 0) parser.lexer_.fail_expecting("a declaration of qubits");
  report_results(tree, parser.globals_, parser.declares_outputs_);
  if (parser.uses_braket_ && !parser.has_include_) use_braket_u(tree);
}

const QasmParser::Keyword* QasmParser::find_keyword(std::string_view word) {
  static const auto& keywords = *new auto([] {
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
    add({"if"}, {.parse = &Self::parse_if, .since_version = 2});
    add({"qubit"}, {.parse = &Self::parse_register, .only_global = true});
    add({"bit"}, {.parse = &Self::parse_register});
    add({"input"}, {.parse = &Self::parse_input, .only_global = true});
    add({"output"}, {.parse = &Self::parse_output, .only_global = true});
    add({"const"}, {.parse = &Self::parse_const, .in_gates = true});
    add({"int", "uint", "float", "angle", "bool"}, {.parse = &Self::parse_variable, .in_gates = true});
    add({"duration", "stretch"}, {.parse = &Self::parse_duration});
    add({"box"}, {.parse = &Self::parse_box});
    add({"for"}, {.parse = &Self::parse_for, .in_gates = true});
    add({"ctrl", "negctrl", "inv", "pow"}, {.parse = &Self::parse_call, .in_gates = true});
    add({"array"}, {.parse = &Self::parse_variable});
    add({"let"}, {.parse = &Self::parse_let});
    add({"while"}, {.parse = &Self::parse_while});
    add({"switch"}, {.parse = &Self::parse_switch});
    add({"break", "continue", "end"}, {.parse = &Self::parse_jump});
    add({"def"}, {.parse = &Self::parse_subroutine, .only_global = true});
    add({"return"}, {.parse = &Self::parse_return});
    add({"else", "extern", "defcal", "cal", "defcalgrammar", "complex"},
        {.parse = &Self::refuse_statement, .in_gates = true});
    return table;
  }());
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
  hoisting_ = &block;
  if (lexer_.at("#") || (version_ == 3 && (lexer_.at("@") || lexer_.at("pragma")))) {
    parse_directive(block);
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
    const auto found = tree_->subroutines.empty() && !subroutine_ ? symbols_.end() : symbols_.find(word.text);
    if (found != symbols_.end() && found->second.kind == Symbol::Kind::subroutine) {
      parse_subroutine_call(word, found->second.index, false);
      lexer_.expect(";");
    } else {
      parse_call(word, block);
    }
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
  hoisting_ = nullptr;
}

void QasmParser::parse_include(const Token& /*keyword*/, Block& block) {
  const Token quoted = lexer_.expect(Token::Kind::string, "a file name in quotes");
  const std::string_view file = quoted.text.substr(1, quoted.text.size() - 2);
  lexer_.expect(";");
  const std::string_view header = standard_header_named(file);
  const bool is_built_in = !header.empty() && (is_never_read(file) || !includes_.can_open(file));
  (is_built_in && header == kBraketHeader ? uses_braket_ : has_include_) = true;
  if (is_built_in) {
    if (std::ranges::count(standard_headers_, header) > 0) return;
    standard_headers_.push_back(header);
    for (const GateDefinition& definition : tree_->definitions) {
      if (!header_defines(header, definition.name)) continue;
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
    const Token name = lexer_.expect(Token::Kind::name, "a classical register");
    if (const auto found = symbols_.find(name.text);
        found != symbols_.end() && found->second.kind == Symbol::Kind::variable) {
      measure.variable = parse_target(name);
    } else {
      measure.operands.push_back(parse_bits(name));
    }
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
    if (lexer_.at("durationof")) {
      skip_durationof();
      after_value = true;
      continue;
    }
    const bool is_name = lexer_.at(Token::Kind::name);
    const bool closes = lexer_.at(")") || lexer_.at("]");
    if (lexer_.at("(") || lexer_.at("[")) ++depth;
    if (closes) --depth;
    if (depth < 0 || lexer_.at(Token::Kind::end) || lexer_.at(";") || lexer_.at("{") ||
        (after_value && is_name)) {
      lexer_.fail_expecting(in_quotes(closer));
    }
    after_value = is_name || closes;
    lexer_.take();
  }
}

// Its statements are only timed, and never run.
void QasmParser::skip_durationof() {
  lexer_.take();
  lexer_.expect("(");
  lexer_.expect("{");
  for (int open = 1; open > 0; lexer_.take()) {
    if (lexer_.at(Token::Kind::end)) lexer_.fail_expecting("'}'");
    if (lexer_.at("{")) ++open;
    if (lexer_.at("}")) --open;
  }
  lexer_.expect(")");
}

void QasmParser::refuse_statement(const Token& keyword, Block& /*block*/) {
  if (keyword.text == "else") fail(keyword, "this 'else' follows no 'if'");
  const std::string_view reason = keyword.text == "extern"    ? "the function's code is not in the file"
                                  : keyword.text == "complex" ? "classical numbers are real here"
                                                              : "ketwarp simulates gates, not pulses";
  fail(keyword, fmt::format("'{}' is not supported: {}", keyword.text, reason), ErrorKind::unsupported);
}

}  // namespace ketwarp::detail
// NOLINTEND(misc-no-recursion)
