#include "cli/estimation.hpp"

#include <fmt/core.h>

#include "cli/table.hpp"

namespace ketwarp::cli {
namespace {

constexpr std::uint64_t kMostShots = 1'000'000'000'000;

}  // namespace

Command with_estimation_options(Command command) {
  command.options.insert(
      command.options.end(),
      {{"--gradient", "METHOD", "adjoint (default where values are exact) or parameter-shift"},
       {"--shots", "N", "Sample each value, with N shots for each group of terms"}});
  return command;
}

ObjectiveUse read_estimation(const Arguments& arguments) {
  const ObjectiveUse use = {.differentiation = arguments.choice<Differentiation>(
                                "--gradient", {{"adjoint", Differentiation::automatic},
                                               {"parameter-shift", Differentiation::parameter_shift}}),
                            .shots = arguments.integer("--shots", 1, kMostShots).value_or(0)};
  if (arguments.has("--gradient") && use.differentiation == Differentiation::automatic && is_sampled(use)) {
    refuse("--gradient adjoint needs exact values, so it cannot be used with --shots");
  }
  return use;
}

bool is_sampled(const ObjectiveUse& use) { return use.shots > 0; }

void identify_estimation(Checkpoint& checkpoint, const ObjectiveUse& use) {
  checkpoint.identify("number of shots", std::to_string(use.shots));
  if (!use.noise.empty()) checkpoint.identify("noise model", use.noise);
  if (use.noise_method == NoiseMethod::density) checkpoint.identify("method", "density");
}

std::string format_estimate(const Estimate& estimate, bool is_sampled) {
  if (!is_sampled) return format_value(estimate.value);
  return fmt::format("{} +/- {:.2e}", format_value(estimate.value), estimate.standard_error);
}

}  // namespace ketwarp::cli
