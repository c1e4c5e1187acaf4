#include "algorithms/chemistry/pool_gradients.hpp"

#include <utility>

#include <fmt/format.h>

#include "simulator/spaces/full/full_space.hpp"
#include "simulator/spaces/observable.hpp"
#include "simulator/spaces/sector/gates/recognise.hpp"
#include "simulator/states/state_access.hpp"

namespace ketwarp {
namespace {

using namespace detail;

LoweredCircuit lower_pool(std::span<const Excitation> pool, int qubits) {
  Circuit circuit(qubits);
  for (std::size_t k = 0; k < pool.size(); ++k)
    append_excitation(circuit, pool[k], circuit.parameter(fmt::format("t{}", k)));
  return lower(FlatCircuit(circuit));
}

}  // namespace

std::unique_ptr<CircuitRunner> detail::load_with_way_back(const SharedSpace& space,
                                                          const LoweredCircuit& circuit,
                                                          LoadRequest request) {
  request.backward = true;
  const SharedSpace planned =
      space->kind() == Space::sector ? space : make_full_space(space->placement(), space->qubits());
  return planned->load_circuit(circuit, request);
}

PoolGradients::PoolGradients(SharedSpace space, const Layout& layout,
                             std::shared_ptr<LinearOperator> hamiltonian, std::span<const Excitation> pool)
    : space_(std::move(space)),
      size_(pool.size()),
      runner_(
          load_with_way_back(space_, lower_pool(pool, space_->qubits()), {.entry = layout, .exit = layout})),
      hamiltonian_(std::move(hamiltonian)) {
  runner_->set_parameters(std::vector<double>(size_), 0);
}

std::vector<double> PoolGradients::at(const Array& vector) {
  require_memory(space_->options(), space_->demand(2, "a gradient"));
  const Array pair = space_->allocate({2});
  pair.at(0, 0).assign(vector);
  hamiltonian_->apply(pair.at(0, 0), pair.at(0, 1));
  std::vector<double> gradients(size_);
  runner_->pull_back(pair, gradients);
  return gradients;
}

std::vector<double> excitation_gradients(const State& state, const PauliSum& hamiltonian,
                                         std::span<const Excitation> pool) {
  check_observable(hamiltonian, state.qubits());
  const auto moves = [&] {
    return std::optional(
        moves_of(*recognise(lower_pool(pool, state.qubits()).segment, /*from_zero=*/false).circuit));
  };
  const auto [space, vector, layout] =
      StateAccess::holder(state).vector_under(moves, /*is_complex=*/false, /*for_writing=*/false);
  return PoolGradients(space, layout, space->load_operator(hamiltonian, layout), pool).at(vector);
}

}  // namespace ketwarp
