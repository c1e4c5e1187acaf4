#pragma once

#include <complex>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include <ketwarp/array.hpp>
#include <ketwarp/pauli_sum.hpp>

#include "simulator/spaces/state_space.hpp"

namespace ketwarp::detail {

// H = constant + size * unit. A large constant would only cost digits, and with `unit` no larger than 1,
// nothing overflows and tolerances are relative.
struct NormalisedHamiltonian {
  double constant = 0;
  double size = 0;  // the sum of the other coefficients' magnitudes
  PauliSum unit;

  explicit NormalisedHamiltonian(const PauliSum& hamiltonian);
};

// Throws unless `tolerance` is finite and within reach of the precision.
double checked_tolerance(std::optional<double> tolerance, const Options& options);

// Vectors of a space, one after another, and a Hamiltonian that leads from each to the next. Every call
// returns with its work done, so that linalg's operations may follow.
class KrylovBasis {
 public:
  // Has as many of `most` vectors as fit; throws if that is under `fewest`.
  KrylovBasis(SharedSpace space, std::unique_ptr<LinearOperator> hamiltonian, int most, int fewest,
              std::string_view purpose);

  [[nodiscard]] const StateSpace& space() const { return *space_; }
  [[nodiscard]] int capacity() const { return static_cast<int>(vectors_.size()); }
  [[nodiscard]] const Array& operator[](int index) const { return vectors_[index]; }

  // For the full space, in the natural layout. Not normalised.
  void draw_random(int index, u64 seed);
  // Writes H times vector `index` into the next, and returns <v|H|v>.
  double multiply(int index) { return hamiltonian_->apply(vectors_[index], vectors_[index + 1]); }
  // Clears the amplitudes that the filter does not admit.
  void keep(int index, const SectorFilter& filter);
  // Of any vector of this kind, over all ranks.
  [[nodiscard]] double norm(const Array& vector) const { return norm_over_shares(space_->options(), vector); }
  // Sets `out`, which is none of them, to the sum of weights[i] times vector i.
  void combine(std::span<const std::complex<double>> weights, const Array& out) const;

 private:
  SharedSpace space_;
  std::vector<Array> vectors_;
  std::unique_ptr<LinearOperator> hamiltonian_;
};

// H in an orthonormal basis, which Lanczos' method keeps real.
class ProjectedMatrix {
 public:
  struct Spectrum {
    std::vector<double> values;                // ascending
    std::vector<std::vector<double>> vectors;  // one for each value
  };

  explicit ProjectedMatrix(int capacity);

  void set(int row, int column, double value);
  // Of the leading block of that order.
  [[nodiscard]] Spectrum spectrum(int order) const;

 private:
  Array entries_;
};

}  // namespace ketwarp::detail
