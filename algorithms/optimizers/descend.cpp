// Drives the searches from one or many starts, and picks the result.
#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include <ketwarp/error.hpp>

#include "algorithms/optimizers/checkpoints/digest.hpp"
#include "algorithms/optimizers/evaluation_cache.hpp"
#include "algorithms/optimizers/landscape.hpp"
#include "algorithms/optimizers/lock_step.hpp"
#include "algorithms/optimizers/progress.hpp"
#include "kernels/random.hpp"
#include "linalg/runtime/refuse.hpp"

namespace ketwarp::detail {
namespace {

using Starts = std::vector<std::vector<double>>;

void require_positive(std::string_view name, double value) {
  if (!std::isfinite(value) || value <= 0) {
    refuse(fmt::format("the {} must be finite and above 0, not {}", name, value));
  }
}

void check(const SearchLandscape& landscape, const Starts& starts, const MinimizeOptions& options) {
  if (const double tolerance = stated_tolerance(options); !std::isfinite(tolerance) || tolerance < 0)
    refuse(fmt::format("the tolerance must be finite and at least 0, not {}", tolerance));
  require_positive("energy unit", landscape.energy_unit);
  if (options.learning_rate) require_positive("learning rate", *options.learning_rate);
  require_positive("regularization", options.regularization);
  if (needs_gradient(options.optimizer) && !landscape.gradients) {
    refuse(fmt::format(
        "{} needs a gradient, and this function has none: take cobyla, bobyqa, nelder-mead or spsa",
        to_string(options.optimizer)));
  }
  if (options.optimizer == Optimizer::natural_gradient && !landscape.geometric_tensor) {
    refuse("the natural gradient needs a geometric tensor, and this function has none");
  }
  if (starts.empty()) refuse("a search needs at least one start");
  for (const std::vector<double>& start : starts) {
    if (start.size() != landscape.parameters) {
      refuse(fmt::format("a start has {} values, but the number of parameters is {}", start.size(),
                         landscape.parameters));
    }
    if (!std::ranges::all_of(start, [](double value) { return std::isfinite(value); })) {
      refuse("a starting value is not finite");
    }
  }
}

constexpr const char* kOwnCurvature = "way to learn the curvature";
constexpr const char* kCoarseValues = "allowance for rounding";

// A record that was made without these aids can be followed only without them.
SearchLandscape as_searched(SearchLandscape landscape, const MinimizeOptions& options) {
  const Journal* journal = CheckpointAccess::journal(options.checkpoint);
  const auto may_use = [&](const char* aid) {
    return options.optimizer == Optimizer::lbfgs &&
           (journal == nullptr || !journal->was_recorded_without(aid));
  };
  if (!may_use(kOwnCurvature) || ParameterBox(options.bounds, landscape.parameters).is_bounded)
    landscape.curvature_model = nullptr;
  if (!may_use(kCoarseValues)) landscape.is_coarse = false;
  return landscape;
}

// All that shapes the path, and so not the limits.
ProblemFacts settings_of(const MinimizeOptions& options, const ParameterBox& box,
                         const SearchLandscape& landscape) {
  const bool uses_seed = landscape.is_sampled() || options.optimizer == Optimizer::spsa;
  ProblemFacts settings = {
      {"optimizer", Digest().text(to_string(options.optimizer)).value()},
      {"tolerance", Digest().number(stated_tolerance(options)).value()},
      {"learning rate", Digest().number(options.learning_rate.value_or(0)).value()},
      {"regularization", Digest().number(options.regularization).value()},
      {"bounds", box.is_bounded ? Digest().numbers(box.lower).numbers(box.upper).value() : 0},
      {"seed", uses_seed ? options.seed : 0}};
  if (landscape.curvature_model) settings[kOwnCurvature] = 1;
  if (landscape.is_coarse) settings[kCoarseValues] = 1;
  return settings;
}

class Descent {
 public:
  Descent(const SearchLandscape& landscape, const Starts& starts, const MinimizeOptions& options)
      : landscape_(landscape),
        starts_(starts),
        options_(options),
        box_(options.bounds, landscape.parameters),
        journal_(CheckpointAccess::journal(options.checkpoint)),
        // The searches of a sequence, which share a seed, must not share their shots.
        shot_seed_(Digest().word(options.seed).word(landscape.parameters).value()),
        cache_(landscape, shot_seed_, journal_),
        progress_(options, landscape.energy_unit, starts.size()) {}

  MinimizeResult run() {
    if (journal_ != nullptr) {
      journal_->begin_search(landscape_.facts ? landscape_.facts() : ProblemFacts(),
                             settings_of(options_, box_, landscape_), starts_.size());
    }
    while (energies_.size() < starts_.size() && !is_stopped_) run_group();
    // The lowest of several estimates is likely to be a lucky one.
    if (energies_.size() > 1) estimate_afresh(best_, starts_.size());
    if (is_stopped_ && starts_.size() > 1) best_.reason = StopReason::callback;
    best_.evaluations = evaluations_;
    best_.start_energies = energies_;
    return best_;
  }

 private:
  void tell_news(SearchProbe& probe) {
    if (!probe.take_news() || is_stopped_ || !options_.callback) return;
    SearchPoint point = probe.latest();
    point.progress = progress_.advance(point);
    is_stopped_ = !options_.callback(point);
  }

  void run_group() {
    const std::size_t first = energies_.size();
    std::vector<SearchProbe> probes;
    for (std::size_t i = first; i < std::min(first + kStartsAtOnce, starts_.size()); ++i) {
      probes.emplace_back(starts_[i], i, box_, options_, landscape_);
    }
    run_in_lock_step(probes, [&](std::span<SearchProbe* const> asking) {
      for (SearchProbe& probe : probes) tell_news(probe);
      if (!is_stopped_) cache_.answer(asking);
      return !is_stopped_;
    });
    for (SearchProbe& probe : probes) {
      tell_news(probe);
      MinimizeResult result = probe.result();
      evaluations_ += result.evaluations;
      estimate_afresh(result, result.start);
      energies_.push_back(result.energy);
      if (result.start == 0 || result.energy < best_.energy) best_ = std::move(result);
    }
  }

  // Not recorded: a resumed run may go further.
  void estimate_afresh(MinimizeResult& result, std::uint64_t number) {
    if (!landscape_.is_sampled()) return;
    landscape_.reseed(split_mix(~shot_seed_, number));
    landscape_.estimates(result.parameters, {&result.energy, 1}, {&result.standard_error, 1});
    ++evaluations_;
    if (!std::isfinite(result.energy)) refuse("the energy is not finite at the end of the search");
  }

  const SearchLandscape& landscape_;
  const Starts& starts_;
  const MinimizeOptions& options_;
  ParameterBox box_;
  Journal* journal_;
  std::uint64_t shot_seed_;
  EvaluationCache cache_;
  SearchProgress progress_;
  bool is_stopped_ = false;
  MinimizeResult best_;
  std::vector<double> energies_;
  std::uint64_t evaluations_ = 0;
};

}  // namespace

MinimizeResult descend(const SearchLandscape& landscape, const Starts& starts, const MinimizeOptions& asked) {
  const MinimizeOptions options = with_defaults(asked);
  check(landscape, starts, options);
  try {
    return Descent(as_searched(landscape, options), starts, options).run();
  } catch (...) {
    try {
      if (options.checkpoint != nullptr) CheckpointAccess::journal(options.checkpoint)->save();
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the first failure is the one to report.
    }
    throw;
  }
}

}  // namespace ketwarp::detail
