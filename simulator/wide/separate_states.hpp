// The final state of a pure circuit, as a product: of its known bits, and of parts that run one at a time.
#pragma once

#include <complex>
#include <span>
#include <string>
#include <vector>

#include <ketwarp/counts.hpp>

#include "simulator/reductions/reduction.hpp"
#include "simulator/states/count_keys.hpp"

namespace ketwarp::detail {

// The qubits that counts show.
[[nodiscard]] std::vector<int> measured_in(const FinalKeys& keys);

class SeparateStates {
 public:
  // It keeps references to the first two.
  SeparateStates(const Circuit& circuit, const Reduction& reduction, PlacedParts parts,
                 std::span<const double> parameters);

  // The parts must be those for the keys' qubits, or for amplitudes.
  [[nodiscard]] Counts counts(const FinalKeys& keys, u64 shots, u64 seed);
  // These need those for amplitudes.
  [[nodiscard]] std::vector<std::complex<double>> amplitudes(std::span<const u64> indices);
  [[nodiscard]] std::vector<BasisProbability> likeliest(std::size_t count);
  [[nodiscard]] std::vector<u64> sample(std::size_t shots, u64 seed);
  [[nodiscard]] std::vector<double> probabilities(std::span<const int> qubits);

  [[nodiscard]] Backend backend() const { return parts_.options.backend; }
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  [[nodiscard]] State run(const Region& part);
  // Throws if another qubit than the first 64 may be 1.
  [[nodiscard]] u64 known_ones() const;
  void write_keys(std::span<std::string> shots, const std::vector<std::vector<std::size_t>>& positions,
                  u64 seed);

  const Circuit& circuit_;
  const WideCircuit& wide_;
  PlacedParts parts_;
  std::vector<double> angles_;
  std::vector<std::string> warnings_;
};

}  // namespace ketwarp::detail
