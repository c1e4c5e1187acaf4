// The adjoint method for any readout of pure states, from |0...0> or from given amplitudes.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "simulator/models/readouts.hpp"

namespace ketwarp::detail {

// A row of its points, and of their products, has the parameters and then the parts of any amplitudes. It
// gives no Jacobians.
class VectorEvaluator final : public Evaluator {
 public:
  VectorEvaluator(const ModelSignature& signature, const PreparedCircuit& circuit,
                  const LoadRequest& request);

  void evaluate(const Evaluation& evaluation) override;
  [[nodiscard]] std::vector<std::string> warnings() const override { return runner_->warnings(); }

 private:
  void run(const Evaluation& evaluation, std::size_t first, const Array& pairs);
  void pull_back_to_amplitudes(const Evaluation& evaluation, std::size_t first, const Array& pairs);
  void pull_back_to_parameters(const Evaluation& evaluation, std::size_t first, const Array& pairs);
  void add_global_phases(const Evaluation& evaluation, std::size_t row);

  AngleProgram angles_;
  std::int64_t amplitudes_taken_;
  std::vector<Angle> global_phases_;  // the variable ones, if the outputs show them
  std::unique_ptr<CircuitRunner> runner_;
  std::unique_ptr<CircuitRunner> inverse_;  // for the derivatives by amplitudes
  std::unique_ptr<Readout> readout_;
  Array pairs_;
  Array pulled_;
  std::vector<double> gradients_;
};

}  // namespace ketwarp::detail
