#include "kernels/cpu/probabilities.hpp"

#include <algorithm>
#include <array>
#include <type_traits>

#include "kernels/cpu/parallel.hpp"
#include "kernels/cpu/simd_probabilities.hpp"
#include "kernels/masked_bits.hpp"
#include "linalg/runtime/bits.hpp"

namespace ketwarp::detail {
namespace {

// [member][sum], from members that lie `stride` entries apart.
template <class Entry>
std::vector<double> folded(const DeviceBackend& backend, const Fold& fold, const Entry* entries, u64 stride,
                           u32 batch) {
  std::vector<double> sums(batch * fold.sums);
  const u64 length = lowest_bit(fold.summed | fold.sums | bit(kFoldRunBits));
  const int threads = backend.threads_for(batch_bits(sums.size() * fold.terms));
  parallel_for(sums.size() / length, threads, [&](u64 run, int /*worker*/) {
    const Entry* own = entries + (run * length / fold.sums * stride);
    const u64 first = run * length % fold.sums;
    double* const out = sums.data() + (run * length);
    if constexpr (!std::is_same_v<Entry, double>) {
      if (length >= kMaxTileLanes) {
        return fold_run(
            FoldRun<decltype(own->re)>{fold, own + insert_zeros(first, fold.summed), length, out});
      }
    }
    for (u64 i = 0; i < length; ++i) out[i] = fold_sum(fold, own, first + i);
  });
  return sums;
}

template <class Real>
class CpuParities final : public LoadedParities {
 public:
  CpuParities(std::span<const u64> masks, int qubits, u32 batch, int threads)
      : masks_(masks.begin(), masks.end()),
        plan_(plan_parities(qubits, masks.size())),
        threads_(threads),
        parts_(batch * plan_.parts * plan_.masks),
        values_(batch * plan_.masks) {}

  void measure(const Amplitudes& state) override {
    constexpr u64 kStepsInSlice = u64{1} << 26;
    const u64 share = kStepsInSlice / (plan_.tiles_in_part * (plan_.tile_size() + plan_.masks));
    in_slices(state.batch * plan_.parts, share, threads_, [&](u64 part) {
      sum_parities(ParityPart<Real>{.plan = plan_,
                                    .masks = masks_.data(),
                                    .psi = state.as<Real>() + (part / plan_.parts * state.stride),
                                    .part = part % plan_.parts,
                                    .sums = parts_.data() + (part * plan_.masks)});
    });
    std::ranges::fill(values_, 0.0);
    for (u64 part = 0; part < state.batch * plan_.parts; ++part) {
      double* const values = values_.data() + (part / plan_.parts * plan_.masks);
      for (u64 k = 0; k < plan_.masks; ++k) values[k] += parts_[(part * plan_.masks) + k];
    }
  }

  [[nodiscard]] std::span<const double> values() const override { return values_; }

 private:
  std::vector<u64> masks_;
  ParityPlan plan_;
  int threads_;
  std::vector<double> parts_;  // [member][part][mask]
  std::vector<double> values_;
};

}  // namespace

template <class Real>
std::vector<double> CpuProbabilities<Real>::marginals(const DeviceBackend& backend, const Amplitudes& state,
                                                      u64 kept) {
  const std::vector<Fold> folds = plan_folds(state.qubits, kept);
  std::vector<double> sums = folded(backend, folds.front(), state.as<Real>(), state.stride, state.batch);
  for (std::size_t k = 1; k < folds.size(); ++k)
    sums = folded(backend, folds[k], sums.data(), folds[k - 1].sums, state.batch);
  return sums;
}

template <class Real>
void CpuProbabilities<Real>::weigh_outcomes(const DeviceBackend& backend, const Amplitudes& state, u64 kept,
                                            std::span<const double> factors) {
  std::array<u64, bit(kFoldRunBits)> within_run{};
  const u64 length = std::min(within_run.size(), state.size());
  for (u64 i = 0; i < length; ++i) within_run[i] = extract_bits(i, kept);
  const u64 runs = state.size() / length;
  const int threads = backend.threads_for(state.qubits + batch_bits(state.batch));
  parallel_for(state.batch * runs, threads, [&](u64 run, int /*worker*/) {
    const u64 first = run % runs * length;
    Complex<Real>* psi = state.as<Real>() + (run / runs * state.stride) + first;
    const double* own = &factors[((run / runs) << std::popcount(kept)) + extract_bits(first, kept)];
    for (u64 i = 0; i < length; ++i) psi[state.size() + i] = times_real(psi[i], own[within_run[i]]);
  });
}

template <class Real>
std::unique_ptr<LoadedParities> CpuProbabilities<Real>::load_parities(const DeviceBackend& backend,
                                                                      std::span<const u64> masks, int qubits,
                                                                      u32 batch) {
  return std::make_unique<CpuParities<Real>>(masks, qubits, batch,
                                             backend.threads_for(qubits + batch_bits(batch)));
}

template struct CpuProbabilities<double>;
template struct CpuProbabilities<float>;

}  // namespace ketwarp::detail
