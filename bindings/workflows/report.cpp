#include "bindings/workflows/report.hpp"

#include <functional>
#include <utility>

#include <fmt/core.h>

namespace ketwarp::bindings {
namespace {

template <class Item, class Read>
std::vector<double> column(const std::vector<Item>& items, const Read& read) {
  std::vector<double> values;
  values.reserve(items.size());
  for (const Item& item : items) values.push_back(static_cast<double>(std::invoke(read, item)));
  return values;
}

Table table_of(const std::vector<std::vector<double>>& rows) {
  Table table = {{}, {rows.size(), rows.empty() ? 0 : rows.front().size()}};
  for (const std::vector<double>& row : rows) table.values.insert(table.values.end(), row.begin(), row.end());
  return table;
}

void set_ending(Report& report, StopReason reason, std::uint64_t iterations, std::uint64_t evaluations) {
  report.set("converged", reason == StopReason::converged);
  report.set("stop_reason", to_string(reason));
  report.set("iterations", iterations);
  report.set("evaluations", evaluations);
}

void set_spin_order(Report& report, const ElectronSector& sector) {
  if (sector.spin_order)
    report.set("spin_order", kSpinOrders[static_cast<std::size_t>(*sector.spin_order)].name);
}

}  // namespace

Report::Report(Backend where, Space space, std::vector<std::string> warned)
    : backend(where), warnings(std::move(warned)) {
  set("backend", to_string(backend));
  set("space", to_string(space));
}

Report report_of(const VqeResult& found, const VqeProblem& problem) {
  Report report(found.backend, found.space, found.warnings);
  report.set("energy", found.energy);
  report.set("standard_error", found.standard_error);
  report.set("parameters", found.parameters);
  report.set("optimizer", to_string(found.optimizer));
  set_ending(report, found.reason, found.iterations, found.evaluations);
  report.set("best_start", found.start);
  report.set("start_energies", found.start_energies);
  report.set("lower_energies", found.lower_energies);
  report.set("electrons", found.electrons.electrons);
  report.set_if_known("spin_z", found.electrons.spin_z);
  report.set_if_known("spin_squared", found.electrons.spin_squared);
  report.set_if_known("largest_derivative", found.largest_derivative);
  report.set_if_known("exact_energy", found.exact_energy);
  report.set_if_known("pool_norm", found.pool_norm);
  report.set_if_known("seed", found.seed);
  set_spin_order(report, problem.sector);
  if (problem.reference) {
    const std::vector<int>& occupied = problem.reference->occupied;
    report.set("reference", Field(std::vector<std::uint64_t>(occupied.begin(), occupied.end())));
    report.set("reference_energy", problem.reference->energy);
  }
  return report;
}

Report report_of(const QaoaResult& found, const QaoaRequest& request) {
  Report report(found.backend, found.space, found.warnings);
  const auto bits = [&](std::uint64_t string) {
    return Field(fmt::format("{:0{}b}", string, request.problem.qubits));
  };
  const QaoaStage& last = found.stages.back();
  report.set("parameters", last.parameters);
  report.set("expected", last.expected);
  report.set("cvar", last.cvar);
  if (found.has_strings) {
    report.set("optimal_probability", last.optimum_probability);
    report.set("optimal", found.optimum);
    report.set("optimal_bits", bits(found.optimum_bits));
    report.set("best", found.best_sampled);
    report.set("best_bits", bits(found.best_bits));
  }
  report.set("expected_by_depth", column(found.stages, &QaoaStage::expected));
  report.set("seed", request.settings.seed);
  std::uint64_t iterations = 0;
  std::uint64_t evaluations = 0;
  for (const QaoaStage& stage : found.stages) {
    iterations += stage.iterations;
    evaluations += stage.evaluations;
  }
  set_ending(report, last.reason, iterations, evaluations);
  const QaoaLandscape& landscape = found.landscape;
  report.set("gammas", landscape.gammas);
  report.set("betas", landscape.betas);
  report.set("landscape", Table{landscape.values, {landscape.gammas.size(), landscape.betas.size()}});
  return report;
}

Report report_of(const ExactResult& found, const ExactRequest& request) {
  const Eigenstate& lowest = found.levels.front();
  Report report(lowest.state.backend(), lowest.state.space(), found.warnings);
  report.set("energy", lowest.energy);
  report.set("converged", found.converged);
  report.set("seed", request.search.seed);
  report.set("energies", column(found.levels, &Eigenstate::energy));
  report.set("residuals", column(found.levels, &Eigenstate::residual));
  report.set("products", column(found.levels, &Eigenstate::products));
  report.set("levels_converged", column(found.levels, &Eigenstate::converged));
  if (lowest.spin_squared)
    report.set("spins_squared",
               column(found.levels, [](const Eigenstate& level) { return level.spin_squared.value_or(0); }));
  set_spin_order(report, found.sector);
  return report;
}

Report report_of(const TimeSeries& found, const TimeSeriesOptions& settings) {
  Report report(found.backend, found.space, found.warnings);
  report.set("times", found.times);
  report.set("expectations", table_of(found.expectations));
  if (settings.trotter_order != 0) {
    report.set("energy_drift", found.energy_drift);
  } else {
    report.set("tolerance", found.tolerance);
    report.set("products", found.products);
  }
  return report;
}

Report report_of(const RunResult& found) {
  Report report(found.backend, found.space, found.warnings);
  std::vector<std::string> outcomes;
  std::vector<std::uint64_t> counts;
  for (const auto& [key, count] : found.counts.value_or(Counts())) {
    outcomes.push_back(key);
    counts.push_back(count);
  }
  report.set("outcomes", Field(std::move(outcomes)));
  report.set("counts", Field(std::move(counts)));
  const std::vector<BasisProbability> likeliest = found.likeliest.value_or(std::vector<BasisProbability>());
  std::vector<std::uint64_t> indices(likeliest.size());
  std::ranges::transform(likeliest, indices.begin(), &BasisProbability::index);
  report.set("indices", Field(std::move(indices)));
  report.set("probabilities", column(likeliest, &BasisProbability::probability));
  Table amplitudes = {{}, {found.amplitudes.size(), 2}};
  for (const std::complex<double> z : found.amplitudes)
    amplitudes.values.insert(amplitudes.values.end(), {z.real(), z.imag()});
  report.set("amplitudes", std::move(amplitudes));
  report.set("expectations", found.expectations);
  report.set("standard_errors", found.standard_errors.empty() ? std::vector<double>(found.expectations.size())
                                                              : found.standard_errors);
  report.set("shots", found.shots);
  report.set_if_known("seed", found.seed);
  return report;
}

Report report_of(const SchmidtSpectra& found, const EntropyRequest& request) {
  Report report(found.backend, Space::full, found.warnings);
  std::vector<std::vector<double>> renyi;
  renyi.reserve(found.spectra.size());
  for (const SchmidtSpectrum& spectrum : found.spectra)
    renyi.push_back(column(request.orders, [&](double order) { return renyi_entropy(spectrum, order); }));
  report.set("entropies", column(found.spectra, von_neumann_entropy));
  report.set("renyi", table_of(renyi));
  report.set("resolutions", column(found.spectra, &SchmidtSpectrum::resolution));
  if (!request.parts.empty()) report.set("schmidt", found.spectra.front().values);
  return report;
}

Report report_of(const Verification& found, std::optional<double> tolerance) {
  Report report(found.backend, found.space, found.warnings);
  report.set("agrees", found.max_error <= tolerance.value_or(found.tolerance));
  report.set("tolerance", tolerance.value_or(found.tolerance));
  report.set("max_error", found.max_error);
  report.set("state_error", found.state_error);
  report.set("fidelity", found.fidelity);
  report.set_if_known("value_error", found.value_error);
  report.set_if_known("gradient_error", found.gradient_error);
  return report;
}

Report report_of(const PlanSummary& found) {
  Report report(found.backend, found.space, {});
  report.set("active_qubits", static_cast<std::uint64_t>(found.active_qubits));
  report.set("gates", found.gates);
  report.set("passes", found.passes);
  report.set("bytes", found.bytes);
  report.set("estimated_seconds", found.estimated_seconds);
  report.set("space_note", Field(found.space_note));
  report.set("parts", found.parts);
  report.set("cones", found.cones);
  report.set("widest_qubits", static_cast<std::uint64_t>(found.widest_qubits));
  report.set("widest", Field(found.widest));
  report.set("one_shot", found.is_one_shot);
  report.set("partial", found.is_partial);
  report.set("exchanges", found.exchanges);
  report.set("bytes_sent", found.bytes_sent);
  return report;
}

}  // namespace ketwarp::bindings
