#include "simulator/noise/density.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include <fmt/core.h>

#include <ketwarp/error.hpp>

#include "linalg/interruption.hpp"
#include "simulator/planner/bits.hpp"
#include "simulator/running/observable.hpp"
#include "simulator/running/placement.hpp"
#include "simulator/shots/segment_cache.hpp"

namespace ketwarp::detail {

Options place_density(const Options& options, int qubits, std::size_t steps, double runs) {
  // A channel is a dense matrix on two qubits, and a gate is two simple ones.
  constexpr double kGatesForStep = 0.7;
  const Demand demand = {
      .qubits = 2 * qubits, .gates = kGatesForStep * static_cast<double>(steps), .runs = runs};
  Options chosen = choose_backend(with_whole_states(options, "the density method"), demand);
  try {
    require_memory(chosen, demand);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::out_of_memory) throw;
    throw Error(error.kind(), fmt::format("a density matrix of {} qubits is a state of twice as many, which "
                                          "trajectories do not need: {}",
                                          qubits, error.what()));
  }
  return chosen;
}

DensityMatrix::DensityMatrix(const Options& options, std::span<const ShotStep> steps, int qubits,
                             const AngleProgram& angles, double runs, std::optional<Array> initial_state)
    : site_{make_backend(options), options},
      qubits_(qubits),
      initial_state_(std::move(initial_state)),
      layout_(Layout::natural(stored_qubits(options, 2 * qubits))),
      memory_(Array::empty({std::int64_t{1} << layout_.qubits}, site_.backend->dtype(),
                           site_.backend->device())) {
  LoweredCircuit doubled = {.qubits = 2 * qubits,
                            .gate_count = 2 * steps.size(),
                            .segment = density_segment(steps, qubits),
                            .angles = angles};
  if (options.backend == Backend::reference) {
    segment_ = std::move(doubled.segment);
    return;
  }
  PlanRequest request = request_for(site_, doubled, doubled.qubits, runs);
  request.only_from_zero = !initial_state_;
  runner_.emplace(site_, plan_segment(doubled.segment, request), doubled);
  layout_ = runner_->plan().exit;
}

Amplitudes DensityMatrix::amplitudes() const { return {.data = memory_.data(), .qubits = layout_.qubits}; }

void DensityMatrix::run(std::span<const double> angles) {
  if (initial_state_ || !runner_) site_.backend->set_zero(amplitudes());
  if (initial_state_) write_initial_state(*initial_state_);
  if (runner_) {
    runner_->set_angles(angles);
    runner_->count_run(false);
    runner_->run_forward(amplitudes(), !initial_state_);
    return site_.backend->synchronize();
  }
  Segment bound;
  for (const Primitive& primitive : segment_) bound.push_back(with_angles(primitive, angles));
  run_on_reference(bound, amplitudes());
}

// A column at a time, so that the host needs no second matrix.
void DensityMatrix::write_initial_state(const Array& vector) {
  site_.backend->synchronize();
  const std::int64_t order = vector.size();
  std::vector<HostComplex> psi(order);
  std::vector<HostComplex> column(order);
  Array::wrap(psi.data(), {order}, DType::complex128).assign(vector);
  for (std::int64_t k = 0; k < order; ++k) {
    std::ranges::transform(psi, column.begin(), [&](HostComplex z) { return z * std::conj(psi[k]); });
    memory_.slice(0, k * order, (k + 1) * order)
        .assign(Array::wrap(column.data(), {order}, DType::complex128));
  }
}

std::vector<Complex<double>> DensityMatrix::diagonal(u64 flips) {
  // Storage permutes the bits of an index, and so commutes with XOR.
  std::vector<u64> indices = {layout_.to_stored(flips << qubits_)};
  indices.reserve(bit(qubits_));
  for (int qubit = 0; qubit < qubits_; ++qubit) {
    const u64 both = layout_.to_stored(bit(qubit) | bit(qubits_ + qubit));
    for (u64 k = 0; k < bit(qubit); ++k) indices.push_back(indices[k] ^ both);
  }
  return site_.backend->gather(amplitudes(), indices);
}

// tr(P rho) is the sum over i of <i ^ x|P|i> rho(i, i ^ x).
double DensityMatrix::expectation(const PauliSum& observable) {
  std::map<u64, std::vector<PauliTerm>> by_flips;
  for (const PauliTerm& term : observable.terms()) by_flips[term.x].push_back(term);
  double value = 0;
  for (const auto& [flips, terms] : by_flips) {
    const std::vector<Complex<double>> entries = diagonal(flips);
    for (const PauliTerm& term : terms) {
      poll_progress();
      const Sweep pauli = {
          .x = flips, .z = term.z, .y_count = static_cast<u32>(std::popcount(flips & term.z))};
      double sum = 0;
      for (u64 i = 0; i < entries.size(); ++i) sum += pauli_image(pauli, i ^ flips, entries[i]).re;
      value += term.coefficient * sum;
    }
  }
  return finite_result(value);
}

std::vector<Estimate> DensityMatrix::expectations(std::span<const PauliSum> observables) {
  std::vector<Estimate> values;
  for (const PauliSum& observable : observables) values.push_back({.value = expectation(observable)});
  return values;
}

std::vector<double> DensityMatrix::probabilities() {
  std::vector<double> probabilities;
  for (const Complex<double> entry : diagonal(0)) probabilities.push_back(std::max(entry.re, 0.0));
  return probabilities;
}

std::vector<std::string> DensityMatrix::warnings() const {
  return runner_ ? runner_->warnings() : std::vector<std::string>{};
}

}  // namespace ketwarp::detail
