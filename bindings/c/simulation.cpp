// States, objectives, batches and shots.
#include <algorithm>
#include <iterator>

#include "bindings/c/arguments.hpp"

using namespace ketwarp;
using namespace ketwarp::c;

namespace {

// The tables that every call on a batch has.
struct BatchCall {
  BatchCall(kw_batch* handle, const double* given, int64_t rows, int64_t parameter_count,
            int64_t observable_count, double* results)
      : batch(handle, "batch") {
    require_count(parameter_count, "parameter_count", batch->parameter_count());
    require_count(observable_count, "observable_count", batch->observable_count());
    points = list(given, table_size(rows, parameter_count), "points");
    values = list(results, table_size(rows, observable_count), "values");
  }

  Held<kw_batch> batch;
  std::span<const double> points;
  std::span<double> values;
};

}  // namespace

kw_status kw_state_create(int32_t qubits, const char* options, kw_state** state) {
  return made(state, [&] { return State(qubits, Settings(options).finish_simulation()); });
}

kw_status kw_state_simulate(const kw_circuit* circuit, const double* parameters, int64_t parameter_count,
                            const char* options, kw_state** state) {
  return made(state, [&] {
    return simulate(copy_of(circuit, "circuit"), parameter_list(parameters, parameter_count),
                    Settings(options).finish_simulation());
  });
}

kw_status kw_state_qubits(const kw_state* state, int32_t* qubits) {
  return computed(qubits, "qubits", [&] { return Held(state, "state")->qubits(); });
}

kw_status kw_state_reset(kw_state* state) {
  return guarded([&] { Held(state, "state")->reset(); });
}

kw_status kw_state_assign(kw_state* state, const double* amplitudes, int64_t count) {
  return guarded([&] { Held(state, "state")->assign(complex_list(amplitudes, count, "amplitudes")); });
}

kw_status kw_state_apply(kw_state* state, const kw_circuit* circuit, const double* parameters,
                         int64_t parameter_count) {
  return guarded([&] {
    const Circuit gates = copy_of(circuit, "circuit");
    Held(state, "state")->apply(gates, parameter_list(parameters, parameter_count));
  });
}

kw_status kw_state_expectation(const kw_state* state, const kw_observable* observable, double* value) {
  return computed(value, "value", [&] {
    const PauliSum sum = copy_of(observable, "observable").sum;
    return Held(state, "state")->expectation(sum);
  });
}

kw_status kw_state_expectations(const kw_state* state, const kw_observable* const* observables,
                                double* values, int64_t count) {
  return guarded([&] {
    const std::vector<PauliSum> sums = observable_list(observables, count);
    const auto results = list(values, count, "values");
    std::ranges::copy(Held(state, "state")->expectations(sums), results.begin());
  });
}

kw_status kw_state_probabilities(const kw_state* state, const int32_t* qubits, int64_t qubit_count,
                                 double* probabilities, int64_t count) {
  return guarded([&] {
    constexpr int64_t kMostInOutcome = 62;
    const auto chosen_qubits = list(qubits, qubit_count, "qubits", kMostInOutcome);
    require_count(count, "count", std::size_t{1} << chosen_qubits.size());
    const auto results = list(probabilities, count, "probabilities");
    std::ranges::copy(Held(state, "state")->probabilities(chosen_qubits), results.begin());
  });
}

kw_status kw_state_amplitudes(const kw_state* state, const uint64_t* indices, double* amplitudes,
                              int64_t count) {
  return guarded([&] {
    const auto results = complex_list(amplitudes, count, "amplitudes");
    std::ranges::copy(Held(state, "state")->amplitudes(list(indices, count, "indices")), results.begin());
  });
}

kw_status kw_state_likeliest(const kw_state* state, uint64_t* indices, double* probabilities, int64_t count) {
  return guarded([&] {
    const Held held(state, "state");
    const auto found = list(indices, count, "indices", int64_t{1} << held->qubits());
    const auto chances = list(probabilities, count, "probabilities");
    const std::vector<BasisProbability> states = held->likeliest(found.size());
    std::ranges::transform(states, found.begin(), &BasisProbability::index);
    std::ranges::transform(states, chances.begin(), &BasisProbability::probability);
  });
}

kw_status kw_state_sample(const kw_state* state, uint64_t seed, uint64_t* indices, int64_t shots) {
  return guarded([&] {
    const auto results = list(indices, shots, "indices");
    std::ranges::copy(Held(state, "state")->sample(results.size(), seed), results.begin());
  });
}

kw_status kw_state_view(kw_state* state, kw_array** view) {
  return made(view, [&] { return Held(state, "state")->view(); });
}

kw_status kw_objective_create(const kw_circuit* circuit, const kw_observable* observable,
                              const kw_noise* noise, const char* options, kw_objective** objective) {
  return made(objective, [&] {
    Settings settings(options);
    const EvaluationOptions use = objective_use(settings, noise);
    return Objective(copy_of(circuit, "circuit"), copy_of(observable, "observable").sum,
                     settings.finish_simulation(), use);
  });
}

