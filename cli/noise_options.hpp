// --noise and --method.
#pragma once

#include <ketwarp/noise.hpp>

#include "cli/command.hpp"
#include "cli/inputs.hpp"

namespace ketwarp::cli {

[[nodiscard]] inline OptionSpec noise_option() { return {"--noise", "FILE", "A noise model, in JSON"}; }

[[nodiscard]] inline OptionSpec noise_method_option() {
  return {"--method", "NAME", "For noise: " + names_of(kNoiseMethods)};
}

// Empty without the option.
[[nodiscard]] inline NoiseModel read_noise(const Arguments& arguments) {
  if (!arguments.has("--noise")) return {};
  const std::string& path = arguments.text("--noise");
  return parse_noise_model(read_text(path), path);
}

[[nodiscard]] inline NoiseMethod read_noise_method(const Arguments& arguments) {
  return arguments.choice("--method", kNoiseMethods);
}

}  // namespace ketwarp::cli
