#include "simulator/lowering/unravelling.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace ketwarp::detail {
namespace {

constexpr double kNegligible = 1e-15;

// Gershgorin's discs bound the eigenvalues, and exactly so for the diagonal effects of the usual channels.
Unravelling::Outcome outcome_of(const Matrix& kraus, const Matrix& effect) {
  Unravelling::Outcome outcome = {.matrix = kraus, .least = 1, .is_diagonal = is_diagonal(kraus)};
  for (std::size_t row = 0; row < effect.order; ++row) {
    double radius = 0;
    for (std::size_t column = 0; column < effect.order; ++column) {
      const HostComplex entry = effect(row, column);
      outcome.effect[(4 * row) + column] =
          (row == column ? 1 : 2) * (row <= column ? entry.real() : entry.imag());
      if (row != column) radius += std::abs(entry);
    }
    outcome.least = std::clamp(effect(row, row).real() - radius, 0.0, outcome.least);
    outcome.most = std::max(effect(row, row).real() + radius, outcome.most);
  }
  outcome.is_unitary = outcome.most - outcome.least <= kNegligible * outcome.most;
  outcome.is_identity = outcome.is_diagonal;
  for (std::size_t k = 1; k < kraus.order; ++k) outcome.is_identity &= kraus(k, k) == kraus(0, 0);
  for (HostComplex& entry : outcome.matrix.entries) entry /= std::sqrt(outcome.most);
  return outcome;
}

}  // namespace

double Unravelling::Outcome::weight(const PackedHermitian& density) const {
  return std::inner_product(effect.begin(), effect.end(), density.begin(), 0.0);
}

Unravelling::Unravelling(std::span<const Matrix> kraus) : kraus_(kraus.begin(), kraus.end()) {
  double blind = 0;
  for (const Matrix& matrix : kraus) {
    const Matrix effect = adjoint(matrix) * matrix;
    Outcome outcome = outcome_of(matrix, effect);
    if (outcome.most == 0) continue;
    outcome.blind_end = blind += outcome.least;
    is_diagonal_ &= outcome.is_diagonal;
    has_diagonal_effects_ &= detail::is_diagonal(effect);
    outcomes_.push_back(std::move(outcome));
  }
  if (std::ranges::all_of(outcomes_, &Outcome::is_unitary)) outcomes_.back().blind_end = 1;
}

const Unravelling& Unravelling::measurement() {
  static const auto& projectors =
      *new Unravelling(std::array{Matrix{2, {1, 0, 0, 0}}, Matrix{2, {0, 0, 0, 1}}});
  return projectors;
}

double Unravelling::rate() const {
  return 1 - std::ranges::max_element(outcomes_, {}, &Outcome::least)->least;
}

void Unravelling::weigh_rests(const PackedHermitian& density, std::vector<double>& rests) const {
  rests.resize(outcomes_.size());
  const auto weigh = [&](double blind_share) {
    std::ranges::transform(outcomes_, rests.begin(), [&](const Outcome& outcome) {
      return std::max(outcome.weight(density) - (blind_share * outcome.least), 0.0);
    });
    return std::accumulate(rests.begin(), rests.end(), 0.0);
  };
  double total = weigh(trace_of(density));
  // Rounding has swallowed a rest that was tiny to begin with.
  if (total == 0) total = weigh(0);
  for (double& rest : rests) rest /= total;
}

std::size_t Unravelling::draw_rest(double random, std::span<const double> rests) const {
  const double blind = outcomes_.back().blind_end;
  double remaining = (random - blind) / (1 - blind);
  return pick_child(0, rests.size(), remaining, [rests](u64 k) { return rests[k]; });
}

}  // namespace ketwarp::detail
