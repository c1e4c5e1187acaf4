#include "simulator/placement/cost_model.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <unordered_set>

#include "linalg/runtime/thread_limit.hpp"
#include "simulator/placement/placement.hpp"
#include "simulator/ranks/backend_traits.hpp"

namespace ketwarp::detail {
namespace {

constexpr std::array kInEachRun = {&SectorWork::turned,    &SectorWork::moved,    &SectorWork::multiply_adds,
                                   &SectorWork::collected, &SectorWork::partners, &SectorWork::streamed,
                                   &SectorWork::launches};

double cpu_threads(const Options& options) {
  return options.threads == 0 ? default_cpu_threads() : options.threads;
}

double cpu_cores(const Options& options, int qubits) {
  if (!traits_of(options.backend).is_parallel) return 1;
  return std::clamp(std::ldexp(1, qubits - share_of(options).rank_bits - 13), 1.0, cpu_threads(options));
}

// `qubits` are those of all rows together, and `bytes` those of one.
double seconds_on_cpu(const Options& cpu, const Work& work, int qubits, double bytes) {
  constexpr double kProductsPerSecond = 5e8;
  constexpr double kDecomposedPerSecond = 3e8;
  return (work.gates * seconds_per_gate(cpu, qubits)) + (work.passes * seconds_per_pass(cpu, qubits)) +
         (((work.lone_gates * bytes / 3e10) + (work.in_products / kProductsPerSecond)) / cpu_threads(cpu)) +
         (work.in_decompositions / kDecomposedPerSecond);
}

constexpr double kStartOfCuda = 0.4;

double seconds_in_sector(const Options& options, const Demand& demand) {
  const SectorWork& work = *demand.sector;
  const double reals = work.amplitudes * (work.is_complex ? 2 : 1) * static_cast<double>(demand.rows);
  if (options.backend != Backend::gpu) {
    const double cores = std::clamp(reals / 4096, 1.0, cpu_threads(options));
    return work.planning_seconds + (demand.runs * reals * work.nanoseconds_on_core() * 1e-9 / cores);
  }
  const double picoseconds = (1.5 * work.turned) + (6 * work.moved) + (0.05 * work.multiply_adds) +
                             (8 * work.collected) + (2.5 * work.partners) + (3 * work.streamed);
  return kStartOfCuda + work.planning_seconds +
         (demand.runs * ((reals * picoseconds * 1e-12) + (5e-6 * work.launches)));
}

double seconds_on_gpu(const Options& gpu, const Work& work, int qubits, double bytes) {
  constexpr double kStartOfBlas = 0.15;
  constexpr double kStartOfSolver = 0.25;
  constexpr double kWait = 25e-6;
  // A short job's passes are interpreted, and a small state leaves most of the GPU idle.
  const double gate = std::max(3 * seconds_per_gate(gpu, qubits), 1.2e-6);
  const double lone_gate = std::max(bytes / 5e9, 5e-6);
  constexpr double kLoneStatesAtOnce = 256;
  return kStartOfCuda + (work.gates * gate) + (work.passes * seconds_per_pass(gpu, qubits)) +
         (work.waits * kWait) + (((work.lone_gates / kLoneStatesAtOnce) + work.chained_gates) * lone_gate) +
         (work.in_products > 0 ? kStartOfBlas + (work.in_products / 5e12) : 0) +
         (work.in_decompositions > 0 ? kStartOfSolver + (work.in_decompositions / 1e10) : 0);
}

}  // namespace

Work& Work::operator+=(const Work& more) {
  gates += more.gates;
  passes += more.passes;
  waits += more.waits;
  lone_gates += more.lone_gates;
  chained_gates += more.chained_gates;
  in_products += more.in_products;
  in_decompositions += more.in_decompositions;
  return *this;
}

Work operator*(double times, const Work& work) {
  return {times * work.gates,
          times * work.passes,
          times * work.waits,
          times * work.lone_gates,
          times * work.chained_gates,
          times * work.in_products,
          times * work.in_decompositions};
}

SectorWork& SectorWork::operator+=(const SectorWork& more) {
  for (const auto field : kInEachRun) this->*field += more.*field;
  planning_seconds += more.planning_seconds;
  return *this;
}

SectorWork operator*(double times, SectorWork work) {
  for (const auto field : kInEachRun) work.*field *= times;
  return work;
}

double SectorWork::nanoseconds_on_core() const {
  return (0.15 * turned) + (2 * moved) + (multiply_adds / 35) + (0.6 * collected) + partners +
         (0.7 * streamed);
}

double gates_in(const Primitive& gate) {
  if (const auto* fixed = std::get_if<FixedGate>(&gate)) {
    const auto targets = static_cast<int>(fixed->targets.size());
    return targets <= 1 ? kSimpleGate : std::ldexp(1, targets - 2);
  }
  const auto& rotation = std::get<PauliRotation>(gate);
  const int flipped = std::popcount(rotation.x);
  return flipped <= 2 && !rotation.is_excitation() ? kSimpleGate * std::max(flipped, 1) : 1;
}

double gates_in(const Segment& segment) {
  double gates = 0;
  for (const Primitive& gate : segment) gates += gates_in(gate);
  return gates;
}

// Terms that flip the same qubits share one read of the state.
double gates_in(const PauliSum& observable) {
  std::unordered_set<std::uint64_t> flips;
  for (const PauliTerm& term : observable.terms()) flips.insert(term.string.x_mask());
  return kSimpleGate * static_cast<double>((4 * flips.size()) + observable.terms().size());
}

Work work_of(const Segment& segment) { return {.gates = gates_in(segment), .passes = 2, .waits = 2}; }

// A GPU is sent the terms each time.
Work work_of(const PauliSum& observable) {
  return {.gates = gates_in(observable), .passes = 0.5, .waits = 6};
}

double seconds_per_pass(const Options& options, int qubits) {
  const double moved = 2 * amplitude_bytes(options, qubits);
  if (options.backend == Backend::gpu) return std::max(moved / 3e12, 4e-6);
  return moved / 8e9 / cpu_cores(options, qubits);
}

double seconds_per_gate(const Options& options, int qubits) {
  const double seconds = amplitude_bytes(options, qubits) / traits_of(options.backend).gate_bytes_per_second;
  return options.backend == Backend::gpu ? std::max(seconds, 2e-7) : seconds / cpu_cores(options, qubits);
}

double planning_seconds_per_pass(Options options, int qubits) {
  options.threads = 8;
  return seconds_per_pass(options, qubits);
}

double seconds_for(const Options& options, const Demand& demand) {
  if (demand.sector) return seconds_in_sector(options, demand);
  constexpr double kPassesAtLeast = 4;  // writing the state and reading results off it
  Work run = {.gates = demand.gates, .passes = kPassesAtLeast};
  run += demand.more;
  const int qubits = stored_qubits(options, demand.qubits);
  return (options.backend == Backend::gpu ? seconds_on_gpu : seconds_on_cpu)(
      options, demand.runs * run, qubits + batch_bits(demand.rows), amplitude_bytes(options, qubits));
}

}  // namespace ketwarp::detail
