// Thick-restart Lanczos with full reorthogonalisation. A Krylov space holds only one vector of a degenerate
// eigenvalue, so eigenstates are found one at a time, each from a new start and orthogonal to those before.
#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include <ketwarp/operations.hpp>

#include "algorithms/krylov/level_search.hpp"
#include "algorithms/krylov/spin_projector.hpp"
#include "circuits/chemistry/determinants.hpp"
#include "kernels/random.hpp"
#include "linalg/runtime/thread_limit.hpp"
#include "simulator/placement/watch.hpp"
#include "simulator/states/state_access.hpp"

namespace ketwarp::detail {
namespace {

constexpr int kMostVectors = 41;  // 32 in the basis, the residual, and 8 that survive a restart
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
        basis_(space, space->load_operator(problem.hamiltonian.unit, space->natural_layout()), kMostVectors,
               kFewestVectors, kPurpose),
        filter_(filter_of(problem.sector)),
        spin_(*space, problem.sector),
        kept_(basis_.capacity() / kFewestVectors),
        most_(basis_.capacity() - kept_ - 1) {}

  // Fills in `found`, whose state is to hold the vector. The energy and residual are those of the unit H.
  void find_next(Eigenstate& found) {
    products_ = 0;
    closest_ = 1;
    basis_.draw_random(0, split_mix(lanczos_.seed, earlier_.size()));
    keep_counts(0);
    // Twice, in case little of the start was left.
    for (int sweep = 0; sweep < 2; ++sweep) {
      keep_total_spin(0);
      orthogonalise(0);
    }
    normalise(basis_[0]);
    const std::vector<double> weights = iterate();

    ResidentState& resident = StateAccess::resident(found.state);
    const Array vector = resident.stored(resident.layout(), true);
    basis_.combine(std::vector<std::complex<double>>(weights.begin(), weights.end()), vector);
    normalise(vector);
    basis_[0].assign(vector);
    found.energy = multiply(0);
    linalg::add_scaled(basis_[1], -found.energy, vector);
    found.residual = basis_.norm(basis_[1]);
    found.converged = found.residual <= accuracy_.tolerance;
    found.products = products_ + 1;
    earlier_.push_back(vector);
  }

 private:
  // Even a Hamiltonian that conserves the sector leaks by rounding, and iteration would amplify the leak.
  void keep_counts(int index) {
    if (filter_.size > 0) basis_.keep(index, filter_);
  }

  void keep_total_spin(int index) {
    if (!spin_.has_work()) return;
    spin_.apply(basis_[index], basis_[index + 1]);
    keep_counts(index);
  }

  double multiply(int index) {
    const double value = basis_.multiply(index);
    keep_counts(index + 1);
    return value;
  }

  // Returns the lowest Ritz vector, in terms of the basis.
  std::vector<double> iterate() {
    ProjectedMatrix projected(most_ + 1);
    std::vector<double> couplings;  // of the newest vector to those directly before it
    for (int order = 1;; ++order) {
      const int newest = order - 1;
      const double diagonal = multiply(newest);
      ++products_;
      couplings.push_back(diagonal);
      // What is known to be there goes first, so that the full sweep has only rounding to remove.
      const int first = order - static_cast<int>(couplings.size());
      for (int i = first; i < order; ++i) {
        projected.set(newest, i, couplings[i - first]);
        linalg::add_scaled(basis_[order], -couplings[i - first], basis_[i]);
      }
      keep_total_spin(order);
      orthogonalise(order);
      const double length = basis_.norm(basis_[order]);

      ProjectedMatrix::Spectrum ritz = projected.spectrum(order);
      const double residual = length * std::abs(ritz.vectors.front().back());
      if (residual <= std::max(accuracy_.target, accuracy_.rounding) ||
          products_ + 1 >= lanczos_.max_products) {
        return std::move(ritz.vectors.front());
      }
      report(residual);
      linalg::scale_in_place(basis_[order], 1 / length);
      couplings = {length};
      if (order < most_) continue;

      restart(ritz);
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
  void restart(const ProjectedMatrix::Spectrum& ritz) {
    for (int i = 0; i < kept_; ++i) {
      basis_.combine(std::vector<std::complex<double>>(ritz.vectors[i].begin(), ritz.vectors[i].end()),
                     basis_[most_ + 1 + i]);
    }
    for (int i = 0; i < kept_; ++i) basis_[i].assign(basis_[most_ + 1 + i]);
    basis_[kept_].assign(basis_[most_]);
  }

  // Against the vectors before it in the basis, and the eigenstates already found.
  void orthogonalise(int index) {
    const auto remove = [&](const Array& direction) {
      linalg::add_scaled(basis_[index], -inner_product_over_shares(options_, direction, basis_[index]),
                         direction);
    };
    for (int i = 0; i < index; ++i) remove(basis_[i]);
    std::ranges::for_each(earlier_, remove);
  }

  void normalise(const Array& vector) const { linalg::scale_in_place(vector, 1 / basis_.norm(vector)); }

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
};

}  // namespace

// A term costs about a quarter of a gate, and keeping the basis orthogonal about a hundred gates.
Demand lanczos_demand(const LevelProblem& problem) {
  constexpr double kTypicalProducts = 150;
  return {.qubits = problem.sector.qubits,
          .vectors = kFewestVectors + std::min(problem.settings.count, 1 << 30),
          .gates = (static_cast<double>(problem.hamiltonian.unit.terms().size()) / 4) + 100,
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
