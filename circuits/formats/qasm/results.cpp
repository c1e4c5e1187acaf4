#include "circuits/formats/qasm/results.hpp"

#include <algorithm>
#include <iterator>
#include <numeric>
#include <set>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "circuits/formats/qasm/outcome_flow.hpp"
#include "circuits/text/characters.hpp"
#include "circuits/text/limits.hpp"

namespace ketwarp::detail {
namespace {

std::vector<GlobalVariable> choose_results(CircuitTree& tree, std::span<const GlobalVariable> globals,
                                           bool declares_outputs) {
  const OutcomeFlow flow = trace_outcomes(tree);
  const bool takes_all = !declares_outputs && !flow.reaches_registers;
  std::vector<GlobalVariable> results;
  for (const GlobalVariable& global : globals) {
    const Variable& variable = tree.variables[global.index];
    const OutcomeFlow::Use& use = flow.variables[global.index];
    const auto leave_out = [&](std::string_view reason) {
      tree.warn(global.position, fmt::format("{} is not reported: {}", in_quotes(variable.name), reason),
                reason);
    };
    if (global.is_output || (takes_all && use.holds_outcomes)) {
      // An angle that holds no outcome may depend on parameters, and then has no bits.
      if (variable.type.stored_bits() == 0 || (variable.has_reals() && !use.holds_outcomes)) {
        leave_out("counts show only bits, and it is a real number");
      } else {
        results.push_back(global);
      }
    } else if (use.is_measured && !use.is_copied_to_registers && !declares_outputs) {
      leave_out("counts show the registers of bits; declare it as an 'output' to add it");
    }
  }
  if (results.empty() && tree.bits == 0 && flow.first_into_variable) {
    tree.warn(
        *flow.first_into_variable,
        "this outcome is not reported: no bits outside all blocks keep it, so counts show the qubits at "
        "the end");
  }
  return results;
}

void select_bits(Formula& formula, int first, int count, Position position) {
  for (const int item : {first, 1, first + count - 1})
    formula.push_back({.op = Op::integer, .integer = item});
  formula.push_back({.op = Op::slice, .position = position});
}

// Adds the result's register, and to `copies` what fills it. Bits that are only copied are not read, so a
// measurement that was final still is.
void add_register(CircuitTree& tree, const GlobalVariable& result, Block& copies) {
  const Variable& variable = tree.variables[result.index];
  const Position position = result.position;
  const int width = variable.type.stored_bits();
  tree.add_classical_register(variable.name, std::int64_t{width} * variable.elements(), position);
  const Term bits = {.op = Op::bits, .position = position, .integer = std::ssize(tree.wire_lists)};
  tree.wire_lists.push_back({.name = variable.name,
                             .wires = std::vector<int>(tree.classical_registers.back().size),
                             .holds_bits = true});
  for (int element = 0; element < variable.elements(); ++element) {
    Assignment copy = {.target = {bits}, .value = element_of(tree, result.index, element, position)};
    select_bits(copy.target, element * width, width, position);
    select_bits(copy.value, 0, width, position);
    copies.push_back({.action = std::move(copy), .position = position});
  }
}

// Puts the results' registers, which are the last, among the others in order of declaration.
void number_bits(CircuitTree& tree, std::span<const GlobalVariable> results) {
  std::vector<WireList*> lists;
  for (WireList& list : tree.wire_lists) {
    if (list.holds_bits && list.alias == WireList::kNoAlias) lists.push_back(&list);
  }
  const std::size_t declared = lists.size() - results.size();
  tree.classical_registers.clear();
  int first = 0;
  const auto place = [&](WireList& list) {
    std::iota(list.wires.begin(), list.wires.end(), first);
    tree.classical_registers.push_back({.name = list.name, .size = static_cast<int>(list.wires.size())});
    first += tree.classical_registers.back().size;
  };
  for (std::size_t k = 0, next = 0; k <= declared; ++k) {
    for (; next < results.size() && results[next].registers_before == k; ++next)
      place(*lists[declared + next]);
    if (k < declared) place(*lists[k]);
  }
}

bool is_end(const Statement& statement) {
  const auto* jump = std::get_if<Jump>(&statement.action);
  return jump != nullptr && jump->kind == Jump::Kind::end;
}

void copy_at_each_end(CircuitTree& tree, const Block& copies) {
  std::vector<Block*> blocks = {&tree.body};
  for (Subroutine& subroutine : tree.subroutines) blocks.push_back(&subroutine.body);
  for (std::size_t added = 0; !blocks.empty();) {
    Block& block = *blocks.back();
    blocks.pop_back();
    const auto end = std::ranges::find_if(block, is_end);
    if (end != block.end() || &block == &tree.body) {
      added += copies.size();
      if (std::cmp_greater(added, kMaxBits)) {
        tree.sources.fail(
            copies.back().position,
            fmt::format("reporting the results at each 'end' takes more than {} copies", kMaxBits),
            ErrorKind::unsupported);
      }
      block.insert(end, copies.begin(), copies.end());
    }
    for (Statement& statement : block) std::ranges::copy(inner_blocks(statement), std::back_inserter(blocks));
  }
}

// An `end` may come before a result is declared, and the program must still be one that can be written.
void declare_first(CircuitTree& tree, std::span<const GlobalVariable> results) {
  std::set<int> variables;
  for (const GlobalVariable& result : results) variables.insert(result.index);
  std::ranges::stable_partition(tree.body, [&](const Statement& statement) {
    const auto* declaration = std::get_if<Declaration>(&statement.action);
    return declaration != nullptr && variables.contains(declaration->variable);
  });
}

}  // namespace

void report_results(CircuitTree& tree, std::span<const GlobalVariable> globals, bool declares_outputs) {
  if (tree.variables.empty()) return;
  const std::vector<GlobalVariable> results = choose_results(tree, globals, declares_outputs);
  if (results.empty()) return;
  Block copies;
  for (const GlobalVariable& result : results) add_register(tree, result, copies);
  number_bits(tree, results);
  declare_first(tree, results);
  copy_at_each_end(tree, copies);
}

}  // namespace ketwarp::detail
