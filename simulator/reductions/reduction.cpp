#include "simulator/reductions/reduction.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

#include <ketwarp/communicator.hpp>
#include <ketwarp/error.hpp>

#include "simulator/placement/cost_model.hpp"
#include "simulator/prepare/choose_space.hpp"
#include "simulator/reductions/known_bits.hpp"
#include "simulator/reductions/parity_rotations.hpp"
#include "simulator/spaces/observable.hpp"

namespace ketwarp::detail {
namespace {

// Of an index. Below this, a whole state takes about as long as the search for its pieces.
constexpr int kFewestBits = 14;
// The pieces' trajectories are others than those of the whole, so they have more to gain first.
constexpr int kFewestForTrajectories = 21;
// A long circuit on few qubits hardly ever has pieces, and a GPU runs it about as fast as they are looked
// for.
constexpr int kFewQubits = 24;
constexpr u64 kLongForEachQubit = 1000;
constexpr int kMostInACluster = 50;
constexpr double kSecondsToPlan = 3e-4;

// The choice must not depend on the number of threads, since the last bits of a result would.
double steady_seconds(Options options, const Demand& demand) {
  options.threads = 8;
  return seconds_for(options, demand);
}

double gates_with(const LoweredCircuit& circuit, std::span<const PauliSum> observables) {
  double gates = gates_in(circuit.segment) + static_cast<double>(circuit.events.size());
  for (const PauliSum& observable : observables) gates += gates_in(observable);
  return gates;
}

}  // namespace

bool Reduction::may_pay(int qubits, const WideJob& job, const Options& options) {
  return qubits * (job.is_density ? 2 : 1) >= (job.has_trajectories ? kFewestForTrajectories : kFewestBits) &&
         options.space == Space::automatic && traits_of(options.backend).is_optimised;
}

std::optional<Reduction> Reduction::of(const Circuit& circuit, const WideJob& job, const Options& options) {
  if (!may_pay(circuit.qubits(), job, options)) return std::nullopt;
  FlatCircuit flat(circuit, job.noise);
  Reduction reduction(circuit, job, options);
  reduction.qubits_in_use_ = static_cast<int>(std::ranges::count(detail::qubits_in_use(flat), true));
  reduction.gate_count_ = flat.gate_count();
  reduction.warnings_ = flat.warnings();
  const int used = reduction.qubits_in_use_;
  if (!may_pay(used, job, options) ||
      (used <= kFewQubits && !job.is_density && flat.gate_count() > kLongForEachQubit * used))
    return std::nullopt;
  std::optional<WideCircuit> wide = widen(std::move(flat));
  if (!wide) return std::nullopt;
  reduction.wide_ = join_parity_rotations(decide_known_bits(std::move(*wide)));
  return reduction;
}

Demand Reduction::demand_of(const Load& load) const {
  constexpr double kWithWayBack = 4;
  const double copies = job_.is_density ? 2 : 1;
  return {.qubits = load.qubits * (job_.is_density ? 2 : 1),
          .vectors = job_.backward && !job_.is_density && !job_.has_trajectories ? 2 : 1,
          .gates = copies * load.gates * static_cast<double>(load.rows) * (job_.backward ? kWithWayBack : 1),
          .runs = job_.runs,
          .rows = job_.rows};
}

double Reduction::seconds_of_whole(std::span<const PauliSum> observables) const {
  if (qubits_in_use_ > kMaxLoweredQubits) return HUGE_VAL;
  const SectorJob in_sector = {.backward = job_.backward};
  const ReducedCircuit reduced =
      reduce(*whole_, {.observables = observables, .noise = job_.noise, .sector = in_sector}, options_);
  const Demand demand = demand_of({qubits_in_use_, gates_with(reduced.lowered, reduced.observables)});
  if (job_.noise == nullptr) {
    const SpaceChoice choice = choose_space(*whole_, reduced, in_sector, demand, options_);
    if (choice.sector && vectors_that_fit(choice.options, choice.demand) == choice.demand.vectors)
      return steady_seconds(choice.options, choice.demand);
  }
  if (demand.qubits > (rank_count(options_) > 1 ? kMostInACluster : kMostOnADevice)) return HUGE_VAL;
  const Options chosen = choose_backend(options_, demand);
  return vectors_that_fit(chosen, demand) == demand.vectors ? steady_seconds(chosen, demand) : HUGE_VAL;
}

std::optional<PiecePlace> Reduction::place(std::span<const Load> loads,
                                           std::span<const PauliSum> observables) const {
  const Load widest = loads.empty() ? Load{1} : loads.front();
  if (widest.qubits >= qubits_in_use_) return std::nullopt;
  // All of them, as so much work on states of the widest.
  Demand demand = demand_of({widest.qubits});
  const int stored = stored_qubits(Options{.backend = Backend::cpu}, demand.qubits);
  for (const Load& load : loads) {
    const Demand own = demand_of(load);
    const double share = std::ldexp(1, stored_qubits(Options{.backend = Backend::cpu}, own.qubits) - stored);
    demand.gates += share * own.gates;
    demand.more += {.passes = 4 * share * static_cast<double>(load.rows), .waits = 2};
  }
  const Options chosen = choose_backend(options_, demand);
  const double seconds =
      steady_seconds(chosen, demand) + (kSecondsToPlan * static_cast<double>(loads.size()));
  // Of two that do not fit, the narrower gives the better message.
  if (const double whole = seconds_of_whole(observables); std::isfinite(whole) && whole <= seconds)
    return std::nullopt;
  PiecePlace place = {options_, seconds};
  place.options.backend = chosen.backend;
  return place;
}

// The first or the last does in a deep circuit or a ladder, whose thousands of other terms are then spared.
bool Reduction::an_end_needs_all(std::span<const PauliSum> observables) const {
  if (observables.empty() || qubits_in_use_ > kMaxLoweredQubits) return false;
  LightCones cones(wide_);
  const auto first_needs_all = [&](const auto& terms) {
    for (const PauliTerm& term : terms) {
      Support support;
      add_letters(support, without_known_bits(term, wide_).string);
      if (!support.empty() && term.coefficient != 0)
        return std::ssize(cones.of(support).front().qubits) == qubits_in_use_;
    }
    return false;
  };
  return first_needs_all(observables.front().terms()) ||
         first_needs_all(observables.back().terms() | std::views::reverse);
}

std::optional<PlacedPieces> Reduction::for_observables(std::span<const PauliSum> observables) const {
  for (const PauliSum& observable : observables) check_observable(observable, wide_.qubits);
  if (an_end_needs_all(observables)) return std::nullopt;
  Pieces found =
      split_observables(wide_, observables, {job_.runs * static_cast<double>(job_.rows), job_.is_density});
  std::vector<Load> loads(found.pieces.size());
  std::ranges::transform(found.pieces, loads.begin(), [](const Piece& piece) {
    return Load{piece.circuit.qubits, gates_with(piece.circuit, piece.observables), piece.rows.size()};
  });
  std::optional<PiecePlace> where = place(loads, observables);
  if (!where) return std::nullopt;
  return PlacedPieces{std::move(found), std::move(*where)};
}

std::optional<PlacedParts> Reduction::placed(const Support& support) const {
  std::vector<Region> parts = LightCones(wide_).of(support);
  std::ranges::stable_sort(parts, std::greater(), [](const Region& part) { return part.qubits.size(); });
  std::vector<Load> loads(parts.size());
  std::ranges::transform(parts, loads.begin(), [&](const Region& part) {
    Load load = {static_cast<int>(part.qubits.size())};
    for (const std::size_t step : part.steps) load.gates += gates_in(wide_.steps[step].local.gate);
    return load;
  });
  std::optional<PiecePlace> where = place(loads, {});
  if (!where) return std::nullopt;
  if (!parts.empty() && parts.front().qubits.size() > kMaxLoweredQubits)
    refuse_width(name_of_part(parts.front()), parts.front().qubits.size(), "no memory holds that");
  return PlacedParts{std::move(*where), std::move(parts)};
}

std::optional<PlacedParts> Reduction::for_samples(std::span<const int> measured) const {
  Support support;
  for (const int qubit : measured) {
    if (!wide_.known[qubit]) support[qubit] = kLetterZ;
  }
  return placed(support);
}

std::optional<PlacedParts> Reduction::for_amplitudes() const {
  Support support;
  for (int qubit = 0; qubit < wide_.qubits; ++qubit) {
    if (!wide_.known[qubit]) support[qubit] = kAllLetters;
  }
  return placed(support);
}

void for_region(const std::string& name, std::size_t qubits, const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::out_of_memory) throw;
    refuse_width(name, qubits, error.what());
  }
}

}  // namespace ketwarp::detail
