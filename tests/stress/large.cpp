// States too large, and circuits too long, for the reference.
#include <algorithm>
#include <cmath>
#include <complex>
#include <functional>
#include <limits>
#include <numbers>
#include <random>

#include <fmt/core.h>

#include <ketwarp/state.hpp>

#include "simulator/placement/placement.hpp"
#include "simulator/prepare/prepare.hpp"
#include "simulator/spaces/full/full_space.hpp"
#include "simulator/spaces/full/planned_runner.hpp"
#include "simulator/states/resident_state.hpp"
#include "tests/stress/checks.hpp"

namespace ketwarp::test {
namespace {

using detail::u64;
using Number = std::complex<double>;

using std::numbers::pi;

struct KnownState {
  const char* name;
  Circuit circuit;
  std::function<Number(u64)> amplitude;
};

u64 all_ones(int qubits) { return (u64{1} << qubits) - 1; }

KnownState ghz(int qubits) {
  Circuit circuit(qubits);
  circuit.gate("h", {0});
  for (int qubit = 1; qubit < qubits; ++qubit) circuit.gate("cx", {qubit - 1, qubit});
  return {"ghz", circuit,
          [=](u64 index) { return index == 0 || index == all_ones(qubits) ? std::sqrt(0.5) : 0; }};
}

KnownState fourier(int qubits) {
  // Odd, so that no two indices have the same phase.
  const u64 basis = 0x9e3779b97f4a7c15 & all_ones(qubits);
  Circuit circuit(qubits);
  for (int qubit = 0; qubit < qubits; ++qubit) {
    if (((basis >> qubit) & 1) != 0) circuit.gate("x", {qubit});
  }
  for (int high = qubits - 1; high >= 0; --high) {
    circuit.gate("h", {high});
    for (int low = high - 1; low >= 0; --low) circuit.gate("cp", {low, high}, {std::ldexp(pi, low - high)});
  }
  for (int qubit = 0; qubit < qubits / 2; ++qubit) circuit.gate("swap", {qubit, qubits - 1 - qubit});
  return {"qft", circuit, [=](u64 index) {
            const double turns = std::ldexp(static_cast<double>((basis * index) & all_ones(qubits)), -qubits);
            return std::polar(std::pow(2.0, -qubits / 2.0), 2 * pi * turns);
          }};
}

KnownState product(int qubits) {
  const auto polar_angle = [](int qubit) { return 1.1 + (0.03 * qubit); };
  const auto azimuth = [](int qubit) { return std::sqrt(2.0 + qubit); };
  Circuit circuit(qubits);
  for (int qubit = 0; qubit < qubits; ++qubit)
    circuit.gate("ry", {qubit}, {polar_angle(qubit)}).gate("p", {qubit}, {azimuth(qubit)});
  return {"product", circuit, [=](u64 index) {
            Number amplitude = 1;
            for (int qubit = 0; qubit < qubits; ++qubit) {
              const double half = polar_angle(qubit) / 2;
              amplitude *=
                  ((index >> qubit) & 1) != 0 ? std::polar(std::sin(half), azimuth(qubit)) : std::cos(half);
            }
            return amplitude;
          }};
}

// Both sides of each power of two, counted from either end, and many anywhere.
std::vector<u64> indices_all_over(int qubits) {
  constexpr int kAnywhere = 100'000;
  std::vector<u64> indices;
  for (int qubit = 0; qubit < qubits; ++qubit) {
    for (const u64 index : {all_ones(qubit), all_ones(qubit) + 1})
      indices.insert(indices.end(), {index, all_ones(qubits) - index});
  }
  std::mt19937_64 engine(1);
  for (int i = 0; i < kAnywhere; ++i) indices.push_back(engine() & all_ones(qubits));
  return indices;
}

// Relative to each amplitude, or to an even share of the norm where that is 0. An absolute error would
// hide a wrong amplitude in single precision.
double worst_error(const State& state, const KnownState& known, std::span<const u64> indices) {
  const std::vector<Number> found = state.amplitudes(indices);
  double worst = 0;
  for (std::size_t i = 0; i < indices.size(); ++i) {
    const Number expected = known.amplitude(indices[i]);
    const double size = expected != 0.0 ? std::abs(expected) : std::pow(2.0, -state.qubits() / 2.0);
    const double error = std::abs(found[i] - expected) / size;
    if (std::isnan(error)) return error;
    worst = std::max(worst, error);
  }
  return worst;
}

bool is_single(const Options& options) { return options.precision == Precision::complex64; }
const char* precision_of(const Options& options) { return is_single(options) ? "single" : "double"; }
const char* verdict(bool passed) { return passed ? "" : "FAILED "; }

// Layers of a u on each qubit, then a cx from each to one that changes from layer to layer. No gate meets
// another that the planner could merge it with.
Circuit unfusable(int qubits, int gates, bool same_angles) {
  std::mt19937_64 engine(1);
  std::uniform_real_distribution<double> angle(0.1, 3);
  Circuit circuit(qubits);
  for (int gate = 0; gate < gates; ++gate) {
    const int qubit = gate % qubits;
    const int layer = gate / qubits;
    if (same_angles && qubit == 0) engine.seed(1);
    if (layer % 2 == 0) {
      circuit.gate("u", {qubit}, {angle(engine), angle(engine), angle(engine)});
    } else {
      circuit.gate("cx", {qubit, (qubit + 1 + (layer / 2 % 2)) % qubits});
    }
  }
  return circuit;
}

std::int64_t rotations_in(const detail::Program& program) {
  std::int64_t count = 0;
  for (const detail::Step& step : program.steps) {
    count += std::ranges::count_if(std::get<detail::Pass>(step.work).instructions, [](const auto& in) {
      return in.opcode == detail::Opcode::scaled_x || in.opcode == detail::Opcode::scaled_y;
    });
  }
  return count;
}

}  // namespace

bool check_known_states(const Options& options, int qubits) {
  const double tolerance = is_single(options) ? 1e-5 : 1e-12;
  const std::vector<u64> indices = indices_all_over(qubits);
  State state(qubits, options);
  bool all_passed = true;
  for (const KnownState& known : {ghz(qubits), fourier(qubits), product(qubits)}) {
    state.reset();
    state.apply(known.circuit);
    const double as_left = worst_error(state, known, indices);
    static_cast<void>(state.view());  // restores the natural order
    const double in_order = worst_error(state, known, indices);
    const double norm = state.expectation(PauliSum().add(1, "")) - 1;
    const bool passed = as_left < tolerance && in_order == as_left && std::abs(norm) < tolerance;
    fmt::print(
        "{}{} of {} qubits, {}: worst of {} amplitudes {:.1e}, reordered {:.1e}; norm^2 - 1 = {:.1e}\n",
        verdict(passed), known.name, qubits, precision_of(options), indices.size(), as_left, in_order, norm);
    all_passed &= passed;
  }
  return all_passed;
}

bool check_norm_drift(const Options& options, int qubits, int gates) {
  const double epsilon =
      is_single(options) ? std::numeric_limits<float>::epsilon() : std::numeric_limits<double>::epsilon();
  const detail::Placement placement = detail::make_placement(options);
  bool all_passed = true;
  for (const bool same_angles : {false, true}) {
    const detail::LoweredCircuit lowered =
        detail::lower(detail::FlatCircuit(unfusable(qubits, gates, same_angles)));
    detail::PlannedRunner runner(
        placement, plan_segment(lowered.segment, request_for(placement, lowered, qubits, {.runs = 1})),
        lowered);
    detail::ResidentState state(detail::make_space(placement, qubits));
    state.apply(runner, {});
    const double drift = state.expectation(PauliSum().add(1, "")) - 1;
    const std::int64_t rotations = rotations_in(*runner.plan().program);
    // Roundings that repeat add up, and others walk at random.
    const double bound = epsilon * (same_angles ? gates / 2.0 : 10 * std::sqrt(gates));
    const bool passed = std::abs(drift) < bound && 2 * rotations >= gates;
    fmt::print("{}{} gates on {} qubits, {}, {} angles: {} rotations in {} passes; norm^2 - 1 = {:.1e}\n",
               verdict(passed), gates, qubits, precision_of(options), same_angles ? "repeated" : "random",
               rotations, runner.plan().forward_steps, drift);
    all_passed &= passed;
  }
  return all_passed;
}

}  // namespace ketwarp::test
