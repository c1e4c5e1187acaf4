// Where the outcomes of a program's measurements may go, judged by its text alone.
#pragma once

#include <optional>
#include <vector>

#include "circuits/model/tree.hpp"

namespace ketwarp::detail {

struct OutcomeFlow {
  struct Use {
    bool is_measured = false;     // A measurement writes to it.
    bool holds_outcomes = false;  // It is measured, or set from an outcome or in a block that one chooses.
    bool is_copied_to_registers = false;
  };
  std::vector<Use> variables;
  bool reaches_registers = false;
  std::optional<Position> first_into_variable = {};  // Of the measurements.
};

[[nodiscard]] OutcomeFlow trace_outcomes(const CircuitTree& tree);

}  // namespace ketwarp::detail
