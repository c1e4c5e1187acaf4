// A Hamiltonian that conserves the number of ones has its levels in separate sectors, which are searched in
// turn.
#include <algorithm>
#include <cmath>
#include <utility>

#include "algorithms/krylov/davidson.hpp"
#include "circuits/chemistry/spin.hpp"
#include "linalg/runtime/thread_limit.hpp"
#include "simulator/placement/watch.hpp"
#include "simulator/prepare/choose_space.hpp"
#include "simulator/spaces/full/full_space.hpp"
#include "simulator/states/state_access.hpp"

namespace ketwarp::detail {
namespace {

struct SearchedSector {
  Sector sector;
  ElectronSector numbers;  // with the sector's own electrons and spin
};

// Nothing if the Hamiltonian changes the number of ones. What it leaks from a number that was asked for is
// dropped.
std::optional<std::vector<SearchedSector>> parts_of(const LevelProblem& problem) {
  const ElectronSector& asked = problem.sector;
  const std::optional moves =
      asked.electrons && asked.spin ? std::nullopt : conserving_moves(problem.hamiltonian.unit);
  if (!asked.electrons && !moves) return std::nullopt;
  u64 up = asked.spin_order ? SpinLayout{asked.qubits, *asked.spin_order}.up_qubits() : 0;
  if (!asked.spin &&
      !(moves && std::ranges::all_of(*moves, [up](const Move& move) { return move.conserves(up); })))
    up = 0;
  std::vector<SearchedSector> parts;
  for (int ups = 0; ups <= count_ones(up); ++ups) {
    for (int downs = 0; downs <= asked.qubits - count_ones(up); ++downs) {
      SearchedSector part = {Sector::with_ones(asked.qubits, up, ups, downs), asked};
      part.numbers.electrons = ups + downs;
      if (up != 0) part.numbers.spin = ups - downs;
      if ((!asked.electrons || asked.electrons == part.numbers.electrons) &&
          (!asked.spin || asked.spin == part.numbers.spin) && dimension(part.numbers) > 0) {
        parts.push_back(std::move(part));
      }
    }
  }
  // The largest is the likeliest to hold the lowest levels, which then spare the others their higher ones.
  std::ranges::stable_sort(parts, std::greater(),
                           [](const SearchedSector& part) { return part.sector.size(); });
  return parts;
}

// As if the largest were searched several times.
Demand demand_of(const std::vector<SearchedSector>& parts, const LevelProblem& problem, bool is_complex) {
  constexpr double kTypicalProducts = 80;
  const Sector& largest = parts.front().sector;
  Demand demand = sector_demand(largest, is_complex);
  double amplitudes = 0;
  for (const SearchedSector& part : parts) amplitudes += static_cast<double>(part.sector.size());
  const double times = amplitudes / demand.sector->amplitudes;
  const auto count = static_cast<double>(parts.size());
  *demand.sector += SplitTerms(problem.hamiltonian.unit, largest, is_complex).work;
  *demand.sector +=
      {.streamed = 40,
       .launches = 30,
       .planning_seconds =
           count * (1e-3 + (1e-6 * static_cast<double>(problem.hamiltonian.unit.terms().size())))};
  demand.sector->launches *= count / times;
  demand.runs = kTypicalProducts * (problem.settings.count + times - 1);
  demand.vectors = DavidsonSearch::kFewestVectors + std::min(problem.settings.count, 1 << 30);
  demand.purpose = "a Davidson search";
  return demand;
}

class LowestLevels {
 public:
  LowestLevels(const LevelProblem& problem, const Options& chosen, Distribution distribution, bool is_complex)
      : problem_(problem),
        placement_(make_placement(chosen)),
        distribution_(distribution),
        is_complex_(is_complex) {}

  // Its work is the share of the whole from `begun` to `ended`.
  void search(const SearchedSector& part, double begun, double ended) {
    const auto wanted = static_cast<std::size_t>(problem_.settings.count);
    const auto levels = static_cast<int>(std::min<double>(problem_.settings.count, dimension(part.numbers)));
    const SharedSector space = make_sector_space(placement_, part.sector, is_complex_);
    DavidsonSearch davidson(space, {problem_.hamiltonian, part.numbers, problem_.settings}, levels);
    const double tolerance = checked_tolerance(problem_.settings.tolerance, placement_.options);
    for (int k = 0; k < levels; ++k) {
      const DavidsonSearch::Level level = davidson.find_next([&](double done) {
        report_progress(placement_.options, begun + ((ended - begun) * (k + done) / levels));
      });
      // One that was not found well enough may hide a lower level, unless its residual says otherwise.
      if (level.residual > tolerance)
        doubtful_from_ = std::min(doubtful_from_, level.energy - level.residual);
      if (found_.size() == wanted && level.energy >= found_.back().energy) break;
      // States may go to different threads, so they share no space.
      SectorState state(make_sector_space(make_placement(placement_.options), part.sector, is_complex_),
                        level.vector);
      found_.insert(std::ranges::upper_bound(found_, level.energy, {}, &Eigenstate::energy),
                    {level.energy, level.residual, level.residual <= tolerance, level.products,
                     StateAccess::adopt(StateHolder(std::move(state), distribution_))});
      if (found_.size() > wanted) found_.pop_back();
    }
  }

  std::vector<Eigenstate> finish() {
    for (Eigenstate& level : found_) level.converged = level.converged && level.energy <= doubtful_from_;
    return std::move(found_);
  }

 private:
  const LevelProblem& problem_;
  Placement placement_;
  Distribution distribution_;
  bool is_complex_;
  std::vector<Eigenstate> found_;  // ascending
  double doubtful_from_ = INFINITY;
};

}  // namespace

std::optional<std::vector<Eigenstate>> levels_in_sectors(const LevelProblem& problem,
                                                         const Options& options) {
  const std::optional reason = rules_out_sectors(options, problem.sector.qubits);
  const std::optional parts = reason ? std::nullopt : parts_of(problem);
  if (!parts) {
    allow_full_space(options, [&] { return reason.value_or(kHamiltonianLeaks); });
    return std::nullopt;
  }
  const bool is_complex = !is_real(problem.hamiltonian.unit);
  const Demand demand = demand_of(*parts, problem, is_complex);
  const std::optional chosen = prefer_sector(options, demand, lanczos_demand(problem));
  if (!chosen) return std::nullopt;
  require_memory(*chosen, demand);
  const ThreadLimit limit(chosen->threads);
  const ProgressWatch watch = watch_progress(*chosen);

  LowestLevels levels(problem, *chosen, options.distribution, is_complex);
  double total = 0;
  for (const SearchedSector& part : *parts) total += static_cast<double>(part.sector.size());
  double done = 0;
  for (const SearchedSector& part : *parts) {
    const double begun = std::exchange(done, done + static_cast<double>(part.sector.size()));
    levels.search(part, begun / total, done / total);
  }
  return levels.finish();
}

}  // namespace ketwarp::detail
