#include <ketwarp/objective.hpp>

#include <optional>

#include <fmt/format.h>
#include <ketwarp/error.hpp>
#include <ketwarp/reference.hpp>

#include "simulator/gradients/resident_objective.hpp"
#include "simulator/running/alive.hpp"
#include "simulator/running/observable.hpp"
#include "simulator/running/placement.hpp"

namespace ketwarp {

using namespace detail;

struct Objective::Impl {
  struct ByReference {
    Circuit circuit;
    PauliSum observable;
  };

  Backend backend = Backend::cpu;
  std::size_t parameter_count = 0;
  bool has_gradient = false;
  std::optional<ResidentObjective> resident;  // one of the two
  std::optional<ByReference> reference;
};

Objective::Objective(const Circuit& circuit, const PauliSum& observable, const Options& options,
                     const ObjectiveUse& use)
    : impl_(std::make_unique<Impl>()) {
  check_observable(observable, circuit.qubits());
  const int vectors = use.gradient ? 2 : 1;
  const LoweredCircuit lowered = lower_for(circuit, options, vectors);
  constexpr std::uint64_t kGradientCost = 4;
  const std::uint64_t gates =
      (lowered.gate_count * (use.gradient ? kGradientCost : 1)) + observable.terms().size();
  const Demand demand{circuit.qubits(), vectors, static_cast<double>(gates),
                      static_cast<double>(use.evaluations)};
  const Options chosen = choose_backend(options, demand);

  impl_->backend = chosen.backend;
  impl_->parameter_count = circuit.parameter_names().size();
  impl_->has_gradient = use.gradient;
  if (chosen.backend == Backend::reference) {
    require_memory(chosen, demand);
    impl_->reference = {circuit, observable};
  } else {
    impl_->resident.emplace(Site{make_backend(chosen), chosen}, lowered, observable, use);
  }
}

Objective::Objective(Objective&&) noexcept = default;
Objective& Objective::operator=(Objective&&) noexcept = default;
Objective::~Objective() = default;

std::size_t Objective::parameter_count() const { return alive(impl_, "objective").parameter_count; }
Backend Objective::backend() const { return alive(impl_, "objective").backend; }

std::vector<std::string> Objective::warnings() const {
  Impl& self = alive(impl_, "objective");
  return self.resident ? self.resident->runner().warnings() : std::vector<std::string>{};
}

double Objective::value(std::span<const double> parameters) {
  Impl& self = alive(impl_, "objective");
  if (self.reference) {
    const auto& [circuit, observable] = *self.reference;
    return finite_result(reference::expectation(reference::simulate(circuit, parameters), observable));
  }
  self.resident->runner().set_parameters(parameters);
  return finite_result(self.resident->evaluate(false).front());
}

double Objective::value_and_gradient(std::span<const double> parameters, std::span<double> gradient) {
  Impl& self = alive(impl_, "objective");
  if (!self.has_gradient) {
    throw Error(ErrorKind::invalid_input,
                "this objective was made for values alone; set ObjectiveUse::gradient");
  }
  if (gradient.size() != self.parameter_count) {
    throw Error(ErrorKind::invalid_input,
                fmt::format("the circuit has {} parameters but the gradient has room for {}",
                            self.parameter_count, gradient.size()));
  }
  double value = 0;
  if (self.reference) {
    value = reference::value_and_gradient(self.reference->circuit, self.reference->observable, parameters,
                                          gradient);
  } else {
    self.resident->runner().set_parameters(parameters);
    value = self.resident->evaluate(true).front();
    self.resident->runner().read_gradient(gradient);
  }
  for (const double derivative : gradient) finite_result(derivative);
  return finite_result(value);
}

}  // namespace ketwarp
