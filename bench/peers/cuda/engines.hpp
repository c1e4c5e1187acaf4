// The two ways to run a circuit with cuStateVec, in complex128.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "bench/peers/cuda/peer_gates.hpp"

namespace ketwarp::bench {

// A state that starts as |0...0>. Every call returns with its work done.
class PeerEngine {
 public:
  virtual ~PeerEngine() = default;
  virtual void reset() = 0;
  // Names the circuit that run() applies, which must outlive that.
  virtual void load(const PeerCircuit& circuit) = 0;
  virtual void run() = 0;
  virtual Entries amplitudes(std::span<const std::uint64_t> indices) = 0;
  virtual double ising_energy() = 0;
};

// "gates" is one call for each gate. "updater" is SVUpdater as it configures itself, "updater-N" fuses N
// qubits, and "updater-dense" is not told which one-qubit gates are diagonal.
[[nodiscard]] std::unique_ptr<PeerEngine> make_engine(const std::string& setting, int qubits);

// The Ising energy and then its derivatives, by the adjoint method on three vectors. SVUpdater has none.
class PeerGradient {
 public:
  virtual ~PeerGradient() = default;
  virtual std::vector<double> evaluate(const PeerCircuit& circuit) = 0;
};

[[nodiscard]] std::unique_ptr<PeerGradient> make_gradient(int qubits);

[[nodiscard]] std::size_t custatevec_version();

}  // namespace ketwarp::bench
