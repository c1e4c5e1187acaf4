// The steps of an AngleProgram, for whatever runs them.
#pragma once

#include <string>
#include <vector>

#include "circuits/model/angles/op.hpp"
#include "circuits/text/source.hpp"
#include "simulator/lowering/angle_program.hpp"

namespace ketwarp::detail {

// Works on an array of values: the parameters, then the constants, then the result of each step.
struct AngleTape {
  struct Step {
    Op op = Op::add;
    int x = 0;
    int y = 0;
  };

  std::vector<std::string> parameter_names;
  std::size_t first_result = 0;
  std::vector<Step> steps;
  std::vector<AngleProgram::Output> outputs;  // Here `node` is a place in the array.

  // Only for messages.
  SourceSet sources;
  std::vector<Position> step_positions;
};

}  // namespace ketwarp::detail
