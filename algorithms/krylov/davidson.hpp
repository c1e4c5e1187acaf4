// Davidson's method in a sector: each new direction is the residual, divided by H's diagonal less the energy.
//
// The divisor is kept positive, so every step lowers the energy, and the start has a part of every state. So
// a lower state of another symmetry grows, as it does in Lanczos' method, where the usual start from the
// lowest determinant would never meet it. A complex vector counts as twice as many reals.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "algorithms/krylov/level_search.hpp"
#include "algorithms/krylov/spin_projector.hpp"
#include "simulator/spaces/sector/sector_space.hpp"

namespace ketwarp::detail {

class DavidsonSearch {
 public:
  // A basis of three with its products, and the diagonal.
  static constexpr int kFewestVectors = 7;

  struct Level {
    double energy = 0;
    double residual = 0;
    std::uint64_t products = 0;
    Array vector;
  };

  // The problem's sector is the space's, perhaps with a symmetry or a total spin. Leaves memory for `levels`.
  DavidsonSearch(SharedSector space, const LevelProblem& problem, int levels);

  // The lowest that is orthogonal to those before. Reports the share of it that is done.
  [[nodiscard]] Level find_next(const std::function<void(double)>& report);

 private:
  using Weights = std::vector<double>;

  // Basis vector k is followed by its product with H. The diagonal comes last.
  [[nodiscard]] Array vector(int k) const { return vectors_.at(0, 2 * k); }
  [[nodiscard]] Array product(int k) const { return vectors_.at(0, (2 * k) + 1); }
  [[nodiscard]] Array diagonal() const { return vectors_.at(0, 2 * most_); }
  [[nodiscard]] SectorVectors view(const Array& array) const { return space_->storage()->vectors(array); }
  [[nodiscard]] SectorVectors every_other(int first, int count) const {
    return view(vectors_.slice(0, first, first + (2 * count) - 1, 2));
  }
  [[nodiscard]] double norm(const Array& vector) const;
  void combine(const SectorVectors& in, const std::vector<Weights>& outputs, const SectorVectors& out) const;
  void fill(const Array& vector, FillJob::Kind kind, u64 seed = 0) const;

  void find_diagonal(const PauliSum& hamiltonian);
  void draw_start();
  void confine(int k);
  [[nodiscard]] bool extend();
  [[nodiscard]] double find_residual(double energy, const Weights& lowest);
  void restart(std::vector<Weights> kept);
  [[nodiscard]] Weights iterate(const std::function<void(double)>& report);

  SharedSector space_;
  const LanczosOptions& settings_;
  LevelAccuracy accuracy_;
  std::unique_ptr<LinearOperator> hamiltonian_;
  std::unique_ptr<LinearOperator> symmetry_;  // a projector, or null
  SpinProjector spin_;
  int most_ = 0;
  Array vectors_;
  OverlapReader overlaps_;
  double least_diagonal_ = 0;
  double coupling_ = 0;  // the size of what is off the diagonal

  int order_ = 0;
  std::vector<Weights> projected_;  // H in the basis: row k has k + 1 entries
  std::uint64_t products_ = 0;
  std::vector<Array> earlier_;
};

}  // namespace ketwarp::detail
