#include "simulator/prepare/cost_forecast.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>
#include <ketwarp/communicator.hpp>
#include <ketwarp/error.hpp>

#include "simulator/planner/bits.hpp"
#include "simulator/spaces/full/full_space.hpp"
#include "simulator/spaces/full/planned_runner.hpp"
#include "simulator/spaces/sector/gates/recognise.hpp"
#include "simulator/spaces/sector/sector_runner.hpp"

namespace ketwarp::detail {
namespace {

// Of an H100, like the rest of the cost model.
constexpr std::size_t kSharedBytesPerBlock = std::size_t{227} << 10;

u64 saturated(double bytes) { return bytes < 0x1p64 ? static_cast<u64>(bytes) : UINT64_MAX; }

}  // namespace

CostForecast::CostForecast(const Options& options, const Demand& demand, const Cluster& cluster)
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

void CostForecast::add(const LoweredCircuit& circuit, bool from_zero) {
  if (!has_plans()) return add({.passes = circuit.gate_count});
  PlanRequest request{.entry = Layout::natural(local_qubits_ + share_.rank_bits),
                      .share = share_,
                      .dtype = dtype_of(options_),
                      .angle_count = circuit.angles.size(),
                      .only_from_zero = from_zero,
                      .seconds_per_pass = planning_seconds_per_pass(options_, local_qubits_)};
  if (cluster_.ranks > 1 && options_.backend == Backend::gpu) {
    request.tile_shape = [dtype = request.dtype](int size) {
      return gpu_tile_shape(size, dtype, kSharedBytesPerBlock);
    };
  } else {
    request.tile_shape = [backend = make_placement(options_).backend](int size) {
      return backend->tile_shape(size);
    };
  }
  // The way back to natural order is small beside a segment, unless it takes an exchange.
  if (!from_zero && share_.rank_bits != 0) request.exit = request.entry;
  add(cost_of(plan_segment(circuit.segment, request)));
}

void CostForecast::add(const RunCost& cost) {
  total_.passes += cost.passes;
  total_.table_bytes = std::max(total_.table_bytes, cost.table_bytes);
  total_.exchanges += cost.exchanges;
  total_.shares_sent += cost.shares_sent;
}

PlanSummary CostForecast::summary(u64 gates) const {
  const double share_bytes = state_bytes(options_, {.qubits = local_qubits_});
  const u64 bytes = saturated(share_bytes);
  return {
      .backend = options_.backend,
      .qubits = qubits_,
      .gates = gates,
      .passes = total_.passes,
      .bytes = bytes + std::min(total_.table_bytes, UINT64_MAX - bytes),
      .estimated_seconds =
          (static_cast<double>(gates) * seconds_per_gate(options_, local_qubits_)) +
          (has_plans() ? static_cast<double>(total_.passes) * seconds_per_pass(options_, local_qubits_) : 0) +
          (total_.shares_sent * share_bytes / cluster_.link_bytes_per_second),
      .ranks = 1 << share_.rank_bits,
      .exchanges = total_.exchanges,
      .bytes_sent = saturated(total_.shares_sent * share_bytes),
      .active_qubits = qubits_};
}

PlanSummary summarize_sector(const LoweredCircuit& circuit, const SpaceChoice& choice) {
  const Sector& sector = *choice.sector;
  const Placement placement = make_placement(choice.options);
  const SectorVectors like = {.is_single = dtype_of(choice.options) == DType::complex64,
                              .is_complex = choice.demand.sector->is_complex};
  const SectorTileShape shape =
      placement.backend->load_sector_kernels()->tile_shape(sector.size(), like, /*is_backward=*/false);
  const TileProgram program =
      plan_in_sector(*recognise(circuit.segment, /*from_zero=*/true).circuit, sector, shape, true).program;
  Demand one_run = choice.demand;
  one_run.runs = 1;
  return {
      .backend = choice.options.backend,
      .qubits = circuit.qubits,
      .gates = circuit.gate_count,
      .passes = program.passes.size(),
      .bytes = saturated(state_bytes(choice.options, choice.demand) + static_cast<double>(program.bytes())),
      .estimated_seconds = seconds_for(choice.options, one_run),
      .active_qubits = circuit.qubits,
      .space = Space::sector,
      .amplitudes = sector.size(),
      .space_note =
          fmt::format("{}; {} amplitudes", to_string(sector), like.is_complex ? "complex" : "real")};
}

}  // namespace ketwarp::detail
