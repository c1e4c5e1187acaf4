#include <memory>
#include <type_traits>
#include <utility>

#include "kernels/backend.hpp"
#include "kernels/cuda/gpu_pauli_sum.hpp"
#include "kernels/cuda/gpu_program.hpp"
#include "kernels/cuda/probabilities.hpp"
#include "kernels/cuda/readout.hpp"
#include "kernels/diagonal_cost.hpp"
#include "kernels/sector/sector_kernels.hpp"
#include "kernels/shots/shot_kernels.hpp"

namespace ketwarp::detail {
namespace {

using GraphPointer = std::unique_ptr<std::remove_pointer_t<cudaGraph_t>, void (*)(cudaGraph_t)>;

// Null if the capture was spoilt, as it is in any mode when another thread waits for the whole device.
GraphPointer capture(cudaStream_t stream, const std::function<void()>& work) {
  const auto own = [](cudaGraph_t graph) {
    return GraphPointer(graph, [](cudaGraph_t owned) { tolerate_cuda(cudaGraphDestroy(owned)); });
  };
  // Relaxed, so that the host's other threads may allocate meanwhile.
  check_cuda(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed), "recording a graph");
  const auto end = [&] {
    cudaGraph_t graph = nullptr;
    const bool is_whole = tolerate_cuda(cudaStreamEndCapture(stream, &graph));
    return own(is_whole ? graph : nullptr);
  };
  try {
    work();
  } catch (...) {
    if (end()) throw;
    return own(nullptr);
  }
  return end();
}

template <class Real>
class GpuBackend final : public DeviceBackend {
 public:
  GpuBackend(int index, std::optional<TileShape> shape)
      : gpu_(describe(Device::gpu(index))), queue_(index), shape_(shape) {
    const DeviceScope scope = queue_.make_current();
    pinned_page_ = PinnedBuffer(1);
    allow_interpreter_shared_bytes<Real>(static_cast<int>(gpu_.shared_memory_per_block));
  }

  [[nodiscard]] Device device() const override { return gpu_.device; }
  [[nodiscard]] DType dtype() const override { return kDTypeOf<Real>; }
  [[nodiscard]] TileShape tile_shape(int qubits) const override {
    if (shape_ && shape_->tile_bits <= qubits) return *shape_;
    return gpu_tile_shape(qubits, dtype(), gpu_.shared_memory_per_block);
  }
  // Many small states are bound by throughput, as one large state is.
  [[nodiscard]] TileShape batch_tile_shape(int qubits, std::size_t states) const override {
    for (int more = batch_bits(states); more > 0; --more) {
      if (const TileShape shape = tile_shape(qubits + more); shape.tile_bits <= qubits) return shape;
    }
    return tile_shape(qubits);
  }

  std::unique_ptr<LoadedProgram> load(std::shared_ptr<const Program> program, u32 batch) override {
    const DeviceScope scope = queue_.make_current();
    return std::make_unique<GpuProgram<Real>>(queue_, gpu_, std::move(program), batch);
  }

  std::unique_ptr<LoadedPauliSum> load(const PauliTable& table, int qubits, u32 batch) override {
    const DeviceScope scope = queue_.make_current();
    return std::make_unique<GpuPauliSum<Real>>(queue_, table, qubits, batch);
  }

  std::unique_ptr<LoadedParities> load_parities(std::span<const u64> masks, int qubits, u32 batch) override {
    const DeviceScope scope = queue_.make_current();
    return GpuProbabilities<Real>::load_parities(queue_, masks, qubits, batch);
  }

  std::function<void()> record(std::function<void()> work) override {
    const DeviceScope scope = queue_.make_current();
    const GraphPointer graph = capture(queue_.stream(), work);
    cudaGraphExec_t instance = nullptr;
    // A graph only saves time, and a lasting fault shows at the next launch.
    if (!graph || !tolerate_cuda(cudaGraphInstantiate(&instance, graph.get(), 0))) return work;
    const std::shared_ptr<std::remove_pointer_t<cudaGraphExec_t>> owned(
        instance, [index = gpu_.device.index()](cudaGraphExec_t executable) {
          tidy_up_on(index, [=] { return cudaGraphExecDestroy(executable); });
        });
    return [this, owned] {
      const DeviceScope current = queue_.make_current();
      check_cuda(cudaGraphLaunch(owned.get(), queue_.stream()), "launching a graph");
    };
  }

  void synchronize() override { queue_.synchronize(); }

  void set_zero(const Amplitudes& state) override {
    const DeviceScope scope = queue_.make_current();
    launch_set_zero<Real>(state, queue_.stream());
  }

  void fill_random(const Amplitudes& state, int qubits, u64 seed) override {
    const DeviceScope scope = queue_.make_current();
    launch_fill_random<Real>(state, qubits, seed, queue_.stream());
  }

  std::unique_ptr<ShotKernels> load_shot_kernels(int qubits) override {
    return make_gpu_shot_kernels(queue_, dtype(), qubits);
  }

  std::unique_ptr<SectorKernels> load_sector_kernels() override {
    return make_gpu_sector_kernels(queue_, gpu_);
  }

  std::unique_ptr<DiagonalCost> load_diagonal_cost(std::span<const SignedTerm> terms, int qubits) override {
    return make_gpu_diagonal_cost(queue_, dtype(), terms, qubits);
  }

  void keep_sector(const Amplitudes& state, const SectorFilter& filter) override {
    const DeviceScope scope = queue_.make_current();
    launch_keep_sector<Real>(state, filter, queue_.stream());
  }

  std::vector<double> marginals(const Amplitudes& state, u64 kept) override {
    const DeviceScope scope = queue_.make_current();
    return GpuProbabilities<Real>::marginals(queue_, state, kept);
  }

  void weigh_outcomes(const Amplitudes& state, u64 kept, std::span<const double> factors) override {
    const DeviceScope scope = queue_.make_current();
    GpuProbabilities<Real>::weigh_outcomes(queue_, state, kept, factors);
  }

  std::vector<Complex<double>> gather(const Amplitudes& state, std::span<const u64> indices) override {
    const DeviceScope scope = queue_.make_current();
    return GpuReadout<Real>::gather(queue_, state, indices);
  }

  std::vector<u64> sample(const Amplitudes& state, std::size_t shots, u64 seed) override {
    const DeviceScope scope = queue_.make_current();
    return GpuReadout<Real>::sample(queue_, state, shots, seed);
  }

  std::vector<RankedState> likeliest(const Amplitudes& state, const Layout& layout,
                                     std::size_t count) override {
    const DeviceScope scope = queue_.make_current();
    return GpuReadout<Real>::likeliest(queue_, state, layout, count);
  }

 private:
  DeviceInfo gpu_;
  Queue queue_;
  std::optional<TileShape> shape_;
  // CUDA unmaps its pinned page with the last buffer in it, which would add 1.5 ms to each expectation value.
  PinnedBuffer pinned_page_;
};

}  // namespace

std::shared_ptr<DeviceBackend> make_gpu_backend(int device, DType dtype, std::optional<TileShape> shape) {
  if (dtype == DType::complex64) return std::make_shared<GpuBackend<float>>(device, shape);
  return std::make_shared<GpuBackend<double>>(device, shape);
}

}  // namespace ketwarp::detail
