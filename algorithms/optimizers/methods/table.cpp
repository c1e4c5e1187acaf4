// The one list of optimisers, which the searches and all front ends read.
#include <algorithm>
#include <array>

#include <fmt/core.h>
#include <ketwarp/error.hpp>

#include "algorithms/optimizers/methods/methods.hpp"

namespace ketwarp {
namespace {

using namespace detail;

struct Method {
  OptimizerInfo info;
  StopReason (*run)(SearchProbe&);
};

// Checkpoints store the names, so those may never change.
constexpr auto kMethods = std::to_array<Method>({
    {{.name = "lbfgs", .value = Optimizer::lbfgs, .needs_gradient = true, .takes_learning_rate = false},
     run_lbfgs},
    {{.name = "cobyla", .value = Optimizer::cobyla}, run_nlopt},
    {{.name = "bobyqa", .value = Optimizer::bobyqa}, run_nlopt},
    {{.name = "nelder-mead", .value = Optimizer::nelder_mead}, run_nlopt},
    {{.name = "adam", .value = Optimizer::adam, .needs_gradient = true}, run_adam},
    {{.name = "spsa", .value = Optimizer::spsa}, run_spsa},
    {{.name = "natural-gradient",
      .value = Optimizer::natural_gradient,
      .needs_gradient = true,
      .takes_regularization = true},
     run_natural_gradient},
});

const Method& method_of(Optimizer optimizer) {
  const auto* const found = std::ranges::find(kMethods, choose_optimizer(optimizer),
                                              [](const Method& each) { return each.info.value; });
  if (found != kMethods.end()) return *found;
  throw Error(ErrorKind::invalid_input,
              fmt::format("there is no optimiser number {}", static_cast<int>(optimizer)));
}

}  // namespace

StopReason detail::run_optimizer(SearchProbe& probe) {
  return method_of(probe.options().optimizer).run(probe);
}

std::vector<OptimizerInfo> list_optimizers() {
  std::vector<OptimizerInfo> all(kMethods.size());
  std::ranges::transform(kMethods, all.begin(), &Method::info);
  return all;
}

const OptimizerInfo& describe(Optimizer optimizer) { return method_of(optimizer).info; }
std::string_view to_string(Optimizer optimizer) { return describe(optimizer).name; }
bool needs_gradient(Optimizer optimizer) { return describe(optimizer).needs_gradient; }

Optimizer choose_optimizer(Optimizer asked, const EvaluationOptions& evaluation) {
  if (asked != Optimizer::automatic) return asked;
  if (evaluation.shots == 0) return Optimizer::lbfgs;
  return evaluation.differentiation == Differentiation::parameter_shift ? Optimizer::adam : Optimizer::spsa;
}

}  // namespace ketwarp
