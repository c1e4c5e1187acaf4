// Makes registers of the variables that hold a program's results, so that counts show them.
#pragma once

#include <cstddef>
#include <span>

#include "circuits/model/tree.hpp"

namespace ketwarp::detail {

// One that is declared outside all blocks.
struct GlobalVariable {
  int index = 0;
  Position position = {};
  std::size_t registers_before = 0;
  bool is_output = false;
};

// The results are the `output` variables or, if nothing is declared so and no register gets an outcome, the
// variables that do. Each is copied into a register of its name wherever a shot ends.
void report_results(CircuitTree& tree, std::span<const GlobalVariable> globals, bool declares_outputs);

}  // namespace ketwarp::detail
