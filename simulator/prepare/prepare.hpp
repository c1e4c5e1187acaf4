// Every choice between a circuit and its run: the passes, the kind of state, and the back end.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <ketwarp/circuit.hpp>

#include "circuits/passes/idle_qubits.hpp"
#include "simulator/spaces/state_space.hpp"

namespace ketwarp::detail {

// A circuit after the passes. Its qubits, and those of its observables, are the places of `active`.
struct ReducedCircuit {
  ActiveQubits active;
  LoweredCircuit lowered;
  std::vector<PauliSum> observables;
  std::vector<std::string> warnings;
};

// What a job that starts from |0...0> would do in a sector. Its runs and rows are those of its Demand.
struct SectorJob {
  bool backward = false;
  bool global_phase = true;
  double readings = 1;  // of the observables, in a run
  // Of the last observable, with vectors beside the state. It must then keep the sector.
  std::optional<double> products = {};
  bool is_complex = false;  // even if the circuit is real
  bool may_widen = false;   // Then the back end should suit the full state too.
};

// All that will be done with a circuit. A state stays where it is made, so the choices are for the whole.
struct Job {
  std::span<const PauliSum> observables = {};
  const NoiseModel* noise = nullptr;  // Without one, a channel is refused.
  bool is_density = false;

  // Idle qubits are dropped unless all are needed, as they are from any state but |0...0>.
  bool needs_all_qubits = false;
  std::vector<int> needed_qubits = {};
  int fewest_dropped = 1;

  int vectors = 1;  // the fewest that it can do with
  // The work, as far as it is not one run. It is given that one run to start from.
  std::function<Demand(const ReducedCircuit&, Demand)> demand = nullptr;
  std::optional<SectorJob> sector = {};  // Without it, the job needs the full state.
};

struct PreparedCircuit : ReducedCircuit {
  SharedSpace space;
  Distribution distribution = Distribution::automatic;  // as it was asked for
};

// The circuit must have a single final state, or be made mixed only by channels.
[[nodiscard]] PreparedCircuit prepare(const Circuit& circuit, const Job& job, const Options& options);

// Its first half, for a state that exists already or never will.
[[nodiscard]] ReducedCircuit reduce(const Circuit& circuit, const Job& job, const Options& options);
// And its second.
[[nodiscard]] PreparedCircuit place(const Circuit& circuit, ReducedCircuit reduced, const Job& job,
                                    const Options& options);
// The work of one run.
[[nodiscard]] Demand demand_of(const LoweredCircuit& circuit);
// The first pass, for a circuit that is run shot by shot from |0...0>. `is_read` is as in qubits_in_use().
[[nodiscard]] ActiveQubits active_in_shots(const Circuit& circuit, const NoiseModel& noise,
                                           const std::vector<bool>& is_read, const Options& options);

// The space of pure states. `options` names a back end.
[[nodiscard]] SharedSpace make_space(const Options& options, int qubits);
[[nodiscard]] SharedSpace make_space(Placement placement, int qubits);

}  // namespace ketwarp::detail
