// QAOA by its definition, on a plain vector.
#pragma once

#include <algorithm>
#include <bit>
#include <complex>
#include <numeric>
#include <random>
#include <span>
#include <vector>

#include <ketwarp/qaoa.hpp>

namespace ketwarp::test {

inline const Options kCpu = {.backend = Backend::cpu};

class BruteForce {
 public:
  explicit BruteForce(const QaoaProblem& problem)
      : sign_(problem.goal == Goal::maximize ? -1 : 1),
        costs_(std::size_t{1} << std::max(problem.qubits, problem.cost.qubits())) {
    for (std::size_t bits = 0; bits < costs_.size(); ++bits) {
      for (const MaskedTerm& term : problem.cost.masks())
        costs_[bits] += std::popcount(bits & term.z) % 2 == 0 ? term.coefficient : -term.coefficient;
    }
  }

  [[nodiscard]] const std::vector<double>& costs() const { return costs_; }
  [[nodiscard]] double optimum() const {
    return sign_ > 0 ? std::ranges::min(costs_) : std::ranges::max(costs_);
  }

  [[nodiscard]] std::vector<double> chances(std::span<const double> angles) const {
    std::vector<std::complex<double>> psi(costs_.size(), 1 / std::sqrt(static_cast<double>(costs_.size())));
    for (std::size_t layer = 0; layer < angles.size(); layer += 2) {
      for (std::size_t i = 0; i < psi.size(); ++i) psi[i] *= std::polar(1.0, -angles[layer] * costs_[i]);
      const double stay = std::cos(angles[layer + 1]);
      const std::complex<double> flip(0, -std::sin(angles[layer + 1]));
      for (std::size_t bit = 1; bit < psi.size(); bit *= 2) {
        for (std::size_t i = 0; i < psi.size(); ++i) {
          if ((i & bit) != 0) continue;
          const std::complex<double> low = psi[i];
          psi[i] = (stay * low) + (flip * psi[i | bit]);
          psi[i | bit] = (flip * low) + (stay * psi[i | bit]);
        }
      }
    }
    std::vector<double> result(psi.size());
    std::ranges::transform(psi, result.begin(), [](std::complex<double> z) { return std::norm(z); });
    return result;
  }

  [[nodiscard]] double mean(std::span<const double> angles) const {
    return std::inner_product(costs_.begin(), costs_.end(), chances(angles).begin(), 0.0);
  }

  [[nodiscard]] double cvar(std::span<const double> angles, double alpha) const {
    const std::vector<double> chance = chances(angles);
    std::vector<std::size_t> order(costs_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [this](std::size_t bits) { return sign_ * costs_[bits]; });
    double left = alpha;
    double sum = 0;
    for (const std::size_t bits : order) {
      const double taken = std::min(left, chance[bits]);
      sum += taken * costs_[bits];
      left -= taken;
    }
    return sum / alpha;
  }

  [[nodiscard]] double optimum_probability(std::span<const double> angles) const {
    const std::vector<double> chance = chances(angles);
    const double best = optimum();
    double sum = 0;
    for (std::size_t i = 0; i < costs_.size(); ++i) sum += std::abs(costs_[i] - best) < 1e-9 ? chance[i] : 0;
    return sum;
  }

 private:
  double sign_;
  std::vector<double> costs_;
};

// A ring with chords, whose weights are drawn from `weights`.
inline Graph ring_with_chords(int vertices, const std::vector<double>& weights, unsigned seed = 1) {
  std::mt19937 random(seed);
  Graph graph = {.vertices = vertices};
  for (int u = 0; u < vertices; ++u) {
    graph.edges.push_back({u, (u + 1) % vertices, weights[random() % weights.size()]});
    if (u % 2 == 0)
      graph.edges.push_back({u, (u + 2 + (u % 3)) % vertices, weights[random() % weights.size()]});
  }
  return graph;
}

}  // namespace ketwarp::test
