// Gradients under noise. The matrix is kept at checkpoints on the way forward, and the observable goes back
// through the adjoint channels, so no channel is ever inverted.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "simulator/spaces/density/density_space.hpp"

namespace ketwarp::detail {

// Cuts a segment into few stages. In each, all that is not unitary comes before the first variable gate.
[[nodiscard]] std::vector<Segment> split_into_stages(Segment segment);

class DensityAdjoint final : public Evaluator {
 public:
  // With fewer checkpoints than stages, those between them are run again.
  DensityAdjoint(const DensitySpace& space, const LoweredCircuit& circuit,
                 std::span<const PauliSum> observables, double runs, std::size_t most_checkpoints);

  void evaluate(const Evaluation& evaluation) override;
  [[nodiscard]] std::vector<std::string> warnings() const override;

 private:
  struct Stage {
    std::unique_ptr<CircuitRunner> runner;
    std::unique_ptr<CircuitRunner> adjoint;  // The first stage needs none.
    bool is_variable = false;
  };

  void run_stages(std::size_t first, std::size_t end);
  void run_forward(bool keeps_checkpoints);
  // Puts the matrix after that stage in the pair.
  void restore(std::size_t stage);
  void differentiate(const PauliSum& observable, std::span<double> gradient);

  SharedSpace doubled_;
  std::vector<PauliSum> observables_;
  std::vector<Stage> stages_;
  std::unique_ptr<CircuitRunner> identity_;
  std::vector<std::unique_ptr<LinearOperator>> traces_;
  std::size_t stride_ = 1;  // A checkpoint follows each so many stages.
  Array checkpoints_;
  Array pair_;
  Array pulled_;
};

}  // namespace ketwarp::detail
