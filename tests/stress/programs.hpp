// What a seed stands for: a circuit, its inputs, and how it is to be run.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "tests/simulator/engine/engines.hpp"

namespace ketwarp::test {

struct RandomProgram {
  enum class Start { zero, dense, own_result };  // the last runs twice, from the order that it left

  std::string_view family;
  Circuit circuit{1};
  int length = 0;                           // roughly, in gates
  std::vector<std::vector<double>> points;  // of parameters; only a gradient has several
  Precision precision = Precision::complex128;
  detail::TileShape gpu_shape;
  bool largest_cpu_tile = false;
  double runs = 1;  // that the planner expects: the more, the harder it searches

  Start start = Start::zero;
  Vector amplitudes;                   // of a dense start
  std::optional<PauliSum> observable;  // with one, its value and gradient are checked instead of the state
};

[[nodiscard]] RandomProgram random_program(std::uint64_t seed);

}  // namespace ketwarp::test
