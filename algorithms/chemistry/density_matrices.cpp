// With E_pq a hop from orbital q to p, a^(p) a^(r) a(s) a(q) is E_pq E_rs, less E_ps if q = r and the spins
// are alike. Hops keep each spin's electrons, so the parts of a state in those sectors add up.
#include <algorithm>
#include <bit>
#include <complex>
#include <vector>

#include <fmt/core.h>
#include <ketwarp/error.hpp>
#include <ketwarp/operations.hpp>

#include "algorithms/chemistry/spin_sectors.hpp"
#include "linalg/runtime/bits.hpp"
#include "linalg/runtime/thread_limit.hpp"
#include "simulator/placement/watch.hpp"

namespace ketwarp {
namespace {

using namespace detail;

// Of the vectors E_pq psi, for both spins together or for up and then down, and last of psi itself.
class HopOverlaps {
 public:
  HopOverlaps(const SpinLayout& spins, const DensityOptions& options)
      : spins_(spins),
        options_(options),
        pairs_(std::int64_t{spins.orbitals()} * spins.orbitals()),
        hops_((options.by_spin ? 2 : 1) * pairs_),
        overlaps_(Array::zeros({hops_ + 1, options.two_body ? hops_ + 1 : 1}, DType::complex128)) {}

  void add(const SectorStorage& storage, const Array& bra, const Array& ket) {
    constexpr std::int64_t kMostEntries = 1 << 23;
    const std::int64_t longest = std::min(ket.size(), kMostEntries / (hops_ + 1));
    const bool has_bras = options_.two_body && bra.data() != ket.data();
    const Array pieces = Array::empty({has_bras ? 2 : 1, hops_ + 1, longest}, ket.dtype(), ket.device());
    for (std::int64_t first = 0; first < ket.size(); first += longest) {
      poll_progress();
      const std::int64_t length = std::min(longest, ket.size() - first);
      const Array kets = hop(storage, ket, first, length, pieces.at(0, 0));
      const auto with = [&](const Array& bras) { return linalg::matmul(kets, linalg::adjoint(bras)); };
      const Array found = !options_.two_body ? with(bra.slice(0, first, first + length).reshape({1, length}))
                          : has_bras         ? with(hop(storage, bra, first, length, pieces.at(0, 1)))
                                             : linalg::gram(kets);
      linalg::add_scaled(overlaps_, 1, found.to(Device::cpu()));
    }
  }

  [[nodiscard]] DensityMatrices matrices() const {
    const std::int64_t n = spins_.orbitals();
    const std::int64_t kinds = hops_ / pairs_;
    DensityMatrices found = {
        Array::empty({kinds, n, n}, DType::complex128),
        Array::empty({options_.two_body ? (2 * kinds) - 1 : 0, n, n, n, n}, DType::complex128)};
    auto* one = static_cast<std::complex<double>*>(found.one.data());
    for (std::int64_t hop = 0; hop < hops_; ++hop) *one++ = mean(reversed(hop));
    auto* two = static_cast<std::complex<double>*>(found.two.data());
    for (std::int64_t block = 0; block < found.two.extent(0); ++block) {
      const std::int64_t left = block / 2 * pairs_;
      const std::int64_t right = (block + 1) / 2 * pairs_;
      for (std::int64_t pq = 0; pq < pairs_; ++pq) {
        for (std::int64_t rs = 0; rs < pairs_; ++rs) {
          const bool meet = left == right && pq % n == rs / n;
          *two++ =
              overlap(reversed(left + pq), right + rs) - (meet ? mean(left + (pq / n * n) + (rs % n)) : 0);
        }
      }
    }
    if (options_.by_spin) return found;
    return {found.one.at(0, 0), options_.two_body ? found.two.at(0, 0) : found.two};
  }

