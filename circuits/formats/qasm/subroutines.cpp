// Definitions and calls of subroutines.
#include <iterator>
#include <utility>

#include <fmt/core.h>

#include "circuits/formats/qasm/parser.hpp"
#include "circuits/text/characters.hpp"

// NOLINTBEGIN(misc-no-recursion): open_scope and the expression parser bound it.
namespace ketwarp::detail {

void QasmParser::parse_subroutine(const Token& /*keyword*/, Block& /*block*/) {
  const Token name = lexer_.expect(Token::Kind::name, "a subroutine name");
  if (find_keyword(name.text) != nullptr || gates_.contains(name.text))
    fail(name, fmt::format("{} already names a gate, or is part of the language", in_quotes(name.text)));
  declare(name, {.kind = Symbol::Kind::subroutine, .index = static_cast<int>(tree_->subroutines.size())});
  Subroutine& subroutine = subroutine_.emplace(Subroutine{.name = std::string(name.text)});
  open_scope();
  lexer_.expect("(");
  while (!lexer_.at(")")) {
    subroutine.formals.push_back(parse_subroutine_formal());
    if (!lexer_.accept(",")) break;
  }
  lexer_.expect(")");
  if (lexer_.accept("->")) {
    const ClassicalType type = parse_type(lexer_.expect(Token::Kind::name, "a type"));
    subroutine.result =
        tree_->add_variable({.name = subroutine.name + "_value", .type = type}, name.position);
  }
  if (!lexer_.at("{")) lexer_.fail_expecting("'{'");
  const std::size_t far_jumps = far_jumps_;
  parse_body(subroutine.body);
  close_scope();
  const bool ends_in_jump =
      !subroutine.body.empty() && std::holds_alternative<Jump>(subroutine.body.back().action);
  if (std::exchange(far_jumps_, far_jumps) - far_jumps == (ends_in_jump ? 1 : 0))
    subroutine.least_calls += least_calls(*tree_, subroutine.body);
  tree_->subroutines.push_back(std::move(subroutine));
  subroutine_.reset();
}

Subroutine::Formal QasmParser::parse_subroutine_formal() {
  Token word = lexer_.expect(Token::Kind::name, "a type");
  if (word.text == "mutable") fail(word, "a 'mutable' array is not supported", ErrorKind::unsupported);
  if (word.text == "readonly") word = lexer_.expect(Token::Kind::name, "'array'");
  if (word.text == "qubit" || word.text == "qreg") {
    const auto [name, size] = parse_sized_name(word);
    if (size.value_or(1) < 1 || size.value_or(1) > kMaxQubits)
      fail(name, fmt::format("{} takes 1 to {} qubits", in_quotes(name.text), kMaxQubits));
    return {.is_quantum = true,
            .index = add_alias(name, false, !size),
            .qubits = static_cast<int>(size.value_or(1))};
  }
  auto [name, variable] = parse_typed_name(word);
  const int index = add_variable(name, std::move(variable), nullptr);
  declare(name, {.kind = Symbol::Kind::variable, .index = index});
  return {.index = index};
}

void QasmParser::parse_return(const Token& keyword, Block& block) {
  if (!subroutine_) fail(keyword, "'return' can appear only inside a subroutine");
  const std::optional<int> result = subroutine_->result;
  if (result.has_value() == lexer_.at(";")) {
    fail(keyword, fmt::format("subroutine {} {}", in_quotes(subroutine_->name),
                              result ? "must return a value" : "is not declared to return a value"));
  }
  if (result) parse_value_for(reference_to(*result, keyword), keyword, block);
  lexer_.expect(";");
  ++far_jumps_;
  block.push_back({.action = Jump{.kind = Jump::Kind::leave_subroutine}, .position = keyword.position});
}

// Adds the call before the statement that is being read. Returns the variable that then holds its value.
std::optional<int> QasmParser::parse_subroutine_call(const Token& name, int index, bool keeps_value) {
  const std::string subject = "subroutine " + in_quotes(name.text);
  if (std::cmp_equal(index, tree_->subroutines.size()))
    fail(name, subject + " calls itself, and recursion is not supported", ErrorKind::unsupported);
  if (hoisting_ == nullptr || needs_constants_ || !defining_.empty())
    fail(name, subject + " cannot be called here");
  const Subroutine& subroutine = tree_->subroutines[index];
  const auto refuse_arguments = [&] {
    if (lexer_.at(Token::Kind::end)) lexer_.fail_expecting("the rest of the call");
    fail(name, fmt::format("{} takes {}, all in parentheses: it is not called as a gate is", subject,
                           counted(subroutine.formals.size(), "argument")));
  };
  if (!lexer_.accept("(")) refuse_arguments();
  SubroutineCall call = {.subroutine = index};
  for (const Subroutine::Formal& formal : subroutine.formals) {
    if (lexer_.at(")")) refuse_arguments();
    if (formal.is_quantum) {
      call.qubits.push_back(parse_qubits());
    } else {
      call.values.push_back(parse_formula());
    }
    if (!lexer_.at(")")) lexer_.expect(",");
  }
  if (!lexer_.accept(")")) refuse_arguments();

  if (keeps_value) {
    if (!subroutine.result) fail(name, subject + " returns no value");
    call.result = add_variable(
        name, {.name = subroutine.name + "_result", .type = tree_->variables[*subroutine.result].type},
        hoisting_);
  }
  if (subroutine.may_end) note_end();
  const std::optional<int> result = call.result;
  hoisting_->push_back({.action = std::move(call), .position = name.position});
  return result;
}

std::size_t QasmParser::hoisted() const { return hoisting_ != nullptr ? hoisting_->size() : 0; }

void QasmParser::guard_hoisted(std::size_t first, const Formula& condition) {
  Block calls(std::make_move_iterator(hoisting_->begin() + static_cast<std::ptrdiff_t>(first)),
              std::make_move_iterator(hoisting_->end()));
  hoisting_->resize(first);
  Branch branch = {.condition = condition, .body = {}};
  count_substituted(branch.condition.size(), calls.back().position);
  const Position position = calls.back().position;
  // The results are declared outside the branch, where the expression reads them.
  for (Statement& statement : calls)
    (std::holds_alternative<Declaration>(statement.action) ? *hoisting_ : branch.body)
        .push_back(std::move(statement));
  hoisting_->push_back({.action = std::move(branch), .position = position});
}

}  // namespace ketwarp::detail
// NOLINTEND(misc-no-recursion)
