#include "cli/search/settings.hpp"

#include <algorithm>
#include <limits>
#include <map>

#include <fmt/core.h>

#include "cli/search/search.hpp"

namespace ketwarp::cli {
namespace {

constexpr std::uint64_t kLargestLimit = std::numeric_limits<std::int64_t>::max();

Interval parse_interval(std::string_view text) {
  const std::size_t colon = text.find(':');
  if (colon == std::string_view::npos) refuse(fmt::format("--bounds: '{}' is not LOW:HIGH", text));
  Interval interval;
  if (colon > 0) interval.lower = parse_real("--bounds", text.substr(0, colon));
  if (colon + 1 < text.size()) interval.upper = parse_real("--bounds", text.substr(colon + 1));
  if (interval.lower > interval.upper) refuse(fmt::format("--bounds: in '{}', LOW is above HIGH", text));
  return interval;
}

std::vector<Interval> read_bounds(const Arguments& arguments, const std::vector<std::string>& names) {
  std::map<std::string, Interval> given;  // The empty name stands for all the others.
  for (const std::string& text : arguments.all("--bounds")) {
    const std::size_t equals = text.rfind('=');
    const std::string name = equals == std::string::npos ? "" : text.substr(0, equals);
    if (equals != std::string::npos && std::ranges::count(names, name) == 0) {
      refuse(fmt::format("--bounds: there is no parameter '{}'", name));
    }
    if (!given.emplace(name, parse_interval(std::string_view(text).substr(equals + 1))).second) {
      refuse(fmt::format("--bounds is given twice for {}", name.empty() ? "all parameters" : name));
    }
  }
  if (given.empty()) return {};
  const Interval others = given[""];
  if (given.size() == 1) return {others};
  std::vector<Interval> bounds;
  bounds.reserve(names.size());
  for (const std::string& name : names) bounds.push_back(given.contains(name) ? given[name] : others);
  return bounds;
}

}  // namespace

Command with_search_options(Command command) {
  command.options.insert(
      command.options.end(),
      {{"--optimizer", "NAME", names_of(list_optimizers(), /*first_is_default=*/false)},
       {"--learning-rate", "R", "Or the size of the first steps; not for lbfgs"},
       {"--regularization", "R",
        fmt::format("Of the natural gradient's metric (default {})", MinimizeOptions().regularization)},
       {.name = "--bounds",
        .value = "[NAME=]LOW:HIGH",
        .help = "Of one parameter or all; an end may be left out",
        .repeatable = true},
       {"--tolerance", "T", "When to call it converged (1e-5; 1e-7 for uccsd; 1e-4 in single)"},
       {"--max-iterations", "N",
        fmt::format("Default {}; {} if values are sampled", kMaxIterations, kMaxSampledIterations)},
       {"--max-evaluations", "N", "Stop after the iteration that reaches so many"},
       {"--log", "FILE.csv", "Write a row for each iteration"},
       {"--checkpoint", "FILE", "Save the search as it goes, and at Ctrl-C"},
       {"--resume", "", "Go on from the checkpoint"}});
  return command;
}

MinimizeOptions read_search_settings(const Arguments& arguments, const Simulation& simulation,
                                     const SearchSetup& setup) {
  MinimizeOptions options = {.optimizer = arguments.has("--optimizer")
                                              ? arguments.choice("--optimizer", list_optimizers())
                                              : Optimizer::automatic,
                             .learning_rate = arguments.positive("--learning-rate"),
                             .bounds = read_bounds(arguments, simulation.circuit().parameter_names())};
  const OptimizerInfo& chosen = describe(choose_optimizer(options.optimizer, setup.evaluation));
  for (const auto& [option, applies] : {std::pair("--learning-rate", chosen.takes_learning_rate),
                                        {"--regularization", chosen.takes_regularization},
                                        {"--gradient", chosen.needs_gradient}}) {
    if (arguments.has(option) && !applies)
      refuse(fmt::format("{} does not apply to {}; choose another --optimizer", option, chosen.name));
  }
  options.regularization = arguments.positive("--regularization").value_or(options.regularization);
  options.tolerance = arguments.tolerance("--tolerance");
  options.max_iterations = arguments.integer("--max-iterations", 0, kLargestLimit);
  options.max_evaluations =
      arguments.integer("--max-evaluations", 1, kLargestLimit).value_or(options.max_evaluations);
  return options;
}

}  // namespace ketwarp::cli
