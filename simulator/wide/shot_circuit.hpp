// A noisy or dynamic circuit as a WideCircuit, so that the reductions can work on it.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "circuits/expansion/dynamic/skeleton.hpp"
#include "simulator/reductions/wide_circuit.hpp"
#include "simulator/shots/attached_noise.hpp"

namespace ketwarp::detail {

// The qubits of `wide` are wires. A wire is a qubit from one reset to the next, or a classical value that
// differs between shots.
struct ShotCircuit {
  static constexpr int kClassical = -1;

  // A character of the counts' keys that may vary.
  struct Digit {
    int wire = 0;
    int source = 0;  // the bit that holds it in the end; without `shows_registers`, the qubit
    std::size_t position = 0;
  };
  struct Kept {
    Statement statement;
    std::size_t deferred_before = 0;
  };

  WideCircuit wide = {};
  std::vector<int> qubit_of_wire = {};
  std::vector<std::optional<Statement>> deferred = {};  // None for a final reading that the text lacks.
  std::vector<Kept> kept = {};
  bool shows_registers = false;
  std::string blank = {};
  std::vector<Digit> digits = {};
  u64 gates = 0;  // that all shots run
};

// Nothing, if it has no such form or is too long.
[[nodiscard]] std::optional<ShotCircuit> widen_shots(const CircuitTree& tree,
                                                     std::span<const double> parameters,
                                                     AttachedNoise& noise);

}  // namespace ketwarp::detail
