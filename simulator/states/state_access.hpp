// What the library's own layers may do with a State.
#pragma once

#include <filesystem>
#include <optional>
#include <span>

#include <ketwarp/state.hpp>

#include "simulator/states/state_holder.hpp"

namespace ketwarp::detail {

class FactoredState;

struct StateAccess {
  // Runs the circuit on |0...0>, or on the vector of that file. The state has the active qubits only.
  [[nodiscard]] static State run(const PreparedCircuit& circuit, std::span<const double> parameters,
                                 const std::optional<std::filesystem::path>& initial_state = {});
  [[nodiscard]] static State adopt(StateHolder holder);
  [[nodiscard]] static State adopt(std::unique_ptr<FactoredState> factored);

  // Null, unless it is one.
  [[nodiscard]] static FactoredState* factored(const State& state);
  // Throws if it is.
  [[nodiscard]] static StateHolder& holder(const State& state);
  // With all qubits, in the full space.
  [[nodiscard]] static ResidentState& resident(const State& state) { return holder(state).full(); }
};

}  // namespace ketwarp::detail
