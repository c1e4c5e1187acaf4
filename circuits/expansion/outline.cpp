#include "circuits/expansion/outline.hpp"

#include <algorithm>
#include <iterator>

namespace ketwarp::detail {

Expansion outline_of(const CircuitTree& tree) {
  AngleGraph angles(tree.sources, tree.parameter_names);
  return expand(tree, angles, [](const Operation& /*dropped*/) {},
                {.channel = [](const ChannelCall& /*dropped*/) {}});
}

bool counts_show_registers(const CircuitTree& tree) {
  std::vector<const Block*> blocks = {&tree.body};
  for (const Subroutine& subroutine : tree.subroutines) blocks.push_back(&subroutine.body);
  while (!blocks.empty() && tree.bits > 0) {
    const Block& block = *blocks.back();
    blocks.pop_back();
    for (const Statement& statement : block) {
      const auto* measure = std::get_if<Measure>(&statement.action);
      if (measure != nullptr && (measure->operands.size() > 1 || !measure->variable.empty())) return true;
      std::ranges::copy(inner_blocks(statement), std::back_inserter(blocks));
    }
  }
  return false;
}

}  // namespace ketwarp::detail
