#include "kernels/cuda/probabilities.hpp"

#include "kernels/cuda/launches.hpp"
#include "kernels/cuda/reduce.cuh"
#include "kernels/marginals.hpp"
#include "kernels/masked_bits.hpp"
#include "kernels/parities.hpp"

namespace ketwarp::detail {
namespace {

// Reads each entry once. `sums` is [member][sum].
template <class Entry>
__global__ void run_fold(const Fold fold, const Entry* entries, u64 stride, double* sums) {
  for (u64 i = thread_in_grid(); i < fold.sums; i += threads_in_grid())
    sums[(blockIdx.y * fold.sums) + i] = fold_sum(fold, entries + (blockIdx.y * stride), i);
}

// Reads the state once, and writes the second vector.
template <class Real>
__global__ void weigh_by_outcome(const Amplitudes state, u64 kept, const double* factors) {
  Complex<Real>* psi = static_cast<Complex<Real>*>(state.data) + (blockIdx.y * state.stride);
  const double* own = factors + (u64{blockIdx.y} << __popcll(kept));
  const u64 size = u64{1} << state.qubits;
  for (u64 i = thread_in_grid(); i < size; i += threads_in_grid())
    psi[size + i] = times_real(psi[i], own[extract_bits(i, kept)]);
}

struct WholeBlock {
  template <class Step>
  __device__ void operator()(const Step& step) const {
    step(threadIdx.x);
    __syncthreads();
  }
};

// Reads the state once, with a block for each part. `sums` is [member][mask][part].
template <class Real>
__global__ void __launch_bounds__(kParityThreads)
    sum_parities(const ParityPlan plan, const u64* masks, const Complex<Real>* state, u64 stride,
                 double* sums) {
  __shared__ double shared[1U << kMostParityTileBits];
  sum_parities_in_block(plan, masks, state + (blockIdx.y * stride), blockIdx.x, shared,
                        sums + (blockIdx.y * plan.masks * plan.parts), WholeBlock());
}

template <class Real>
class GpuParities final : public LoadedParities {
 public:
  GpuParities(const Queue& queue, std::span<const u64> masks, int qubits, u32 batch)
      : queue_(queue),
        plan_(plan_parities(qubits, masks.size())),
        batch_(batch),
        masks_(queue.upload(masks)),
        parts_(queue.allocate<double>(batch * plan_.masks * plan_.parts)),
        values_(batch * plan_.masks * sizeof(double)) {}
  GpuParities(const GpuParities&) = delete;
  GpuParities& operator=(const GpuParities&) = delete;
  ~GpuParities() override { queue_.drain(); }

  void measure(const Amplitudes& state) override {
    const DeviceScope scope = queue_.make_current();
    sum_parities<<<dim3(static_cast<u32>(plan_.parts), state.batch), kParityThreads, 0, queue_.stream()>>>(
        plan_, data_of<u64>(masks_), state.as<Real>(), state.stride, data_of<double>(parts_));
    check_cuda(cudaGetLastError(), "summing products of Z");
    launch_sums({.parts = data_of<double>(parts_),
                 .totals = data_of<double>(values_),
                 .length = plan_.parts,
                 .part_stride = plan_.masks * plan_.parts,
                 .total_stride = plan_.masks},
                static_cast<u32>(plan_.masks), state.batch, queue_.stream());
  }

  [[nodiscard]] std::span<const double> values() const override {
    return {data_of<double>(values_), batch_ * plan_.masks};
  }

 private:
  const Queue& queue_;
  ParityPlan plan_;
  u32 batch_;
  Buffer masks_;
  Buffer parts_;
  PinnedBuffer values_;
};

}  // namespace

template <class Real>
std::vector<double> GpuProbabilities<Real>::marginals(const Queue& queue, const Amplitudes& state, u64 kept) {
  const std::vector<Fold> folds = plan_folds(state.qubits, kept);
  std::vector<double> result(state.batch * folds.back().sums);
  u64 all_sums = 0;
  for (const Fold& fold : folds) all_sums += state.batch * fold.sums;
  const Buffer memory = queue.allocate<double>(all_sums);

  const auto launch = [&](const Fold& fold, const auto* entries, u64 stride, double* sums) {
    run_fold<<<dim3(blocks_for(fold.sums), state.batch), kBlockSize, 0, queue.stream()>>>(fold, entries,
                                                                                          stride, sums);
    check_cuda(cudaGetLastError(), "summing a marginal");
  };
  auto* sums = data_of<double>(memory);
  launch(folds.front(), state.as<Real>(), state.stride, sums);
  for (std::size_t k = 1; k < folds.size(); ++k) {
    double* const next = sums + (state.batch * folds[k - 1].sums);
    launch(folds[k], sums, folds[k - 1].sums, next);
    sums = next;
  }
  queue.copy(result.data(), sums, result.size() * sizeof(double));
  return result;
}

template <class Real>
void GpuProbabilities<Real>::weigh_outcomes(const Queue& queue, const Amplitudes& state, u64 kept,
                                            std::span<const double> factors) {
  const Buffer uploaded = queue.upload(factors);
  weigh_by_outcome<Real><<<dim3(blocks_for(state.size()), state.batch), kBlockSize, 0, queue.stream()>>>(
      state, kept, data_of<double>(uploaded));
  check_cuda(cudaGetLastError(), "weighing outcomes");
  queue.synchronize();
}

template <class Real>
std::unique_ptr<LoadedParities> GpuProbabilities<Real>::load_parities(const Queue& queue,
                                                                      std::span<const u64> masks, int qubits,
                                                                      u32 batch) {
  return std::make_unique<GpuParities<Real>>(queue, masks, qubits, batch);
}

template struct GpuProbabilities<double>;
template struct GpuProbabilities<float>;

}  // namespace ketwarp::detail
