#include "simulator/prepare/prepare.hpp"

#include <algorithm>
#include <utility>

#include "simulator/prepare/choose_space.hpp"
#include "simulator/spaces/density/density_space.hpp"
#include "simulator/spaces/full/full_space.hpp"
#include "simulator/spaces/observable.hpp"
#include "simulator/spaces/reference/reference_space.hpp"
#include "simulator/spaces/sector/sector_space.hpp"

namespace ketwarp::detail {
namespace {

ActiveQubits choose_qubits(const FlatCircuit& circuit, const Job& job) {
  std::vector<bool> in_use = qubits_in_use(circuit);
  for (const int qubit : job.needed_qubits) in_use[qubit] = true;
  return std::ranges::count(in_use, false) < job.fewest_dropped ? ActiveQubits(circuit.qubits())
                                                                : ActiveQubits(in_use);
}

}  // namespace

ReducedCircuit reduce(const Circuit& circuit, const Job& job, const Options& options) {
  for (const PauliSum& observable : job.observables) check_observable(observable, circuit.qubits());
  const bool is_optimised = traits_of(options.backend).is_optimised;
  FlatCircuit flat(circuit, job.noise);
  ReducedCircuit reduced = {.active = is_optimised && !job.needs_all_qubits ? choose_qubits(flat, job)
                                                                            : ActiveQubits(circuit.qubits()),
                            .warnings = flat.warnings()};
  if (!job.sector || reduced.active.size() > kMaxLoweredQubits)
    require_indexable(reduced.active.size(), options, job.vectors);
  reduced.lowered = lower(drop_idle_qubits(std::move(flat), reduced.active));
  if (!is_optimised && job.noise == nullptr)
    reduced.lowered.source = std::make_shared<const Circuit>(circuit);
  for (const PauliSum& observable : job.observables)
    reduced.observables.push_back(reduced.active.narrowed(observable));
  return reduced;
}

Demand demand_of(const LoweredCircuit& circuit) {
  return {.qubits = circuit.qubits, .gates = gates_in(circuit.segment)};
}

PreparedCircuit prepare(const Circuit& circuit, const Job& job, const Options& options) {
  return place(circuit, reduce(circuit, job, options), job, options);
}

PreparedCircuit place(const Circuit& circuit, ReducedCircuit reduced, const Job& job,
                      const Options& options) {
  PreparedCircuit prepared = {std::move(reduced), nullptr, options.distribution};
  const int qubits = prepared.lowered.qubits;
  Demand demand = demand_of(prepared.lowered);
  demand.vectors = job.vectors;
  if (job.demand) demand = job.demand(prepared, demand);
  if (job.sector) {
    const SpaceChoice choice = choose_space(circuit, prepared, *job.sector, demand, options);
    if (choice.sector) {
      prepared.space =
          make_sector_space(make_placement(choice.options), *choice.sector, choice.demand.sector->is_complex);
      return prepared;
    }
    require_indexable(qubits, options, job.vectors);
  }
  prepared.space = job.is_density ? std::make_shared<DensitySpace>(make_space(
                                        place_density(options, prepared.lowered, demand.runs), 2 * qubits))
                                  : make_space(choose_backend(options, demand), qubits);
  return prepared;
}

ActiveQubits active_in_shots(const Circuit& circuit, const NoiseModel& noise,
                             const std::vector<bool>& is_read, const Options& options) {
  return traits_of(options.backend).is_optimised ? ActiveQubits(qubits_in_use(circuit, noise, is_read))
                                                 : ActiveQubits(circuit.qubits());
}

SharedSpace make_space(const Options& options, int qubits) {
  return make_space(make_placement(options), qubits);
}

SharedSpace make_space(Placement placement, int qubits) {
  const auto make = placement.options.backend == Backend::reference ? make_reference_space : make_full_space;
  return make(std::move(placement), qubits);
}

}  // namespace ketwarp::detail
