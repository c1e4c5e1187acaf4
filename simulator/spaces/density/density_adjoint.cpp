#include "simulator/spaces/density/density_adjoint.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <utility>

#include "circuits/text/warnings.hpp"
#include "linalg/runtime/bits.hpp"
#include "simulator/placement/watch.hpp"

namespace ketwarp::detail {
namespace {

bool is_variable(const Primitive& primitive) {
  const auto* rotation = std::get_if<PauliRotation>(&primitive);
  return rotation != nullptr && !rotation->angle.is_constant();
}

// It makes the identity matrix over the root of its order, which is a Bell pair for each qubit.
LoweredCircuit identity_circuit(int qubits) {
  LoweredCircuit circuit = {.qubits = 2 * qubits, .gate_count = 2 * static_cast<u64>(qubits)};
  for (int qubit = 0; qubit < qubits; ++qubit) {
    circuit.segment.emplace_back(
        PauliRotation{.x = bit(qubit), .z = bit(qubit), .angle = {.factor = std::numbers::pi / 2}});
    circuit.segment.emplace_back(
        FixedGate{.targets = {qubits + qubit}, .matrix = {0, 1, 1, 0}, .controls = {.ones = bit(qubit)}});
  }
  return circuit;
}

}  // namespace

std::vector<Segment> split_into_stages(Segment segment) {
  // Each primitive goes as early as it can. Stage s has the halves 2 s, for channels, and 2 s + 1.
  std::array<std::size_t, kMaxLoweredQubits> reached = {};
  std::vector<Segment> halves(1);
  for (Primitive& primitive : segment) {
    const u64 qubits = gate_step(primitive).qubits;
    std::size_t half = 0;
    for (const int qubit : positions_in(qubits)) half = std::max(half, reached[qubit]);
    const auto* fixed = std::get_if<FixedGate>(&primitive);
    if (half % 2 == 0 ? is_variable(primitive) : fixed != nullptr && !fixed->unitary) ++half;
    for (const int qubit : positions_in(qubits)) reached[qubit] = half;
    if (half == halves.size()) halves.emplace_back();
    halves[half].push_back(std::move(primitive));
  }
  std::vector<Segment> stages((halves.size() + 1) / 2);
  for (std::size_t half = 0; half < halves.size(); ++half)
    std::ranges::move(halves[half], std::back_inserter(stages[half / 2]));
  return stages;
}

DensityAdjoint::DensityAdjoint(const DensitySpace& space, const LoweredCircuit& circuit,
                               std::span<const PauliSum> observables, double runs,
                               std::size_t most_checkpoints)
    : doubled_(space.doubled()), observables_(observables.begin(), observables.end()) {
  require_memory(space.options(), space.demand(kMatricesForGradient, "a gradient"));
  std::optional<Layout> layout;
  for (Segment& segment : split_into_stages(density_segment(steps_of(circuit), space.qubits()))) {
    LoweredCircuit part = {.qubits = doubled_->qubits(),
                           .gate_count = segment.size(),
                           .segment = std::move(segment),
                           .angles = circuit.angles};
    Stage& stage = stages_.emplace_back(Stage{.is_variable = std::ranges::any_of(part.segment, is_variable)});
    stage.runner = doubled_->load_circuit(
        part, {.runs = runs, .from_zero = !layout, .entry = layout, .backward = stage.is_variable});
    if (layout) {
      part.segment = adjoint_of(std::move(part.segment));
      stage.adjoint =
          doubled_->load_circuit(part, {.runs = runs, .entry = stage.runner->exit(), .exit = layout});
    }
    layout = stage.runner->exit();
  }
  const Layout& last = stages_.back().runner->exit();
  identity_ = doubled_->load_circuit(identity_circuit(space.qubits()),
                                     {.runs = runs, .from_zero = true, .exit = last});
  for (const PauliSum& observable : observables) traces_.push_back(space.load_operator(observable, last));

  const std::size_t variable = std::ranges::count(stages_, true, &Stage::is_variable);
  stride_ = (variable / (most_checkpoints + 1)) + 1;
  checkpoints_ = doubled_->allocate({static_cast<std::int64_t>(variable / stride_)});
  pair_ = doubled_->allocate({2});
  pulled_ = doubled_->allocate({});
}

void DensityAdjoint::run_stages(std::size_t first, std::size_t end) {
  for (std::size_t stage = first; stage < end; ++stage) {
    poll_progress();
    stages_[stage].runner->run(amplitudes_of(pair_.at(0, 0)), stage == 0);
  }
  doubled_->backend().synchronize();
}

void DensityAdjoint::run_forward(bool keeps_checkpoints) {
  std::size_t done = 0;
  for (std::int64_t kept = 0; keeps_checkpoints && kept < checkpoints_.extent(0); ++kept, done += stride_) {
    run_stages(done, done + stride_);
    checkpoints_.at(0, kept).assign(pair_.at(0, 0));
  }
  run_stages(done, stages_.size());
}

void DensityAdjoint::restore(std::size_t stage) {
  const std::size_t passed = (stage + 1) / stride_;
  if (passed != 0) pair_.at(0, 0).assign(checkpoints_.at(0, static_cast<std::int64_t>(passed) - 1));
  run_stages(passed * stride_, stage + 1);
}

void DensityAdjoint::differentiate(const PauliSum& observable, std::span<double> gradient) {
  identity_->run(amplitudes_of(pair_.at(0, 0)), true);
  doubled_->backend().synchronize();
  doubled_->load_operator(observable, identity_->exit())->apply(pair_.at(0, 0), pair_.at(0, 1));
  pulled_.assign(pair_.at(0, 1));

  // The way back is for a value that is quadratic in the vector. A trace is linear, so it gets half.
  const double scale = std::exp2(doubled_->qubits() / 4.0) / 2;
  std::ranges::fill(gradient, 0.0);
  std::vector<double> part(gradient.size());
  for (std::size_t k = stages_.size(); k-- > 0;) {
    const Stage& stage = stages_[k];
    if (stage.is_variable) {
      restore(k);
      pair_.at(0, 1).assign(pulled_);
      stage.runner->pull_back(pair_, part);
      for (std::size_t i = 0; i < part.size(); ++i) gradient[i] += scale * part[i];
    }
    if (stage.adjoint) stage.adjoint->run(amplitudes_of(pulled_), false);
  }
}

void DensityAdjoint::evaluate(const Evaluation& evaluation) {
  for (std::size_t row = 0; row < evaluation.rows; ++row) {
    if (row != 0)
      report_progress(doubled_->options(), static_cast<double>(row) / static_cast<double>(evaluation.rows));
    for (const Stage& stage : stages_) {
      stage.runner->set_parameters(evaluation.point(row), 0);
      if (stage.adjoint) stage.adjoint->set_parameters(evaluation.point(row), 0);
    }
    run_forward(evaluation.gradients_per_row() != 0);
    for (std::size_t k = 0; k < traces_.size(); ++k)
      evaluation.set(row, k, {traces_[k]->expectation(pair_.at(0, 0))});
    for (std::size_t which = 0; which < evaluation.gradients_per_row(); ++which) {
      PauliSum sum;
      for (std::size_t k = 0; k < observables_.size(); ++k) {
        if (const double weight = evaluation.weight(row, which, k); weight != 0)
          sum.add(observables_[k], weight);
      }
      differentiate(sum, evaluation.gradient(row, which));
    }
  }
}

std::vector<std::string> DensityAdjoint::warnings() const {
  std::vector<std::string> all;
  for (const Stage& stage : stages_) merge_warnings(all, stage.runner->warnings());
  return all;
}

}  // namespace ketwarp::detail
