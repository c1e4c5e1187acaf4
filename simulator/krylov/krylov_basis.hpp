#pragma once

#include <complex>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include <ketwarp/array.hpp>
#include <ketwarp/pauli_sum.hpp>

#include "simulator/running/placement.hpp"
#include "simulator/running/runner.hpp"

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

// Vectors of a state's size on its device, one after another, and a Hamiltonian that leads from each to the
// next. Every call returns with its work done, so that linalg's operations may follow.
class KrylovBasis {
 public:
  // A Pauli sum, ready for the basis's layout and back end.
  struct Operator {
    PauliSum stored;  // on index bits, for the reference
    std::unique_ptr<LoadedObservable> loaded;
  };

  // Has as many of demand.vectors as fit; throws if that is under `fewest`.
  KrylovBasis(Site site, const PauliSum& hamiltonian, const Layout& layout, Demand demand, int fewest);

  [[nodiscard]] int capacity() const { return static_cast<int>(vectors_.size()); }
  [[nodiscard]] const Array& operator[](int index) const { return vectors_[index]; }

  // For the natural layout. Not normalised.
  void draw_random(int index, int qubits, u64 seed);
  // Writes H times vector `index` into the next, and returns <v|H|v>.
  double multiply(int index) { return multiply(hamiltonian_, index); }
  [[nodiscard]] Operator load(const PauliSum& sum) const;
  double multiply(Operator& sum, int index);
  // Clears the amplitudes that the filter does not admit.
  void keep(int index, const SectorFilter& filter);
  // Of any vector of this kind, over all ranks.
  [[nodiscard]] double norm(const Array& vector) const { return norm_over_shares(site_.options, vector); }
  // Sets `out`, which is none of them, to the sum of weights[i] times vector i.
  void combine(std::span<const std::complex<double>> weights, const Array& out) const;

 private:
  [[nodiscard]] Amplitudes amplitudes(int index) const;

  Site site_;
  Layout layout_;
  int local_qubits_;
  std::vector<Array> vectors_;
  Operator hamiltonian_;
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
