#include <ketwarp/verify.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>

#include <fmt/core.h>

#include <ketwarp/device.hpp>
#include <ketwarp/error.hpp>
#include <ketwarp/objective.hpp>
#include <ketwarp/state.hpp>

#include "circuits/text/warnings.hpp"
#include "linalg/runtime/memory.hpp"
#include "simulator/reports/difference.hpp"
#include "simulator/spaces/reference/reference.hpp"

namespace ketwarp {
namespace {

using HostState = std::vector<std::complex<double>>;

void require_room_for_two_states(int qubits) {
  constexpr double kBytesPerIndex = 2 * sizeof(std::complex<double>);
  const double needed = std::ldexp(kBytesPerIndex, qubits);
  const auto free = static_cast<double>(available_bytes(Device::cpu()));
  if (needed <= free) return;
  throw Error(ErrorKind::out_of_memory,
              fmt::format("verifying {} qubits needs {} but the CPU has {} free; at most {} qubits fit",
                          qubits, detail::format_bytes(needed), detail::format_bytes(free),
                          std::ilogb(std::max(free / kBytesPerIndex, 1.0))));
}

// What the back end computes from one state, which is freed before the reference makes its own.
struct Observed {
  HostState amplitudes;
  std::vector<double> expectations;
};

Observed observe(const Circuit& circuit, std::span<const double> parameters,
                 std::span<const PauliSum> observables, const Options& options, Verification& result) {
  State state = simulate(circuit, parameters, options);
  result.space = state.space();
  Observed observed;
  observed.expectations = state.expectations(observables);
  observed.amplitudes = state.to_vector();
  result.backend = state.backend();
  result.warnings = state.warnings();
  return observed;
}

void compare_states(const HostState& amplitudes, const Eigen::VectorXcd& expected, Verification& result) {
  result.state_error = detail::largest_difference(amplitudes, std::span(expected.data(), amplitudes.size()));
  result.fidelity =
      std::norm(expected.dot(Eigen::Map<const Eigen::VectorXcd>(amplitudes.data(), expected.size())));
}

double scale_of(const PauliSum& observable) {
  double scale = 1;
  for (const PauliTerm& term : observable.terms()) scale = std::max(scale, std::abs(term.coefficient));
  return scale;
}

// A state and an objective reach the value by different routes, so both are checked.
void compare_objective(const Circuit& circuit, std::span<const double> parameters, const PauliSum& observable,
                       double value_of_state, const Options& options, Verification& result) {
  std::vector<double> expected_gradient(parameters.size());
  const double expected = reference::value_and_gradient(circuit, observable, parameters, expected_gradient);
  Objective objective(circuit, observable, options, {.evaluations = 1});
  std::vector<double> gradient(parameters.size());
  const std::array values = {value_of_state, objective.value_and_gradient(parameters, gradient)};

  const double scale = scale_of(observable);
  result.value_error = std::max(result.value_error.value_or(0),
                                detail::largest_difference(values, std::array{expected, expected}) / scale);
  result.gradient_error = std::max(result.gradient_error.value_or(0),
                                   detail::largest_difference(gradient, expected_gradient) / scale);
  detail::merge_warnings(result.warnings, objective.warnings());
}

}  // namespace

Verification verify(const Circuit& circuit, std::span<const double> parameters,
                    std::span<const PauliSum> observables, const Options& options) {
  require_room_for_two_states(circuit.qubits());
  Verification result;
  result.tolerance = options.precision == Precision::complex64 ? 1e-5 : 1e-10;
  Observed observed = observe(circuit, parameters, observables, options, result);
  compare_states(observed.amplitudes, reference::simulate(circuit, parameters), result);
  observed.amplitudes = HostState();  // Makes room for the two vectors of a gradient.

  Options same_backend = options;
  same_backend.backend = result.backend;
  for (std::size_t i = 0; i < observables.size(); ++i) {
    compare_objective(circuit, parameters, observables[i], observed.expectations[i], same_backend, result);
  }
  result.max_error =
      std::max({result.state_error, result.value_error.value_or(0), result.gradient_error.value_or(0)});
  return result;
}

}  // namespace ketwarp
