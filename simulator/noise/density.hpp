// A density matrix of n qubits as a state of 2n: qubit q numbers the rows, and qubit n + q the columns.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include <ketwarp/array.hpp>
#include <ketwarp/objective.hpp>

#include "simulator/running/runner.hpp"
#include "simulator/shots/steps.hpp"

namespace ketwarp::detail {

// What the steps do to such a state. A measurement dephases its qubit, unless it is final.
[[nodiscard]] Segment density_segment(std::span<const ShotStep> steps, int qubits);

// Names the back end in `options`, and throws if the matrix does not fit there.
[[nodiscard]] Options place_density(const Options& options, int qubits, std::size_t steps, double runs);

class DensityMatrix {
 public:
  // `options` are from place_density(). `initial_state` is a checked vector, or nothing for |0...0>.
  DensityMatrix(const Options& options, std::span<const ShotStep> steps, int qubits,
                const AngleProgram& angles, double runs, std::optional<Array> initial_state = {});

  // From the initial state, with a value for each variable angle.
  void run(std::span<const double> angles);

  [[nodiscard]] std::vector<Estimate> expectations(std::span<const PauliSum> observables);
  [[nodiscard]] std::vector<double> probabilities();
  [[nodiscard]] std::vector<std::string> warnings() const;

 private:
  [[nodiscard]] Amplitudes amplitudes() const;
  [[nodiscard]] double expectation(const PauliSum& observable);
  void write_initial_state(const Array& vector);
  // The entries (i, i ^ flips), in order of i.
  [[nodiscard]] std::vector<Complex<double>> diagonal(u64 flips);

  Site site_;
  int qubits_;
  std::optional<Array> initial_state_;
  Layout layout_;
  Array memory_;
  Segment segment_;               // for the reference, which...
  std::optional<Runner> runner_;  // ...has none of these
};

}  // namespace ketwarp::detail
