// Branches, loops and jumps.
#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "circuits/formats/qasm/parser.hpp"
#include "circuits/text/characters.hpp"

// NOLINTBEGIN(misc-no-recursion): open_scope bounds it.
namespace ketwarp::detail {
namespace {

// How many, if the formula is a variable and nothing but indices into it.
std::optional<std::size_t> indices_after_variable(const Formula& formula) {
  if (formula[0].op != Op::variable) return {};
  std::size_t indices = 0;
  int operands = 1;
  for (const Term& term : std::span(formula).subspan(1)) {
    operands += 1 - arity(term.op);
    if (operands > 1) continue;
    if (term.op != Op::index) return {};
    ++indices;
  }
  return indices;
}

}  // namespace

Formula QasmParser::parse_condition() {
  lexer_.expect("(");
  Formula condition = parse_classical_formula();
  lexer_.expect(")");
  return condition;
}

void QasmParser::parse_if(const Token& keyword, Block& block) {
  Branch branch = {.condition = parse_condition(), .body = {}};
  parse_body(branch.body);
  if (version_ == 3 && lexer_.accept("else")) parse_body(branch.otherwise);
  block.push_back({.action = std::move(branch), .position = keyword.position});
}

QasmParser::LoopExits QasmParser::parse_loop_body(Block& body) {
  const std::optional<LoopExits> outer = std::exchange(loop_exits_, LoopExits{});
  const std::size_t far_jumps = far_jumps_;
  parse_body(body);
  LoopExits exits = std::exchange(loop_exits_, outer).value_or(LoopExits{});
  exits.leaves = exits.leaves || far_jumps_ != far_jumps;
  return exits;
}

void QasmParser::parse_while(const Token& keyword, Block& block) {
  WhileLoop loop;
  hoisting_ = &loop.body;
  const std::size_t far_jumps = far_jumps_;
  loop.condition = parse_condition();
  const std::optional<Value> constant = constant_value(loop.condition);
  // A condition that calls a subroutine is tested in the body, after those calls.
  if (!loop.body.empty()) {
    Branch exit = {
        .condition = std::exchange(loop.condition, {{.op = Op::integer, .integer = 1}, {.op = Op::to_bool}}),
        .body = {{.action = Jump{.kind = Jump::Kind::leave_loop}, .position = keyword.position}}};
    exit.condition.push_back({.op = Op::logical_not, .position = keyword.position});
    loop.body.push_back({.action = std::move(exit), .position = keyword.position});
  }
  if (!parse_loop_body(loop.body).leaves && far_jumps_ == far_jumps && constant && constant->real != 0) {
    fail(keyword,
         fmt::format("this 'while' loop never ends, and a shot has a limit of {} turns", kMaxWhileTurns),
         ErrorKind::unsupported);
  }
  block.push_back({.action = std::move(loop), .position = keyword.position});
}

void QasmParser::parse_for(const Token& keyword, Block& block) {
  Token variable = lexer_.expect(Token::Kind::name, "a loop variable");
  // Early OpenQASM 3 gave the variable no type.
  std::optional<ClassicalType> type;
  if (!lexer_.at("in")) {
    type = parse_type(variable);
    variable = lexer_.expect(Token::Kind::name, "a loop variable");
  }
  lexer_.expect("in");
  Formula value = {
      {.op = Op::local, .position = variable.position, .integer = static_cast<std::int64_t>(locals_)}};
  Loop loop;
  const Token opening = lexer_.peek();
  const bool takes_elements = lexer_.at(Token::Kind::name) || lexer_.at(Token::Kind::string);
  if (takes_elements) {
    const Formula whole = parse_elements(loop.values);
    value.insert(value.begin(), whole.begin(), whole.end());
    value.push_back({.op = Op::index, .position = opening.position});
  } else {
    loop.values = lexer_.at("{") ? parse_set() : parse_selection();
    const std::vector<Formula>& items = loop.values.items;
    if (opening.text == "[" &&
        (loop.values.kind != Selection::Kind::range || items[0].empty() || items[2].empty()))
      fail(opening, "a loop needs a range [start:end] or [start:step:end], or a set {a, b}");
  }

  open_scope();
  ++locals_;
  if (takes_elements && reads_memory(value)) {
    const int copy = add_variable(variable, {.name = {}, .type = type.value_or(ClassicalType{})}, &loop.body);
    declare(variable, {.kind = Symbol::Kind::variable, .index = copy});
    loop.body.push_back(
        {.action = Assignment{.target = reference_to(copy, variable), .value = std::move(value)},
         .position = variable.position});
  } else {
    if (type) value.push_back(conversion_to(*type, variable.position));
    declare(variable, {.formula = std::move(value)});
  }
  const LoopExits exits = parse_loop_body(loop.body);
  --locals_;
  close_scope();
  loop.may_leave = exits.leaves || exits.skips;
  if (!loop.may_leave) loop.least_calls += least_turns(loop.values) * (1 + least_calls(*tree_, loop.body));
  block.push_back({.action = std::move(loop), .position = keyword.position});
}

// An array or some bits, for a loop to go over. Sets the range of its indices.
Formula QasmParser::parse_elements(Selection& indices) {
  const Token start = lexer_.peek();
  Formula whole = parse_classical_formula();
  const Term& last = whole.back();
  std::int64_t size = last.op == Op::to_bits ? last.integer : 0;
  if (last.op == Op::bits) size = std::ssize(tree_->wire_lists[last.integer].wires);
  if (const std::optional<std::size_t> rank = indices_after_variable(whole)) {
    const Variable& variable = tree_->variables[whole[0].integer];
    if (*rank < variable.dimensions.size()) size = variable.dimensions[*rank];
    if (*rank == variable.dimensions.size() && variable.type.kind == ClassicalType::Kind::bits)
      size = variable.type.width;
  }
  Formula end = {{.op = Op::integer, .integer = size - 1}};
  if (size == 0) {
    if (last.op != Op::bits && last.op != Op::slice && last.op != Op::join)
      fail(start, "a loop can go over an array or over bits, but not this", ErrorKind::unsupported);
    // The width of an alias or a slice is known only as the program runs. It is popcount(~(x ^ x)).
    end = whole;
    end.insert(end.end(), whole.begin(), whole.end());
    for (const Op op : {Op::bit_xor, Op::complement, Op::popcount})
      end.push_back({.op = op, .position = start.position});
    end.insert(end.end(),
               {{.op = Op::integer, .integer = 1}, {.op = Op::subtract, .position = start.position}});
  }
  indices = {.kind = Selection::Kind::range, .items = {{{.op = Op::integer}}, {}, std::move(end)}};
  return whole;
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

void QasmParser::parse_switch(const Token& keyword, Block& block) {
  Switch choice = {.subject = parse_condition(), .cases = {}};
  std::set<WideInteger> taken;
  lexer_.expect("{");
  while (!lexer_.accept("}")) {
    if (!choice.cases.empty() && choice.cases.back().values.empty())
      lexer_.fail_expecting("'}' after the default");
    Switch::Case& option = choice.cases.emplace_back();
    if (!lexer_.accept("default")) {
      if (!lexer_.accept("case")) lexer_.fail_expecting("'case' or 'default'");
      do {
        const Token start = lexer_.peek();
        option.values.push_back(parse_formula());
        const std::optional<Datum> value = constant_datum(option.values.back());
        if (!value || !value->is_integer()) fail(start, "a case must be a constant integer");
        if (!taken.insert(value->widened()).second) fail(start, "this value already has a case");
      } while (lexer_.accept(",") && !lexer_.at("{"));
    }
    if (!lexer_.at("{")) lexer_.fail_expecting("'{'");
    parse_body(option.body);
  }
  block.push_back({.action = std::move(choice), .position = keyword.position});
}

void QasmParser::parse_jump(const Token& keyword, Block& block) {
  lexer_.expect(";");
  Jump jump = {.kind = Jump::Kind::end};
  if (keyword.text == "end") {
    note_end();
  } else if (!loop_exits_) {
    fail(keyword, fmt::format("'{}' can appear only inside a loop", keyword.text));
  } else {
    jump.kind = keyword.text == "break" ? Jump::Kind::leave_loop : Jump::Kind::next_turn;
    (keyword.text == "break" ? loop_exits_->leaves : loop_exits_->skips) = true;
  }
  block.push_back({.action = jump, .position = keyword.position});
}

void QasmParser::note_end() {
  ++far_jumps_;
  if (subroutine_) subroutine_->may_end = true;
}

}  // namespace ketwarp::detail
// NOLINTEND(misc-no-recursion)
