#include "circuits/formats/writers/written_angle.hpp"

#include <cmath>
#include <numbers>
#include <variant>

#include <fmt/core.h>

#include "circuits/text/limits.hpp"

namespace ketwarp::detail {
namespace {

// A term, or a node that is still to be turned into terms.
using Piece = std::variant<Term, int>;

// In postfix order.
std::vector<Piece> pieces_of(const AngleGraph::Node& node) {
  const auto term = [&](Op op) { return Term{.op = op, .position = node.position}; };
  const auto real = [](double value) { return Term{.op = Op::real, .real = value}; };
  if (node.op == Op::principal) {
    // No language has it. The cut lies where compute() puts it.
    const Term turn = real(2 * std::numbers::pi);
    return {node.x,
            turn,
            node.x,
            real(std::numbers::pi + 1e-13),
            term(Op::subtract),
            turn,
            term(Op::divide),
            term(Op::ceiling),
            term(Op::multiply),
            term(Op::subtract)};
  }
  if (arity(node.op) == 0) return {Term{.op = node.op, .integer = node.x, .real = node.real}};
  if (arity(node.op) == 1) return {node.x, term(node.op)};
  return {node.x, node.y, term(node.op)};
}

}  // namespace

std::string WrittenAngle::text(int digits) const {
  if (is_constant()) return angle_literal(weight, digits);
  if (weight == 1) return expression;
  const std::string factor = weight == -1 ? "-" : real_literal(weight) + " * ";
  return expression.find_first_of(" -") == std::string::npos ? factor + expression
                                                             : fmt::format("{}({})", factor, expression);
}

WrittenAngle AngleWriter::write(const Value& value) {
  if (value.is_constant()) return {.weight = value.real};
  if (bound_) return {.weight = evaluate(value.node)};
  return {.weight = 1, .expression = formulas_->write(formula_of(value.node))};
}

double AngleWriter::evaluate(int node) {
  while (std::ssize(values_) <= node) {
    const AngleGraph::Node& next = graph_->nodes()[values_.size()];
    const double value = next.op == Op::real        ? next.real
                         : next.op == Op::parameter ? (*bound_)[next.x]
                                                    : compute(next.op, values_[next.x], values_[next.y]);
    if (!std::isfinite(value)) {
      const bool divides = (next.op == Op::divide || next.op == Op::remainder) && values_[next.y] == 0;
      graph_->sources().fail(next.position, divides ? "division by zero, at these values of the parameters"
                                                    : "this is not finite at these values of the parameters");
    }
    values_.push_back(value);
  }
  return values_[node];
}

// A shared node is written each time, so the formula may be far larger than the graph.
Formula AngleWriter::formula_of(int root) const {
  Formula formula;
  for (std::vector<Piece> waiting = {root}; !waiting.empty();) {
    const Piece piece = waiting.back();
    waiting.pop_back();
    if (const auto* term = std::get_if<Term>(&piece)) {
      formula.push_back(*term);
    } else {
      const std::vector<Piece> pieces = pieces_of(graph_->nodes()[std::get<int>(piece)]);
      waiting.insert(waiting.end(), pieces.rbegin(), pieces.rend());
    }
    if (formula.size() + waiting.size() > kMaxFormulaTerms) {
      graph_->sources().fail(graph_->nodes()[root].position,
                             fmt::format("with its gates expanded, this angle has more than {} terms; give "
                                         "values for the parameters",
                                         kMaxFormulaTerms),
                             ErrorKind::unsupported);
    }
  }
  return formula;
}

}  // namespace ketwarp::detail
