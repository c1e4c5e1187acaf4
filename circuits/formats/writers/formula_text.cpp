#include "circuits/formats/writers/formula_text.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include <fmt/core.h>

#include "circuits/text/characters.hpp"
#include "circuits/text/limits.hpp"

namespace ketwarp::detail {
namespace {

// Comparisons and bit operations share a level and always get parentheses, as few people know their order.
enum class Binding : std::uint8_t { logic, comparison, sum, product, sign, power, whole };

Binding binding_of(Op op) {
  switch (op) {
    case Op::logical_and:
    case Op::logical_or: return Binding::logic;
    case Op::add:
    case Op::subtract: return Binding::sum;
    case Op::multiply:
    case Op::divide:
    case Op::divide_typed:
    case Op::remainder: return Binding::product;
    case Op::power: return Binding::power;
    default: return Binding::comparison;
  }
}

}  // namespace

struct FormulaWriter::Part {
  std::string text;
  Binding binding = Binding::whole;
  Term last = {};
  bool is_real = false;  // Surely.
  bool is_one_bit = false;
  bool is_typed = false;                          // It has a name or a cast.
  std::optional<Position> integer_division = {};  // Of literals alone, which some places read as a real one.
  int depth = 0;

  void wrap(std::string_view function = {}) {
    text = fmt::format("{}({})", function, text);
    binding = Binding::whole;
    ++depth;
  }
  void bind(Binding least) {
    if (binding < least) wrap();
  }
  void append(std::string_view before, const Part& other, std::string_view after = {}) {
    text.append(before).append(other.text).append(after);
    depth = std::max(depth, other.depth + 1);
    is_typed = is_typed || other.is_typed;
    if (!integer_division) integer_division = other.integer_division;
  }
  void open_subscript(const Part& first) {
    if (binding < Binding::whole || text[0] == '"' || is_digit(text[0])) wrap();
    append("[", first);
  }
  [[nodiscard]] bool is_integer_below(std::int64_t bound) const {
    return last.op == Op::integer && last.integer >= 0 && last.integer < bound;
  }
};

std::string real_literal(double value) {
  std::string text = fmt::format("{}", value);
  if (text.find('.') == std::string::npos) text.insert(std::min(text.find('e'), text.size()), ".0");
  return text;
}

std::string angle_literal(double value, int digits) {
  const double size = std::abs(value);
  for (const int parts : {1, 2, 3, 4, 6, 8, 16, 32, 64, 128, 256, 512, 1024}) {
    const double count = std::round(size / std::numbers::pi * parts);
    const double error = std::abs((count * std::numbers::pi / parts) - size);
    if (count < 1 || count > 16 || error > (digits == 0 ? 0 : 1e-8 * size)) continue;
    return fmt::format("{}{}pi{}", value < 0 ? "-" : "", count == 1 ? "" : fmt::format("{}*", count),
                       parts == 1 ? "" : fmt::format("/{}", parts));
  }
  return digits == 0 ? real_literal(value) : fmt::format("{:.{}g}", value, digits);
}

BitPlaces::BitPlaces(const CircuitTree& tree) : first_bits_({0}) {
  for (const ClassicalRegister& bits : tree.classical_registers)
    first_bits_.push_back(first_bits_.back() + bits.size);
}

BitPlaces::Place BitPlaces::find(int bit) const {
  const auto first = std::ranges::upper_bound(first_bits_, bit) - 1;
  return {.in_register = static_cast<int>(first - first_bits_.begin()), .index = bit - *first};
}

std::optional<int> BitPlaces::whole_register(const std::vector<int>& bits) const {
  const int found = find(bits.front()).in_register;
  int next = first_bits_[found];
  const bool is_in_order = std::ranges::all_of(bits, [&](int bit) { return bit == next++; });
  return is_in_order && next == first_bits_[found + 1] ? found : std::optional<int>();
}

std::string FormulaWriter::bit(int bit) const {
  const BitPlaces::Place place = places_.find(bit);
  return fmt::format("{}[{}]", names_->registers[place.in_register], place.index);
}

FormulaWriter::Part FormulaWriter::bits(const Term& term) const {
  const WireList& list = tree_->wire_lists[term.integer];
  if (list.alias != WireList::kNoAlias) return {.text = names_->aliases[term.integer]};
  if (const std::optional<int> whole = places_.whole_register(list.wires); whole && !list.is_scalar)
    return {.text = names_->registers[*whole]};
  Part part = {.text = bit(list.wires[0]), .is_one_bit = list.wires.size() == 1};
  for (std::size_t k = 1; k < list.wires.size(); ++k) part.text.append(" ++ ").append(bit(list.wires[k]));
  if (!part.is_one_bit) part.wrap();
  return part;
}

FormulaWriter::Part FormulaWriter::leaf(const Term& term) const {
  switch (term.op) {
    case Op::integer: return {.text = std::to_string(term.integer)};
    case Op::wide_integer: return {.text = tree_->wide_integers[term.integer].to_decimal()};
    case Op::real: {
      Part part = {
          .text = names_->writes_pi ? angle_literal(term.real, names_->digits) : real_literal(term.real),
          .is_real = true};
      if (part.text.find_first_of("*/") != std::string::npos) part.binding = Binding::product;
      return part;
    }
    case Op::parameter: return {.text = names_->parameters[term.integer], .is_real = true};
    case Op::local: return {.text = names_->locals[term.integer]};
    case Op::variable: return {.text = names_->variables[term.integer]};
    default: return bits(term);
  }
}

void FormulaWriter::make_real(Part& part) const {
  part.is_real = true;
  if (!part.integer_division) return;
  tree_->sources.fail(
      *part.integer_division,
      "this division cannot be written where it is used, since it would be read as a real one",
      ErrorKind::unsupported);
}

void FormulaWriter::apply_unary(const Term& term, Part& x) const {
  if (term.op == Op::negate || term.op == Op::complement || term.op == Op::logical_not) {
    x.bind(Binding::whole);
    x.text.insert(0, spelling(term.op));
    x.binding = Binding::sign;
    x.is_real = x.is_real && term.op == Op::negate;
  } else if (term.op == Op::to_bool && x.is_integer_below(2)) {
    x.text = x.last.integer == 1 ? "true" : "false";
  } else if (term.op == Op::to_bits && term.integer > 0 && term.integer < 63 &&
             x.is_integer_below(std::int64_t{1} << term.integer)) {
    x.text = fmt::format("\"{:0{}b}\"", x.last.integer, term.integer);
  } else if (is_classical(term.op)) {
    x.wrap(type_of_cast(term).name());
    x.is_typed = true;
    x.is_real = false;
  } else {
    const bool is_real_function = term.op <= Op::ceiling;
    if (is_real_function) make_real(x);
    x.wrap(spelling(term.op));
    x.is_typed = x.is_typed || term.op == Op::to_integer || term.op == Op::to_real;
    x.is_real = (is_real_function && term.op != Op::abs) || term.op == Op::to_real;
  }
  x.is_one_bit = false;
}

void FormulaWriter::apply_binary(const Term& term, Part& x, Part y) const {
  const bool tests_equality = term.op == Op::equal || term.op == Op::not_equal;
  // The reader takes int[2](c) == 3 for a comparison of bits, but not the other way round.
  if (tests_equality && x.last.op == Op::to_signed && x.last.integer > 0 && y.last.op == Op::integer)
    std::swap(x, y);
  const bool tests_a_bit = tests_equality && x.is_one_bit && y.is_integer_below(2);
  x.is_one_bit = term.op == Op::index && x.last.op == Op::bits;
  if (tests_a_bit) {
    // Qiskit does not compare a bit with an integer.
    if ((y.last.integer == 1) != (term.op == Op::equal)) apply_unary({.op = Op::logical_not}, x);
    x.is_one_bit = false;
  } else if (term.op == Op::index) {
    x.open_subscript(y);
    x.text += ']';
  } else if (term.op == Op::rotate_left || term.op == Op::rotate_right) {
    x.append(", ", y);
    x.wrap(spelling(term.op));
  } else {
    if (term.op == Op::divide && !x.is_real && !y.is_real) apply_unary({.op = Op::to_real}, x);
    if (term.op == Op::divide_typed && !x.is_real && !y.is_real && !x.is_typed && !y.is_typed) {
      Part& literal = x.last.op == Op::integer ? x : y;
      if (literal.last.op == Op::integer) apply_unary({.op = Op::to_integer}, literal);
    }
    const Binding binding = binding_of(term.op);
    const auto tighter = static_cast<Binding>(static_cast<int>(binding) + 1);
    const bool is_arithmetic = binding > Binding::comparison;
    const bool chains = is_arithmetic ? binding != Binding::power : x.last.op == term.op;
    x.bind(chains ? binding : tighter);
    y.bind(tighter);
    x.append(fmt::format(" {} ", spelling(term.op)), y);
    x.binding = binding;
    x.is_real = is_arithmetic && (x.is_real || y.is_real);
    if (term.op == Op::divide_typed && !x.is_real && !x.is_typed) x.integer_division = term.position;
  }
}

std::string FormulaWriter::write(const Formula& formula, bool divides_as_reals) const {
  std::vector<Part> stack;
  const auto pop = [&] {
    Part part = std::move(stack.back());
    stack.pop_back();
    return part;
  };
  for (const Term& term : formula) {
    if (term.op == Op::short_circuit) continue;
    if (arity(term.op) == 0) {
      stack.push_back(leaf(term));
      stack.back().is_typed = term.op == Op::local || term.op == Op::variable || term.op == Op::bits;
      if (stack.back().text.starts_with('-'))
        stack.back().binding = std::min(stack.back().binding, Binding::sign);
    } else if (arity(term.op) == 1) {
      apply_unary(term, stack.back());
    } else if (arity(term.op) == 2) {
      Part y = pop();
      apply_binary(term, stack.back(), std::move(y));
    } else {
      const Part end = pop();
      const Part step = pop();
      const Part start = pop();
      stack.back().open_subscript(start);
      if (step.text != "1") stack.back().append(":", step);
      stack.back().append(":", end, "]");
    }
    stack.back().last = term;
    if (stack.back().depth >= kMaxSyntaxDepth || stack.back().text.size() > kMaxSourceBytes / 64) {
      tree_->sources.fail(term.position,
                          "this expression would be too long, or too deeply nested, to read back",
                          ErrorKind::unsupported);
    }
  }
  if (divides_as_reals) make_real(stack.back());
  return std::move(stack.back().text);
}

}  // namespace ketwarp::detail
