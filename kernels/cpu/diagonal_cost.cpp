#include "kernels/diagonal_cost.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <vector>

#include "kernels/cpu/parallel.hpp"
#include "linalg/runtime/memory.hpp"

namespace ketwarp::detail {
namespace {

// Sums are taken piece by piece, so their order does not depend on the threads.
constexpr int kMostPieceBits = 12;
constexpr int kLeastPieceSizeBits = 8;

constexpr u64 kRun = 16;

// [whether negated][low bits of a term's signs][low bits of an index]
constexpr auto kSigns = [] {
  std::array<std::array<std::array<double, kRun>, kRun>, 2> signs{};
  for (u64 low = 0; low < kRun; ++low) {
    for (u64 i = 0; i < kRun; ++i) {
      signs[0][low][i] = std::popcount(low & i) % 2 == 0 ? 1 : -1;
      signs[1][low][i] = -signs[0][low][i];
    }
  }
  return signs;
}();

// cost_at() for a run of indices, with the same additions and no branch on a sign.
std::array<double, kRun> costs_from(u64 first, std::span<const SignedTerm> terms) {
  std::array<double, kRun> costs{};
  for (const SignedTerm& term : terms) {
    const double* signs = kSigns[has_odd_parity(first & term.signs) ? 1 : 0][term.signs % kRun].data();
#pragma omp simd
    for (u64 i = 0; i < kRun; ++i) costs[i] += term.coefficient * signs[i];
  }
  return costs;
}

template <class Real>
class CpuDiagonalCost final : public DiagonalCost {
 public:
  CpuDiagonalCost(const DeviceBackend& backend, std::span<const SignedTerm> terms, int qubits)
      : threads_(backend.threads_for(qubits)),
        table_(backend.device(), diagonal_cost_bytes(qubits)),
        pieces_(u64{1} << std::clamp(qubits - kLeastPieceSizeBits, 0, kMostPieceBits)),
        piece_size_((u64{1} << qubits) / pieces_.size()) {
    parallel_for((u64{1} << qubits) / kRun, threads_, [&](u64 run, int) {
      std::ranges::copy(costs_from(run * kRun, terms), costs() + (run * kRun));
    });
  }

  CostSplit split(const Amplitudes& state, double threshold) override {
    const Complex<Real>* psi = state.as<Real>();
    parallel_for(pieces_.size(), threads_, [&](u64 piece, int) {
      CostSplit part;
      for (u64 i = piece * piece_size_; i < (piece + 1) * piece_size_; ++i)
        part.add(i, costs()[i], probability(psi[i]), threshold);
      pieces_[piece] = part;
    });
    CostSplit whole;
    for (const CostSplit& part : pieces_) whole.merge(part);
    return whole;
  }

  void write_shortfall(const Amplitudes& state, double threshold) override {
    Complex<Real>* psi = state.as<Real>();
    parallel_for(state.size(), threads_, [&](u64 i, int) {
      psi[state.size() + i] = weighed_by_shortfall(psi[i], costs()[i], threshold);
    });
  }

 private:
  [[nodiscard]] double* costs() const { return static_cast<double*>(table_.data()); }

  int threads_;
  Buffer table_;
  std::vector<CostSplit> pieces_;
  u64 piece_size_;
};

}  // namespace

std::unique_ptr<DiagonalCost> make_cpu_diagonal_cost(const DeviceBackend& backend,
                                                     std::span<const SignedTerm> terms, int qubits) {
  if (backend.dtype() == DType::complex64)
    return std::make_unique<CpuDiagonalCost<float>>(backend, terms, qubits);
  return std::make_unique<CpuDiagonalCost<double>>(backend, terms, qubits);
}

}  // namespace ketwarp::detail
