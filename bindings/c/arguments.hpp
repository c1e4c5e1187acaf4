// Arguments that many functions take.
#pragma once

#include "bindings/c/objects.hpp"
#include "bindings/c/settings.hpp"

namespace ketwarp::c {

inline std::span<const double> parameter_list(const double* parameters, int64_t count) {
  return list(parameters, count, "parameters");
}

inline std::vector<PauliSum> observable_list(const kw_observable* const* observables, int64_t count) {
  std::vector<PauliSum> copies;
  // NOLINTNEXTLINE(performance-inefficient-vector-operation): the count may be wrong.
  for (const kw_observable* observable : list(observables, count, "observables"))
    copies.push_back(copy_of(observable, "observables").sum);
  return copies;
}

inline NoiseModel noise_or_none(const kw_noise* noise) {
  return noise == nullptr ? NoiseModel() : copy_of(noise, "noise");
}

inline NoiseMethod noise_method(Settings& settings) { return settings.choice("method", kNoiseMethods); }

inline EvaluationOptions objective_use(Settings& settings, const kw_noise* noise) {
  return {.gradient = settings.is_wanted("gradient"),
          .evaluations = settings.number("evaluations", EvaluationOptions().evaluations),
          .differentiation = settings.choice<Differentiation>(
              "differentiation",
              {{"auto", Differentiation::automatic}, {"shift", Differentiation::parameter_shift}}),
          .shots = settings.number("shots", 0, kMaxShots),
          .seed = settings.number("seed", 0),
          .noise = noise_or_none(noise),
          .noise_method = noise_method(settings)};
}

}  // namespace ketwarp::c
