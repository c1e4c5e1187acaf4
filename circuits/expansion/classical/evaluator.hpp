// Evaluates formulas over a shot's memory, and stores into it. Loads and stores are in references.cpp.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "circuits/expansion/classical/arithmetic.hpp"
#include "circuits/expansion/classical/memory.hpp"

namespace ketwarp::detail {

// A call that needs an open bit changes nothing and returns nothing or false, and awaited() then names the
// measurement.
class FormulaEvaluator {
 public:
  using Locals = std::span<const Value>;

  // Without `parameters`, what depends on them becomes nodes of `graph`.
  FormulaEvaluator(const CircuitTree& tree, AngleGraph& graph, WorkBudget& budget, ShotMemory& memory,
                   const std::vector<double>* parameters = nullptr);

  [[nodiscard]] std::optional<Datum> evaluate(const Formula& formula, Locals locals);
  // For a formula that reads no open bit.
  [[nodiscard]] Value number(const Formula& formula, Locals locals);
  [[nodiscard]] std::optional<bool> test(const Formula& condition, Locals locals);
  [[nodiscard]] bool is_ready(const Formula& formula, Locals locals);

  // Bits that are only copied stay open.
  [[nodiscard]] bool assign(const Formula& target, const Formula& value, Locals locals);
  [[nodiscard]] bool assign(int variable, const Formula& value, Locals locals, Position position);
  void copy(int from_variable, int to_variable);
  void clear(int variable);
  // The addresses of the bits that a measurement is to set.
  [[nodiscard]] bool find_bits(const Formula& target, Locals locals, std::vector<int>& addresses);

  [[nodiscard]] ShotMemory::Outcome awaited() const { return awaited_; }
  [[nodiscard]] ClassicalArithmetic& arithmetic() { return arithmetic_; }

 private:
  // A variable or a list of bits, or a part of one.
  struct Reference {
    const Variable* variable = nullptr;
    const WireList* list = nullptr;
    int element = 0;       // The first, of those that the indices so far leave.
    std::size_t rank = 0;  // How many of an array's indices have been given.
    // Of the bits of the element or the list.
    int first = 0;
    int stride = 1;
    int count = 0;
    bool is_part = false;

    [[nodiscard]] bool is_set() const { return variable != nullptr || list != nullptr; }
    [[nodiscard]] bool is_array() const { return variable != nullptr && rank < variable->dimensions.size(); }
    [[nodiscard]] int elements() const;
    [[nodiscard]] ClassicalType type() const;
    [[nodiscard]] std::string name() const;
  };

  // A reference is not loaded until its value is needed.
  struct Item {
    Datum value = {};
    Reference reference = {};
  };

  // Leaves the result at the top of the stack.
  [[nodiscard]] bool run(const Formula& formula, Locals locals);
  [[nodiscard]] Item leaf(const Term& term, Locals locals);
  [[nodiscard]] std::size_t short_circuit(const Formula& formula, std::size_t at);
  void select(Op op, std::span<Item> operands, Position position);
  void select_from_value(Datum& value, const Reference& part, Position position);
  [[nodiscard]] int place_of(const Datum& index, int size, const Reference& whole, Position position) const;

  [[nodiscard]] Reference refer_to(int variable) const;
  [[nodiscard]] int address_of(const Reference& reference, int k) const;
  [[nodiscard]] bool load(Item& item, Position position);
  [[nodiscard]] bool store(const Reference& target, Item& source, Position position);
  [[nodiscard]] bool store_array(const Reference& target, const Reference& source, Position position);
  void store_value(const Reference& target, const Datum& value);
  void copy_bits(const Reference& target, const Reference& source);
  void forget_node(const Reference& target, Position position);
  void pay_for_moves(std::size_t open_bits) { budget_->spend(open_bits / 16); }

  const CircuitTree* tree_;
  AngleGraph* graph_;
  WorkBudget* budget_;
  ShotMemory* memory_;
  const std::vector<double>* parameters_;
  ClassicalArithmetic arithmetic_;
  ShotMemory::Outcome awaited_ = 0;
  std::vector<Item> stack_;
  std::vector<std::pair<bool, std::optional<ShotMemory::Outcome>>> copied_;
};

// Whether it names a variable or classical bits.
[[nodiscard]] bool reads_memory(const Formula& formula);
// Whether its value is known before the circuit runs, given its parameters.
[[nodiscard]] bool is_fixed(const Formula& formula);
// Where its last operator stands.
[[nodiscard]] inline Position position_of(const Formula& formula) { return formula.back().position; }

}  // namespace ketwarp::detail
