#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include <ketwarp/minimize.hpp>

#include "algorithms/optimizers/checkpoints/format.hpp"
#include "algorithms/optimizers/methods/curvature.hpp"

namespace ketwarp::detail {

// The function that a search descends, at many points in a call. Spans are tables with a row for each point.
struct SearchLandscape {
  using Points = std::span<const double>;
  using Table = std::span<double>;

  std::size_t parameters = 0;
  std::function<void(Points, Table values)> values;
  std::function<void(Points, Table values, Table gradients)> gradients;
  std::function<Array(Points)> geometric_tensor;
  // Both are set if values are sampled, and neither otherwise.
  std::function<void(std::uint64_t)> reseed;
  std::function<void(Points, Table values, Table standard_errors)> estimates;
  double energy_unit = 1;
  double rounding = 1e-13;  // Of a value, relative to its size.
  // Whether L-BFGS allows for the rounding of single precision from the start, not after a failed line
  // search.
  bool is_coarse = false;
  // What a checkpoint knows it by. Null for a function of the caller's.
  std::function<ProblemFacts()> facts;
  std::shared_ptr<const CostFunction> function;  // If the calls above refer to one that nobody else keeps.
  // For L-BFGS without bounds, if the function's maker knows more than nothing. Called for each search.
  std::function<std::shared_ptr<CurvatureModel>()> curvature_model;

  [[nodiscard]] bool is_sampled() const { return reseed != nullptr; }
};

// Each refers to its argument.
[[nodiscard]] SearchLandscape landscape_of(const CostFunction& function, std::size_t parameters);
[[nodiscard]] SearchLandscape landscape_of(Batch& batch);
[[nodiscard]] SearchLandscape landscape_of(Objective& objective);

[[nodiscard]] MinimizeResult descend_and_save(const SearchLandscape& landscape,
                                              const std::vector<std::vector<double>>& starts,
                                              const MinimizeOptions& options);
// The same, except that it saves a checkpoint only when that is due or the search fails.
[[nodiscard]] MinimizeResult descend(const SearchLandscape& landscape,
                                     const std::vector<std::vector<double>>& starts,
                                     const MinimizeOptions& asked);

}  // namespace ketwarp::detail
