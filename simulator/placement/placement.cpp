#include "simulator/placement/placement.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>
#include <utility>

#include <fmt/format.h>
#include <ketwarp/communicator.hpp>
#include <ketwarp/error.hpp>

#include "linalg/runtime/memory.hpp"

namespace ketwarp {
namespace {

template <class Value, std::size_t kCount>
std::string_view name_among(const Choices<Value, kCount>& choices, Value value, std::string_view kind) {
  const auto* const found = std::ranges::find(choices, value, &Choice<Value>::value);
  if (found != choices.end()) return found->name;
  throw Error(ErrorKind::invalid_input,
              fmt::format("there is no {} number {}", kind, static_cast<int>(value)));
}

}  // namespace

std::string_view to_string(Backend backend) { return name_among(kBackends, backend, "back end"); }
std::string_view to_string(Space space) { return name_among(kSpaces, space, "space"); }

namespace detail {
namespace {

Options on(Options options, Backend backend) {
  options.backend = backend;
  return options;
}

// Sampling's tree and the partial sums of an observable take up to this much beside a state.
constexpr double kWorkspaceShare = 1.0 / 100;

bool fits(const Options& options, const Demand& demand, double free_bytes) {
  return state_bytes(options, demand) * (1 + kWorkspaceShare) <= free_bytes;
}

bool surely_fits(const Options& options, const Demand& demand, std::uint64_t other_bytes = 0) {
  return options.backend != Backend::gpu &&
         fits(options, demand, kNotWorthAsking - static_cast<double>(other_bytes));
}

const char* whose_memory(const Options& options) {
  if (rank_count(options) == 1) return "";
  return std::has_single_bit(static_cast<u32>(rank_count(options)))
             ? " for one of them"
             : " for one of them, and they can share a state only if their number is a power of two";
}

// A GPU gains nothing from a larger batch, and a CPU would leave its caches.
double useful_bytes(const DeviceBackend& backend) {
  constexpr double kOnGpu = 0x1p31;
  constexpr double kForEachThread = 0x1p19;
  return backend.device().is_gpu() ? kOnGpu : kForEachThread * backend.threads_for(kMaxFullQubits);
}

std::optional<double> free_gpu_bytes(const Options& gpu) {
  try {
    return free_bytes_for(gpu);
  } catch (const Error&) {
    return std::nullopt;  // for whatever reason, the CPU it is
  }
}

}  // namespace

Device device_of(const Options& options) {
  return options.backend == Backend::gpu ? Device::gpu(options.device) : Device::cpu();
}

DType dtype_of(const Options& options) {
  const bool single =
      options.precision == Precision::complex64 && traits_of(options.backend).has_single_precision;
  return single ? DType::complex64 : DType::complex128;
}

double amplitude_bytes(const Options& options, int qubits) {
  return std::ldexp(static_cast<double>(size_of(dtype_of(options))), local_qubits(options, qubits));
}

double state_bytes(const Options& options, const Demand& demand) {
  if (demand.sector) {
    const auto real_bytes = static_cast<double>(size_of(dtype_of(options))) / 2;
    return demand.vectors * demand.sector->amplitudes * (demand.sector->is_complex ? 2 : 1) * real_bytes;
  }
  return std::max(traits_of(options.backend).fewest_vectors, demand.vectors) *
         amplitude_bytes(options, demand.qubits);
}

Options choose_backend(Options options, const Demand& demand) {
  if (demand.qubits < 0) {
    throw Error(ErrorKind::invalid_input, fmt::format("a state cannot have {} qubits", demand.qubits));
  }
  if (options.threads < 0) {
    throw Error(ErrorKind::invalid_input, fmt::format("cannot run on {} threads", options.threads));
  }
  static_cast<void>(to_string(options.backend));
  static_cast<void>(to_string(options.space));
  if (options.space == Space::sector && !demand.sector) {
    throw Error(ErrorKind::unsupported,
                "this work needs the full state, so it cannot keep to a sector; take the space 'auto'");
  }
  if (rank_count(options) > 1)
    options.distribution = demand.sector ? Distribution::batch : choose_distribution(options, demand.qubits);
  if (options.backend != Backend::automatic) return options;

  Options cpu = on(options, Backend::cpu);
  const Options gpu = on(options, Backend::gpu);
  bool cpu_is_faster = seconds_for(cpu, demand) < seconds_for(gpu, demand);
  if (rank_count(options) > 1) cpu_is_faster = !on_any(*options.communicator, !cpu_is_faster);
  if (cpu_is_faster && surely_fits(cpu, demand)) return cpu;
  const double cpu_bytes = free_bytes_for(cpu);
  if (fits(cpu, demand, cpu_bytes) && cpu_is_faster) return cpu;
  const std::optional<double> gpu_bytes = free_gpu_bytes(gpu);
  // If it fits nowhere, the error should name the roomier device.
  return gpu_bytes && (fits(gpu, demand, *gpu_bytes) || *gpu_bytes > cpu_bytes) ? gpu : cpu;
}

double free_bytes_for(const Options& options) {
  const Device device = device_of(options);
  if (!options.communicator) return static_cast<double>(available_bytes(device));
  Communicator& ranks = *options.communicator;
  double own = 0;
  together(ranks, [&] { own = static_cast<double>(available_bytes(device)) / ranks.ranks_sharing(device); });
  return std::ranges::min(gather_each(ranks, own));
}

void require_memory(const Options& options, const Demand& demand, std::uint64_t other_bytes) {
  // Each rank has a program of its own, and so tables of another size.
  if (is_spread(options)) other_bytes = std::ranges::max(gather_each(*options.communicator, other_bytes));
  if (surely_fits(options, demand, other_bytes)) return;
  const double free_bytes = free_bytes_for(options);
  const double for_states = free_bytes - static_cast<double>(other_bytes);
  if (fits(options, demand, for_states)) return;

  const double states = state_bytes(options, demand);
  const double workspace = (states * kWorkspaceShare) + static_cast<double>(other_bytes);
  std::string need =
      std::isfinite(states) ? format_bytes(states) : fmt::format("over 2^{} bytes", demand.qubits);
  if (states <= free_bytes) need += fmt::format(" and {} of workspace", format_bytes(workspace));
  if (demand.vectors > 1) need += fmt::format(" for the {} vectors of {}", demand.vectors, demand.purpose);
  if (rank_count(options) > 1) need += fmt::format(" on each of {} ranks", rank_count(options));
  const char* device = options.backend == Backend::gpu ? "GPU" : "CPU";
  if (demand.sector) {
    throw Error(
        ErrorKind::out_of_memory,
        fmt::format("{} qubits, in a sector of {:.0f} amplitudes, need {} but the {} has {} free",
                    demand.qubits, demand.sector->amplitudes, need, device, format_bytes(free_bytes)));
  }
  Demand smaller = demand;
  smaller.qubits = std::min(demand.qubits, kMaxFullQubits);
  while (smaller.qubits > 0 && !fits(options, smaller, for_states)) --smaller.qubits;
  throw Error(ErrorKind::out_of_memory,
              fmt::format("{} qubits need {} but the {} has {} free{}; at most {} qubits fit", demand.qubits,
                          need, device, format_bytes(free_bytes), whose_memory(options), smaller.qubits));
}

int vectors_that_fit(const Options& options, Demand demand) {
  if (surely_fits(options, demand)) return demand.vectors;
  const double free_bytes = free_bytes_for(options);
  while (demand.vectors > 0 && !fits(options, demand, free_bytes)) --demand.vectors;
  return demand.vectors;
}

u32 capacity_for(const Placement& placement, std::size_t rows, double member_bytes, double other_bytes) {
  if (rows <= 1 || is_spread(placement.options)) return 1;
  const double bytes =
      std::min(useful_bytes(*placement.backend), (free_bytes_for(placement.options) - other_bytes) / 2);
  const auto most = static_cast<std::size_t>(std::clamp<double>(bytes / member_bytes, 1, kMaxBatch));
  const std::size_t turns = ((rows - 1) / most) + 1;
  return static_cast<u32>(((rows - 1) / turns) + 1);
}

void require_indexable(int qubits, const Options& options, int vectors) {
  if (qubits <= kMaxFullQubits) return;
  const Demand demand{.qubits = qubits, .vectors = vectors};
  require_memory(choose_backend(options, demand), demand);
}

Array allocate_vectors(const Options& options, std::vector<std::int64_t> counts, int qubits) {
  counts.push_back(std::int64_t{1} << local_qubits(options, qubits));
  Array vectors;
  on_every_share(options, [&] { vectors = Array::empty(counts, dtype_of(options), device_of(options)); });
  return vectors;
}

Amplitudes members_of(const Array& states, std::size_t first, u32 count) {
  const auto stride = static_cast<u64>(states.strides().front());
  return {.data = static_cast<std::byte*>(states.data()) + (first * stride * size_of(states.dtype())),
          .qubits = std::countr_zero(static_cast<u64>(states.shape().back())),
          .batch = count,
          .stride = stride};
}

Amplitudes amplitudes_of(const Array& vector) {
  return {.data = vector.data(), .qubits = std::countr_zero(static_cast<u64>(vector.size()))};
}

}  // namespace detail
}  // namespace ketwarp
