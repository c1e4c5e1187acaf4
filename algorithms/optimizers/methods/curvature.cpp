#include "algorithms/optimizers/methods/curvature.hpp"

#include <algorithm>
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

template <bool kBounded>
class BfgsModel final : public CurvatureModel {
 public:
  explicit BfgsModel(const ParameterBox& box) : lower_(to_vector(box.lower)), upper_(to_vector(box.upper)) {
    forget();
  }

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

}  // namespace

std::unique_ptr<CurvatureModel> make_curvature_model(const ParameterBox& box) {
  if (box.is_bounded) return std::make_unique<BfgsModel<true>>(box);
  return std::make_unique<BfgsModel<false>>(box);
}

}  // namespace ketwarp::detail
