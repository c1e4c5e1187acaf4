#include "simulator/rows/row_evaluator.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

#include "simulator/rows/row_planner.hpp"
#include "simulator/rows/row_runner.hpp"

namespace ketwarp::detail {
namespace {

Array as_rows(std::span<const double> table, std::size_t rows) {
  return Array::wrap(const_cast<double*>(table.data()),
                     {static_cast<std::int64_t>(rows), static_cast<std::int64_t>(table.size() / rows)},
                     DType::float64);
}

class RowEvaluator final : public Evaluator {
 public:
  using Loader = std::function<std::unique_ptr<Evaluator>()>;

  RowEvaluator(RowRunner runner, Loader load) : runner_(std::move(runner)), load_(std::move(load)) {}

  void evaluate(const Evaluation& evaluation) override {
    if (!run(evaluation)) load_()->evaluate(evaluation);
  }

 private:
  bool run(const Evaluation& evaluation) {
    const std::size_t rows = evaluation.rows;
    RowArrays arrays = {rows, {as_rows(evaluation.points, rows)}, as_rows(evaluation.values, rows)};
    if (evaluation.wanted == Evaluation::Derivatives::none) return runner_.run(arrays, nullptr);
    std::vector<double> weights(evaluation.values.size());
    arrays.cotangents = as_rows(weights, rows);
    const auto width = static_cast<std::int64_t>(evaluation.parameters());
    for (std::size_t which = 0; which < evaluation.gradients_per_row(); ++which) {
      for (std::size_t k = 0; k < weights.size(); ++k)
        weights[k] = evaluation.weight(k / evaluation.observables(), which, k % evaluation.observables());
      const std::int64_t first = width * static_cast<std::int64_t>(which);
      arrays.derivatives.inputs = as_rows(evaluation.derivatives, rows).slice(1, first, first + width);
      if (!runner_.run(arrays, nullptr)) return false;
      arrays.outputs = {};
    }
    return true;
  }

  RowRunner runner_;
  Loader load_;
};

}  // namespace

std::unique_ptr<Evaluator> evaluator_by_rows(const SharedSpace& space, const LoweredCircuit& circuit,
                                             std::span<const PauliSum> observables,
                                             const LoadRequest& request) {
  // Below this, the copies to and from a GPU cost more than the space's one recorded launch.
  constexpr std::size_t kLeastRows = 32;
  const std::size_t rows = request.rows.value_or(1);
  if (rows < kLeastRows || space->kind() != Space::full || observables.empty() ||
      !suits_rows(space->options(), circuit.qubits, rows))
    return nullptr;
  std::vector<std::size_t> inputs(circuit.angles.parameter_count());
  std::iota(inputs.begin(), inputs.end(), 0);
  std::optional<RowProgram> program = plan_rows(circuit, {.inputs = inputs, .observables = observables});
  if (!program) return nullptr;
  std::optional<RowRunner> runner =
      RowRunner::load(std::make_shared<const RowProgram>(std::move(*program)), space->options());
  if (!runner) return nullptr;
  return std::make_unique<RowEvaluator>(std::move(*runner),
                                        [=, sums = std::vector(observables.begin(), observables.end())] {
                                          return space->load_evaluator(circuit, sums, request);
                                        });
}

}  // namespace ketwarp::detail
