// Thick-restart Lanczos with full reorthogonalisation. A Krylov space holds only one vector of a degenerate
// eigenvalue, so eigenstates are found one at a time, each from a new start and orthogonal to those before.
#include <ketwarp/lanczos.hpp>

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>
#include <ketwarp/error.hpp>
#include <ketwarp/operations.hpp>

#include "algorithms/krylov/krylov_basis.hpp"
#include "algorithms/krylov/sector_projector.hpp"
#include "kernels/random.hpp"
#include "linalg/runtime/thread_limit.hpp"
#include "simulator/placement/watch.hpp"
#include "simulator/spaces/observable.hpp"
#include "simulator/states/state_access.hpp"

namespace ketwarp {
namespace {

using namespace detail;

constexpr int kMostVectors = 41;  // 32 in the basis, the residual, and 8 that survive a restart
constexpr int kFewestVectors = 5;
constexpr const char* kPurpose = "a Lanczos search";

class Search {
 public:
  Search(const SharedSpace& space, const NormalisedHamiltonian& hamiltonian, const LanczosOptions& lanczos,
         const ElectronSector& sector)
      : options_(space->options()),
        lanczos_(lanczos),
        tolerance_(checked_tolerance(lanczos.tolerance, options_)),
        // The errors of earlier states add to the residual of a later one.
        target_(tolerance_ / (2 * std::sqrt(lanczos.count))),
        rounding_(dtype_of(options_) == DType::complex64 ? 1e-7 : 2e-16),
        basis_(space, space->load_operator(hamiltonian.unit, space->natural_layout()),
               {.vectors = kMostVectors, .purpose = kPurpose}, kFewestVectors),
        projector_(basis_, sector),
        kept_(basis_.capacity() / kFewestVectors),
        most_(basis_.capacity() - kept_ - 1) {}

  // Fills in `found`, whose state is to hold the vector. The energy and residual are those of the unit H.
  void find_next(Eigenstate& found) {
    products_ = 0;
    closest_ = 1;
    basis_.draw_random(0, split_mix(lanczos_.seed, earlier_.size()));
    projector_.keep_counts(0);
    // Twice, in case little of the start was left.
    for (int sweep = 0; sweep < 2; ++sweep) {
      projector_.keep_total_spin(0);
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
    found.converged = found.residual <= tolerance_;
    found.products = products_ + 1;
    earlier_.push_back(vector);
  }

 private:
  double multiply(int index) {
    const double value = basis_.multiply(index);
    projector_.keep_counts(index + 1);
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
      projector_.keep_total_spin(order);
      orthogonalise(order);
      const double length = basis_.norm(basis_[order]);

      ProjectedMatrix::Spectrum ritz = projected.spectrum(order);
      const double residual = length * std::abs(ritz.vectors.front().back());
      if (residual <= std::max(target_, rounding_) || products_ + 1 >= lanczos_.max_products) {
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

  // The residual falls about exponentially.
  void report(double residual) {
    closest_ = std::min(closest_, residual);
    const double share = std::log(closest_) / std::log(target_);
    report_progress(options_, (static_cast<double>(earlier_.size()) + share) / lanczos_.count);
  }

  Options options_;
  const LanczosOptions& lanczos_;
  double tolerance_;
  double target_;
  double rounding_;  // below which a residual says nothing more
  KrylovBasis basis_;
  SectorProjector projector_;
  int kept_;
  int most_;  // vectors in the basis
  std::vector<Array> earlier_;
  std::uint64_t products_ = 0;
  double closest_ = 1;
};

ElectronSector sector_of(const PauliSum& hamiltonian, const LanczosOptions& lanczos) {
  const auto refuse = [](const std::string& message) { throw Error(ErrorKind::invalid_input, message); };
  if (lanczos.sector && (lanczos.electrons || lanczos.qubits != 0))
    refuse("a search takes either a sector, or qubits and electrons");
  if (const int qubits = lanczos.sector ? lanczos.sector->qubits : lanczos.qubits;
      qubits != 0 || lanczos.sector)
    check_observable(hamiltonian, qubits);
  ElectronSector sector =
      lanczos.sector
          ? *lanczos.sector
          : choose_sector({.sum = hamiltonian}, {.electrons = lanczos.electrons, .qubits = lanczos.qubits});
  if (lanczos.count < 1 || lanczos.count > dimension(sector))
    refuse(fmt::format("cannot find {} eigenstates in a space of dimension {}", lanczos.count,
                       dimension(sector)));
  return sector;
}

}  // namespace

std::vector<Eigenstate> lowest_eigenstates(const PauliSum& hamiltonian, const LanczosOptions& lanczos,
                                           const Options& options) {
  const ElectronSector sector = sector_of(hamiltonian, lanczos);
  const int qubits = sector.qubits;
  checked_tolerance(lanczos.tolerance, options);
  const NormalisedHamiltonian normalised(hamiltonian);

  // A term costs about a quarter of a gate, and keeping the basis orthogonal about a hundred gates.
  constexpr double kTypicalProducts = 150;
  const Demand demand{.qubits = qubits,
                      .vectors = kFewestVectors + std::min(lanczos.count, 1 << 30),
                      .gates = (static_cast<double>(hamiltonian.terms().size()) / 4) + 100,
                      .runs = kTypicalProducts * lanczos.count,
                      .purpose = kPurpose};
  const Options chosen = choose_backend(options, demand);
  require_memory(chosen, demand);
  const ThreadLimit limit(chosen.threads);

  std::vector<Eigenstate> found;
  found.reserve(lanczos.count);
  for (int i = 0; i < lanczos.count; ++i) {
    found.push_back({.state = State(qubits, chosen)});
    // Touched now, so that the basis sees what memory is left.
    static_cast<void>(StateAccess::resident(found.back().state).own_part(true));
  }
  Search search(StateAccess::resident(found.front().state).space(), normalised, lanczos, sector);
  for (Eigenstate& eigenstate : found) {
    search.find_next(eigenstate);
    eigenstate.energy = normalised.constant + (normalised.size * eigenstate.energy);
    eigenstate.residual *= normalised.size;
    if (sector.conserves_total_spin)
      eigenstate.spin_squared = eigenstate.state.expectation(spin_squared(qubits, *sector.spin_order));
  }
  std::ranges::stable_sort(found, {}, &Eigenstate::energy);
  return found;
}

}  // namespace ketwarp
