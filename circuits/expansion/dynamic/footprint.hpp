// What a statement may touch, on any way through it.
#pragma once

#include <vector>

#include "circuits/expansion/expander.hpp"

namespace ketwarp::detail {

// A cell of the classical memory is a bit of a register, or a whole variable. The bits come first.
[[nodiscard]] inline int cell_of_variable(const CircuitTree& tree, int variable) {
  return tree.bits + variable;
}

// Its lists ascend. They leave out the variables that belong to a subroutine.
struct Footprint {
  std::vector<int> qubits;
  std::vector<int> reads;
  std::vector<int> writes;  // A write may be partial, or may not happen.
  bool measures = false;
  bool calls_write = false;  // Whether a subroutine leaves a value behind.
  bool jumps_out = false;
};

// Of the statement that the shot of `memory` is about to run. Where an index needs more than the variables of
// the loops that are open there, its whole register counts.
class FootprintFinder {
 public:
  // It keeps references. The last two must work on `memory`.
  FootprintFinder(const CircuitTree& tree, const ShotMemory& memory, FormulaEvaluator& evaluator,
                  Expander& expander)
      : tree_(tree), memory_(memory), evaluator_(evaluator), expander_(expander) {}

  [[nodiscard]] Footprint of(const Statement& statement) const;
  // Without the blocks that it opens.
  [[nodiscard]] Footprint of_head(const Statement& statement) const;

 private:
  class Search;

  const CircuitTree& tree_;
  const ShotMemory& memory_;
  FormulaEvaluator& evaluator_;
  Expander& expander_;
};

}  // namespace ketwarp::detail
