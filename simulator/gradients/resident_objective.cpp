#include "simulator/gradients/resident_objective.hpp"

#include <algorithm>

#include "simulator/running/observable.hpp"
#include "simulator/running/placement.hpp"

namespace ketwarp::detail {
namespace {

int vectors_for(const ObjectiveUse& use) { return use.gradient ? 2 : 1; }

PlannedCircuit plan_objective(const Site& site, const LoweredCircuit& circuit, const ObjectiveUse& use,
                              u32 batch) {
  const Demand demand{.qubits = circuit.qubits, .vectors = vectors_for(use) * static_cast<int>(batch)};
  require_memory(site.options, demand);
  PlanRequest request = request_for(site, circuit, circuit.qubits, static_cast<double>(use.evaluations));
  request.only_from_zero = true;
  request.global_phase = false;
  request.backward = use.gradient;
  PlannedCircuit plan = plan_segment(circuit.segment, request);
  require_memory(site.options, demand, batch * table_bytes(*plan.program));
  return plan;
}

}  // namespace

ResidentObjective::ResidentObjective(const Site& site, const LoweredCircuit& circuit,
                                     const PauliSum& observable, const ObjectiveUse& use, u32 batch)
    : use_(use),
      runner_(site, plan_objective(site, circuit, use, batch), circuit, batch),
      vectors_(Array::empty({batch, vectors_for(use), std::int64_t{1} << runner_.plan().exit.qubits},
                            site.backend->dtype(), site.backend->device())),
      observable_(site.backend->load(place_observable(observable, runner_.plan().exit),
                                     runner_.plan().exit.qubits, batch)) {
  record();
}

// A short evaluation is bound by the cost of its launches.
void ResidentObjective::record() {
  if (use_.evaluations < 2) return;
  DeviceBackend& backend = *runner_.site().backend;
  if (!runner_.is_long(false)) replay_value_ = backend.record([this] { queue(false); });
  if (use_.gradient && !runner_.is_long(true)) replay_gradient_ = backend.record([this] { queue(true); });
}

void ResidentObjective::queue(bool with_gradient) {
  const Amplitudes state{.data = vectors_.data(),
                         .qubits = runner_.plan().exit.qubits,
                         .batch = static_cast<u32>(vectors_.shape().front()),
                         .stride = static_cast<u64>(vectors_.strides().front())};
  runner_.run_forward(state, true, with_gradient);
  observable_->measure(state, with_gradient);
  if (with_gradient) runner_.run_backward(state);
}

std::span<const double> ResidentObjective::evaluate(bool with_gradient) {
  if (runner_.count_run(with_gradient)) record();
  const std::function<void()>& replay = with_gradient ? replay_gradient_ : replay_value_;
  replay ? replay() : queue(with_gradient);
  runner_.site().backend->synchronize();
  return observable_->values();
}

}  // namespace ketwarp::detail
