#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include <ketwarp/array.hpp>
#include <ketwarp/objective.hpp>

namespace ketwarp {

class Batch;
class Checkpoint;

enum class Optimizer : std::uint8_t {
  lbfgs,
  cobyla,
  bobyqa,
  nelder_mead,
  adam,
  spsa,
  natural_gradient,
  automatic,  ///< L-BFGS, but see choose_optimizer().
};

/// What a front end needs to offer an optimiser. `name` and `value` are as in a Choice.
struct OptimizerInfo {
  std::string_view name;
  Optimizer value = Optimizer::lbfgs;
  bool needs_gradient = false;
  bool takes_learning_rate = true;
  bool takes_regularization = false;
};

[[nodiscard]] std::vector<OptimizerInfo> list_optimizers();
[[nodiscard]] const OptimizerInfo& describe(Optimizer optimizer);
/// What vqe() takes for `automatic`: if `evaluation` has shots, SPSA, or Adam where it asks for parameter
/// shifts.
[[nodiscard]] Optimizer choose_optimizer(Optimizer asked, const EvaluationOptions& evaluation = {});

/// Such as "lbfgs" or "nelder-mead".
[[nodiscard]] std::string_view to_string(Optimizer optimizer);
[[nodiscard]] bool needs_gradient(Optimizer optimizer);

enum class StopReason : std::uint8_t {
  converged,  ///< To within the tolerance or, if values are sampled, to within their noise.
  iteration_limit,
  evaluation_limit,
  stalled,   ///< No step helps: the tolerance is below the noise, or the objective has a kink.
  callback,  ///< The callback asked to stop.
};

/// Such as "iteration_limit"; "interrupted" for `callback`.
[[nodiscard]] std::string_view to_string(StopReason reason);

/// Where a search stands. The energy and the gradient always belong to `parameters`.
struct SearchPoint {
  double energy = 0;
  std::vector<double> parameters;
  std::vector<double> gradient;  ///< Empty if the optimiser takes none.
  /// In magnitude, and not counting what pushes against a bound.
  std::optional<double> largest_derivative;
  std::uint64_t iterations = 0;
  std::uint64_t evaluations = 0;  ///< Each is one value, with or without its gradient.
  std::size_t start = 0;          ///< Which of several.
  double progress = 0;  ///< In a callback: a guess at how much of the whole search is done, from 0 to 1.
};

/// Of several starts it is the best, but `evaluations` counts those of all.
struct MinimizeResult : SearchPoint {
  StopReason reason = StopReason::stalled;
  /// If values are sampled, `energy` is a fresh estimate that played no part in the search.
  double standard_error = 0;
  std::vector<double> start_energies;  ///< Where each start ended.

  [[nodiscard]] bool converged() const { return reason == StopReason::converged; }
};

struct Interval {
  double lower = -std::numeric_limits<double>::infinity();
  double upper = std::numeric_limits<double>::infinity();
};

/// When a search looks around the point where it converged, and goes on if that was no minimum. Looking takes
/// up to 25 gradients or, without them, two values for each parameter. Sampled values are never checked.
enum class MinimumCheck : std::uint8_t {
  always,
  at_start,  ///< Only if it converged without a step. A search that moves may then keep its start's symmetry.
  never,
};

inline constexpr std::uint64_t kMaxIterations = 20000;
inline constexpr std::uint64_t kMaxSampledIterations = 2000;

/// What is not set, vqe() and qaoa() choose for their problem. Set fields by name: later releases add more.
struct MinimizeOptions {
  Optimizer optimizer = Optimizer::automatic;
  /// Both limits hold for each start, and are tested between iterations. The first is kMaxIterations by
  /// default, or kMaxSampledIterations in a vqe() of sampled values.
  std::optional<std::uint64_t> max_iterations = {};
  std::uint64_t max_evaluations = std::numeric_limits<std::uint64_t>::max();
  /// On the largest derivative. For COBYLA, BOBYQA and Nelder-Mead it is on the step, and for SPSA on the
  /// fall of the mean energy. If it is not set, `relative_tolerance` holds.
  std::optional<double> tolerance = {};
  /// Of Adam and the natural gradient; for the others but L-BFGS, the size of the first steps.
  std::optional<double> learning_rate = {};
  double regularization = 1e-2;  ///< Added to the diagonal of the natural gradient's metric.
  /// None, one for all parameters, or one for each. A start outside them is moved onto them.
  std::vector<Interval> bounds = {};
  std::uint64_t seed = 0;  ///< Of SPSA's directions, and of the shots of every evaluation.
  /// Called on the caller's thread at each start and after each iteration. Returning false ends the search.
  std::function<bool(const SearchPoint&)> callback = nullptr;
  /// Records the search, and replays as much of it as it already holds.
  Checkpoint* checkpoint = nullptr;
  /// The same as `tolerance`, but with energies in the Hamiltonian's energy_unit(). By default 1e-5; in
  /// vqe() and qaoa(), 1e-4 in single precision, and otherwise 1e-7 for UCCSD by L-BFGS.
  std::optional<double> relative_tolerance = {};
  std::optional<MinimumCheck> check = {};  ///< By default `always`, but `at_start` for UCCSD and QAOA.
};

/// A function of the caller's own. Set fields by name: later releases add more.
struct CostFunction {
  /// Returns the value, and writes the gradient unless its span is empty. Outside its domain it returns NaN
  /// or throws ErrorKind::invalid_input: L-BFGS then steps back, and the other optimisers fail.
  std::function<double(std::span<const double> parameters, std::span<double> gradient)> evaluate;
  bool has_gradient = true;
  /// As Objective::geometric_tensor; only for the natural gradient.
  std::function<Array(std::span<const double>)> geometric_tensor = nullptr;
  /// A function whose values are sampled sets both. `reseed` is called before each evaluation.
  std::function<void(std::uint64_t)> reseed = nullptr;
  std::function<Estimate(std::span<const double>)> estimate = nullptr;
  double energy_unit = 1;  ///< The size of its variations, by which default tolerances are multiplied.
  Precision precision = Precision::complex128;  ///< Of its arithmetic. L-BFGS allows for that much rounding.
};

/// Searches for a local minimum. A search that does not converge returns its lowest point or, if values are
/// sampled, its last.
[[nodiscard]] MinimizeResult minimize(Objective& objective, std::span<const double> start,
                                      const MinimizeOptions& options = {});
[[nodiscard]] MinimizeResult minimize(const CostFunction& function, std::span<const double> start,
                                      const MinimizeOptions& options = {});

/// How many starts advance together, and so the most rows that a Batch needs for them.
inline constexpr std::size_t kStartsAtOnce = 256;

/// A search from each of `starts`, in lock step: each round is one call of `batch`, which has one observable.
[[nodiscard]] MinimizeResult minimize(Batch& batch, const std::vector<std::vector<double>>& starts,
                                      const MinimizeOptions& options = {});

/// Angles drawn evenly from [-pi, pi). A seed gives the same angles on every platform.
[[nodiscard]] std::vector<double> random_angles(std::size_t count, std::uint64_t seed);
/// `count` starts of that kind; where that range passes a bound, they are drawn from inside the bounds.
[[nodiscard]] std::vector<std::vector<double>> random_starts(std::size_t count, std::size_t parameters,
                                                             std::uint64_t seed,
                                                             const std::vector<Interval>& bounds = {});

}  // namespace ketwarp
