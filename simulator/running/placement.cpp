#include "simulator/running/placement.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include <fmt/format.h>
#include <ketwarp/error.hpp>

#include "linalg/memory.hpp"

namespace ketwarp {

std::string_view to_string(Backend backend) {
  switch (backend) {
    case Backend::automatic: return "auto";
    case Backend::gpu: return "gpu";
    case Backend::cpu: return "cpu";
    case Backend::reference: return "reference";
  }
  throw Error(ErrorKind::invalid_input,
              fmt::format("there is no back end number {}", static_cast<int>(backend)));
}

namespace detail {
namespace {

constexpr double kGpuStartSeconds = 0.5;

Options on(Options options, Backend backend) {
  options.backend = backend;
  return options;
}

Device device_of(const Options& options) {
  return options.backend == Backend::gpu ? Device::gpu(options.device) : Device::cpu();
}

double amplitude_bytes(const Options& options, int qubits) {
  return std::ldexp(static_cast<double>(size_of(dtype_of(options))), stored_qubits(qubits));
}

// Sampling's tree and the partial sums of an observable take up to this much beside a state.
constexpr double kWorkspaceShare = 1.0 / 100;

bool fits(const Options& options, const Demand& demand, double free_bytes) {
  return state_bytes(options, demand) * (1 + kWorkspaceShare) <= free_bytes;
}

double cpu_cores(const Options& options, int qubits) {
  if (options.backend == Backend::reference) return 1;
  const int threads = options.threads == 0 ? default_cpu_threads() : options.threads;
  return std::clamp(std::ldexp(1, qubits - 13), 1.0, static_cast<double>(threads));
}

std::optional<double> free_gpu_bytes(int index) {
  try {
    return static_cast<double>(available_bytes(Device::gpu(index)));
  } catch (const Error&) {
    return std::nullopt;  // for whatever reason, the CPU it is
  }
}

}  // namespace

int stored_qubits(int qubits) { return std::max(qubits, kMinStoredQubits); }

DType dtype_of(const Options& options) {
  const bool single = options.precision == Precision::complex64 && options.backend != Backend::reference;
  return single ? DType::complex64 : DType::complex128;
}

double state_bytes(const Options& options, const Demand& demand) {
  // The reference works on a copy.
  const int vectors = options.backend == Backend::reference ? std::max(2, demand.vectors) : demand.vectors;
  return vectors * amplitude_bytes(options, demand.qubits);
}

double seconds_per_pass(const Options& options, int qubits) {
  const double moved = 2 * amplitude_bytes(options, qubits);
  if (options.backend == Backend::gpu) return std::max(moved / 3e12, 4e-6);
  return moved / 8e9 / cpu_cores(options, qubits);
}

double seconds_per_gate(const Options& options, int qubits) {
  const double bytes = amplitude_bytes(options, qubits);
  if (options.backend == Backend::gpu) return std::max(bytes / 6e13, 2e-7);
  if (options.backend == Backend::reference) return bytes / 3e9;
  return bytes / 3e10 / cpu_cores(options, qubits);
}

double planning_seconds_per_pass(Options options, int qubits) {
  options.threads = 8;
  return seconds_per_pass(options, qubits);
}

Options choose_backend(Options options, const Demand& demand) {
  if (demand.qubits < 0) {
    throw Error(ErrorKind::invalid_input, fmt::format("a state cannot have {} qubits", demand.qubits));
  }
  if (options.threads < 0) {
    throw Error(ErrorKind::invalid_input, fmt::format("cannot run on {} threads", options.threads));
  }
  static_cast<void>(to_string(options.backend));
  if (options.backend != Backend::automatic) return options;

  Options cpu = on(options, Backend::cpu);
  const Options gpu = on(options, Backend::gpu);
  const auto seconds = [&](const Options& where) {
    constexpr double kPassesAtLeast = 4;  // writing the state and reading results off it
    const int qubits = stored_qubits(demand.qubits) + batch_bits(demand.rows);
    return demand.runs * ((demand.gates * seconds_per_gate(where, qubits)) +
                          (kPassesAtLeast * seconds_per_pass(where, qubits)));
  };
  const auto cpu_bytes = static_cast<double>(available_bytes(Device::cpu()));
  if (fits(cpu, demand, cpu_bytes) && seconds(cpu) < kGpuStartSeconds + seconds(gpu)) return cpu;
  const std::optional<double> gpu_bytes = free_gpu_bytes(options.device);
  // If it fits nowhere, the error should name the roomier device.
  return gpu_bytes && (fits(gpu, demand, *gpu_bytes) || *gpu_bytes > cpu_bytes) ? gpu : cpu;
}

void require_memory(const Options& options, const Demand& demand, std::uint64_t other_bytes) {
  const Device device = device_of(options);
  const auto free_bytes = static_cast<double>(available_bytes(device));
  const double for_states = free_bytes - static_cast<double>(other_bytes);
  if (fits(options, demand, for_states)) return;

  Demand smaller = demand;
  smaller.qubits = std::min(demand.qubits, kMaxLoweredQubits);
  while (smaller.qubits > 0 && !fits(options, smaller, for_states)) --smaller.qubits;
  const double states = state_bytes(options, demand);
  const double workspace = (states * kWorkspaceShare) + static_cast<double>(other_bytes);
  std::string need =
      std::isfinite(states) ? format_bytes(states) : fmt::format("over 2^{} bytes", demand.qubits);
  if (states <= free_bytes) need += fmt::format(" and {} of workspace", format_bytes(workspace));
  if (demand.vectors > 1) need += fmt::format(" for the {} vectors of {}", demand.vectors, demand.purpose);
  throw Error(ErrorKind::out_of_memory,
              fmt::format("{} qubits need {} but the {} has {} free; at most {} qubits fit", demand.qubits,
                          need, device.is_gpu() ? "GPU" : "CPU", format_bytes(free_bytes), smaller.qubits));
}

int vectors_that_fit(const Options& options, Demand demand) {
  const auto free_bytes = static_cast<double>(available_bytes(device_of(options)));
  while (demand.vectors > 0 && !fits(options, demand, free_bytes)) --demand.vectors;
  return demand.vectors;
}

void require_host_memory(double bytes, std::string_view what) {
  constexpr double kNotWorthAsking = 1 << 24;
  if (bytes < kNotWorthAsking) return;
  const auto free_bytes = static_cast<double>(available_bytes(Device::cpu()));
  if (bytes <= free_bytes) return;
  throw Error(ErrorKind::out_of_memory, fmt::format("{} need {} but the CPU has {} free", what,
                                                    format_bytes(bytes), format_bytes(free_bytes)));
}

void require_lowerable(int qubits, const Options& options, int vectors) {
  if (qubits <= kMaxLoweredQubits) return;
  const Demand demand{.qubits = qubits, .vectors = vectors};
  require_memory(choose_backend(options, demand), demand);
}

LoweredCircuit lower_for(const Circuit& circuit, const Options& options, int vectors) {
  require_lowerable(circuit.qubits(), options, vectors);
  return lower(circuit);
}

std::shared_ptr<DeviceBackend> make_backend(const Options& options) {
  if (options.backend == Backend::gpu) return make_gpu_backend(options.device, dtype_of(options));
  return make_cpu_backend(dtype_of(options), options.threads);
}

}  // namespace detail
}  // namespace ketwarp
