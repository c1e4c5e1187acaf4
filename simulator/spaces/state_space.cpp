#include "simulator/spaces/state_space.hpp"

#include <algorithm>
#include <utility>

#include <ketwarp/error.hpp>

#include "linalg/runtime/interruption.hpp"
#include "simulator/placement/watch.hpp"

namespace ketwarp::detail {
namespace {

class RowByRowEvaluator final : public Evaluator {
 public:
  RowByRowEvaluator(const StateSpace& space, std::unique_ptr<CircuitRunner> runner,
                    std::span<const PauliSum> observables)
      : runner_(std::move(runner)), vector_(space.allocate({})) {
    for (const PauliSum& observable : observables)
      operators_.push_back(space.load_operator(observable, runner_->exit()));
  }

  void evaluate(const Evaluation& evaluation) override {
    runner_->in_turns(evaluation.rows, [&](std::size_t row, u32 /*count*/) {
      runner_->set_parameters(evaluation.point(row), 0);
      runner_->run(amplitudes_of(vector_), true);
      for (std::size_t k = 0; k < operators_.size(); ++k)
        evaluation.set(row, k, {operators_[k]->expectation(vector_)});
    });
  }
  [[nodiscard]] std::vector<std::string> warnings() const override { return runner_->warnings(); }

 private:
  std::unique_ptr<CircuitRunner> runner_;
  Array vector_;
  std::vector<std::unique_ptr<LinearOperator>> operators_;
};

}  // namespace

CircuitRunner::CircuitRunner(Placement placement, const LoweredCircuit& circuit, u32 capacity)
    : placement_(std::move(placement)), capacity_(capacity), resets_qubits_(circuit.reset_qubits != 0) {}

void CircuitRunner::pull_back(const Array& /*pair*/, std::span<double> /*gradient*/) {
  throw Error(ErrorKind::internal, "this kind of state has no way back");
}

void CircuitRunner::in_turns(std::size_t rows, const std::function<void(std::size_t, u32)>& work) {
  const std::size_t turns = (rows + capacity() - 1) / capacity();
  turn_count_ = static_cast<double>(std::max<std::size_t>(turns, 1));
  for (std::size_t turn = 0; turn < turns; ++turn) {
    turns_done_ = static_cast<double>(turn);
    if (turn != 0) report_progress(placement_.options, turns_done_ / turn_count_);
    const std::size_t first = turn * capacity();
    work(first, static_cast<u32>(std::min<std::size_t>(capacity(), rows - first)));
  }
}

std::vector<double> StateSpace::expectations(std::span<const PauliSum> observables, const Array& vector,
                                             const Layout& layout) const {
  std::vector<double> values;
  for (const PauliSum& observable : observables) {
    if (!values.empty()) poll_progress();
    values.push_back(load_operator(observable, layout)->expectation(vector));
  }
  return values;
}

std::unique_ptr<Evaluator> StateSpace::load_evaluator(const LoweredCircuit& circuit,
                                                      std::span<const PauliSum> observables,
                                                      LoadRequest request) const {
  if (request.backward) throw Error(ErrorKind::internal, "this kind of state has no way back");
  request.from_zero = true;
  request.rows = 1;
  return std::make_unique<RowByRowEvaluator>(*this, load_circuit(circuit, request), observables);
}

}  // namespace ketwarp::detail
