// Seeded shallow circuits with local observables, whole and in pieces.
#pragma once

#include <cstdint>
#include <vector>

#include <ketwarp/batch.hpp>

#include "tests/simulator/engine/random_inputs.hpp"

namespace ketwarp::test {

// Gates among neighbours, with many that commute, keep a basis state, or join a ladder.
[[nodiscard]] Circuit shallow_circuit(RandomInputs& random, int qubits, int gates);

[[nodiscard]] NoiseModel mixed_noise();

// Gives two observables' values, then their Jacobians, at two points.
class Comparison {
 public:
  Comparison(std::uint64_t seed, int qubits, int gates, const NoiseModel& noise = {});

  [[nodiscard]] std::vector<double> by_reference() const;
  // Parts of up to `most_bits` stay whole.
  [[nodiscard]] std::vector<double> in_pieces(Backend backend, int most_bits, std::size_t& cones) const;

 private:
  Circuit circuit_{1};
  std::vector<PauliSum> observables_;
  std::vector<double> points_;
  EvaluationOptions use_;
};

}  // namespace ketwarp::test
