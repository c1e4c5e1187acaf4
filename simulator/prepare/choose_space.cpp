#include "simulator/prepare/choose_space.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/core.h>
#include <ketwarp/communicator.hpp>
#include <ketwarp/error.hpp>

#include "linalg/runtime/bits.hpp"
#include "simulator/placement/cost_model.hpp"
#include "simulator/spaces/sector/gates/recognise.hpp"
#include "simulator/spaces/sector/operators/sector_operator.hpp"

namespace ketwarp::detail {
namespace {

// Up to here, a whole state is one tile, and looking for a sector takes longer than running it.
constexpr int kTooFewQubits = 10;
// The least that the planner of a full state takes. A sector's planning is part of its work.
constexpr double kFullPlanningSeconds = 1e-3;

SectorWork work_of(const ConservingCircuit& circuit, const Sector& sector) {
  constexpr double kGatesInPass = 24;
  constexpr double kLongestList = 1 << 15;
  SectorWork work;
  for (const SectorGate& gate : circuit.gates) {
    // A dilute sector has fewer such states, and more of its time goes into its many small tiles.
    work.turned += std::ldexp(gate.flips == 0 ? 1 : 2, -count_ones(gate.mask));
  }
  work.moved = 1 + (static_cast<double>(circuit.gates.size()) / kGatesInPass / 2);
  work.launches = 4 + (static_cast<double>(circuit.gates.size()) / kGatesInPass);
  const double listed = std::min(static_cast<double>(sector.size()), kLongestList);
  work.planning_seconds = (2e-6 * static_cast<double>(circuit.gates.size())) +
                          (listed * (2e-8 + (2e-9 * std::min(work.turned, 200.0))));
  return work;
}

Demand demand_in(const Sector& sector, const ConservingCircuit& circuit, const ReducedCircuit& reduced,
                 const SectorJob& job, Demand demand) {
  constexpr double kBackwardCost = 2;
  constexpr double kStreamedInKrylovStep = 12;
  const bool is_complex = job.is_complex || !circuit.is_real(job.global_phase);
  SectorWork work = *sector_demand(sector, is_complex).sector;
  work += (job.backward ? 1 + (kBackwardCost * static_cast<double>(reduced.observables.size())) : 1) *
          work_of(circuit, sector);
  SectorWork product;
  for (const PauliSum& observable : reduced.observables) {
    product = SplitTerms(observable, sector, is_complex).work;
    product += {.streamed = 3,
                .launches = 2,
                .planning_seconds = 3e-7 * static_cast<double>(observable.terms().size())};
    work += job.readings * product;
  }
  if (job.products) work += *job.products * (product += {.streamed = kStreamedInKrylovStep, .launches = 20});
  demand.qubits = sector.qubits();
  demand.vectors = std::max(demand.vectors, reduced.observables.empty() ? 1 : 2);
  demand.sector = work;
  return demand;
}

std::function<std::string()> saying(std::string reason) {
  return [reason = std::move(reason)] { return reason; };
}

SpaceChoice find_sector(const Circuit& circuit, const ReducedCircuit& reduced, const SectorJob& job,
                        const Demand& full, const Options& options) {
  const int qubits = reduced.lowered.qubits;
  if (const std::optional reason = rules_out_sectors(options, qubits)) return {.reason = saying(*reason)};
  const Recognition found = recognise(reduced.lowered.segment, /*from_zero=*/true);
  if (!found.circuit)
    return {.reason = [&circuit, obstacle = found.obstacle] { return describe_obstacle(circuit, obstacle); }};
  std::vector<Move> moves = moves_of(*found.circuit);
  if (job.products) {
    const std::optional more = conserving_moves(reduced.observables.back());
    if (!more) return {.reason = saying(kHamiltonianLeaks)};
    moves.insert(moves.end(), more->begin(), more->end());
  }
  const Sector sector =
      smallest_sector(found.circuit->start, qubits, alternate_qubits(reduced.active), moves);
  const Demand demand = demand_in(sector, *found.circuit, reduced, job, full);
  Options asked = options;
  if (job.may_widen && full.qubits <= kMostOnADevice && options.space != Space::sector)
    asked.backend = choose_backend(options, full).backend;
  Demand own = full;
  own.qubits = qubits;
  const std::optional chosen = prefer_sector(asked, demand, own);
  if (!chosen) return {.reason = saying("the full state is as quick as its sector")};
  return {sector, *chosen, demand};
}

}  // namespace

std::optional<std::string> rules_out_sectors(const Options& options, int qubits) {
  if (options.space == Space::full) return "the full space was asked for";
  if (!traits_of(options.backend).is_optimised) return "the reference back end has no sectors";
  if (is_spread(options)) return kSpreadSector;
  if (qubits > kMaxLoweredQubits) return fmt::format("a sector has at most {} qubits", kMaxLoweredQubits);
  if (qubits < 1 || (qubits <= kTooFewQubits && options.space != Space::sector))
    return "so few qubits need no sector";
  return std::nullopt;
}

std::optional<Options> prefer_sector(const Options& options, const Demand& in_sector, const Demand& full) {
  Options chosen = choose_backend(options, in_sector);
  if (options.space == Space::sector || full.qubits > kMostOnADevice) return chosen;
  // Ranks would share the work on a full state. A fixed number of threads keeps the last bits apart from
  // theirs.
  Options compared = options;
  compared.backend = chosen.backend;
  compared.threads = 1;
  if (rank_count(options) > 1) compared.distribution = choose_distribution(options, full.qubits);
  Options whole = chosen;
  whole.threads = 1;
  if (seconds_for(whole, in_sector) < seconds_for(compared, full) + kFullPlanningSeconds ||
      vectors_that_fit(compared, full) < full.vectors)
    return chosen;
  return std::nullopt;
}

void allow_full_space(const Options& options, const std::function<std::string()>& reason) {
  if (options.space == Space::sector)
    throw Error(ErrorKind::unsupported, "this cannot run in a sector: " + reason());
}

SpaceChoice choose_space(const Circuit& circuit, const ReducedCircuit& reduced, const SectorJob& job,
                         const Demand& full, const Options& options) {
  SpaceChoice choice = find_sector(circuit, reduced, job, full, options);
  if (!choice.sector) allow_full_space(options, choice.reason);
  return choice;
}

std::string describe_obstacle(const Circuit& circuit, std::size_t obstacle) {
  return describe_gate(FlatCircuit(circuit), obstacle) + " changes the number of ones";
}

u64 alternate_qubits(const ActiveQubits& active) {
  u64 places = 0;
  for (int place = 0; place < active.size(); ++place)
    places |= active.qubits()[place] % 2 == 0 ? bit(place) : 0;
  return places;
}

}  // namespace ketwarp::detail
