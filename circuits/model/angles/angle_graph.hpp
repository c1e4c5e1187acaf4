// Evaluates formulas as far as they are constant, and keeps the rest as a graph over the parameters.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "circuits/model/angles/formula.hpp"
#include "circuits/text/source.hpp"

namespace ketwarp::detail {

inline constexpr std::string_view kTruncationWarning =
    "this division of integers drops its remainder, and feeds an angle or a power; write 1.0 / 2, not 1 / 2, "
    "for a half";

// A finite number, or a node of an AngleGraph.
struct Value {
  static constexpr int kNoNode = -1;
  double real = 0;  // Set for integers too.
  std::int64_t integer = 0;
  bool is_integer = false;
  int node = kNoNode;
  Position truncation = {};  // An integer division that lost a remainder on the way here, if any.

  static Value of_real(double real) { return {.real = real}; }
  static Value of_integer(std::int64_t integer) {
    return {.real = static_cast<double>(integer), .integer = integer, .is_integer = true};
  }
  [[nodiscard]] bool is_constant() const { return node == kNoNode; }
  // Whether it is an integer, or a real that holds one exactly.
  [[nodiscard]] bool is_whole() const;
  [[nodiscard]] std::int64_t whole() const { return is_integer ? integer : static_cast<std::int64_t>(real); }
};

// Operands come before their users, and equal expressions are one node.
class AngleGraph {
 public:
  struct Node {
    Op op = Op::real;
    int x = 0;  // The operands, or in `x` which parameter.
    int y = 0;
    double real = 0;
    Position position = {};
  };

  // Both must outlive the graph.
  AngleGraph(const SourceSet& sources, const std::vector<std::string>& parameter_names)
      : sources_(&sources), parameter_names_(&parameter_names) {}

  [[nodiscard]] Value evaluate(const Formula& formula, std::span<const Value> locals);
  [[nodiscard]] Value parameter(const Term& term) {
    return {.node = intern(
                {.op = Op::parameter, .x = static_cast<int>(term.integer), .position = term.position})};
  }
  [[nodiscard]] Value combine(Op op, const Value& x, const Value& y = {}, Position position = {});

  [[nodiscard]] const std::vector<Node>& nodes() const { return nodes_; }
  [[nodiscard]] const SourceSet& sources() const { return *sources_; }
  [[nodiscard]] const std::vector<std::string>& parameter_names() const { return *parameter_names_; }

 private:
  [[nodiscard]] Value combine_values(Op op, const Value& x, const Value& y, Position position);
  [[nodiscard]] Value combine_reals(Op op, double x, double y, Position position) const;
  int intern(const Node& node);
  [[nodiscard]] int& bucket_of(const Node& node);
  int node_of(const Value& value, Position position);

  const SourceSet* sources_;
  const std::vector<std::string>* parameter_names_;
  std::vector<Node> nodes_;
  // Node numbers by hash, open-addressed and at most half full. std::unordered_map, which allocates for
  // each entry, takes several times as long over a million angles.
  std::vector<int> buckets_;
  std::vector<Value> stack_;
};

}  // namespace ketwarp::detail
