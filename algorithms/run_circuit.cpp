#include <ketwarp/run.hpp>

#include <algorithm>
#include <utility>

#include <fmt/core.h>
#include <ketwarp/error.hpp>

#include "circuits/text/warnings.hpp"
#include "simulator/placement/watch.hpp"
#include "simulator/states/state_access.hpp"
#include "simulator/wide/estimates.hpp"
#include "simulator/wide/separate_states.hpp"

namespace ketwarp {
namespace {

using namespace detail;

bool asks_for_nothing(const RunRequest& request) {
  return !request.shots && request.likeliest == 0 && request.amplitudes.empty() &&
         request.observables.empty();
}

void take_shots(RunResult& result, const RunRequest& request, const Options& options) {
  result.shots = request.shots.value_or(ShotRequest().shots);
  result.seed = request.seed ? *request.seed : draw_seed(options);
}

// If nothing is asked for, counts stand in for basis states that cannot be listed.
bool wants_counts(const Circuit& circuit, const RunRequest& request, bool can_list) {
  return request.shots || (asks_for_nothing(request) && (!can_list || !final_measurements(circuit).empty()));
}

template <class Source>
void read_amplitudes(RunResult& result, const RunRequest& request, Source& state) {
  if (asks_for_nothing(request) && !result.counts) {
    constexpr std::size_t kDefaultLikeliest = 16;
    constexpr double kRoundingNoise = 1e-13;
    result.likeliest = state.likeliest(kDefaultLikeliest);
    std::erase_if(*result.likeliest,
                  [](const BasisProbability& each) { return each.probability < kRoundingNoise; });
  }
  if (request.likeliest > 0) result.likeliest = state.likeliest(request.likeliest);
  if (!request.amplitudes.empty()) result.amplitudes = state.amplitudes(request.amplitudes);
}

// Nothing, unless all that is asked for is quicker that way.
std::optional<RunResult> from_pieces(const Circuit& circuit, std::span<const double> parameters,
                                     const RunRequest& request, const Options& options) {
  if (request.initial_state || request.save_state) return std::nullopt;
  const std::optional<Reduction> reduction = Reduction::of(circuit, {}, options);
  if (!reduction) return std::nullopt;
  const std::vector<std::optional<bool>>& known = reduction->circuit().known;
  const bool fits_an_index =
      std::all_of(known.begin() + std::min(circuit.qubits(), kMaxLoweredQubits), known.end(),
                  [](std::optional<bool> value) { return value == false; });
  // Among more, even the likeliest state may pass for rounding.
  constexpr int kMostRanked = 40;
  const bool has_counts = wants_counts(
      circuit, request, fits_an_index && std::ranges::count(known, std::optional<bool>()) <= kMostRanked);
  const std::optional<FinalKeys> keys = has_counts ? std::optional(FinalKeys(circuit)) : std::nullopt;
  std::optional<PlacedParts> parts;
  if (request.likeliest > 0 || !request.amplitudes.empty() || (asks_for_nothing(request) && !keys)) {
    parts = reduction->for_amplitudes();
    if (!parts) return std::nullopt;
  } else if (keys) {
    parts = reduction->for_samples(measured_in(*keys));
    if (!parts) return std::nullopt;
  }
  RunResult result;
  if (!request.observables.empty()) {
    std::optional<PlacedPieces> pieces = reduction->for_observables(request.observables);
    if (!pieces) return std::nullopt;
    ShotResults found =
        estimates_of(std::move(*pieces), circuit, parameters, {.gradient = false, .evaluations = 1});
    result = {.backend = found.backend, .warnings = std::move(found.warnings)};
    for (const Estimate& estimate : found.expectations) result.expectations.push_back(estimate.value);
  }
  if (!parts) return result;
  SeparateStates states(circuit, *reduction, std::move(*parts), parameters);
  if (keys) {
    take_shots(result, request, options);
    result.counts = states.counts(*keys, result.shots, result.seed.value());
  }
  read_amplitudes(result, request, states);
  result.backend = states.backend();
  merge_warnings(result.warnings, states.warnings());
  return result;
}

RunResult from_final_state(const Circuit& circuit, std::span<const double> parameters,
                           const RunRequest& request, const Options& options) {
  const auto demand = [](const ReducedCircuit& reduced, Demand run) {
    for (const PauliSum& observable : reduced.observables) run.more += work_of(observable);
    return run;
  };
  const ProgressWatch watch = watch_progress(options);
  if (std::optional<RunResult> result = from_pieces(circuit, parameters, request, options))
    return std::move(*result);
  const PreparedCircuit prepared =
      prepare(circuit,
              {.observables = request.observables,
               .needs_all_qubits = request.initial_state || request.save_state,
               .demand = demand,
               .sector = request.initial_state ? std::nullopt : std::optional(SectorJob())},
              options);
  State state = StateAccess::run(prepared, parameters, request.initial_state);
  StateAccess::holder(state).add_idle_qubits(prepared.active, circuit, parameters);

  RunResult result = {.backend = state.backend(), .space = state.space()};
  if (wants_counts(circuit, request, prepared.active.fit_an_index())) {
    take_shots(result, request, options);
    result.counts = sample_counts(state, circuit, result.shots, *result.seed);
  }
  read_amplitudes(result, request, state);
  result.expectations = state.expectations(request.observables);
  // Last, since it reorders the state, which would change the shots of a seed.
  if (request.save_state) state.save(*request.save_state);
  result.warnings = state.warnings();
  return result;
}

void refuse_what_needs_a_state(const Circuit& circuit, const RunRequest& request) {
  for (const auto& [option, is_asked] : {std::pair("--amplitude", !request.amplitudes.empty()),
                                         {"--top", request.likeliest > 0},
                                         {"--save-state", request.save_state.has_value()}}) {
    if (!is_asked) continue;
    // Throws for a dynamic circuit, and points at what makes it so.
    static_cast<void>(final_measurements(circuit));
    throw Error(
        ErrorKind::invalid_input,
        fmt::format("{} needs a single final state, and there is none with noise, a density matrix, or a "
                    "reset of an initial state; use --shots or --observable",
                    option));
  }
}

RunResult from_shots(const Circuit& circuit, std::span<const double> parameters, const RunRequest& request,
                     const Options& options) {
  refuse_what_needs_a_state(circuit, request);
  ShotRequest wanted = {.counts = request.shots || asks_for_nothing(request),
                        .observables = request.observables,
                        .noise = request.noise.value_or(NoiseModel()),
                        .method = request.method};
  if (request.initial_state) wanted.initial_state = read_state(*request.initial_state, circuit.qubits());
  RunResult result = {.is_sampled = request.method == NoiseMethod::trajectories};
  if (result.is_sampled || wanted.counts) {
    take_shots(result, request, options);
    wanted.shots = result.shots;
    wanted.seed = *result.seed;
  }
  ShotResults shots = run_shots(circuit, parameters, wanted, options);
  if (wanted.counts) result.counts = std::move(shots.counts);
  for (const auto& [value, standard_error] : shots.expectations) {
    result.expectations.push_back(value);
    result.standard_errors.push_back(standard_error);
  }
  result.backend = shots.backend;
  result.warnings = std::move(shots.warnings);
  return result;
}

}  // namespace

RunResult run_circuit(const Circuit& circuit, std::span<const double> parameters, const RunRequest& request,
                      const Options& options) {
  ShotRequest start;
  // Only whether there is one matters here.
  if (request.initial_state) start.initial_state.emplace();
  const bool by_shots =
      request.noise || request.method == NoiseMethod::density || !has_final_state(circuit, start);
  return (by_shots ? from_shots : from_final_state)(circuit, parameters, request, options);
}

}  // namespace ketwarp
