// With E_pq the hop of either spin from orbital q to p, a^(p) a^(r) a(s) a(q) is E_pq E_rs, less E_ps if q =
// r.
#include <algorithm>
#include <complex>

#include <fmt/core.h>
#include <ketwarp/chemistry.hpp>
#include <ketwarp/error.hpp>
#include <ketwarp/operations.hpp>

#include "circuits/chemistry/spin.hpp"
#include "linalg/runtime/thread_limit.hpp"
#include "simulator/placement/watch.hpp"
#include "simulator/states/state_access.hpp"

namespace ketwarp {
namespace {

using namespace detail;

// Adds the overlaps of all E_pq psi and of psi itself.
void add_overlaps(const SectorStorage& storage, const Array& vector, const Array& overlaps) {
  constexpr std::int64_t kMostEntries = 1 << 23;
  const std::int64_t hops = overlaps.extent(0);
  const std::int64_t longest = std::min(vector.size(), kMostEntries / hops);
  const Array pieces = Array::empty({hops, longest}, vector.dtype(), vector.device());
  for (std::int64_t first = 0; first < vector.size(); first += longest) {
    poll_progress();
    const std::int64_t length = std::min(longest, vector.size() - first);
    SectorVectors out = storage.vectors(pieces);
    out.length = length;
    storage.kernels().run_elements(
        HopsJob{storage.basis(), storage.vectors(vector), out, static_cast<u64>(first)});
    storage.synchronize();
    linalg::add_scaled(overlaps, 1, linalg::gram(pieces.slice(1, 0, length)).to(Device::cpu()));
  }
}

// Hops keep each spin's electrons, so the parts of a state in those sectors add up.
Array overlaps_of_hops(StateHolder& state, const SpinLayout& spins) {
  const PlacedVector whole = state.placed();
  const VectorInSpace held = state.stored().vector(false);
  require_whole_state(held.space->options(), "a density matrix of electrons");
  const ThreadLimit limit(held.space->options().threads);
  const ProgressWatch watch = watch_progress(held.space->options());
  const int n = spins.orbitals();
  Array overlaps = Array::zeros({(n * n) + 1, (n * n) + 1}, DType::complex128);
  if (whole.kinds.rows == spins.up_qubits() || whole.kinds.rows == spins.down_qubits()) {
    add_overlaps(*static_cast<const SectorSpace&>(*held.space).storage(), held.vector, overlaps);
    return overlaps;
  }
  for (int ups = 0; ups <= n; ++ups) {
    for (int downs = 0; downs <= n; ++downs) {
      if (!whole.is_full() && ups + downs != whole.basis.rows.ones + whole.basis.columns.ones) continue;
      const SharedSector space = make_sector_space(
          held.space->placement(), Sector::with_ones(spins.qubits, spins.up_qubits(), ups, downs),
          whole.vector.is_complex);
      const Array part = space->allocate({});
      space->storage()->kernels().run_elements(TransferJob{whole, space->storage()->placed(part)});
      space->storage()->synchronize();
      if (linalg::max_norm(part) > 0) add_overlaps(*space->storage(), part, overlaps);
    }
  }
  return overlaps;
}

}  // namespace

DensityMatrices density_matrices(const State& state, SpinOrder order) {
  if (state.qubits() == 0 || state.qubits() % 2 != 0) {
    throw Error(
        ErrorKind::invalid_input,
        fmt::format("an orbital takes two qubits, so {} hold no whole number of them", state.qubits()));
  }
  const SpinLayout spins = {state.qubits(), order};
  const Array overlaps = overlaps_of_hops(StateAccess::holder(state), spins);
  const std::int64_t n = spins.orbitals();
  // <right|left>
  const auto overlap = [&](std::int64_t left, std::int64_t right) {
    return static_cast<const std::complex<double>*>(overlaps.data())[(left * overlaps.extent(0)) + right];
  };
  DensityMatrices found = {Array::empty({n, n}, DType::complex128),
                           Array::empty({n, n, n, n}, DType::complex128)};
  auto* const one = static_cast<std::complex<double>*>(found.one.data());
  auto* const two = static_cast<std::complex<double>*>(found.two.data());
  for (std::int64_t pq = 0; pq < n * n; ++pq) {
    const auto [p, q] = std::div(pq, n);
    one[pq] = overlap((q * n) + p, n * n);
    for (std::int64_t rs = 0; rs < n * n; ++rs)
      two[(pq * n * n) + rs] =
          overlap(rs, (q * n) + p) - (q == rs / n ? overlap((p * n) + (rs % n), n * n) : 0);
  }
  return found;
}

}  // namespace ketwarp
