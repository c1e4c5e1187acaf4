#include "algorithms/vqe/deflation.hpp"

#include <algorithm>
#include <complex>
#include <utility>

#include <fmt/core.h>
#include <ketwarp/checkpoint.hpp>
#include <ketwarp/error.hpp>
#include <ketwarp/hamiltonian.hpp>
#include <ketwarp/operations.hpp>

#include "algorithms/chemistry/pool_gradients.hpp"
#include "linalg/runtime/thread_limit.hpp"
#include "simulator/spaces/observable.hpp"
#include "simulator/states/state_access.hpp"

namespace ketwarp::detail {

bool need_complex(EarlierStates earlier, int qubits) {
  bool is_complex = false;
  for (const State* state : earlier) {
    if (state == nullptr || state->qubits() != qubits)
      throw Error(ErrorKind::invalid_input,
                  fmt::format("a state to be orthogonal to must have the circuit's {} qubits", qubits));
    is_complex = StateAccess::holder(*state).is_complex() || is_complex;
  }
  return is_complex;
}

// No two levels are further apart than the penalty, so it lifts each earlier state above all others.
DeflatedHamiltonian::DeflatedHamiltonian(SharedSpace space, const PauliSum& hamiltonian,
                                         EarlierStates earlier)
    : space_(std::move(space)),
      sum_(hamiltonian),
      hamiltonian_(space_->load_operator(hamiltonian, space_->natural_layout())),
      penalty_(energy_unit(hamiltonian) + expectation_sensitivity(hamiltonian)) {
  for (const State* state : earlier) earlier_.push_back(StateAccess::holder(*state).projected_on(*space_));
}

double DeflatedHamiltonian::expectation(const Array& vector) { return apply(vector, space_->allocate({})); }

double DeflatedHamiltonian::apply(const Array& in, const Array& out) {
  const ThreadLimit limit(space_->options().threads);
  const double energy = hamiltonian_->apply(in, out);
  last_overlap_ = 0;
  for (const Array& other : earlier_) {
    const std::complex<double> overlap = linalg::inner_product(other, in);
    linalg::add_scaled(out, penalty_ * overlap, other);
    last_overlap_ += std::norm(overlap);
  }
  return finite_result(energy + (penalty_ * last_overlap_));
}

CostFunction DeflatedHamiltonian::cost_of(const Circuit& circuit, double evaluations) {
  const Job job = {.needs_all_qubits = true, .sector = SectorJob()};
  const std::shared_ptr<CircuitRunner> runner = load_with_way_back(
      space_, reduce(circuit, job, space_->options()).lowered,
      {.runs = evaluations, .from_zero = true, .exit = space_->natural_layout(), .global_phase = false});
  require_memory(space_->options(), space_->demand(2, "a gradient"));
  const auto evaluate = [this, runner, pair = space_->allocate({2})](std::span<const double> parameters,
                                                                     std::span<double> gradient) {
    runner->set_parameters(parameters, 0);
    runner->run(amplitudes_of(pair.at(0, 0)), /*from_zero=*/true);
    space_->backend().synchronize();
    const double value = apply(pair.at(0, 0), pair.at(0, 1));
    if (!gradient.empty()) runner->pull_back(pair, gradient);
    return value;
  };
  return {.evaluate = evaluate, .energy_unit = energy_unit(sum_), .precision = space_->options().precision};
}

// A state is known by its energy, to fewer digits than another back end may change.
void DeflatedHamiltonian::identify(Checkpoint& checkpoint) const {
  std::string energies;
  for (const Array& other : earlier_) energies += fmt::format("{:.4e} ", hamiltonian_->expectation(other));
  checkpoint.identify("Hamiltonian", sum_)
      .identify("precision", space_->options().precision == Precision::complex64 ? "single" : "double")
      .identify("states to be orthogonal to", energies);
}

void DeflatedHamiltonian::settle(MinimizeResult& found, const Circuit& circuit,
                                 std::vector<std::string>& warnings) {
  constexpr double kMostOverlap = 1e-4;
  found.energy = cost_of(circuit, 1).evaluate(found.parameters, {});
  found.energy -= penalty_ * last_overlap_;
  if (last_overlap_ <= kMostOverlap) return;
  warnings.push_back(
      fmt::format("{:.2g} of the state lies in those that it should be orthogonal to, so its energy may be "
                  "below its level's",
                  last_overlap_));
}

}  // namespace ketwarp::detail
