// What is known of a program's variables and aliases before it runs. Each answer is nothing where it is not.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "circuits/model/angles/angle_graph.hpp"
#include "circuits/model/tree.hpp"

namespace ketwarp::detail {

[[nodiscard]] bool mentions(const Formula& formula, Op op);

// Of a formula with no variable, bit or local. Parameters become nodes of `graph`.
[[nodiscard]] Value evaluate_closed(const CircuitTree& tree, AngleGraph& graph, const Formula& formula);

class KnownValues {
 public:
  struct Range {
    std::int64_t start = 0;
    std::int64_t step = 1;
    std::int64_t count = 0;
  };

  explicit KnownValues(const CircuitTree& tree);

  // The formula in terms of registers and parameters alone.
  [[nodiscard]] std::optional<Formula> substitute(const Formula& formula) const;
  // Or of parameters alone.
  [[nodiscard]] std::optional<Formula> close(const Formula& formula) const;
  [[nodiscard]] std::optional<Value> constant(const Formula& formula);
  [[nodiscard]] std::optional<Range> range(const Selection& selection, const Operand* operand = nullptr);
  [[nodiscard]] std::optional<std::vector<int>> wires(const Operand& operand);

  // `value` is substituted already, and is cast to the variable's type.
  void set(int variable, std::optional<Formula> value);
  void set_alias(int list, std::optional<std::vector<int>> wires);
  // To be called where a shot may or may not have run the statement, or a part of it.
  void forget_assigned_in(const Statement& outer);
  // To be called where a register may change.
  void forget_copies_of_bits();

  [[nodiscard]] const std::optional<Formula>& value_of(int variable) const { return variables_[variable]; }
  [[nodiscard]] std::vector<Formula>& locals() { return locals_; }

 private:
  [[nodiscard]] const std::vector<int>* wires_of(int list) const;
  [[nodiscard]] std::optional<std::int64_t> integer(const Formula& formula);

  const CircuitTree* tree_;
  AngleGraph constants_;
  std::vector<Formula> locals_;
  std::vector<std::optional<Formula>> variables_;
  std::vector<int> copies_of_bits_;
  std::vector<std::optional<std::vector<int>>> aliases_;
};

}  // namespace ketwarp::detail
