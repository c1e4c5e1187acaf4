// A density matrix of n qubits as a state of 2n: qubit q numbers the rows, and qubit n + q the columns.
#pragma once

#include <span>
#include <vector>

#include "simulator/spaces/state_space.hpp"

namespace ketwarp::detail {

// What the steps do to such a state. A measurement dephases its qubit, unless it is final.
[[nodiscard]] Segment density_segment(std::span<const ShotStep> steps, int qubits);

// Names the back end in `options`, and throws if the matrix does not fit there.
[[nodiscard]] Options place_density(const Options& options, const LoweredCircuit& circuit, double runs);

// What a gradient holds at the least: the matrix, the observable on its way back, and a copy of that.
inline constexpr int kMatricesForGradient = 3;

// Its circuits may have events. Its operators give expectation values, and no products.
class DensitySpace final : public StateSpace {
 public:
  // `doubled` runs the states of twice as many qubits.
  explicit DensitySpace(SharedSpace doubled);

  [[nodiscard]] std::unique_ptr<CircuitRunner> load_circuit(const LoweredCircuit& circuit,
                                                            const LoadRequest& request) const override;
  [[nodiscard]] std::unique_ptr<LinearOperator> load_operator(const PauliSum& observable,
                                                              const Layout& layout) const override;
  [[nodiscard]] std::unique_ptr<Evaluator> load_evaluator(const LoweredCircuit& circuit,
                                                          std::span<const PauliSum> observables,
                                                          LoadRequest request) const override;

  [[nodiscard]] const SharedSpace& doubled() const { return doubled_; }
  // |psi><psi|, in natural order.
  void write_pure_state(const Array& matrix, const Array& psi) const;
  [[nodiscard]] std::vector<double> probabilities(const Array& matrix, const Layout& layout) const;

 private:
  SharedSpace doubled_;
};

}  // namespace ketwarp::detail
