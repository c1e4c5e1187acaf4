#include "linalg/interruption.hpp"
#include "simulator/reference/state_operations.hpp"
#include "simulator/shots/segment_cache.hpp"

namespace ketwarp::detail {

void run_on_reference(const Segment& segment, const Amplitudes& state) {
  Eigen::Map<Eigen::VectorXcd> memory(static_cast<HostComplex*>(state.data),
                                      static_cast<Eigen::Index>(state.size()));
  Eigen::VectorXcd vector = memory;
  for (const Primitive& primitive : segment) {
    poll_progress();
    if (const auto* gate = std::get_if<FixedGate>(&primitive)) {
      apply_matrix(vector, {std::size_t{1} << gate->targets.size(), gate->matrix}, gate->targets,
                   {gate->controls.qubits(), gate->controls.ones});
    } else {
      const auto& [x, z, angle, controls] = std::get<PauliRotation>(primitive);
      apply_rotation(vector, {x, z}, angle.factor, {controls.qubits(), controls.ones});
    }
  }
  memory = vector;
}

}  // namespace ketwarp::detail
