// What vqe is asked to solve.
#pragma once

#include <cstdint>
#include <optional>

#include <ketwarp/electrons.hpp>
#include <ketwarp/objective.hpp>
#include <ketwarp/pauli_sum.hpp>

#include "cli/simulation.hpp"

namespace ketwarp::cli {

enum class Ansatz : std::uint8_t { file, hea, uccsd, adapt };

struct VqeProblem {
  PauliSum hamiltonian;
  ElectronSector sector;
  std::optional<Reference> reference;  // Of uccsd and adapt.
  Ansatz ansatz = Ansatz::file;
  ObjectiveUse use;
  std::size_t starts = 1;
};

// Refuses options that do not go together, and gives the simulation the circuit of --ansatz. For adapt, that
// has no gates yet.
[[nodiscard]] VqeProblem read_problem(const Arguments& arguments, Console& console, Simulation& simulation);

}  // namespace ketwarp::cli
