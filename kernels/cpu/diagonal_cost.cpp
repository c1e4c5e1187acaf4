#include "kernels/diagonal_cost.hpp"

#include <algorithm>
#include <vector>

#include "kernels/cpu/parallel.hpp"
#include "linalg/runtime/memory.hpp"

namespace ketwarp::detail {
namespace {

// Sums are taken piece by piece, so their order does not depend on the threads.
constexpr int kMostPieceBits = 12;
constexpr int kLeastPieceSizeBits = 8;

constexpr u64 kRun = u64{1} << kMinStoredQubits;

// cost_at() for a run of indices. That is the Walsh-Hadamard transform of the coefficients, once each has the
// sign that the run's high bits give it.
void tabulate_run(u64 first, std::span<const SignedTerm> terms, double* costs) {
  std::fill_n(costs, kRun, 0.0);
  for (const SignedTerm& term : terms)
    costs[term.signs % kRun] += has_odd_parity(first & term.signs) ? -term.coefficient : term.coefficient;
  unrolled<kMinStoredQubits>([costs](auto level) {
    constexpr u64 kDistance = u64{1} << decltype(level)::kValue;
    for (double* low = costs; low != costs + kRun; low += 2 * kDistance) {
      for (u64 i = 0; i < kDistance; ++i) {
        const double odd = low[kDistance + i];
        low[kDistance + i] = low[i] - odd;
        low[i] += odd;
      }
    }
  });
}

template <class Real>
class CpuDiagonalCost final : public DiagonalCost {
 public:
  CpuDiagonalCost(const DeviceBackend& backend, std::span<const SignedTerm> terms, int qubits)
      : threads_(backend.threads_for(qubits)),
        table_(backend.device(), diagonal_cost_bytes(qubits)),
        pieces_(u64{1} << std::clamp(qubits - kLeastPieceSizeBits, 0, kMostPieceBits)),
        piece_size_((u64{1} << qubits) / pieces_.size()) {
    parallel_for((u64{1} << qubits) / kRun, threads_,
                 [&](u64 run, int) { tabulate_run(run * kRun, terms, costs() + (run * kRun)); });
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
