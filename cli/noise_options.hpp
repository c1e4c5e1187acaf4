// --noise and --method.
#pragma once

#include <ketwarp/shots.hpp>

#include "cli/command.hpp"
#include "cli/inputs.hpp"

namespace ketwarp::cli {

[[nodiscard]] inline OptionSpec noise_option() { return {"--noise", "FILE", "A noise model, in JSON"}; }

[[nodiscard]] inline OptionSpec noise_method_option() {
  return {"--method", "NAME", "For noise: trajectories (default) or density"};
}

// Empty without the option.
[[nodiscard]] inline NoiseModel read_noise(const Arguments& arguments) {
  if (!arguments.has("--noise")) return {};
  const std::string& path = arguments.text("--noise");
  return parse_noise_model(read_text(path), path);
}

[[nodiscard]] inline NoiseMethod read_noise_method(const Arguments& arguments) {
  return arguments.choice<NoiseMethod>(
      "--method", {{"trajectories", NoiseMethod::trajectories}, {"density", NoiseMethod::density}});
}

// Also settles the number of trajectories, so that `use` has shots whenever its values are sampled.
inline void read_noise_into(ObjectiveUse& use, const Arguments& arguments, const Circuit& circuit) {
  use.noise = read_noise(arguments);
  use.noise_method = read_noise_method(arguments);
  if (use.noise_method == NoiseMethod::density) {
    if (use.shots != 0) refuse("--method density gives exact values, so it cannot be used with --shots");
  } else if (use.shots == 0 && has_channels(circuit, use.noise)) {
    use.shots = ShotRequest().shots;
  }
}

}  // namespace ketwarp::cli
