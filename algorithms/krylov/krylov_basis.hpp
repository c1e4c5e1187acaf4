#pragma once

#include <complex>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include <ketwarp/array.hpp>
#include <ketwarp/pauli_sum.hpp>

#include "simulator/spaces/sector/sector_storage.hpp"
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
//
// Each vector is stored times a scale of its own, so normalising one only reads it.
class KrylovBasis {
 public:
  // The most vectors in one sum.
  static constexpr int kMostTerms = CombineJob::kMostInputs;

  // Has as many of `most` vectors as fit; throws if that is under `fewest`.
  KrylovBasis(SharedSpace space, std::unique_ptr<LinearOperator> hamiltonian, int most, int fewest,
              std::string_view purpose);

  [[nodiscard]] const StateSpace& space() const { return *space_; }
  [[nodiscard]] int capacity() const { return static_cast<int>(scales_.size()); }
  // A multiple of that vector, on which linear maps may work in place.
  [[nodiscard]] Array stored(int index) const { return vectors_.at(0, index); }

  void assign(int index, const Array& vector);
  void copy(int from, int to);
  // For the full space, in the natural layout. Not normalised.
  void draw_random(int index, u64 seed);
  // Writes H times vector `index` into the next, and returns <v|H|v>.
  double multiply(int index);
  // Clears the amplitudes that the filter does not admit.
  void keep(int index, const SectorFilter& filter);
  // Returns the length that it had. One of length 0 stays as it is.
  double normalise(int index);
  // Of any vector of this kind, over all ranks.
  [[nodiscard]] double norm(const Array& vector) const { return norm_over_shares(space_->options(), vector); }

  // The real parts of a vector's overlaps with all before it, from one read of each.
  [[nodiscard]] std::vector<double> overlaps(int index);
  // Takes from a vector these multiples of those directly before it.
  void subtract(int index, std::span<const double> weights);
  // Both in one trip.
  double subtract_and_normalise(int index, std::span<const double> weights);
  // Vector `out` + k becomes the sum of rows[k][i] times vector i. None of the terms may be among them.
  void combine(std::span<const std::vector<double>> rows, int out);
  // Sets `out`, which is none of them, to the sum of weights[i] times vector i. Overwrites the first two.
  void collapse(std::span<const std::complex<double>> weights, const Array& out);

 private:
  [[nodiscard]] SectorVectors some(int first, std::size_t count) const;
  [[nodiscard]] u32 part_count() const;
  // For one trip, which may be in place. The terms start at vector `first`.
  [[nodiscard]] CombineJob sums_of(int first, std::span<const std::vector<double>> rows, int out) const;
  [[nodiscard]] CombineJob difference(int index, std::span<const double> weights) const;
  void run(const CombineJob& job, int out);
  // Of so many stored vectors with another.
  [[nodiscard]] std::vector<double> stored_overlaps(int first, int count, int other);
  [[nodiscard]] std::vector<double> totals_of_parts(u32 count);
  double rescale(int index, double squared_size);

  SharedSpace space_;
  std::unique_ptr<LinearOperator> hamiltonian_;
  // A sector's kernels for sums and overlaps take any vector of reals, so they serve every space.
  std::unique_ptr<SectorKernels> kernels_;
  Array vectors_;
  std::vector<double> scales_;
  DeviceTables tables_;
  double* parts_;
  double* sums_;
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
  [[nodiscard]] double at(int row, int column) const;
  // Of the leading block of that order.
  [[nodiscard]] Spectrum spectrum(int order) const;

 private:
  Array entries_;
};

}  // namespace ketwarp::detail
