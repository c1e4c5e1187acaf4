#include "algorithms/qaoa/one_layer.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <complex>

namespace ketwarp::detail {
namespace {

// The mean is field sin(2 beta) + pair sin(4 beta) + triangle sin(2 beta)^2.
struct Harmonics {
  double field = 0;
  double pair = 0;
  double triangle = 0;
};

// Follows Ozaeta, van Dam and McMahon, "Expectation values from the single-layer quantum approximate
// optimization algorithm on Ising problems" (2022). A field is kept as a coupling to one further spin.
class IsingLayer {
 public:
  explicit IsingLayer(const QaoaLoss& loss) : spins_(loss.qubits() + 1), turns_(spins_ * spins_, 1.0) {
    for (const MaskedTerm& term : loss.terms()) {
      const std::size_t other = std::has_single_bit(term.z) ? spins_ - 1 : std::bit_width(term.z) - 1;
      couplings_.push_back({static_cast<std::size_t>(std::countr_zero(term.z)), other, term.coefficient});
    }
  }

  Harmonics at(double gamma) {
    for (const auto& [u, v, strength] : couplings_)
      turn(u, v) = turn(v, u) = std::polar(1.0, 2 * gamma * strength);
    Harmonics sum;
    for (const auto& [u, v, strength] : couplings_) {
      // Products of cosines over the other spins: of the couplings to u, to v, their sum and their
      // difference.
      double to_u = 1;
      double to_v = 1;
      double alike = 1;
      double opposed = 1;
      for (std::size_t w = 0; w < spins_; ++w) {
        if (w == u || w == v) continue;
        const std::complex<double> a = turn(u, w);
        const std::complex<double> b = turn(v, w);
        to_u *= a.real();
        to_v *= b.real();
        alike *= (a.real() * b.real()) - (a.imag() * b.imag());
        opposed *= (a.real() * b.real()) + (a.imag() * b.imag());
      }
      if (v == spins_ - 1) {
        sum.field += strength * turn(u, v).imag() * to_u;
      } else {
        sum.pair += strength * turn(u, v).imag() * (to_u + to_v) / 2;
        sum.triangle += strength * (opposed - alike) / 2;
      }
    }
    return sum;
  }

 private:
  struct Coupling {
    std::size_t u;
    std::size_t v;
    double strength;
  };

  std::complex<double>& turn(std::size_t u, std::size_t v) { return turns_[(u * spins_) + v]; }

  std::size_t spins_;
  std::vector<Coupling> couplings_;
  std::vector<std::complex<double>> turns_;  // exp(2 i gamma strength)
};

}  // namespace

OneLayer::OneLayer(const QaoaLoss& loss, const Options& options) : loss_(loss), options_(options) {
  // Rounding must not decide between peaks. One such vector is no larger than the two of a gradient.
  options_.precision = Precision::complex128;
  int widest = 0;
  for (const MaskedTerm& term : loss.terms()) {
    const int width = std::popcount(term.z);
    widest = std::max(widest, width);
    if (width % 2 == 1) frequency_ = 2;
  }
  degree_ = std::max(1, frequency_ == 2 ? widest : widest / 2);
  is_quadratic_ = widest <= 2;
}

double OneLayer::affordable_gammas() const {
  constexpr double kProducts = 3e8;
  constexpr double kProductsInASine = 20;
  constexpr double kAmplitudeUpdates = 1e10;
  const auto terms = static_cast<double>(loss_.terms().size());
  if (is_quadratic_) return kProducts / ((terms + (4 * degree_)) * (loss_.qubits() + kProductsInASine));
  return kAmplitudeUpdates / std::ldexp(4 * degree_ * (terms + loss_.qubits()), std::max(loss_.qubits(), 10));
}

std::vector<double> OneLayer::means(std::span<const double> gammas, std::span<const double> betas) {
  if (is_quadratic_) return in_closed_form(gammas, betas);
  std::vector<double> points;
  for (const double gamma : gammas) {
    for (const double beta : betas) points.insert(points.end(), {gamma, beta});
  }
  std::vector<double> values(gammas.size() * betas.size());
  if (!batch_) {
    batch_.emplace(qaoa_circuit(loss_.problem(), 1), std::vector{loss_.problem().cost}, values.size(),
                   options_, EvaluationOptions{.gradient = false, .evaluations = 1});
  }
  batch_->values(points, values);
  return values;
}

std::vector<double> OneLayer::in_closed_form(std::span<const double> gammas,
                                             std::span<const double> betas) const {
  std::vector<Harmonics> factors;
  for (const double beta : betas)
    factors.push_back({std::sin(2 * beta), std::sin(4 * beta), std::pow(std::sin(2 * beta), 2)});
  IsingLayer layer(loss_);
  std::vector<double> values;
  values.reserve(gammas.size() * betas.size());
  for (const double gamma : gammas) {
    const Harmonics sum = layer.at(gamma);
    for (const auto& [field, pair, triangle] : factors)
      values.push_back((field * sum.field) + (pair * sum.pair) + (triangle * sum.triangle));
  }
  return values;
}

}  // namespace ketwarp::detail
