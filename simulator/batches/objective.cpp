#include <ketwarp/objective.hpp>

#include <fmt/format.h>
#include <ketwarp/batch.hpp>
#include <ketwarp/error.hpp>

#include "linalg/runtime/alive.hpp"
#include "simulator/batches/batch_access.hpp"

namespace ketwarp {

using detail::alive;

struct Objective::Impl : Batch {
  using Batch::Batch;
};

Objective::Objective(const Circuit& circuit, const PauliSum& observable, const Options& options,
                     const EvaluationOptions& use)
    : impl_(std::make_unique<Impl>(circuit, std::vector{observable}, 1, options, use)) {}

const detail::BatchDefinition& detail::BatchAccess::definition(const Objective& objective) {
  return definition(alive(objective.impl_, "objective"));
}

Objective::Objective(Objective&&) noexcept = default;
Objective& Objective::operator=(Objective&&) noexcept = default;
Objective::~Objective() = default;

std::size_t Objective::parameter_count() const { return alive(impl_, "objective").parameter_count(); }
Backend Objective::backend() const { return alive(impl_, "objective").backend(); }
Space Objective::space() const { return alive(impl_, "objective").space(); }
bool Objective::is_sampled() const { return alive(impl_, "objective").is_sampled(); }
std::vector<std::string> Objective::warnings() const { return alive(impl_, "objective").warnings(); }
void Objective::reseed(std::uint64_t seed) { alive(impl_, "objective").reseed(seed); }

Estimate Objective::estimate(std::span<const double> parameters) {
  Estimate estimate;
  alive(impl_, "objective").values(parameters, {&estimate.value, 1}, {&estimate.standard_error, 1});
  return estimate;
}

double Objective::value(std::span<const double> parameters) { return estimate(parameters).value; }

double Objective::value_and_gradient(std::span<const double> parameters, std::span<double> gradient) {
  if (gradient.size() != parameter_count()) {
    throw Error(ErrorKind::invalid_input,
                fmt::format("the circuit has {} parameters but the gradient has room for {}",
                            parameter_count(), gradient.size()));
  }
  double value = 0;
  impl_->jacobians(parameters, {&value, 1}, gradient);
  return value;
}

double Objective::operator()(std::span<const double> parameters, std::span<double> gradient) {
  return gradient.empty() ? value(parameters) : value_and_gradient(parameters, gradient);
}

Array Objective::geometric_tensor(std::span<const double> parameters) {
  return alive(impl_, "objective").geometric_tensor(parameters);
}

}  // namespace ketwarp
