#include "algorithms/optimizers/landscape.hpp"

#include <cmath>

#include <fmt/core.h>

#include <ketwarp/batch.hpp>
#include <ketwarp/error.hpp>
#include <ketwarp/hamiltonian.hpp>

#include "algorithms/optimizers/checkpoints/digest.hpp"
#include "simulator/batches/batch_access.hpp"

namespace ketwarp::detail {

using Points = SearchLandscape::Points;
using Table = SearchLandscape::Table;

namespace {

// The names and digests are stored, and so may never change.
ProblemFacts facts_of(const BatchDefinition& batch, double unit) {
  const auto text = [](std::string_view words) { return Digest().text(words).value(); };
  const PauliSum& hamiltonian = batch.observables.front();
  ProblemFacts facts = {
      {"circuit", digest_of(batch.circuit)},
      {"Hamiltonian", digest_of(hamiltonian)},
      {"number of shots", text(std::to_string(batch.use.shots))},
      {"precision", text(batch.options.precision == Precision::complex64 ? "single" : "double")}};
  if (!batch.use.noise.empty()) facts["noise model"] = digest_of(batch.use.noise);
  if (batch.use.noise_method == NoiseMethod::density) facts["method"] = text("density");
  // A digest takes a tiny number for a rounding error.
  if (unit < 1e-8 && std::isnormal(unit)) {
    PauliSum scaled;
    for (const auto& [string, coefficient] : hamiltonian.terms()) {
      if (!string.is_identity()) scaled.add(string, coefficient / unit);
    }
    facts["Hamiltonian's coefficients"] = Digest().word(digest_of(scaled)).number(std::log(unit)).value();
  }
  return facts;
}

void allow_for(Precision precision, SearchLandscape& landscape) {
  landscape.is_coarse = precision == Precision::complex64;
  if (landscape.is_coarse) landscape.rounding = 1e-6;
}

SearchLandscape described(SearchLandscape landscape, const BatchDefinition& batch) {
  landscape.energy_unit = energy_unit(batch.observables.front());
  allow_for(batch.options.precision, landscape);
  landscape.facts = [&batch, unit = landscape.energy_unit] { return facts_of(batch, unit); };
  return landscape;
}

}  // namespace

SearchLandscape landscape_of(const CostFunction& function, std::size_t parameters) {
  if (!function.evaluate || (function.reseed == nullptr) != (function.estimate == nullptr)) {
    throw Error(ErrorKind::invalid_input,
                "a cost function needs `evaluate`, and both or neither of `reseed` and `estimate`");
  }
  const auto row = [parameters](auto table, std::size_t i) {
    return table.subspan(i * parameters, parameters);
  };
  SearchLandscape landscape = {.parameters = parameters,
                               .geometric_tensor = function.geometric_tensor,
                               .reseed = function.reseed,
                               .energy_unit = function.energy_unit};
  allow_for(function.precision, landscape);
  landscape.values = [&function, row](Points points, Table values) {
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = function.evaluate(row(points, i), {});
  };
  if (function.has_gradient) {
    landscape.gradients = [&function, row](Points points, Table values, Table gradients) {
      for (std::size_t i = 0; i < values.size(); ++i) {
        values[i] = function.evaluate(row(points, i), row(gradients, i));
      }
    };
  }
  if (function.estimate) {
    landscape.estimates = [&function, row](Points points, Table values, Table standard_errors) {
      for (std::size_t i = 0; i < values.size(); ++i) {
        const Estimate estimate = function.estimate(row(points, i));
        values[i] = estimate.value;
        standard_errors[i] = estimate.standard_error;
      }
    };
  }
  return landscape;
}

SearchLandscape landscape_of(Batch& batch) {
  if (batch.observable_count() != 1) {
    throw Error(ErrorKind::invalid_input,
                fmt::format("a search needs a batch of one observable, not {}", batch.observable_count()));
  }
  SearchLandscape landscape = {
      .parameters = batch.parameter_count(),
      .values = [&batch](Points points, Table values) { batch.values(points, values); },
      .gradients = std::bind_front(&Batch::jacobians, &batch),
      .geometric_tensor = std::bind_front(&Batch::geometric_tensor, &batch)};
  if (batch.is_sampled()) {
    landscape.reseed = std::bind_front(&Batch::reseed, &batch);
    landscape.estimates = std::bind_front(&Batch::values, &batch);
  }
  return described(std::move(landscape), BatchAccess::definition(batch));
}

SearchLandscape landscape_of(Objective& objective) {
  const auto cost = std::make_shared<CostFunction>(
      CostFunction{.evaluate = std::ref(objective),
                   .geometric_tensor = std::bind_front(&Objective::geometric_tensor, &objective)});
  if (objective.is_sampled()) {
    cost->reseed = std::bind_front(&Objective::reseed, &objective);
    cost->estimate = std::bind_front(&Objective::estimate, &objective);
  }
  SearchLandscape landscape = landscape_of(*cost, objective.parameter_count());
  landscape.function = cost;
  return described(std::move(landscape), BatchAccess::definition(objective));
}

}  // namespace ketwarp::detail
