// What the library's own layers may do with a State.
#pragma once

#include <filesystem>
#include <optional>
#include <span>

#include <ketwarp/state.hpp>

#include "simulator/prepare/prepare.hpp"
#include "simulator/states/resident_state.hpp"

namespace ketwarp::detail {

struct StateAccess {
  // Runs the circuit on |0...0>, or on the vector of that file. The state has the active qubits only.
  [[nodiscard]] static State run(const PreparedCircuit& circuit, std::span<const double> parameters,
                                 const std::optional<std::filesystem::path>& initial_state = {});
  // Makes such a state pass for that of all qubits. It runs the circuit again if it ever needs them.
  static void add_idle_qubits(State& state, const ActiveQubits& active, const Circuit& circuit,
                              std::span<const double> parameters);

  // With all qubits.
  [[nodiscard]] static ResidentState& resident(const State& state);
  // As it is just now: the qubits that it holds, and their state.
  [[nodiscard]] static const ActiveQubits& active(const State& state);
  [[nodiscard]] static ResidentState& active_part(const State& state);
};

}  // namespace ketwarp::detail
