// What the simulator asks of a device. Work may be queued: results are valid after synchronize(), except
// from the calls that return them.
#pragma once

#include <bit>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <ketwarp/array.hpp>
#include <ketwarp/device.hpp>

#include "kernels/layout.hpp"
#include "kernels/pauli_table.hpp"
#include "kernels/program.hpp"
#include "kernels/sector_filter.hpp"

namespace ketwarp::detail {

// The height of a GPU's grid.
inline constexpr u32 kMaxBatch = 65535;

// A batch of states in a device's memory, each of 2^qubits amplitudes. Does not own them. What was loaded for
// a batch also takes any smaller one, as its first members.
struct Amplitudes {
  void* data = nullptr;
  int qubits = 0;
  u32 batch = 1;
  u64 stride = 0;  // from one member to the next, in amplitudes

  [[nodiscard]] u64 size() const { return u64{1} << qubits; }
  template <class Real>
  [[nodiscard]] Complex<Real>* as() const {
    return static_cast<Complex<Real>*>(data);
  }
};

// So many states are about as much work as one with this many more qubits.
[[nodiscard]] inline int batch_bits(std::size_t states) {
  return static_cast<int>(std::bit_width(states | 1)) - 1;
}

// A Program with all the memory that running it takes.
class LoadedProgram {
 public:
  virtual ~LoadedProgram() = default;

  // [member][angle], for the caller to fill before bind().
  [[nodiscard]] virtual std::span<double> angles() = 0;
  // Fills the table of numbers from the angles, for the first so many members.
  virtual void bind(u32 members) = 0;
  // With `from_zero`, which only a pass accepts, the memory is not read: the state is |0...0>.
  virtual void run_step(std::size_t step, const Amplitudes& state, bool from_zero) = 0;
  // [member][overlap], once every step that has overlaps has run, in order.
  [[nodiscard]] virtual std::span<const double> overlaps() const = 0;

  // The compiled tier, where there is one. A failure in the background becomes a warning.
  virtual void compile_now() {}
  virtual void compile_in_background() {}
  // Starts to use the passes compiled so far, and says whether that is all of them. Not while recording.
  virtual bool adopt_compiled() { return false; }
  [[nodiscard]] virtual std::vector<std::string> warnings() const { return {}; }
};

class LoadedObservable {
 public:
  virtual ~LoadedObservable() = default;

  // Takes <psi|H|psi>. With `keep_product`, also writes H psi directly after each member's psi.
  virtual void measure(const Amplitudes& state, bool keep_product) = 0;
  // One for each member.
  [[nodiscard]] virtual std::span<const double> values() const = 0;
};

class LoadedPauliSum : public LoadedObservable {
 public:
  void measure(const Amplitudes& state, bool keep_product) final {
    measure_weighted(state, keep_product ? ProductUse::stored : ProductUse::dropped, {});
  }
  // The product is times a weight for each member, or 1 if there are none. With weights, it cannot be
  // recorded. A table of several sums needs them, as [member][sum], and its values are those of the weighted
  // sum.
  virtual void measure_weighted(const Amplitudes& state, ProductUse product,
                                std::span<const double> weights) = 0;
};

// Products of Z, each named by the mask of its index bits. All come from one read of the state.
class LoadedParities {
 public:
  virtual ~LoadedParities() = default;

  virtual void measure(const Amplitudes& state) = 0;
  // [member][mask]
  [[nodiscard]] virtual std::span<const double> values() const = 0;
};

struct RankedState {
  u64 basis = 0;
  double probability = 0;

  [[nodiscard]] bool comes_before(const RankedState& other) const {
    return probability != other.probability ? probability > other.probability : basis < other.basis;
  }
};

class DiagonalCost;
class SectorKernels;
class ShotKernels;

// What it loads must not outlive it.
class DeviceBackend {
 public:
  virtual ~DeviceBackend() = default;

  [[nodiscard]] virtual Device device() const = 0;
  [[nodiscard]] virtual DType dtype() const = 0;
  [[nodiscard]] virtual TileShape tile_shape(int qubits) const = 0;
  // For so many states at once.
  [[nodiscard]] virtual TileShape batch_tile_shape(int qubits, std::size_t /*states*/) const {
    return tile_shape(qubits);
  }
  // How many of the host's threads should share work on 2^qubits amplitudes.
  [[nodiscard]] virtual int threads_for(int /*qubits*/) const { return 1; }

  [[nodiscard]] virtual std::unique_ptr<LoadedProgram> load(std::shared_ptr<const Program> program,
                                                            u32 batch) = 0;
  [[nodiscard]] virtual std::unique_ptr<LoadedPauliSum> load(const PauliTable& table, int qubits,
                                                             u32 batch) = 0;
  // At least one mask.
  [[nodiscard]] virtual std::unique_ptr<LoadedParities> load_parities(std::span<const u64> masks, int qubits,
                                                                      u32 batch) = 0;
  [[nodiscard]] virtual std::unique_ptr<ShotKernels> load_shot_kernels(int qubits) = 0;
  [[nodiscard]] virtual std::unique_ptr<SectorKernels> load_sector_kernels() = 0;
  // `qubits` includes the padding.
  [[nodiscard]] virtual std::unique_ptr<DiagonalCost> load_diagonal_cost(std::span<const SignedTerm> terms,
                                                                         int qubits) = 0;

  // Returns a function that queues the same work as `work`, at less cost a call.
  [[nodiscard]] virtual std::function<void()> record(std::function<void()> work) = 0;
  virtual void synchronize() = 0;

  virtual void set_zero(const Amplitudes& state) = 0;

  // Gives the first 2^qubits amplitudes of the first member seeded noise, and the others 0.
  virtual void fill_random(const Amplitudes& state, int qubits, u64 seed) = 0;
  // Clears each amplitude of the first member whose index the filter does not admit.
  virtual void keep_sector(const Amplitudes& state, const SectorFilter& filter) = 0;

  // [member][outcome]: the probabilities, summed over all index bits but those of `kept`, which keep their
  // order. It covers these amplitudes alone, even if they are a rank's share.
  [[nodiscard]] virtual std::vector<double> marginals(const Amplitudes& state, u64 kept) = 0;
  // Writes directly after each member's psi its amplitudes times the `factors` of their outcomes, which have
  // that order too. It returns with its work done.
  virtual void weigh_outcomes(const Amplitudes& state, u64 kept, std::span<const double> factors) = 0;

  // These look at the first member of the batch. Indices are those of storage.
  [[nodiscard]] virtual std::vector<Complex<double>> gather(const Amplitudes& state,
                                                            std::span<const u64> indices) = 0;
  [[nodiscard]] virtual std::vector<u64> sample(const Amplitudes& state, std::size_t shots, u64 seed) = 0;
  // Includes the first `count` (1 to size()) basis states by RankedState's order; perhaps more, in any order.
  [[nodiscard]] virtual std::vector<RankedState> likeliest(const Amplitudes& state, const Layout& layout,
                                                           std::size_t count) = 0;
};

// `threads` of 0 takes default_cpu_threads().
[[nodiscard]] std::shared_ptr<DeviceBackend> make_cpu_backend(DType dtype, int threads);
// `shape` overrides the tile shape for states that fill it.
[[nodiscard]] std::shared_ptr<DeviceBackend> make_gpu_backend(int device, DType dtype,
                                                              std::optional<TileShape> shape = {});

[[nodiscard]] TileShape cpu_tile_shape(int qubits);
[[nodiscard]] TileShape gpu_tile_shape(int qubits, DType dtype, std::size_t shared_bytes_per_block);

}  // namespace ketwarp::detail
