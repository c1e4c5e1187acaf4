// Excitations at angle 0 change nothing, so the adjoint method's way back through all of them takes each
// one's overlap with the same psi and H psi.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include <ketwarp/chemistry.hpp>

#include "simulator/spaces/state_space.hpp"

namespace ketwarp::detail {

// As load_circuit(), with a way back even on the reference, which has none of its own.
[[nodiscard]] std::unique_ptr<CircuitRunner> load_with_way_back(const SharedSpace& space,
                                                                const LoweredCircuit& circuit,
                                                                LoadRequest request);

class PoolGradients {
 public:
  // The pool must keep the space.
  PoolGradients(SharedSpace space, const Layout& layout, std::shared_ptr<LinearOperator> hamiltonian,
                std::span<const Excitation> pool);

  // As excitation_gradients(), for a vector in that layout. It takes two more while it runs.
  [[nodiscard]] std::vector<double> at(const Array& vector);

 private:
  SharedSpace space_;
  std::size_t size_;
  std::unique_ptr<CircuitRunner> runner_;
  std::shared_ptr<LinearOperator> hamiltonian_;
};

}  // namespace ketwarp::detail
