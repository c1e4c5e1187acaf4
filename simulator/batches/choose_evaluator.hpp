#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <ketwarp/objective.hpp>

#include "simulator/batches/angle_uses.hpp"
#include "simulator/reductions/reduction.hpp"
#include "simulator/spaces/state_space.hpp"

namespace ketwarp::detail {

struct ChosenEvaluator {
  Options options;  // with the back end that runs it
  std::unique_ptr<Evaluator> evaluator;
  std::vector<std::string> warnings;
  Space space = Space::full;
  std::optional<AngleUses> angles = {};  // if its points are those

  // With the evaluator's own.
  [[nodiscard]] std::vector<std::string> all_warnings() const;
};

// What an evaluator's points hold: the circuit's parameters, or an angle for each of its variable rotations.
enum class Variables : std::uint8_t { parameters, angles };

// Makes the circuit a function of those. Returns the way there from its parameters, if they differ.
[[nodiscard]] std::optional<AngleUses> choose_variables(LoweredCircuit& circuit, Variables variables);

// For values that are drawn from exact ones. Those are chosen for Variables::angles and for so many rows,
[[nodiscard]] std::size_t rows_with_shifts(std::size_t rows, const EvaluationOptions& use);
// and this gives the drawn ones derivatives, as a function of `variables`.
[[nodiscard]] ChosenEvaluator with_shifts(ChosenEvaluator of_angles, Variables variables, std::uint64_t seed);

// A warning, if no bit is read that the noise model could spoil.
[[nodiscard]] std::vector<std::string> unused_readout_error(const Circuit& circuit,
                                                            const EvaluationOptions& use);

// The method and the back end that suit `use`, ready to run. With a space, which has all the circuit's
// qubits, it is the adjoint method there.
[[nodiscard]] ChosenEvaluator choose_evaluator(const Circuit& circuit,
                                               const std::vector<PauliSum>& observables, std::size_t rows,
                                               const Options& options, const EvaluationOptions& use,
                                               const SharedSpace& space,
                                               Variables variables = Variables::parameters);

// The two ends of its way through parts and light cones. The job refers to the noise in `use`.
[[nodiscard]] WideJob wide_job(const Circuit& circuit, std::size_t rows, const EvaluationOptions& use);
[[nodiscard]] ChosenEvaluator evaluator_of(PlacedPieces pieces, const Circuit& circuit, std::size_t rows,
                                           const EvaluationOptions& use);

}  // namespace ketwarp::detail
