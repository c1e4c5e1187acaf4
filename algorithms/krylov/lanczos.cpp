// Thick-restart Lanczos, which sweeps a new vector against the basis only when rounding calls for it. A
// Krylov space holds only one vector of a degenerate eigenvalue, so eigenstates are found one at a time, each
// from a new start and orthogonal to those before.
//
// Within the basis, a vector counts as a list of reals. H is symmetric on those, with the same eigenvalues.
#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include <ketwarp/operations.hpp>

#include "algorithms/krylov/level_search.hpp"
#include "algorithms/krylov/overlap_estimate.hpp"
#include "algorithms/krylov/spin_projector.hpp"
#include "circuits/chemistry/determinants.hpp"
#include "kernels/random.hpp"
#include "linalg/runtime/thread_limit.hpp"
#include "simulator/placement/watch.hpp"
#include "simulator/states/state_access.hpp"

namespace ketwarp::detail {
namespace {

constexpr int kMostLanczosVectors = 40;  // 31 in the basis, the residual, and 8 that survive a restart
constexpr int kFewestVectors = 5;
constexpr const char* kPurpose = "a Lanczos search";

SectorFilter filter_of(const ElectronSector& sector) {
  SectorFilter filter;
  const u64 all = bits_below(sector.qubits);
  if (sector.electrons) filter.add({.mask = all, .count = *sector.electrons});
  if (sector.spin) {
    const u64 down = SpinLayout{sector.qubits, *sector.spin_order}.down_qubits();
    filter.add({.mask = all, .holes = down, .count = *sector.spin + std::popcount(down)});
  }
  for (const auto& [mask, is_odd] : parities_of(sector))
    filter.add({.mask = mask, .count = is_odd ? 1 : 0, .compared = 1});
  return filter;
}

class Search {
 public:
  Search(const SharedSpace& space, const LevelProblem& problem)
      : options_(space->options()),
        lanczos_(problem.settings),
        accuracy_(lanczos_, options_),
        basis_(space, space->load_operator(problem.hamiltonian.unit, space->natural_layout()),
               kMostLanczosVectors, kFewestVectors, kPurpose),
        filter_(filter_of(problem.sector)),
        spin_(*space, problem.sector),
        kept_(basis_.capacity() / kFewestVectors),
        most_(basis_.capacity() - kept_ - 1) {}

  // Fills in `found`, whose state is to hold the vector. The energy and residual are those of the unit H.
  void find_next(Eigenstate& found) {
    products_ = 0;
    closest_ = 1;
    skipped_a_sweep_ = false;
    basis_.draw_random(0, split_mix(lanczos_.seed, earlier_.size()));
    ResidentState& resident = StateAccess::resident(found.state);
    const Array vector = resident.stored(resident.layout(), true);
    // Overlaps that are left in the basis may add as much to the residual.
    const double harmless = std::min(accuracy_.target, std::sqrt(accuracy_.rounding));
    search(found, vector, spin_.has_work() ? 0 : harmless);
    // They are only estimated, so a result that falls short is the start of a search that always sweeps.
    if (!found.converged && skipped_a_sweep_ && products_ + 1 < lanczos_.max_products) {
      basis_.assign(0, vector);
      search(found, vector, 0);
    }
    earlier_.push_back(vector);
  }

 private:
  // From the first vector of the basis.
  void search(Eigenstate& found, const Array& vector, double most_overlap) {
    keep_counts(0);
    // Twice, in case little of the start was left.
    for (int sweep = 0; sweep < 2; ++sweep) {
      keep_total_spin(0);
      remove_earlier(0);
    }
    basis_.normalise(0);
    const std::vector<double> weights = iterate(most_overlap);

    basis_.collapse(std::vector<std::complex<double>>(weights.begin(), weights.end()), vector);
    linalg::scale_in_place(vector, 1 / basis_.norm(vector));
    basis_.assign(0, vector);
    found.energy = multiply(0);
    found.residual = basis_.subtract_and_normalise(1, {&found.energy, 1});
    found.converged = found.residual <= accuracy_.tolerance;
    found.products = products_;
  }

  // Even a Hamiltonian that conserves the sector leaks by rounding, and iteration would amplify the leak.
  void keep_counts(int index) {
    if (filter_.size > 0) basis_.keep(index, filter_);
  }

  void keep_total_spin(int index) {
    if (!spin_.has_work()) return;
    spin_.apply(basis_.stored(index), basis_.stored(index + 1));
    keep_counts(index);
  }

  double multiply(int index) {
    const double value = basis_.multiply(index);
    ++products_;
    keep_counts(index + 1);
    return value;
  }

