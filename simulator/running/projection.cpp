#include "simulator/running/projection.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>
#include <ketwarp/error.hpp>

#include "simulator/planner/bits.hpp"
#include "simulator/ranks/communicator.hpp"

namespace ketwarp::detail {
namespace {

// Of an H100, like the rest of the cost model.
constexpr std::size_t kSharedBytesPerBlock = std::size_t{227} << 10;

u64 saturated(double bytes) { return bytes < 0x1p64 ? static_cast<u64>(bytes) : UINT64_MAX; }

}  // namespace

Projection::Projection(const Options& options, const Demand& demand, const Cluster& cluster)
    : cluster_(cluster), qubits_(demand.qubits), share_{rank_bits_for(cluster.ranks)} {
  if (!(cluster.link_bytes_per_second >= 1)) {
    throw Error(ErrorKind::invalid_input, fmt::format("a link must carry at least 1 byte a second, not {}",
                                                      cluster.link_bytes_per_second));
  }
  if (cluster.ranks == 1) {
    options_ = choose_backend(options, demand);
    share_ = share_of(options_);
  } else {
    Demand own = demand;
    own.qubits = local_qubits(qubits_, share_.rank_bits);
    options_ = choose_backend(alone(options), own);
    if (!has_plans()) throw Error(ErrorKind::unsupported, "the reference back end cannot spread a state");
  }
  options_ = alone(options_);
  // The last rank meets every ordinary control, and so has the most to do.
  share_.rank = bits_below(share_.rank_bits);
  local_qubits_ = local_qubits(qubits_, share_.rank_bits);
}

PlanRequest Projection::request(std::size_t angle_count) const {
  PlanRequest request{.entry = Layout::natural(local_qubits_ + share_.rank_bits),
                      .share = share_,
                      .dtype = dtype_of(options_),
                      .angle_count = angle_count,
                      .seconds_per_pass = planning_seconds_per_pass(options_, local_qubits_)};
  if (cluster_.ranks > 1 && options_.backend == Backend::gpu) {
    request.tile_shape = [dtype = request.dtype](int size) {
      return gpu_tile_shape(size, dtype, kSharedBytesPerBlock);
    };
  } else {
    request.tile_shape = [backend = make_backend(options_)](int size) { return backend->tile_shape(size); };
  }
  return request;
}

void Projection::add(const PlannedCircuit& plan) {
  passes_ += plan.forward_steps;
  table_bytes_ = std::max(table_bytes_, table_bytes(*plan.program));
  exchanges_ += plan.forward_exchanges.size();
  for (const Exchange& exchange : plan.forward_exchanges)
    shares_sent_ += 1 - std::ldexp(1, -static_cast<int>(exchange.trades.size()));
}

PlanSummary Projection::summary(u64 gates) const {
  const double share_bytes = state_bytes(options_, {.qubits = local_qubits_});
  const u64 bytes = saturated(share_bytes);
  return {.backend = options_.backend,
          .qubits = qubits_,
          .gates = gates,
          .passes = passes_,
          .bytes = bytes + std::min(table_bytes_, UINT64_MAX - bytes),
          .estimated_seconds =
              (static_cast<double>(gates) * seconds_per_gate(options_, local_qubits_)) +
              (has_plans() ? static_cast<double>(passes_) * seconds_per_pass(options_, local_qubits_) : 0) +
              (shares_sent_ * share_bytes / cluster_.link_bytes_per_second),
          .ranks = 1 << share_.rank_bits,
          .exchanges = exchanges_,
          .bytes_sent = saturated(shares_sent_ * share_bytes)};
}

}  // namespace ketwarp::detail
