#include "simulator/models/model_evaluator.hpp"

#include <utility>

#include <ketwarp/error.hpp>
#include <ketwarp/shots.hpp>

#include "circuits/text/warnings.hpp"
#include "simulator/batches/parameter_shift.hpp"
#include "simulator/models/probabilities.hpp"
#include "simulator/models/vector_evaluator.hpp"
#include "simulator/shots/trajectories.hpp"

namespace ketwarp::detail {
namespace {

bool has_amplitudes(const ModelSignature& signature) {
  return signature.takes_amplitudes || signature.gives_state;
}

// Expectation values then serve better, since they need only light cones.
bool are_few_of_many(std::span<const int> qubits, const Circuit& circuit) {
  constexpr std::size_t kFew = 6;
  constexpr int kMany = 24;
  return qubits.size() <= kFew && circuit.qubits() > kMany;
}

ChosenEvaluator on_vectors(const ModelDefinition& model, std::size_t rows, Variables variables) {
  const ModelSignature& signature = model.signature;
  const EvaluationOptions& use = model.use;
  const Options options = with_whole_states(model.options, "a model of probabilities or amplitudes");
  const bool shifts = use.shots != 0 ||
                      (use.differentiation == Differentiation::parameter_shift && !has_amplitudes(signature));
  const bool backward = use.gradient && !shifts;
  const auto calls = static_cast<double>(use.evaluations);
  const auto demand = [&](const ReducedCircuit& /*reduced*/, Demand run) {
    constexpr double kBackwardCost = 3;
    run.runs = calls;
    run.rows = rows;
    run.more = {.gates = backward ? kBackwardCost * run.gates : 0, .passes = 2, .waits = 4};
    return run;
  };
  const Job job = {.observables = signature.observables,
                   .needs_all_qubits = has_amplitudes(signature),
                   .vectors = backward ? 2 + static_cast<int>(signature.takes_amplitudes) : 1,
                   .demand = demand};
  ReducedCircuit reduced = reduce(model.circuit, job, options);
  std::optional<AngleUses> angles = choose_variables(reduced.lowered, variables);
  std::optional<AngleUses> shifted =
      choose_variables(reduced.lowered, shifts ? Variables::angles : Variables::parameters);
  const PreparedCircuit prepared = place(model.circuit, std::move(reduced), job, options);
  require_memory(prepared.space->options(), prepared.space->demand(job.vectors, "a model"));

  std::unique_ptr<Evaluator> evaluator =
      std::make_unique<VectorEvaluator>(signature, prepared,
                                        LoadRequest{.runs = calls,
                                                    .from_zero = !signature.takes_amplitudes,
                                                    .global_phase = has_amplitudes(signature),
                                                    .backward = backward,
                                                    .rows = rows});
  if (use.shots != 0) {
    check_shots(use.shots);
    evaluator = sampled_from(std::move(evaluator), use.shots, signature.probabilities, use.noise,
                             model.circuit.qubits());
  }
  if (shifted)
    evaluator = std::make_unique<ShiftEvaluator>(std::move(*shifted), std::move(evaluator), use.seed);
  std::vector<std::string> warnings = prepared.warnings;
  merge_warnings(warnings, unused_readout_error(model.circuit, use));
  return {prepared.space->options(), std::move(evaluator), std::move(warnings), Space::full,
          std::move(angles)};
}

ChosenEvaluator sampled_from_parities(const ModelDefinition& model, std::size_t rows, Variables variables) {
  const auto& [circuit, signature, options, use] = model;
  check_shots(use.shots);
  ChosenEvaluator chosen =
      choose_evaluator(circuit, parities_of(signature.probabilities), rows_with_shifts(rows, use), options,
                       {.gradient = false, .evaluations = use.evaluations}, nullptr, Variables::angles);
  chosen.evaluator = sampled_from(probabilities_from(std::move(chosen.evaluator)), use.shots,
                                  signature.probabilities, use.noise, circuit.qubits());
  return with_shifts(std::move(chosen), variables, use.seed);
}

}  // namespace

ChosenEvaluator choose_model_evaluator(const ModelDefinition& model, std::size_t rows, Variables variables) {
  const auto& [circuit, signature, options, use] = model;
  const bool is_noisy = has_channels(circuit, use.noise);
  if (has_amplitudes(signature)) {
    if (is_noisy || use.shots != 0)
      throw Error(ErrorKind::unsupported,
                  "a model that takes or gives amplitudes can have no shots and no noise");
  } else if (!signature.observables.empty()) {
    return choose_evaluator(circuit, signature.observables, rows, options, use, nullptr, variables);
  } else if (is_noisy || are_few_of_many(signature.probabilities, circuit)) {
    if (!is_noisy && use.shots != 0) return sampled_from_parities(model, rows, variables);
    ChosenEvaluator chosen = choose_evaluator(circuit, parities_of(signature.probabilities), rows, options,
                                              use, nullptr, variables);
    chosen.evaluator = probabilities_from(std::move(chosen.evaluator));
    return chosen;
  }
  if (options.space == Space::sector)
    throw Error(ErrorKind::unsupported, "only a model of expectation values from |0...0> runs in a sector");
  return on_vectors(model, rows, variables);
}

}  // namespace ketwarp::detail
