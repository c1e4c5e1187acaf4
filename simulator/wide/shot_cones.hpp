// The light cones of a dynamic circuit's observables.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "simulator/reductions/value_products.hpp"
#include "simulator/wide/shot_circuit.hpp"

namespace ketwarp::detail {

struct ShotCones {
  std::vector<ShotPart> parts;                  // the widest first
  std::vector<std::vector<ValueProduct>> sums;  // one for each observable
};

// Nothing, if they would cost as much as all the circuit's steps on a state of `whole_qubits`; or if the
// outcomes decide whether a measurement is final, where a term could tell.
[[nodiscard]] std::optional<ShotCones> find_shot_cones(const ShotCircuit& circuit,
                                                       std::span<const PauliSum> observables,
                                                       int whole_qubits);

}  // namespace ketwarp::detail
