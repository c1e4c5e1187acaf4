#include "algorithms/qaoa/one_layer.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <limits>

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
  explicit IsingLayer(const QaoaLoss& loss) : field_(loss.qubits()), links_(field_ + 1) {
    for (const PauliTerm& term : loss.terms()) {
      const std::vector<PauliFactor> factors = term.string.factors();
      const int u = factors.front().qubit;
      const int v = factors.size() == 1 ? field_ : factors.back().qubit;
      links_[u].push_back({v, couplings_.size()});
      if (v != field_) links_[v].push_back({u, couplings_.size()});
      couplings_.push_back({u, v, term.coefficient});
    }
    for (std::vector<Link>& links : links_) {
      std::ranges::sort(links, {}, &Link::spin);
      links.push_back({kEnd});
    }
  }

  Harmonics at(double gamma) {
    for (Coupling& each : couplings_) each.turn = std::polar(1.0, 2 * gamma * each.strength);
    Harmonics sum;
    for (const auto& [u, v, strength, turn] : couplings_) {
      // Products of cosines over the other spins: of the couplings to u, to v, their sum and their
      // difference.
      double to_u = 1;
      double to_v = 1;
      double alike = 1;
      double opposed = 1;
      auto of_u = links_[u].begin();
      auto of_v = links_[v].begin();
      for (int w = 0; (w = std::min(of_u->spin, of_v->spin)) != kEnd;) {
        const std::complex<double> a = of_u->spin == w ? couplings_[(of_u++)->coupling].turn : 1;
        const std::complex<double> b = of_v->spin == w ? couplings_[(of_v++)->coupling].turn : 1;
        if (w == u || w == v) continue;
        to_u *= a.real();
        to_v *= b.real();
        alike *= (a.real() * b.real()) - (a.imag() * b.imag());
        opposed *= (a.real() * b.real()) + (a.imag() * b.imag());
      }
      if (v == field_) {
        sum.field += strength * turn.imag() * to_u;
      } else {
        sum.pair += strength * turn.imag() * (to_u + to_v) / 2;
        sum.triangle += strength * (opposed - alike) / 2;
      }
    }
    return sum;
  }

 private:
  static constexpr int kEnd = std::numeric_limits<int>::max();
  struct Coupling {
    int u = 0;
    int v = 0;
    double strength = 0;
    std::complex<double> turn = 1;  // exp(2 i gamma strength)
  };
  struct Link {
    int spin = 0;
    std::size_t coupling = 0;
  };

  int field_;
  std::vector<Coupling> couplings_;
  std::vector<std::vector<Link>> links_;  // of each spin, ascending; the field's are not needed
};

}  // namespace

OneLayer::OneLayer(const QaoaLoss& loss, const Options& options) : loss_(loss), options_(options) {
  // Rounding must not decide between peaks. One such vector is no larger than the two of a gradient.
  options_.precision = Precision::complex128;
  int widest = 0;
  for (const PauliTerm& term : loss.terms()) {
    const auto width = static_cast<int>(term.string.factors().size());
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
  // A large graph is taken to be sparse.
  const int neighbours = std::min(loss_.qubits(), 64);
  if (is_quadratic_) return kProducts / ((terms + (4 * degree_)) * (neighbours + kProductsInASine));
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
