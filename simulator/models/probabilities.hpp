// Probabilities of outcomes under noise and from shots, as layers over other evaluators.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include <ketwarp/noise.hpp>
#include <ketwarp/pauli_sum.hpp>

#include "simulator/spaces/evaluator.hpp"

namespace ketwarp::detail {

// The product of Z on each subset of the qubits, in order of the subsets' masks.
[[nodiscard]] std::vector<PauliSum> parities_of(std::span<const int> qubits);
// From an evaluator of those. It gives no Jacobians.
[[nodiscard]] std::unique_ptr<Evaluator> probabilities_from(std::unique_ptr<Evaluator> parities);

// The shares of so many shots, drawn from the `exact` probabilities and read with the model's readout error.
// It gives values alone.
[[nodiscard]] std::unique_ptr<Evaluator> sampled_from(std::unique_ptr<Evaluator> exact, std::uint64_t shots,
                                                      std::span<const int> qubits, const NoiseModel& noise,
                                                      int circuit_qubits);

}  // namespace ketwarp::detail
