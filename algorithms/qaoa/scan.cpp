#include "algorithms/qaoa/scan.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>

namespace ketwarp::detail {
namespace {

using std::numbers::pi;

constexpr double kStepsInAWave = 8;  // of the fastest that the mean can have
constexpr double kLeastSteps = 64;
constexpr double kMostSteps = 1 << 20;
constexpr double kAlwaysAffordable = 512;
// Without a period in reach, more steps would only look for a coincidence of phases.
constexpr double kShareWithoutPeriod = 1.0 / 8;
constexpr int kRefinements = 9;

constexpr std::size_t kLandscapeSteps = 128;
constexpr int kLandscapeBetaSteps = 48;

// A term's mean oscillates only with the terms that share a qubit with it.
double highest_frequency(const QaoaLoss& loss) {
  const std::vector<PauliTerm>& terms = loss.terms();
  std::vector<std::vector<std::size_t>> on_qubit(loss.qubits());
  for (std::size_t k = 0; k < terms.size(); ++k) {
    for (const PauliFactor& factor : terms[k].string.factors()) on_qubit[factor.qubit].push_back(k);
  }
  double highest = 1;
  for (const PauliTerm& term : terms) {
    std::set<std::size_t> others;
    for (const PauliFactor& factor : term.string.factors())
      others.insert(on_qubit[factor.qubit].begin(), on_qubit[factor.qubit].end());
    double sum = 0;
    for (const std::size_t other : others) sum += 2 * std::abs(terms[other].coefficient);
    highest = std::max(highest, sum);
  }
  return highest;
}

// If all coefficients are multiples of g, gamma has the period pi / g. Negating both angles changes no
// probability, so half of that is enough. Infinite if it is beyond `limit`.
double half_period(const QaoaLoss& loss, double limit) {
  constexpr double kNegligibleTurn = 1e-8;
  double first = 0;
  for (const PauliTerm& term : loss.terms()) first = std::max(first, std::abs(term.coefficient));
  if (first == 0) return pi;
  const double most = limit * 2 * first / pi;
  double parts = 1;  // first / g
  for (const PauliTerm& term : loss.terms()) {
    const double step = parts;
    while (std::abs(std::remainder(parts * term.coefficient / first, 1)) > kNegligibleTurn) {
      parts += step;
      if (parts > most) return HUGE_VAL;
    }
  }
  return parts * pi / (2 * first);
}

struct GammaGrid {
  double step = 0;
  std::vector<double> gammas;
  bool is_complete = false;
};

GammaGrid choose_grid(const QaoaLoss& loss, double affordable, double frequency) {
  const double most_steps = std::clamp(affordable, kAlwaysAffordable, kMostSteps);
  const double widest_step = 2 * pi / (kStepsInAWave * frequency);
  const double period = half_period(loss, most_steps * widest_step);
  const bool is_complete = period <= most_steps * widest_step;
  const double range = is_complete ? period : most_steps * kShareWithoutPeriod * widest_step;
  const double steps = std::max(kLeastSteps, std::ceil(range / widest_step));
  GammaGrid grid = {range / steps, std::vector<double>(static_cast<std::size_t>(steps) + 1), is_complete};
  for (std::size_t i = 0; i < grid.gammas.size(); ++i) grid.gammas[i] = static_cast<double>(i) * grid.step;
  return grid;
}

// Branch and bound. Each point stands for a cell of width `step`, within which the mean can fall by at most
// `slack` (Bernstein's inequality). Cells that may hold the minimum are cut in three.
AnglePair refine(OneLayer& layer, std::vector<AnglePair> cells, double step, double slack) {
  const auto most_cells = static_cast<std::size_t>(std::clamp(layer.affordable_gammas() / 64, 8.0, 4096.0));
  const double peak_width = step;
  for (int round = 0;; ++round) {
    const double ceiling = std::ranges::min(cells, {}, &AnglePair::loss).loss + slack;
    std::erase_if(cells, [&](const AnglePair& cell) { return cell.loss > ceiling; });
    std::ranges::stable_sort(cells, {}, &AnglePair::loss);
    cells.resize(std::min(cells.size(), most_cells));
    if (round == kRefinements) break;
    step /= 3;
    slack /= 9;
    std::vector<double> gammas;
    for (const AnglePair& cell : cells)
      gammas.insert(gammas.end(), {std::abs(cell.gamma - step), cell.gamma + step});
    const std::vector<AnglePair> thirds = BetaCurves(layer, gammas).lowest_points();
    cells.insert(cells.end(), thirds.begin(), thirds.end());
  }
  // Of equal minima, the one with the least gamma is the best start for more layers.
  const double least = std::ranges::min(cells, {}, &AnglePair::gamma).gamma;
  return *std::ranges::find_if(cells,
                               [&](const AnglePair& cell) { return cell.gamma <= least + peak_width; });
}

std::vector<double> curvatures_at(OneLayer& layer, AnglePair lowest, double gamma_frequency) {
  // Short beside the fastest wave, yet long enough that single precision shows the rise.
  constexpr double kPhaseStep = 0.2;
  constexpr double kLeastRise = 1e-6;
  const double gamma_step = kPhaseStep / gamma_frequency;
  const double beta_step = kPhaseStep / (layer.degree() * layer.frequency());
  const BetaCurves curves(layer, {lowest.gamma - gamma_step, lowest.gamma, lowest.gamma + gamma_step});
  const double middle = 2 * curves.at(1, lowest.beta);
  const double by_gamma = curves.at(0, lowest.beta) + curves.at(2, lowest.beta) - middle;
  const double by_beta =
      curves.at(1, lowest.beta - beta_step) + curves.at(1, lowest.beta + beta_step) - middle;
  if (std::min(by_gamma, by_beta) <= kLeastRise * curves.amplitude()) return {};
  return {by_gamma / (gamma_step * gamma_step), by_beta / (beta_step * beta_step)};
}

// A window on the scan that holds the optimum, and starts at 0 if it can.
QaoaLandscape landscape_of(const QaoaLoss& loss, const BetaCurves& curves, double beta_period,
                           AnglePair lowest) {
  const std::vector<double>& gammas = curves.gammas();
  const std::size_t rows = std::min(gammas.size(), kLandscapeSteps + 1);
  const auto best = static_cast<std::size_t>(std::ranges::lower_bound(gammas, lowest.gamma) - gammas.begin());
  const std::size_t first = best < rows ? 0 : std::min(best - (rows / 2), gammas.size() - rows);
  QaoaLandscape landscape = {.best_gamma = loss.to_gamma(lowest.gamma),
                             .best_beta = loss.to_beta(lowest.beta),
                             .best_value = loss.to_cost(lowest.loss),
                             .scanned_to = loss.to_gamma(gammas.back())};
  for (int k = 0; k <= kLandscapeBetaSteps; ++k)
    landscape.betas.push_back(beta_period * ((1.0 * k / kLandscapeBetaSteps) - 0.5));
  for (std::size_t row = first; row < first + rows; ++row) {
    landscape.gammas.push_back(loss.to_gamma(gammas[row]));
    for (const double beta : landscape.betas)
      landscape.values.push_back(loss.to_cost(curves.at(row, loss.to_beta(beta))));
  }
  return landscape;
}

}  // namespace

DepthOneScan scan_depth_one(const QaoaLoss& loss, const Options& options) {
  OneLayer layer(loss, options);
  const double frequency = highest_frequency(loss);
  const GammaGrid grid = choose_grid(loss, layer.affordable_gammas(), frequency);
  const BetaCurves curves(layer, grid.gammas);
  const double slack = curves.amplitude() * std::pow(frequency * grid.step, 2) / 8;
  const AnglePair lowest = refine(layer, curves.lowest_points(), grid.step, slack);
  DepthOneScan scan = {lowest, landscape_of(loss, curves, 2 * pi / layer.frequency(), lowest),
                       curvatures_at(layer, lowest, frequency)};
  scan.landscape.is_global = grid.is_complete;
  return scan;
}

}  // namespace ketwarp::detail
