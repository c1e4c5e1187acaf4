#include "cli/estimation.hpp"

#include <fmt/core.h>

#include <ketwarp/shots.hpp>

#include "cli/noise_options.hpp"
#include "cli/table.hpp"

namespace ketwarp::cli {
namespace {

// Also settles the number of trajectories, so that `use` has shots whenever its values are sampled.
void read_noise_into(ObjectiveUse& use, const Arguments& arguments, const Circuit& circuit) {
  use.noise = read_noise(arguments);
  use.noise_method = read_noise_method(arguments);
  if (use.noise_method == NoiseMethod::density) {
    if (use.shots != 0) refuse("--method density gives exact values, so it cannot be used with --shots");
  } else if (use.shots == 0 && has_channels(circuit, use.noise)) {
    use.shots = ShotRequest().shots;
  }
}

}  // namespace

Command with_estimation_options(Command command) {
  command.options.insert(
      command.options.end(),
      {{"--gradient", "METHOD", "adjoint (default where values are exact) or parameter-shift"},
       {"--shots", "N", "Sample each value, with N shots for each group of terms"},
       noise_option(),
       noise_method_option()});
  return command;
}

ObjectiveUse read_estimation(const Arguments& arguments, const Circuit& circuit) {
  ObjectiveUse use = {.differentiation = arguments.choice<Differentiation>(
                          "--gradient", {{"adjoint", Differentiation::automatic},
                                         {"parameter-shift", Differentiation::parameter_shift}}),
                      .shots = arguments.integer("--shots", 1, kMaxShots).value_or(0)};
  read_noise_into(use, arguments, circuit);
  if (arguments.has("--gradient") && use.differentiation == Differentiation::automatic) {
    if (has_channels(circuit, use.noise)) refuse("--gradient adjoint cannot undo noise; use parameter-shift");
    if (is_sampled(use)) refuse("--gradient adjoint needs exact values, so it cannot be used with --shots");
  }
  return use;
}

bool is_sampled(const ObjectiveUse& use) { return use.shots > 0; }

std::string format_estimate(const Estimate& estimate, bool is_sampled) {
  if (!is_sampled) return format_value(estimate.value);
  return fmt::format("{} +/- {:.2e}", format_value(estimate.value), estimate.standard_error);
}

}  // namespace ketwarp::cli
