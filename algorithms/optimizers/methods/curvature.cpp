#include "algorithms/optimizers/methods/curvature.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <vector>

#include <LBFGSpp/BFGSMat.h>
#include <LBFGSpp/Cauchy.h>
#include <LBFGSpp/SubspaceMin.h>
#include <Eigen/Core>

namespace ketwarp::detail {
namespace {

using Eigen::VectorXd;

// Circuit landscapes are badly conditioned, and a long memory costs little beside an evaluation.
constexpr int kHistory = 100;
// With bounds, each iteration factorises a matrix of twice this order.
constexpr int kBoundedHistory = 30;
constexpr int kSubspaceIterations = 10;

VectorXd to_vector(std::span<const double> values) {
  return Eigen::Map<const VectorXd>(values.data(), std::ssize(values));
}

Eigen::Map<VectorXd> row_of(std::vector<double>& row) { return {row.data(), std::ssize(row)}; }

// An estimate of the curvature holds only for a small part of a turn.
void shorten(std::span<double> step) {
  constexpr double kLongest = 0.5;
  Eigen::Map<VectorXd> mapped(step.data(), std::ssize(step));
  if (const double longest = mapped.lpNorm<Eigen::Infinity>(); longest > kLongest)
    mapped *= kLongest / longest;
}

template <bool kBounded>
class BfgsModel final : public CurvatureModel {
 public:
  explicit BfgsModel(const ParameterBox& box) : lower_(to_vector(box.lower)), upper_(to_vector(box.upper)) {
    forget();
  }

  [[nodiscard]] bool is_empty() const override { return matrix_.num_corrections() == 0; }

  void forget() override {
    matrix_.reset(static_cast<int>(lower_.size()), kBounded ? kBoundedHistory : kHistory);
  }

  void learn(std::span<const double> step, std::span<const double> gradient_change) override {
    matrix_.add_correction(to_vector(step), to_vector(gradient_change));
  }

  void propose(std::span<const double> point, std::span<const double> gradient,
               std::span<double> step) override {
    const VectorXd slope = to_vector(gradient);
    VectorXd direction(slope.size());
    if constexpr (kBounded) {
      const VectorXd here = to_vector(point);
      VectorXd cauchy_point(slope.size());
      VectorXd products;
      std::vector<int> held;
      std::vector<int> free;
      LBFGSpp::Cauchy<double>::get_cauchy_point(matrix_, here, slope, lower_, upper_, cauchy_point, products,
                                                held, free);
      LBFGSpp::SubspaceMin<double>::subspace_minimize(matrix_, here, cauchy_point, slope, lower_, upper_,
                                                      products, held, free, kSubspaceIterations, direction);
    } else {
      matrix_.apply_Hv(slope, -1.0, direction);
    }
    std::copy_n(direction.data(), step.size(), step.begin());
  }

 private:
  VectorXd lower_;
  VectorXd upper_;
  LBFGSpp::BFGSMat<double, kBounded> matrix_;
};

// Works on parameters that are scaled to a curvature of 1. Its first step is that of Newton's method.
class ScaledModel final : public CurvatureModel {
 public:
  explicit ScaledModel(std::span<const double> curvatures)
      : scales_(to_vector(curvatures).cwiseSqrt()), scaled_(ParameterBox({}, curvatures.size())) {}

  [[nodiscard]] bool is_empty() const override { return has_failed_ && scaled_.is_empty(); }
  void forget() override {
    scaled_.forget();
    has_failed_ = true;
  }

  void learn(std::span<const double> step, std::span<const double> gradient_change) override {
    const VectorXd scaled_step = to_vector(step).cwiseProduct(scales_);
    const VectorXd change = to_vector(gradient_change).cwiseQuotient(scales_);
    scaled_.learn({scaled_step.data(), step.size()}, {change.data(), step.size()});
  }

  void propose(std::span<const double> point, std::span<const double> gradient,
               std::span<double> step) override {
    const VectorXd slope = to_vector(gradient).cwiseQuotient(scales_);
    scaled_.propose(point, {slope.data(), step.size()}, step);
    Eigen::Map<VectorXd>(step.data(), scales_.size()).array() /= scales_.array();
    if (scaled_.is_empty()) shorten(step);
  }

 private:
  VectorXd scales_;
  BfgsModel<false> scaled_;
  bool has_failed_ = false;
};

}  // namespace

void GrowingCurvature::insert_parameter(std::size_t place, double curvature) {
  const auto at = static_cast<std::ptrdiff_t>(place);
  estimates_.insert(estimates_.begin() + at, curvature);
  for (std::vector<double>& row : inverse_) row.insert(row.begin() + at, 0);
  (*inverse_.emplace(inverse_.begin() + at, estimates_.size()))[place] = 1 / curvature;
}

void GrowingCurvature::add_layer(std::size_t width) {
  const std::size_t size = estimates_.size();
  std::vector<double> stays(size);
  std::vector<double> moves(size);
  for (std::size_t i = 0; i < size; ++i) {
    const std::size_t layer_start = i - (i % width);
    stays[i] = std::sqrt(static_cast<double>(size - layer_start) / static_cast<double>(size));
    moves[i] = std::sqrt(static_cast<double>(layer_start + width) / static_cast<double>(size));
  }
  // Each copy is weighted alike from both sides, so their sum is still positive definite.
  std::vector<std::vector<double>> longer(size + width, std::vector<double>(size + width));
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t j = 0; j < size; ++j) {
      longer[i][j] += stays[i] * stays[j] * inverse_[i][j];
      longer[i + width][j + width] += moves[i] * moves[j] * inverse_[i][j];
    }
  }
  inverse_ = std::move(longer);
  estimates_.resize(size + width);
  std::copy_n(&estimates_[size - width], width, &estimates_[size]);
}

void GrowingCurvature::forget() {
  for (std::size_t i = 0; i < inverse_.size(); ++i) {
    std::ranges::fill(inverse_[i], 0.0);
    inverse_[i][i] = 1 / estimates_[i];
  }
  is_empty_ = true;
}

void GrowingCurvature::learn(std::span<const double> step, std::span<const double> gradient_change) {
  const VectorXd s = to_vector(step);
  const VectorXd y = to_vector(gradient_change);
  VectorXd expected(s.size());
  for (Eigen::Index i = 0; i < s.size(); ++i) expected[i] = row_of(inverse_[i]).dot(y);
  const double rate = 1 / s.dot(y);
  const VectorXd half = rate * (((1 + (rate * y.dot(expected))) / 2 * s) - expected);
  for (Eigen::Index i = 0; i < s.size(); ++i) row_of(inverse_[i]) += (s[i] * half) + (half[i] * s);
  is_empty_ = false;
}

void GrowingCurvature::propose(std::span<const double> /*point*/, std::span<const double> gradient,
                               std::span<double> step) {
  const VectorXd slope = to_vector(gradient);
  for (std::size_t i = 0; i < step.size(); ++i) step[i] = -row_of(inverse_[i]).dot(slope);
  shorten(step);
}

std::unique_ptr<CurvatureModel> make_curvature_model(std::span<const double> curvatures) {
  return std::make_unique<ScaledModel>(curvatures);
}

std::unique_ptr<CurvatureModel> make_curvature_model(const ParameterBox& box) {
  if (box.is_bounded) return std::make_unique<BfgsModel<true>>(box);
  return std::make_unique<BfgsModel<false>>(box);
}

}  // namespace ketwarp::detail
