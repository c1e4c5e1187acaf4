// Each command in one call.
#include <algorithm>

#include "bindings/c/arguments.hpp"

using namespace ketwarp;
using namespace ketwarp::bindings;
using namespace ketwarp::c;

namespace {

// Returns the sum of the terms that have no formula.
Hamiltonian read_terms(const kw_observable* const* terms, const char* const* formulas, int64_t count,
                       std::vector<Drive>& drives) {
  Hamiltonian constant;
  const auto given = list(terms, count, "terms");
  for (std::size_t k = 0; k < given.size(); ++k) {
    const Hamiltonian term = copy_of(given[k], "terms");
    constant.qubits = std::max(constant.qubits, term.qubits);
    if (formulas == nullptr || formulas[k] == nullptr) {
      constant.sum.add(term.sum);
    } else {
      drives.push_back({term.sum, parse_time_function(formulas[k])});
    }
  }
  return constant;
}

std::optional<Circuit> circuit_or_none(const kw_circuit* circuit) {
  return circuit == nullptr ? std::nullopt : std::optional(copy_of(circuit, "circuit"));
}

// A search is cancelled as any call is, but a checkpoint keeps its work.
bool search_goes_on(const SearchPoint& /*point*/) { return !is_cancelled(); }

std::span<const double> rows_of(const double* points, int64_t rows, const Circuit& circuit,
                                std::string_view name) {
  return list(points, table_size(rows, std::ssize(circuit.parameter_names())), name);
}

}  // namespace

kw_status kw_run(const kw_circuit* circuit, const double* parameters, int64_t parameter_count,
                 const kw_observable* const* observables, int64_t observable_count, const kw_noise* noise,
                 const char* options, kw_result** result) {
  return made(result, [&] {
    Settings settings(options);
    RunRequest request = read_run(settings);
    request.observables = observable_list(observables, observable_count);
    request.method = noise_method(settings);
    if (noise != nullptr) request.noise = noise_or_none(noise);
    return Result{
        report_of(run_circuit(copy_of(circuit, "circuit"), parameter_list(parameters, parameter_count),
                              request, settings.finish_simulation()))};
  });
}

kw_status kw_verify(const kw_circuit* circuit, const double* parameters, int64_t parameter_count,
                    const kw_observable* const* observables, int64_t observable_count, const char* options,
                    kw_result** result) {
  return made(result, [&] {
    Settings settings(options);
    std::optional<double> tolerance;
    settings.read("tolerance", tolerance);
    const std::vector<PauliSum> sums = observable_list(observables, observable_count);
    return Result{report_of(verify(copy_of(circuit, "circuit"), parameter_list(parameters, parameter_count),
                                   sums, settings.finish_simulation()),
                            tolerance)};
  });
}

kw_status kw_gradient(const kw_circuit* circuit, const double* parameters, int64_t parameter_count,
                      const kw_observable* observable, const kw_noise* noise, const char* options,
                      kw_result** result) {
  return made(result, [&] {
    Settings settings(options);
    EvaluationOptions use = objective_use(settings, noise);
    use.evaluations = 1;
    Objective objective(copy_of(circuit, "circuit"), copy_of(observable, "observable").sum,
                        settings.finish_simulation(), use);
    std::vector<double> gradient(objective.parameter_count());
    const double value = objective.value_and_gradient(parameter_list(parameters, parameter_count), gradient);
    Result found = {{objective.backend(), objective.space(), objective.warnings()}};
    found.report.set("value", value);
    found.report.set("gradient", gradient);
    return found;
  });
}

kw_status kw_sweep(const kw_circuit* circuit, const double* points, int64_t rows,
                   const kw_observable* const* observables, int64_t observable_count, const kw_noise* noise,
                   const char* options, kw_result** result) {
  return made(result, [&] {
    Settings settings(options);
    EvaluationOptions use = objective_use(settings, noise);
    use.evaluations = 1;
    use.gradient = false;
    settings.read("derivatives", use.gradient);
    const Circuit gates = copy_of(circuit, "circuit");
    const std::span<const double> table = rows_of(points, rows, gates, "points");
    const std::size_t count = checked_count(rows, "rows", INT32_MAX / 4);
    Batch batch(gates, observable_list(observables, observable_count), count, settings.finish_simulation(),
                use);
    Table values = {std::vector<double>(count * batch.observable_count()), {count, batch.observable_count()}};
    Table errors = values;
    Table gradients = {std::vector<double>(use.gradient ? values.values.size() * batch.parameter_count() : 0),
                       {count, batch.observable_count(), batch.parameter_count()}};
    if (use.gradient) batch.jacobians(table, values.values, gradients.values);
    if (!use.gradient || batch.is_sampled()) batch.values(table, values.values, errors.values);
    Result found = {{batch.backend(), batch.space(), batch.warnings()}};
    found.report.set("expectations", std::move(values));
    found.report.set("standard_errors", std::move(errors));
    if (use.gradient) found.report.set("gradients", std::move(gradients));
    return found;
  });
}

kw_status kw_kernel(const kw_circuit* circuit, const double* data, int64_t rows, const double* against,
                    int64_t against_rows, const char* options, kw_result** result) {
  return made(result, [&] {
    const Circuit gates = copy_of(circuit, "circuit");
    const FidelityKernel kernel = fidelity_kernel(gates, rows_of(data, rows, gates, "data"),
                                                  rows_of(against, against_rows, gates, "against"),
                                                  Settings(options).finish_simulation());
    const auto* const entries = static_cast<const double*>(kernel.matrix.data());
    Result found = {{kernel.backend, Space::full, kernel.warnings}};
    found.report.set("kernel", std::vector(entries, entries + kernel.matrix.size()));
    return found;
  });
}