kw_status kw_objective_value(kw_objective* objective, const double* parameters, int64_t parameter_count,
                             double* value, double* standard_error) {
  return computed(value, "value", [&] {
    const Estimate found =
        Held(objective, "objective")->estimate(parameter_list(parameters, parameter_count));
    if (standard_error != nullptr) *standard_error = found.standard_error;
    return found.value;
  });
}

kw_status kw_objective_gradient(kw_objective* objective, const double* parameters, int64_t parameter_count,
                                double* value, double* gradient) {
  return computed(value, "value", [&] {
    const Held held(objective, "objective");
    require_count(parameter_count, "parameter_count", held->parameter_count());
    return held->value_and_gradient(parameter_list(parameters, parameter_count),
                                    list(gradient, parameter_count, "gradient"));
  });
}

kw_status kw_objective_reseed(kw_objective* objective, uint64_t seed) {
  return guarded([&] { Held(objective, "objective")->reseed(seed); });
}

kw_status kw_batch_create(const kw_circuit* circuit, const kw_observable* const* observables,
                          int64_t observable_count, int64_t usual_rows, const kw_noise* noise,
                          const char* options, kw_batch** batch) {
  return made(batch, [&] {
    Settings settings(options);
    const EvaluationOptions use = objective_use(settings, noise);
    return Batch(copy_of(circuit, "circuit"), observable_list(observables, observable_count),
                 checked_count(usual_rows, "usual_rows"), settings.finish_simulation(), use);
  });
}

kw_status kw_batch_values(kw_batch* batch, const double* points, int64_t rows, int64_t parameter_count,
                          int64_t observable_count, double* values, double* standard_errors) {
  return guarded([&] {
    const BatchCall call(batch, points, rows, parameter_count, observable_count, values);
    const int64_t errors = standard_errors == nullptr ? 0 : std::ssize(call.values);
    call.batch->values(call.points, call.values, list(standard_errors, errors, "standard_errors"));
  });
}

kw_status kw_batch_jacobians(kw_batch* batch, const double* points, int64_t rows, int64_t parameter_count,
                             int64_t observable_count, double* values, double* jacobians) {
  return guarded([&] {
    const BatchCall call(batch, points, rows, parameter_count, observable_count, values);
    call.batch->jacobians(call.points, call.values,
                          list(jacobians, table_size(rows, observable_count * parameter_count), "jacobians"));
  });
}

kw_status kw_batch_vector_jacobian_products(kw_batch* batch, const double* points, int64_t rows,
                                            int64_t parameter_count, int64_t observable_count,
                                            const double* weights, double* values, double* products) {
  return guarded([&] {
    const BatchCall call(batch, points, rows, parameter_count, observable_count, values);
    call.batch->vector_jacobian_products(call.points, list(weights, std::ssize(call.values), "weights"),
                                         call.values, list(products, std::ssize(call.points), "products"));
  });
}

kw_status kw_batch_reseed(kw_batch* batch, uint64_t seed) {
  return guarded([&] { Held(batch, "batch")->reseed(seed); });
}

kw_status kw_shots_run(const kw_circuit* circuit, const double* parameters, int64_t parameter_count,
                       const kw_observable* const* observables, int64_t observable_count,
                       const kw_noise* noise, const kw_array* initial_state, const char* options,
                       kw_shots** shots) {
  return made(shots, [&] {
    Settings settings(options);
    ShotRequest request = {.shots = settings.number("shots", ShotRequest().shots),
                           .seed = settings.number("seed", 0),
                           .counts = settings.is_wanted("counts"),
                           .observables = observable_list(observables, observable_count),
                           .noise = noise_or_none(noise),
                           .method = noise_method(settings)};
    if (initial_state != nullptr) request.initial_state = copy_of(initial_state, "initial_state");
    Shots run = {run_shots(copy_of(circuit, "circuit"), parameter_list(parameters, parameter_count), request,
                           settings.finish_simulation())};
    run.outcomes.assign(run.results.counts.begin(), run.results.counts.end());
    run.results.counts.clear();
    return run;
  });
}

kw_status kw_shots_outcome_count(const kw_shots* shots, int64_t* count) {
  return computed(count, "count", [&] { return Held(shots, "shots")->outcomes.size(); });
}

kw_status kw_shots_outcome(const kw_shots* shots, int64_t index, int64_t* times, char* text, int64_t capacity,
                           int64_t* length) {
  return computed(times, "times", [&] {
    const Held held(shots, "shots");
    const auto& [key, count] = held->outcomes[checked_index(index, held->outcomes.size(), "outcomes")];
    give_text(key, text, capacity, length);
    return count;
  });
}

kw_status kw_shots_expectations(const kw_shots* shots, double* values, double* standard_errors,
                                int64_t observable_count) {
  return guarded([&] {
    const Held held(shots, "shots");
    const std::vector<Estimate>& means = held->results.expectations;
    require_count(observable_count, "observable_count", means.size());
    std::ranges::transform(means, list(values, observable_count, "values").begin(), &Estimate::value);
    if (standard_errors != nullptr) std::ranges::transform(means, standard_errors, &Estimate::standard_error);
  });
}
