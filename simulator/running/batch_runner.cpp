#include "simulator/running/batch_runner.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "simulator/running/placement.hpp"

namespace ketwarp::detail {
namespace {

// A GPU gains nothing from a larger batch, and a CPU would leave its caches.
double useful_bytes(const DeviceBackend& backend) {
  constexpr double kOnGpu = 0x1p31;
  constexpr double kForEachThread = 0x1p19;
  return backend.device().is_gpu() ? kOnGpu : kForEachThread * backend.threads_for(kMaxLoweredQubits);
}

u32 capacity_for(const Site& site, std::size_t rows, double member_bytes, double other_bytes) {
  if (rows <= 1 || is_spread(site.options)) return 1;
  const double bytes =
      std::min(useful_bytes(*site.backend), (free_bytes_for(site.options) - other_bytes) / 2);
  const auto most = static_cast<std::size_t>(std::clamp<double>(bytes / member_bytes, 1, kMaxBatch));
  const std::size_t turns = ((rows - 1) / most) + 1;
  return static_cast<u32>(((rows - 1) / turns) + 1);
}

}  // namespace

Runner make_batch_runner(const Site& site, const LoweredCircuit& circuit, const BatchRequest& request) {
  const Demand demand{.qubits = circuit.qubits, .vectors = request.backward ? 2 : 1};
  require_memory(site.options, demand);
  PlanRequest planning = request_for(site, circuit, circuit.qubits, request.calls);
  planning.seconds_per_pass =
      request.calls *
      planning_seconds_per_pass(site.options, planning.entry.qubits + batch_bits(request.rows));
  planning.tile_shape = [&](int qubits) { return site.backend->batch_tile_shape(qubits, request.rows); };
  planning.only_from_zero = true;
  planning.global_phase = request.global_phase;
  planning.backward = request.backward;
  if (request.natural_exit) planning.exit = planning.entry;
  PlannedCircuit plan = plan_segment(circuit.segment, planning);
  const u64 tables = table_bytes(*plan.program);
  require_memory(site.options, demand, tables);
  const double member_bytes = state_bytes(site.options, demand) + static_cast<double>(tables);
  const double other_bytes =
      state_bytes(site.options, {.qubits = circuit.qubits, .vectors = request.other_vectors});
  return {site, std::move(plan), circuit, capacity_for(site, request.rows, member_bytes, other_bytes)};
}

Array allocate_states(const Runner& runner, std::size_t members, int vectors) {
  std::vector<std::int64_t> shape = {static_cast<std::int64_t>(members)};
  if (vectors != 0) shape.push_back(vectors);
  return allocate_vectors(runner.site().options, std::move(shape), runner.plan().exit.qubits);
}

Amplitudes members_of(const Array& states, std::size_t first, u32 count) {
  const auto stride = static_cast<u64>(states.strides().front());
  return {.data = static_cast<std::byte*>(states.data()) + (first * stride * size_of(states.dtype())),
          .qubits = std::countr_zero(static_cast<u64>(states.shape().back())),
          .batch = count,
          .stride = stride};
}

}  // namespace ketwarp::detail
