#include "circuits/formats/qasm/conditions.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include <fmt/core.h>

#include "circuits/formats/qasm/expression_parser.hpp"
#include "circuits/text/characters.hpp"

namespace ketwarp::detail {
namespace {

// The term for a register whose bits start at `first`.
Term register_term(CircuitTree& tree, const ClassicalRegister& named, int first) {
  const auto found = std::ranges::find_if(tree.wire_lists, [&](const WireList& list) {
    return list.holds_bits && std::ssize(list.wires) == named.size && list.wires[0] == first;
  });
  const Term term = {.op = Op::bits, .integer = found - tree.wire_lists.begin()};
  if (found == tree.wire_lists.end()) {
    WireList list = {.name = named.name, .wires = std::vector<int>(named.size), .holds_bits = true};
    std::iota(list.wires.begin(), list.wires.end(), first);
    tree.wire_lists.push_back(std::move(list));
  }
  return term;
}

class RegisterScope final : public ExpressionScope {
 public:
  explicit RegisterScope(CircuitTree& tree) : tree_(&tree) {}

  CircuitTree* tree() override { return tree_; }

  bool resolve_value(const Token& name, Formula& formula) override {
    int first = 0;
    for (const ClassicalRegister& named : tree_->classical_registers) {
      if (named.name == name.text) {
        formula.push_back(register_term(*tree_, named, first));
        formula.back().position = name.position;
        return true;
      }
      first += named.size;
    }
    const auto found = tree_->parameter_index.find(name.text);
    if (found == tree_->parameter_index.end()) return false;
    formula.push_back({.op = Op::parameter, .position = name.position, .integer = found->second});
    return true;
  }

 private:
  CircuitTree* tree_;
};

}  // namespace

Formula parse_condition(CircuitTree& tree, std::string_view text, Position start, bool verbatim) {
  Lexer lexer(tree.sources, text, start, verbatim);
  RegisterScope scope(tree);
  Formula condition = parse_expression(lexer, Syntax::openqasm3, scope);
  if (!lexer.at(Token::Kind::end)) lexer.fail_expecting("an operator");
  return condition;
}

Formula condition_on_bits(CircuitTree& tree, const std::vector<int>& bits, std::uint64_t value) {
  const auto refuse = [](const std::string& message) { throw Error(ErrorKind::invalid_input, message); };
  if (bits.empty()) refuse("a condition needs at least 1 bit");
  if (bits.size() < 64 && (value >> bits.size()) != 0)
    refuse(fmt::format("the value {} does not fit {}", value, counted(bits.size(), "bit")));
  for (const int bit : bits) {
    if (bit >= 0 && bit < tree.bits) continue;
    refuse(fmt::format("bit {} is out of range: the circuit's classical registers have {}", bit,
                       counted(tree.bits, "bit")));
  }

  Formula condition;
  for (std::size_t k = 0; k < bits.size(); ++k) {
    int first = 0;
    auto named = tree.classical_registers.begin();
    for (; first + named->size <= bits[k]; ++named) first += named->size;
    if (k > 0) condition.push_back({.op = Op::short_circuit});
    condition.push_back(register_term(tree, *named, first));
    // A whole register is compared at once, which is all that OpenQASM 2 can write.
    if (k == 0 && tree.wire_lists[condition[0].integer].wires == bits) {
      const WideInteger wanted = WideInteger::of_limbs(
          {static_cast<std::uint32_t>(value), static_cast<std::uint32_t>(value >> 32U)});
      return {condition[0], integer_term(tree, wanted, {}), {.op = Op::equal}};
    }
    condition.insert(condition.end(), {{.op = Op::integer, .integer = bits[k] - first}, {.op = Op::index}});
    if (k >= 64 || ((value >> k) & 1U) == 0) condition.push_back({.op = Op::logical_not});
    if (k > 0) condition.push_back({.op = Op::logical_and});
  }
  return condition;
}

}  // namespace ketwarp::detail
