// A state stays on the back end where it is made, so that must be chosen for all that will be done with it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>

#include <ketwarp/entanglement.hpp>
#include <ketwarp/state.hpp>

#include "simulator/running/cost_model.hpp"

namespace ketwarp::detail {

struct WholeJob {
  Work later = {};  // after the circuit
  int vectors = 1;  // the fewest that this can do with, the state included
  std::optional<std::filesystem::path> initial_state = {};
};

// As simulate().
[[nodiscard]] State begin_job(const WholeJob& job, const Circuit& circuit, std::span<const double> parameters,
                              const Options& options);

// Of `calls` of evolve(), which cover `time` together.
[[nodiscard]] WholeJob evolution_job(const PauliSum& hamiltonian, double time, std::uint64_t calls);
// Of schmidt_spectrum(), with `part` of the qubits on one side.
[[nodiscard]] Work schmidt_work(int qubits, int part, SchmidtMethod method);

}  // namespace ketwarp::detail
