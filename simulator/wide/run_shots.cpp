// Takes from a circuit's pieces what they can give, and the rest from shots of the whole.
#include <ketwarp/shots.hpp>

#include <utility>

#include "circuits/text/warnings.hpp"
#include "simulator/placement/watch.hpp"
#include "simulator/shots/trajectories.hpp"
#include "simulator/shots/whole_shots.hpp"
#include "simulator/wide/estimates.hpp"
#include "simulator/wide/joined_counts.hpp"
#include "simulator/wide/separate_states.hpp"

namespace ketwarp {
namespace {

using namespace detail;

// Removes from the request what it has answered.
ShotResults from_pieces(const Circuit& circuit, std::span<const double> parameters, ShotRequest& request,
                        const Options& options) {
  const bool is_exact = request.method == NoiseMethod::density || !has_channels(circuit, request.noise);
  const EvaluationOptions use = {.gradient = false,
                                 .evaluations = 1,
                                 .shots = is_exact ? 0 : request.shots,
                                 .seed = request.seed,
                                 .noise = request.noise,
                                 .noise_method = request.method};
  const WideJob job = wide_job(circuit, 1, use);
  const bool has_pure_counts = request.counts && job.noise == nullptr && request.noise.empty();
  if (request.initial_state || (request.observables.empty() && !has_pure_counts) ||
      !Reduction::may_pay(circuit.qubits(), job, options) || is_dynamic(circuit))
    return {};
  const std::optional<Reduction> reduction = Reduction::of(circuit, job, options);
  if (!reduction) return {};
  ShotResults results;
  if (auto pieces =
          request.observables.empty() ? std::nullopt : reduction->for_observables(request.observables)) {
    results = estimates_of(std::move(*pieces), circuit, parameters, use);
    merge_warnings(results.warnings, reduction->warnings());
    request.observables.clear();
  }
  if (!has_pure_counts) return results;
  const FinalKeys keys(circuit);
  if (std::optional<PlacedParts> parts = reduction->for_samples(measured_in(keys))) {
    SeparateStates states(circuit, *reduction, std::move(*parts), parameters);
    results.counts = states.counts(keys, request.shots, request.seed);
    results.backend = states.backend();
    merge_warnings(results.warnings, states.warnings());
    request.counts = false;
  }
  return results;
}

// The same for the values of a dynamic circuit.
void add_values_of_cones(ShotResults& results, const Circuit& circuit, std::span<const double> parameters,
                         ShotRequest& request, const Options& options) {
  const std::optional<ShotParts> cones = ShotParts::cones_if_cheaper(circuit, parameters, request, options);
  if (!cones) return;
  results = estimates_of(*cones, circuit, parameters, request, options);
  request.observables.clear();
}

// The same for counts that no single state gives.
void add_counts_of_parts(ShotResults& results, const Circuit& circuit, std::span<const double> parameters,
                         ShotRequest& request, const Options& options) {
  const std::optional<ShotParts> parts =
      request.counts ? ShotParts::if_narrower(circuit, parameters, request, options) : std::nullopt;
  if (!parts) return;
  ShotResults found = counts_of(*parts, circuit, parameters, request, options);
  results.counts = std::move(found.counts);
  results.backend = found.backend;
  merge_warnings(results.warnings, found.warnings);
  request.counts = false;
}

}  // namespace

ShotResults run_shots(const Circuit& circuit, std::span<const double> parameters, const ShotRequest& request,
                      const Options& options) {
  const ProgressWatch watch = watch_progress(options);
  check_shots(request.shots);
  ShotRequest rest = request;
  ShotResults apart = from_pieces(circuit, parameters, rest, options);
  add_values_of_cones(apart, circuit, parameters, rest, options);
  add_counts_of_parts(apart, circuit, parameters, rest, options);
  const bool has_some = !apart.expectations.empty() || !apart.counts.empty();
  if (has_some && !rest.counts && rest.observables.empty()) return apart;
  ShotResults results = run_whole_shots(circuit, parameters, rest, options);
  if (!apart.expectations.empty()) results.expectations = std::move(apart.expectations);
  if (!apart.counts.empty()) results.counts = std::move(apart.counts);
  merge_warnings(results.warnings, apart.warnings);
  return results;
}

}  // namespace ketwarp
