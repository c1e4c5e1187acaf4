#include "algorithms/qaoa/beta_curves.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace ketwarp::detail {
namespace {

constexpr double kFullTurn = 2 * std::numbers::pi;
constexpr std::size_t kProbesForEachHarmonic = 8;
constexpr int kNewtonSteps = 4;

std::vector<std::complex<double>> roots_of_unity(std::size_t count) {
  std::vector<std::complex<double>> roots(count);
  for (std::size_t k = 0; k < count; ++k)
    roots[k] = std::polar(1.0, kFullTurn * static_cast<double>(k) / static_cast<double>(count));
  return roots;
}

}  // namespace

BetaCurves::BetaCurves(OneLayer& layer, std::vector<double> gammas)
    : gammas_(std::move(gammas)), harmonics_(layer.degree() + 1), frequency_(layer.frequency()) {
  const std::vector<std::complex<double>> roots = roots_of_unity((2 * harmonics_) - 1);
  std::vector<double> betas;
  for (std::size_t k = 1; k < roots.size(); ++k) betas.push_back(std::arg(roots[k]) / frequency_);
  const std::vector<double> means = layer.means(gammas_, betas);

  coefficients_.reserve(gammas_.size() * harmonics_);
  for (std::size_t row = 0; row < gammas_.size(); ++row) {
    double reach = 0;
    for (std::size_t m = 0; m < harmonics_; ++m) {
      std::complex<double> sum = 0;
      for (std::size_t k = 1; k < roots.size(); ++k)
        sum += means[(row * betas.size()) + k - 1] * std::conj(roots[m * k % roots.size()]);
      coefficients_.push_back(sum * (m == 0 ? 1.0 : 2.0) / static_cast<double>(roots.size()));
      reach += std::sqrt(std::norm(coefficients_.back()));
    }
    amplitude_ = std::max(amplitude_, reach);
  }
}

BetaCurves::Expansion BetaCurves::expand(std::size_t row, std::complex<double> turn) const {
  Expansion sum;
  std::complex<double> power = 1;
  for (std::size_t m = 0; m < harmonics_; ++m, power *= turn) {
    const std::complex<double> term = coefficients_[(row * harmonics_) + m] * power;
    sum.value += term.real();
    sum.slope -= static_cast<double>(m) * term.imag();
    sum.curvature -= static_cast<double>(m * m) * term.real();
  }
  return sum;
}

double BetaCurves::at(std::size_t row, double beta) const {
  return expand(row, std::polar(1.0, frequency_ * beta)).value;
}

AnglePair BetaCurves::descend(std::size_t row, double phase, double reach) const {
  Expansion here = expand(row, std::polar(1.0, phase));
  for (int step = 0; step < kNewtonSteps && here.curvature > 0; ++step) {
    phase -= std::clamp(here.slope / here.curvature, -reach, reach);
    here = expand(row, std::polar(1.0, phase));
  }
  return {gammas_[row], std::remainder(phase, kFullTurn) / frequency_, here.value};
}

std::vector<AnglePair> BetaCurves::lowest_points() const {
  const std::vector<std::complex<double>> probes = roots_of_unity(kProbesForEachHarmonic * (harmonics_ - 1));
  const std::size_t count = probes.size();
  const double spacing = kFullTurn / static_cast<double>(count);
  std::vector<double> values(count);
  std::vector<AnglePair> points;
  points.reserve(gammas_.size());
  for (std::size_t row = 0; row < gammas_.size(); ++row) {
    for (std::size_t k = 0; k < count; ++k) values[k] = expand(row, probes[k]).value;
    AnglePair lowest = {.gamma = gammas_[row]};
    for (std::size_t k = 0; k < count; ++k) {
      if (values[k] >= values[(k + count - 1) % count] || values[k] > values[(k + 1) % count]) continue;
      const AnglePair found = descend(row, spacing * static_cast<double>(k), spacing);
      if (found.loss < lowest.loss) lowest = found;
    }
    points.push_back(lowest);
  }
  return points;
}

}  // namespace ketwarp::detail
