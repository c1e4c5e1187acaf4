// A circuit whose variable angles can be shifted one use at a time.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "simulator/lowering/lower.hpp"

namespace ketwarp::detail {

class AngleUses {
 public:
  // The eigenvalues of G in exp(-i angle G / 2).
  enum class Spectrum : std::uint8_t {
    one,             // a global phase
    plus_minus_one,  // a Pauli rotation
    zero_one,        // a controlled phase
    all_three,       // a controlled rotation or an excitation
  };

  explicit AngleUses(const LoweredCircuit& circuit);

  // The same circuit, whose parameters are now the angles that evaluate() gives: one for each variable
  // rotation.
  [[nodiscard]] LoweredCircuit separated(LoweredCircuit circuit) const;
  // The uses of that circuit.
  [[nodiscard]] AngleUses as_parameters() const;

  [[nodiscard]] std::size_t size() const { return factors_.size(); }
  [[nodiscard]] Spectrum spectrum(std::size_t slot) const { return spectra_[slot]; }

  void evaluate(std::span<const double> parameters, std::span<double> angles);
  // The chain rule at the point last evaluated. Overwrites both.
  void pull_back(std::span<double> angle_derivatives, std::span<double> gradient);
  // These two are as in AngleProgram.
  void push_forward(std::span<const double> first, std::span<const double> second,
                    std::span<double> angle_derivatives) const;
  [[nodiscard]] bool is_linear() const { return program_.is_linear(); }

 private:
  AngleProgram program_;
  std::vector<double> factors_;
  std::vector<Spectrum> spectra_;
};

}  // namespace ketwarp::detail
