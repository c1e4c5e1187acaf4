#include "kernels/diagonal_cost.hpp"

#include <algorithm>
#include <vector>

#include "kernels/cuda/queue.hpp"
#include "kernels/cuda/reduce.cuh"

namespace ketwarp::detail {
namespace {

// Each block's part travels to the host, which merges them in order.
constexpr u32 kMostParts = 1024;

__global__ void fill_costs(const SignedTerm* terms, u64 count, u64 size, double* costs) {
  for (u64 i = thread_in_grid(); i < size; i += threads_in_grid()) costs[i] = cost_at(i, terms, count);
}

struct MergeSplits {
  __device__ CostSplit operator()(CostSplit first, const CostSplit& second) const {
    first.merge(second);
    return first;
  }
};

// Reads the state and the table once.
template <class Real>
__global__ void split_costs(const Complex<Real>* psi, const double* costs, u64 size, double threshold,
                            CostSplit* parts) {
  CostSplit part;
  for (u64 i = thread_in_grid(); i < size; i += threads_in_grid())
    part.add(i, costs[i], probability(psi[i]), threshold);
  using Reduce = cub::BlockReduce<CostSplit, kBlockSize>;
  __shared__ typename Reduce::TempStorage storage;
  part = Reduce(storage).Reduce(part, MergeSplits());
  if (threadIdx.x == 0) parts[blockIdx.x] = part;
}

// Reads the state and the table once, and writes a vector.
template <class Real>
__global__ void weigh_shortfall(Complex<Real>* psi, const double* costs, u64 size, double threshold) {
  for (u64 i = thread_in_grid(); i < size; i += threads_in_grid())
    psi[size + i] = weighed_by_shortfall(psi[i], costs[i], threshold);
}

template <class Real>
class GpuDiagonalCost final : public DiagonalCost {
 public:
  GpuDiagonalCost(const Queue& queue, std::span<const SignedTerm> terms, int qubits)
      : queue_(queue),
        size_(u64{1} << qubits),
        parts_(std::min(blocks_for(size_), kMostParts)),
        table_(queue.allocate<double>(size_)),
        device_parts_(queue.allocate<CostSplit>(parts_.size())) {
    const Buffer uploaded = queue_.upload(terms);
    fill_costs<<<blocks_for(size_), kBlockSize, 0, queue_.stream()>>>(
        data_of<SignedTerm>(uploaded), terms.size(), size_, data_of<double>(table_));
    check_cuda(cudaGetLastError(), "tabulating a cost");
    queue_.synchronize();
  }
  ~GpuDiagonalCost() override { queue_.drain(); }

  CostSplit split(const Amplitudes& state, double threshold) override {
    const DeviceScope scope = queue_.make_current();
    split_costs<<<static_cast<u32>(parts_.size()), kBlockSize, 0, queue_.stream()>>>(
        state.as<Real>(), data_of<double>(table_), size_, threshold, data_of<CostSplit>(device_parts_));
    check_cuda(cudaGetLastError(), "summing the tail of a cost");
    queue_.download(device_parts_, std::span(parts_));
    CostSplit whole;
    for (const CostSplit& part : parts_) whole.merge(part);
    return whole;
  }

  void write_shortfall(const Amplitudes& state, double threshold) override {
    const DeviceScope scope = queue_.make_current();
    weigh_shortfall<<<blocks_for(size_), kBlockSize, 0, queue_.stream()>>>(
        state.as<Real>(), data_of<double>(table_), size_, threshold);
    check_cuda(cudaGetLastError(), "weighing a state by a cost");
  }

 private:
  const Queue& queue_;
  u64 size_;
  std::vector<CostSplit> parts_;
  Buffer table_;
  Buffer device_parts_;
};

}  // namespace

std::unique_ptr<DiagonalCost> make_gpu_diagonal_cost(const Queue& queue, DType dtype,
                                                     std::span<const SignedTerm> terms, int qubits) {
  const DeviceScope scope = queue.make_current();
  if (dtype == DType::complex64) return std::make_unique<GpuDiagonalCost<float>>(queue, terms, qubits);
  return std::make_unique<GpuDiagonalCost<double>>(queue, terms, qubits);
}

}  // namespace ketwarp::detail
