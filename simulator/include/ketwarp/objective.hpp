#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include <ketwarp/circuit.hpp>
#include <ketwarp/options.hpp>
#include <ketwarp/pauli_sum.hpp>

namespace ketwarp {

/// What an objective will be asked for, which decides its memory and how much planning pays.
struct ObjectiveUse {
  bool gradient = true;              ///< Gradients take two state vectors; values alone take one.
  std::uint64_t evaluations = 1000;  ///< A rough guess is enough; it is not a limit.
};

/// The expectation value of an observable after a circuit on |0...0>, as a function of the circuit's
/// parameters. The constructor does all planning and allocation. One thread at a time may use it.
class Objective {
 public:
  Objective(const Circuit& circuit, const PauliSum& observable, const Options& options = {},
            const ObjectiveUse& use = {});
  Objective(Objective&&) noexcept;
  Objective& operator=(Objective&&) noexcept;
  ~Objective();

  [[nodiscard]] std::size_t parameter_count() const;
  /// The back end in use; never `automatic`.
  [[nodiscard]] Backend backend() const;
  /// Trouble that did not stop the work, such as a missing NVRTC.
  [[nodiscard]] std::vector<std::string> warnings() const;

  /// `parameters` are in order of declaration.
  [[nodiscard]] double value(std::span<const double> parameters);
  /// Also writes the derivative by each parameter into `gradient`, by the adjoint method.
  double value_and_gradient(std::span<const double> parameters, std::span<double> gradient);

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace ketwarp
