// COBYLA, BOBYQA and Nelder-Mead from NLopt. It shows no iterations, so each evaluation counts as one.
#include <nlopt.h>

#include <algorithm>
#include <cmath>
#include <exception>
#include <memory>
#include <new>

#include <fmt/core.h>

#include <ketwarp/error.hpp>

#include "algorithms/optimizers/methods/methods.hpp"
#include "linalg/runtime/memory.hpp"

namespace ketwarp::detail {
namespace {

constexpr double kFirstStep = 0.5;
constexpr double kLeastTolerance = 1e-12;  // With none, a trust region shrinks until it underflows.
constexpr double kLargestValue = 1e100;    // NLopt squares values, and a NaN can hang it.

nlopt_algorithm algorithm_of(Optimizer optimizer) {
  if (optimizer == Optimizer::cobyla) return NLOPT_LN_COBYLA;
  return optimizer == Optimizer::bobyqa ? NLOPT_LN_BOBYQA : NLOPT_LN_NELDERMEAD;
}

// NLopt counts its square tables in an int. If that wraps round, it writes outside them.
void require_room(Optimizer optimizer, std::size_t parameters) {
  constexpr std::size_t kMostParameters = 16000;
  if (parameters > kMostParameters) {
    throw Error(ErrorKind::unsupported,
                fmt::format("{} takes at most {} parameters, not {}; use lbfgs or spsa", to_string(optimizer),
                            kMostParameters, parameters));
  }
  const double tables = optimizer == Optimizer::nelder_mead ? 1 : 7.5;
  require_host_memory(tables * static_cast<double>(parameters * parameters * sizeof(double)),
                      fmt::format("the tables of {}", to_string(optimizer)));
}

class NloptSearch {
 public:
  explicit NloptSearch(SearchProbe& probe)
      : probe_(probe),
        handle_(nlopt_create(algorithm_of(probe.options().optimizer), probe.start().size()), nlopt_destroy) {
    if (!handle_) throw std::bad_alloc();
  }

  StopReason run() {
    // BOBYQA would move a start that is near a bound before evaluating it.
    evaluate(probe_.start());
    if (reason_) return *reason_;
    configure();
    std::vector<double> point = probe_.start();
    double value = 0;
    const nlopt_result status = nlopt_optimize(handle_.get(), point.data(), &value);
    if (failure_) std::rethrow_exception(failure_);
    if (reason_) return *reason_;
    if (status == NLOPT_ROUNDOFF_LIMITED || status == NLOPT_FAILURE) return StopReason::stalled;
    require(status);
    return StopReason::converged;
  }

 private:
  void require(nlopt_result status) const {
    if (status == NLOPT_OUT_OF_MEMORY) throw std::bad_alloc();
    if (status > 0) return;
    const char* message = nlopt_get_errmsg(handle_.get());
    throw Error(ErrorKind::invalid_input,
                fmt::format("{} cannot run: {}", to_string(probe_.options().optimizer),
                            message != nullptr ? message : nlopt_result_to_string(status)));
  }

  void configure() {
    const ParameterBox& box = probe_.box();
    std::vector<double> steps(box.lower.size(), probe_.options().learning_rate.value_or(kFirstStep));
    for (std::size_t i = 0; i < steps.size(); ++i) {
      // NLopt leaves out a parameter whose bounds are equal.
      if (box.upper[i] > box.lower[i]) steps[i] = std::min(steps[i], (box.upper[i] - box.lower[i]) / 4);
    }
    require(nlopt_set_min_objective(handle_.get(), on_call, this));
    require(nlopt_set_lower_bounds(handle_.get(), box.lower.data()));
    require(nlopt_set_upper_bounds(handle_.get(), box.upper.data()));
    require(nlopt_set_initial_step(handle_.get(), steps.data()));
    require(
        nlopt_set_xtol_abs1(handle_.get(), std::max(stated_tolerance(probe_.options()), kLeastTolerance)));
  }

  double evaluate(std::span<const double> asked) {
    if (!std::ranges::all_of(asked, [](double x) { return std::isfinite(x); })) {
      reason_ = StopReason::stalled;
      return lowest_value_;
    }
    point_.assign(asked.begin(), asked.end());
    probe_.box().clamp(point_);  // COBYLA's scaling can round past a bound.
    if (!probe_.is_sampled() && point_ == lowest_point_ && ++repeats_ == 1) return lowest_value_;
    double value = 0;
    probe_.values(point_, {&value, 1});
    if (std::abs(value) / probe_.energy_unit() > kLargestValue) {
      throw Error(ErrorKind::invalid_input, fmt::format("the energy {} is too large for {}", value,
                                                        to_string(probe_.options().optimizer)));
    }
    if (value < lowest_value_) {
      lowest_value_ = value;
      lowest_point_ = point_;
    }
    reason_ = probe_.report(lowest_point_, lowest_value_);
    return value;
  }

  // No exception may pass through NLopt's frames, and it may call again after it was told to stop.
  static double on_call(unsigned size, const double* point, double* /*gradient*/, void* data) noexcept {
    auto& self = *static_cast<NloptSearch*>(data);
    double value = self.lowest_value_;
    try {
      if (!self.reason_ && !self.failure_) value = self.evaluate({point, size});
    } catch (...) {
      self.failure_ = std::current_exception();
    }
    if (self.reason_ || self.failure_) nlopt_force_stop(self.handle_.get());
    return value / self.probe_.energy_unit();
  }

  SearchProbe& probe_;
  std::unique_ptr<nlopt_opt_s, decltype(&nlopt_destroy)> handle_;
  std::vector<double> point_;
  std::vector<double> lowest_point_;
  double lowest_value_ = INFINITY;
  std::uint64_t repeats_ = 0;  // The first is of the start. Later ones must count towards the limits.
  std::optional<StopReason> reason_;
  std::exception_ptr failure_;
};

}  // namespace

StopReason run_nlopt(SearchProbe& probe) {
  require_room(probe.options().optimizer, probe.start().size());
  return NloptSearch(probe).run();
}

}  // namespace ketwarp::detail