kw_status kw_vqe(const kw_observable* hamiltonian, const kw_circuit* circuit, const kw_noise* noise,
                 const kw_result* start, const kw_state* const* orthogonal_to, int64_t state_count,
                 const char* options, kw_result** result) {
  return made(result, [&] {
    Settings settings(options);
    VqeRequest request(settings);
    VqeOptions& asked = request.settings;
    asked.evaluation = objective_use(settings, noise);
    asked.search.callback = search_goes_on;
    settings.read("start", asked.start);
    Interval bounds;
    settings.read("lower", bounds.lower);
    settings.read("upper", bounds.upper);
    if (bounds.lower != Interval().lower || bounds.upper != Interval().upper) asked.search.bounds = {bounds};
    const Options where = settings.finish_simulation();
    if (start != nullptr) {
      const Held earlier(start, "start");
      if (!earlier->circuit) refuse("start", "is no result of a search");
      const std::vector<double>& values = std::get<Table>(earlier->report.fields.at("parameters")).values;
      asked.named_start.emplace();
      for (std::size_t k = 0; k < values.size(); ++k)
        (*asked.named_start)[earlier->circuit->parameter_names()[k]] = values[k];
    }
    std::vector<State> lower;
    // NOLINTNEXTLINE(performance-inefficient-vector-operation): the count may be wrong.
    for (const kw_state* state : list(orthogonal_to, state_count, "orthogonal_to"))
      lower.push_back(Held(state, "orthogonal_to")->copy());
    for (const State& state : lower) asked.orthogonal_to.push_back(&state);
    const VqeProblem problem = request.problem(copy_of(hamiltonian, "hamiltonian"), circuit_or_none(circuit));
    const VqeResult found = request.run(problem, where);
    detail::ask_progress(where.progress, 1);
    return Result{report_of(found, problem), found.circuit, where};
  });
}

kw_status kw_qaoa(const kw_observable* cost, const char* options, kw_result** result) {
  return made(result, [&] {
    Settings settings(options);
    const Hamiltonian given = copy_of(cost, "cost");
    QaoaRequest request(settings, {.cost = given.sum, .qubits = std::max(given.qubits, 1)});
    request.settings.search.callback = search_goes_on;
    const Options where = settings.finish_simulation();
    const QaoaResult found = request.run(where);
    detail::ask_progress(where.progress, 1);
    return Result{report_of(found, request),
                  qaoa_circuit(request.problem, static_cast<int>(found.stages.size())), where};
  });
}

kw_status kw_exact(const kw_observable* hamiltonian, const char* options, kw_result** result) {
  return made(result, [&] {
    Settings settings(options);
    const ExactRequest request(settings);
    ExactResult levels = exact(copy_of(hamiltonian, "hamiltonian"), request.sector, request.search,
                               settings.finish_simulation());
    Result found = {report_of(levels, request)};
    for (Eigenstate& level : levels.levels) found.states.push_back(std::move(level.state));
    return found;
  });
}

kw_status kw_evolve(const kw_circuit* circuit, const kw_observable* const* terms, const char* const* formulas,
                    int64_t term_count, double time, const kw_observable* const* observables,
                    int64_t observable_count, const char* options, kw_result** result) {
  return made(result, [&] {
    Settings settings(options);
    TimeSeriesOptions asked = read_time_series(settings);
    std::vector<double> parameters;
    settings.read("parameters", parameters);
    asked.observables = observable_list(observables, observable_count);
    const Hamiltonian constant = read_terms(terms, formulas, term_count, asked.drives);
    const Circuit start = circuit_or_none(circuit).value_or(empty_circuit_for(constant, asked));
    return Result{
        report_of(evolve(start, parameters, constant.sum, time, asked, settings.finish_simulation()), asked)};
  });
}

kw_status kw_state_evolve(kw_state* state, const kw_observable* const* terms, const char* const* formulas,
                          int64_t term_count, double time, const char* options) {
  return guarded([&] {
    Settings settings(options);
    EvolutionOptions asked = read_evolution(settings);
    settings.finish();
    const Hamiltonian constant = read_terms(terms, formulas, term_count, asked.drives);
    evolve(*Held(state, "state"), constant.sum, time, asked);
  });
}

kw_status kw_entropy(const kw_circuit* circuit, const double* parameters, int64_t parameter_count,
                     const char* options, kw_result** result) {
  return made(result, [&] {
    Settings settings(options);
    const EntropyRequest request(settings);
    return Result{
        report_of(schmidt_spectra(copy_of(circuit, "circuit"), parameter_list(parameters, parameter_count),
                                  request.parts, request.method, settings.finish_simulation()),
                  request)};
  });
}

kw_status kw_plan(const kw_circuit* circuit, const kw_observable* const* observables,
                  int64_t observable_count, const char* options, kw_result** result) {
  return made(result, [&] {
    Settings settings(options);
    const Cluster cluster = read_cluster(settings);
    return Result{report_of(summarize(copy_of(circuit, "circuit"), settings.finish_simulation(), cluster,
                                      observable_list(observables, observable_count)))};
  });
}

kw_status kw_state_density_matrices(const kw_state* bra, const kw_state* ket, const char* options,
                                    kw_array** one, kw_array** two) {
  const auto work = [&] {
    Settings settings(options);
    const DensityOptions asked = read_density(settings);
    settings.finish();
    const std::optional<State> other =
        bra == nullptr ? std::nullopt : std::optional(Held(bra, "bra")->copy());
    const Held held(ket, "ket");
    const DensityMatrices found = density_matrices(other ? *other : *held, *held, asked);
    give_arrays<2>({{one, found.one}, {two, found.two}});
  };
  return guarded(work, one, two);
}
