#include "algorithms/qaoa/tail.hpp"

#include <algorithm>
#include <numeric>

#include "simulator/spaces/observable.hpp"
#include "simulator/states/state_access.hpp"

namespace ketwarp::detail {
namespace {

constexpr double kTypicalEvaluations = 100;

std::unique_ptr<DiagonalCost> tabulate(const Placement& placement, const QaoaLoss& loss,
                                       const Layout& layout) {
  return placement.backend->load_diagonal_cost(place_observable(loss.problem().cost, layout).terms,
                                               layout.qubits);
}

}  // namespace

OptimalStrings find_optimal_strings(State& state, const QaoaLoss& loss) {
  ResidentState& resident = StateAccess::resident(state);
  // In natural order the first string is the same on every back end, and has no bit of the padding set.
  const Layout layout = Layout::natural(resident.layout().qubits);
  const Amplitudes amplitudes = amplitudes_of(resident.stored(layout, false));
  const std::unique_ptr<DiagonalCost> cost = tabulate(resident.space()->placement(), loss, layout);
  const double lowest = cost->split(amplitudes, -loss.bound() - 1).lowest_out;
  const CostSplit optimal = cost->split(amplitudes, lowest + loss.rounding());
  return {optimal.first_in, std::min(optimal.chance, 1.0)};
}

CvarObjective::CvarObjective(const Circuit& circuit, const QaoaLoss& loss, double alpha,
                             const Options& options, bool with_gradient)
    : alpha_(alpha), bound_(loss.bound()) {
  const PreparedCircuit prepared = prepare(circuit, {.needs_all_qubits = true}, options);
  const StateSpace& space = *prepared.space;
  runner_ = plan_circuit(space.placement(), prepared.lowered, space.qubits(),
                         {.runs = kTypicalEvaluations,
                          .from_zero = true,
                          .global_phase = false,
                          .backward = with_gradient,
                          .rows = 1});
  vectors_ = space.allocate({1, with_gradient ? 2 : 1});
  cost_ = tabulate(space.placement(), loss, runner_->exit());
}

// Bisection whose ends jump to losses that occur, so it ends exactly, in about log2(distinct losses) steps.
double CvarObjective::find_threshold(const Amplitudes& state) {
  double low = -bound_ - 1;
  double high = bound_ + 1;
  while (low < high) {
    const double middle = std::midpoint(low, high);
    const CostSplit split = cost_->split(state, middle < high ? middle : low);
    // The chances of all strings may add up to a little less than alpha.
    if (split.chance >= alpha_ || split.lowest_out > high) {
      high = split.highest_in;
    } else {
      low = split.lowest_out;
    }
  }
  return high;
}

double CvarObjective::operator()(std::span<const double> parameters, std::span<double> gradient) {
  const bool backward = !gradient.empty();
  const Amplitudes state = members_of(vectors_, 0, 1);
  runner_->set_parameters(parameters, 0);
  runner_->count_run(backward);
  runner_->run_forward(state, true, backward);
  const double threshold = find_threshold(state);
  const double value = threshold + (cost_->split(state, threshold).shortfall / alpha_);
  if (backward) {
    cost_->write_shortfall(state, threshold);
    runner_->run_backward(state);
    runner_->placement().backend->synchronize();
    runner_->read_gradient(gradient);
    for (double& derivative : gradient) derivative = finite_result(derivative / alpha_);
  }
  return finite_result(value);
}

}  // namespace ketwarp::detail
