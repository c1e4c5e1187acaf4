#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include <ketwarp/circuit.hpp>
#include <ketwarp/options.hpp>
#include <ketwarp/pauli_sum.hpp>

namespace ketwarp {

/// How far a back end is from the reference. An error is infinite if either side gave a NaN.
struct Verification {
  Backend backend = Backend::cpu;  ///< The one that was checked; never `automatic`.
  Space space = Space::full;
  double max_error = 0;    ///< The largest of the three errors below.
  double state_error = 0;  ///< The largest difference in an amplitude, global phase included.
  double fidelity = 0;     ///< |<reference|state>|^2
  /// The largest differences in an expectation value and in a derivative, if there was an observable. Each is
  /// divided by the observable's largest coefficient where that is above 1, so that its unit does not matter.
  std::optional<double> value_error;
  std::optional<double> gradient_error;
  double tolerance = 0;  ///< What `max_error` should be within: 1e-10, or 1e-5 in single precision.
  std::vector<std::string> warnings;
};

/// Runs `circuit` as `options` say and on the reference, and compares the states and each observable's value
/// and gradient. Throws ErrorKind::out_of_memory at once unless the host has room for two states.
[[nodiscard]] Verification verify(const Circuit& circuit, std::span<const double> parameters = {},
                                  std::span<const PauliSum> observables = {}, const Options& options = {});

}  // namespace ketwarp
