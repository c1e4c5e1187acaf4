// Angles as text that reads back as the same number.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "circuits/formats/writers/formula_text.hpp"
#include "circuits/model/angles/angle_graph.hpp"

namespace ketwarp::detail {

// `weight` times an expression in parameters, or `weight` alone if there is none.
struct WrittenAngle {
  double weight = 0;
  std::string expression = {};

  [[nodiscard]] bool is_constant() const { return expression.empty(); }
  [[nodiscard]] WrittenAngle times(double factor) const {
    return {.weight = weight * factor, .expression = expression};
  }
  [[nodiscard]] std::string text(int digits = 0) const;
};

using BoundParameters = std::optional<std::span<const double>>;

// Writes the values of a graph, which may grow in between.
class AngleWriter {
 public:
  // With `bound` values for the parameters, every angle is a constant.
  AngleWriter(const AngleGraph& graph, const FormulaWriter& formulas, BoundParameters bound)
      : graph_(&graph), formulas_(&formulas), bound_(bound) {}

  [[nodiscard]] WrittenAngle write(const Value& value);

 private:
  double evaluate(int node);
  [[nodiscard]] Formula formula_of(int root) const;

  const AngleGraph* graph_;
  const FormulaWriter* formulas_;
  BoundParameters bound_;
  std::vector<double> values_;  // Of the first nodes.
};

}  // namespace ketwarp::detail