 private:
  [[nodiscard]] Array hop(const SectorStorage& storage, const Array& vector, std::int64_t first,
                          std::int64_t length, const Array& pieces) const {
    SectorVectors out = storage.vectors(pieces);
    out.length = length;
    const bool rows_are_up = storage.sector().kinds.rows == spins_.up_qubits();
    for (std::int64_t kind = 0; kind < hops_ / pairs_; ++kind) {
      const bool in_rows = (kind == 0) == rows_are_up;
      storage.kernels().run_elements(HopsJob{storage.basis(), storage.vectors(vector),
                                             out.some(kind * pairs_, pairs_ + 1), static_cast<u64>(first),
                                             in_rows || !options_.by_spin, !in_rows || !options_.by_spin});
    }
    storage.synchronize();
    return pieces.slice(1, 0, length);
  }

  [[nodiscard]] std::complex<double> overlap(std::int64_t bra, std::int64_t ket) const {
    return static_cast<const std::complex<double>*>(overlaps_.data())[(ket * overlaps_.extent(1)) + bra];
  }
  [[nodiscard]] std::complex<double> mean(std::int64_t hop) const {
    return overlap(overlaps_.extent(1) - 1, hop);
  }
  [[nodiscard]] std::int64_t reversed(std::int64_t hop) const {
    const auto [p, q] = std::div(hop % pairs_, std::int64_t{spins_.orbitals()});
    return (hop / pairs_ * pairs_) + (q * spins_.orbitals()) + p;
  }

  SpinLayout spins_;
  DensityOptions options_;
  std::int64_t pairs_;
  std::int64_t hops_;
  Array overlaps_;  // [ket][bra]
};

// Of each number of ones on these qubits.
std::vector<double> chances_of_counts(const State& state, u64 qubits) {
  const std::vector<double> outcomes = state.probabilities(positions_in(qubits));
  std::vector<double> chances(std::popcount(qubits) + 1);
  for (u64 outcome = 0; outcome < outcomes.size(); ++outcome)
    chances[std::popcount(outcome)] += outcomes[outcome];
  return chances;
}

// A full state has every sector, but most hold only rounding, and each costs a product for every hop.
std::vector<Sector> sectors_that_count(const State& ket, const SpinLayout& spins, bool is_own_bra) {
  std::vector<Sector> sectors = spin_sectors(ket, spins);
  if (ket.space() != Space::full) return sectors;
  // A part adds about its probability to an entry or, with another bra, the root of that.
  const double negligible = is_own_bra ? 1e-20 : 1e-30;
  const std::vector<double> ups = chances_of_counts(ket, spins.up_qubits());
  const std::vector<double> downs = chances_of_counts(ket, spins.down_qubits());
  std::erase_if(sectors, [&](const Sector& sector) {
    const int up = sector.kinds.rows == spins.up_qubits() ? sector.row_ones : sector.column_ones;
    return ups[up] < negligible || downs[sector.ones() - up] < negligible;
  });
  return sectors;
}

}  // namespace

DensityMatrices density_matrices(const State& bra, const State& ket, const DensityOptions& options) {
  if (bra.qubits() != ket.qubits())
    throw Error(ErrorKind::invalid_input,
                fmt::format("the states have {} and {} qubits", bra.qubits(), ket.qubits()));
  const SpinLayout spins = spins_of(ket, options.spin_order);
  StateHolder& left = StateAccess::holder(bra);
  StateHolder& right = StateAccess::holder(ket);
  const Options where = right.options();
  const ThreadLimit limit(where.threads);
  const ProgressWatch watch = watch_progress(where);
  HopOverlaps overlaps(spins, options);
  for (const Sector& sector : sectors_that_count(ket, spins, &bra == &ket)) {
    const SharedSector space = space_beside(ket, sector, left.is_complex() || right.is_complex());
    const Array part = right.projected_on(*space);
    if (linalg::max_norm(part) > 0)
      overlaps.add(*space->storage(), &bra == &ket ? part : left.projected_on(*space), part);
  }
  return overlaps.matrices();
}

DensityMatrices density_matrices(const State& state, const DensityOptions& options) {
  return density_matrices(state, state, options);
}

}  // namespace ketwarp
