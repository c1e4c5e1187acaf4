// The ansatz of Motta, Sung, Whaley, Head-Gordon and Shee (2023), for a square lattice.
#include <vector>

#include <fmt/core.h>
#include <ketwarp/chemistry.hpp>
#include <ketwarp/error.hpp>

#include "circuits/chemistry/spin.hpp"

namespace ketwarp {
namespace {

using detail::SpinLayout;

struct Givens {
  int orbital = 0;  // and the next
  Expression theta;
  Expression phi;
};

// Laid like bricks, n rows of them make any rotation of n orbitals, but for phases.
std::vector<Givens> new_rotation(Circuit& circuit, int orbitals, int layer) {
  std::vector<Givens> bricks;
  for (int row = 0; row < orbitals; ++row) {
    for (int p = row % 2; p + 1 < orbitals; p += 2) {
      const auto named = [&](const char* name) {
        return circuit.parameter(fmt::format("{}_{}_{}", name, layer, bricks.size()));
      };
      bricks.push_back({p, named("theta"), named("phi")});
    }
  }
  return bricks;
}

void rotate(Circuit& circuit, const SpinLayout& spins, const std::vector<Givens>& bricks, bool inverse) {
  for (int spin = 0; spin < 2; ++spin) {
    for (std::size_t k = 0; k < bricks.size(); ++k) {
      const Givens& brick = bricks[inverse ? bricks.size() - 1 - k : k];
      const int to = spins.qubit(brick.orbital + 1, spin);
      circuit.gate("p", {to}, {-brick.phi});
      circuit.excitation({spins.qubit(brick.orbital, spin)}, {to}, (inverse ? -2 : 2) * brick.theta);
      circuit.gate("p", {to}, {brick.phi});
    }
  }
}

void add_jastrow(Circuit& circuit, const SpinLayout& spins, int layer) {
  for (int p = 0; p < spins.orbitals(); ++p)
    circuit.gate("cp", {spins.qubit(p, 0), spins.qubit(p, 1)},
                 {circuit.parameter(fmt::format("opposite_{}_{}", layer, p))});
  for (int p = 0; p + 1 < spins.orbitals(); ++p) {
    const Expression same = circuit.parameter(fmt::format("same_{}_{}", layer, p));
    for (int spin = 0; spin < 2; ++spin)
      circuit.gate("cp", {spins.qubit(p, spin), spins.qubit(p + 1, spin)}, {same});
  }
}

}  // namespace

Circuit lucj(const Reference& reference, int layers) {
  const ElectronSector& sector = reference.sector;
  if (!sector.spin_order || sector.qubits % 2 != 0)
    throw Error(ErrorKind::invalid_input,
                "LUCJ needs a Hamiltonian that conserves spin, with two qubits for each orbital");
  constexpr int kMostLayers = 100;
  if (layers < 0 || layers > kMostLayers)
    throw Error(ErrorKind::invalid_input,
                fmt::format("LUCJ may have 0 to {} layers, not {}", kMostLayers, layers));
  const SpinLayout spins = {sector.qubits, *sector.spin_order};
  Circuit circuit = hartree_fock(reference);
  for (int layer = 0; layer < layers; ++layer) {
    const std::vector<Givens> bricks = new_rotation(circuit, spins.orbitals(), layer);
    rotate(circuit, spins, bricks, /*inverse=*/true);
    add_jastrow(circuit, spins, layer);
    rotate(circuit, spins, bricks, /*inverse=*/false);
  }
  rotate(circuit, spins, new_rotation(circuit, spins.orbitals(), layers), /*inverse=*/false);
  return circuit;
}

}  // namespace ketwarp
