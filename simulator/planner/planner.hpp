// From a lowered circuit to a program. A pure function of its arguments, which needs no device.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include <ketwarp/array.hpp>

#include "kernels/layout.hpp"
#include "kernels/program.hpp"
#include "simulator/lowering/segment.hpp"
#include "simulator/planner/exchange.hpp"

namespace ketwarp::detail {

struct PlanRequest {
  Layout entry;  // of all stored qubits
  Share share;   // every rank gets the same layouts and exchanges, but steps of its own
  std::function<TileShape(int qubits)> tile_shape;
  DType dtype = DType::complex128;
  std::size_t angle_count = 0;

  // Then the entry layout is the planner's to choose, and passes skip the tiles that no gate has reached.
  bool only_from_zero = false;
  bool global_phase = true;  // an expectation value does without
  bool backward = false;     // also plan the adjoint method's way back
  std::optional<Layout> exit;
  // What one pass less would save over the plan's life. It decides how hard the planner looks.
  double seconds_per_pass = 0;
};

struct PlannedCircuit {
  std::shared_ptr<const Program> program;
  Layout entry;
  Layout exit;  // after the forward steps
  std::size_t forward_steps = 0;
  // The other steps run on psi with H psi directly after it. For each of their overlaps: the slot whose
  // derivative it adds to, and by what factor.
  std::vector<Angle> derivatives;

  std::vector<Exchange> forward_exchanges;
  std::vector<Exchange> backward_exchanges;  // of both vectors
};

[[nodiscard]] PlannedCircuit plan_segment(const Segment& segment, const PlanRequest& request);

}  // namespace ketwarp::detail
