// A channel in the form from which a trajectory draws one Kraus operator K.
//
// K is taken with probability <psi|K^ K|psi>. That is at least K^ K's lowest eigenvalue, whatever the state,
// so this much of it is drawn blindly. Only the rest needs a look at the state: nothing for a Pauli channel,
// a share p of the shots for amplitude damping, and all for a measurement.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "circuits/model/gates/matrix.hpp"
#include "kernels/shots/body.hpp"

namespace ketwarp::detail {

class Unravelling {
 public:
  struct Outcome {
    Matrix matrix;                // K / sqrt(most), which does not lengthen a state
    PackedHermitian effect = {};  // its dot product with a density matrix is the weight
    double least = 0;             // bounds on the eigenvalues of K^ K
    double most = 0;
    double blind_end = 0;  // of its part of the range from 0 to 1
    bool is_unitary = false;
    bool is_diagonal = false;
    bool is_identity = false;

    [[nodiscard]] double weight(const PackedHermitian& density) const;
  };

  explicit Unravelling(std::span<const Matrix> kraus);
  // Its outcome is the value of the qubit.
  [[nodiscard]] static const Unravelling& measurement();

  [[nodiscard]] const std::vector<Matrix>& kraus() const { return kraus_; }
  [[nodiscard]] const std::vector<Outcome>& outcomes() const { return outcomes_; }
  [[nodiscard]] bool is_diagonal() const { return is_diagonal_; }
  [[nodiscard]] bool has_diagonal_effects() const { return has_diagonal_effects_; }
  // The share of the shots that does not take the likeliest blind outcome.
  [[nodiscard]] double rate() const;

  // The outcome for a random number from 0 to 1, or outcomes().size() if that depends on the state.
  [[nodiscard]] std::size_t draw_blindly(double random) const {
    std::size_t k = 0;
    while (k < outcomes_.size() && random >= outcomes_[k].blind_end) ++k;
    return k;
  }
  // For such a number: `rests` are what weigh_rests() gives. An impossible outcome is never drawn.
  [[nodiscard]] std::size_t draw_rest(double random, std::span<const double> rests) const;
  // Each outcome's probability beyond its blind part, as shares of 1.
  void weigh_rests(const PackedHermitian& density, std::vector<double>& rests) const;

 private:
  std::vector<Matrix> kraus_;
  std::vector<Outcome> outcomes_;
  bool is_diagonal_ = true;
  bool has_diagonal_effects_ = true;
};

[[nodiscard]] inline double trace_of(const PackedHermitian& density) {
  return density[0] + density[5] + density[10] + density[15];
}

}  // namespace ketwarp::detail
