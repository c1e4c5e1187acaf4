#include "cli/estimation.hpp"

#include <fmt/core.h>

#include <ketwarp/shots.hpp>

#include "cli/noise_options.hpp"
#include "cli/table.hpp"

namespace ketwarp::cli {

Command with_estimation_options(Command command) {
  command.options.insert(
      command.options.end(),
      {{"--gradient", "METHOD", "adjoint (default, unless --shots samples bits) or parameter-shift"},
       {"--shots", "N", "Sample each value, with N shots for each group of terms"},
       noise_option(),
       noise_method_option()});
  return command;
}

EvaluationOptions read_estimation(const Arguments& arguments, const Circuit& circuit) {
  EvaluationOptions use = {.differentiation = arguments.choice<Differentiation>(
                               "--gradient", {{"adjoint", Differentiation::automatic},
                                              {"parameter-shift", Differentiation::parameter_shift}}),
                           .shots = arguments.integer("--shots", 1, kMaxShots).value_or(0)};
  use.noise = read_noise(arguments);
  use.noise_method = read_noise_method(arguments);
  if (use.noise_method == NoiseMethod::density && use.shots != 0)
    refuse("--method density gives exact values, so it cannot be used with --shots");
  use.shots = shots_for(circuit, use);
  if (arguments.has("--gradient") && use.differentiation == Differentiation::automatic && is_sampled(use) &&
      !has_channels(circuit, use.noise))
    refuse("--gradient adjoint needs exact values, so it cannot be used with --shots");
  return use;
}

bool is_sampled(const EvaluationOptions& use) { return use.shots > 0; }

std::string format_estimate(const Estimate& estimate, bool is_sampled) {
  if (!is_sampled) return format_value(estimate.value);
  return fmt::format("{} +/- {:.2e}", format_value(estimate.value), estimate.standard_error);
}

}  // namespace ketwarp::cli