  // Takes from it these multiples of those before, confines it, and returns the length that it had then.
  double finish_vector(int index, std::span<const double> weights, bool keeps_spin = false) {
    if (earlier_.empty() && !keeps_spin) return basis_.subtract_and_normalise(index, weights);
    basis_.subtract(index, weights);
    if (keeps_spin) keep_total_spin(index);
    remove_earlier(index);
    return basis_.normalise(index);
  }

  // Returns the lowest Ritz vector, in terms of the basis.
  std::vector<double> iterate(double most_overlap) {
    ProjectedMatrix projected(most_ + 1);
    std::vector<double> couplings;  // of the newest vector to those directly before it
    OverlapEstimate estimate(most_ + 1, accuracy_.rounding);
    bool sweep_is_due = false;
    for (int order = 1;; ++order) {
      const int newest = order - 1;
      couplings.push_back(multiply(newest));
      const int first = order - static_cast<int>(couplings.size());
      for (int i = first; i < order; ++i) projected.set(newest, i, couplings[i - first]);
      double length = finish_vector(order, couplings, spin_.has_work());
      if (length > 0 && (sweep_is_due || estimate.extend(projected, newest, length) > most_overlap)) {
        length *= finish_vector(order, basis_.overlaps(order));
        estimate.clear(order);
        // The next vector would inherit the overlaps of the one before this.
        sweep_is_due = !sweep_is_due;
      } else {
        skipped_a_sweep_ = true;
      }

      ProjectedMatrix::Spectrum ritz = projected.spectrum(order);
      const double residual = length * std::abs(ritz.vectors.front().back());
      if (residual <= std::max(accuracy_.target, accuracy_.rounding) ||
          products_ + 1 >= lanczos_.max_products) {
        return std::move(ritz.vectors.front());
      }
      report(residual);
      couplings = {length};
      if (order < most_) continue;

      restart(std::span(ritz.vectors).first(kept_));
      estimate.restart(std::span(ritz.vectors).first(kept_), most_);
      projected = ProjectedMatrix(most_ + 1);
      couplings.clear();
      for (int i = 0; i < kept_; ++i) {
        projected.set(i, i, ritz.values[i]);
        couplings.push_back(length * ritz.vectors[i].back());
      }
      order = kept_;
    }
  }

  // The basis becomes the lowest Ritz vectors, then the residual's direction.
  void restart(std::span<const std::vector<double>> lowest) {
    basis_.combine(lowest, most_ + 1);
    for (int i = 0; i < kept_; ++i) basis_.copy(most_ + 1 + i, i);
    basis_.copy(most_, kept_);
  }

  // The eigenstates already found.
  void remove_earlier(int index) {
    const Array vector = basis_.stored(index);
    for (const Array& earlier : earlier_)
      linalg::add_scaled(vector, -inner_product_over_shares(options_, earlier, vector), earlier);
  }

  void report(double residual) {
    closest_ = std::min(closest_, residual);
    report_progress(options_,
                    (static_cast<double>(earlier_.size()) + accuracy_.share_done(closest_)) / lanczos_.count);
  }

  Options options_;
  const LanczosOptions& lanczos_;
  LevelAccuracy accuracy_;
  KrylovBasis basis_;
  SectorFilter filter_;
  SpinProjector spin_;
  int kept_;
  int most_;  // vectors in the basis
  std::vector<Array> earlier_;
  std::uint64_t products_ = 0;
  double closest_ = 1;
  bool skipped_a_sweep_ = false;
};

}  // namespace

// A term costs about a quarter of a gate, and the sums of vectors about twenty gates.
Demand lanczos_demand(const LevelProblem& problem) {
  constexpr double kTypicalProducts = 150;
  return {.qubits = problem.sector.qubits,
          .vectors = kFewestVectors + std::min(problem.settings.count, 1 << 30),
          .gates = (static_cast<double>(problem.hamiltonian.unit.terms().size()) / 4) + 20,
          .runs = kTypicalProducts * problem.settings.count,
          .purpose = kPurpose};
}

std::vector<Eigenstate> levels_in_full_space(const LevelProblem& problem, const Options& options) {
  const Demand demand = lanczos_demand(problem);
  const Options chosen = choose_backend(options, demand);
  require_memory(chosen, demand);
  const ThreadLimit limit(chosen.threads);

  std::vector<Eigenstate> found;
  found.reserve(problem.settings.count);
  for (int i = 0; i < problem.settings.count; ++i) {
    found.push_back({.state = State(demand.qubits, chosen)});
    // Touched now, so that the basis sees what memory is left.
    static_cast<void>(StateAccess::resident(found.back().state).own_part(true));
  }
  Search search(StateAccess::resident(found.front().state).space(), problem);
  for (Eigenstate& eigenstate : found) search.find_next(eigenstate);
  return found;
}

}  // namespace ketwarp::detail
