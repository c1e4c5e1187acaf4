// What an optimiser sees of its function. Optimisers are plain loops that know nothing of batches, seeds or
// checkpoints: each question goes to whoever drives the search, and blocks until it is answered.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include <ketwarp/minimize.hpp>

#include "algorithms/optimizers/box.hpp"
#include "algorithms/optimizers/defaults.hpp"
#include "algorithms/optimizers/landscape.hpp"

namespace ketwarp::detail {

// Turns the geometric tensor into a direction, which is far less to record.
using TensorSolver = std::function<void(const Array& tensor, std::span<double> direction)>;

struct SearchQuestion {
  enum class Kind : std::uint8_t {
    values,     // One for each row of `points`.
    gradient,   // The value, then the derivatives.
    estimate,   // The value and its standard error.
    direction,  // What `solve` writes.
  };
  Kind kind = Kind::values;
  std::span<const double> points;
  std::span<double> answer;
  bool may_leave_domain = false;  // Then NaN is an answer, and not an error.
  const TensorSolver* solve = nullptr;
  bool is_check = false;  // Of a point where the search has converged.
};

// Thrown through an optimiser to end it.
struct SearchStopped {};

class SearchProbe {
 public:
  SearchProbe(std::span<const double> start, std::size_t index, const ParameterBox& box,
              const MinimizeOptions& options, const SearchLandscape& landscape);

  // For the optimiser.
  [[nodiscard]] const std::vector<double>& start() const { return start_; }
  [[nodiscard]] const ParameterBox& box() const { return box_; }
  [[nodiscard]] const MinimizeOptions& options() const { return options_; }
  [[nodiscard]] bool is_sampled() const { return landscape_.is_sampled(); }
  [[nodiscard]] double energy_unit() const { return landscape_.energy_unit; }
  [[nodiscard]] double rounding() const { return landscape_.rounding; }
  [[nodiscard]] bool is_coarse() const { return landscape_.is_coarse; }
  [[nodiscard]] double tolerance() const { return energy_tolerance(options_, energy_unit()); }
  [[nodiscard]] std::shared_ptr<CurvatureModel> curvature_model() const {
    return landscape_.curvature_model ? landscape_.curvature_model() : make_curvature_model(box_);
  }

  void values(std::span<const double> points, std::span<double> values);
  double value_and_gradient(std::span<const double> point, std::span<double> gradient,
                            bool may_leave_domain = false);
  // A value, or NaN outside the domain; also the gradient, unless its span is empty.
  double check(std::span<const double> point, std::span<double> gradient);
  [[nodiscard]] double standard_error(std::span<const double> point);
  void direction(std::span<const double> point, const TensorSolver& solve, std::span<double> direction);
  // Ends an iteration; the first call is for the start. Gives a reason if the search is over.
  [[nodiscard]] std::optional<StopReason> report(std::span<const double> point, double value,
                                                 std::span<const double> gradient = {});

  // For the driver.
  void run(std::function<void(SearchProbe&)> await_answer);
  [[nodiscard]] const SearchQuestion& question() const { return question_; }
  [[nodiscard]] const SearchPoint& latest() const { return latest_; }
  // Whether latest() has changed since the last call.
  [[nodiscard]] bool take_news();
  [[nodiscard]] MinimizeResult result() const;

 private:
  void ask(const SearchQuestion& question);
  double evaluate(SearchQuestion question, std::span<double> gradient);
  [[nodiscard]] std::optional<StopReason> limit_reached() const;
  [[nodiscard]] bool needs_check() const;
  [[nodiscard]] StopReason optimize_and_check();
  void describe(SearchPoint& target, std::span<const double> point, double value,
                std::span<const double> gradient) const;

  std::vector<double> start_;
  const ParameterBox& box_;
  const MinimizeOptions& options_;
  const SearchLandscape& landscape_;
  std::function<void(SearchProbe&)> await_answer_;
  SearchQuestion question_;
  std::vector<double> answer_;
  SearchPoint latest_;
  SearchPoint lowest_;
  std::uint64_t reports_ = 0;
  std::uint64_t evaluations_ = 0;
  bool has_news_ = false;
  StopReason reason_ = StopReason::callback;
};

}  // namespace ketwarp::detail
