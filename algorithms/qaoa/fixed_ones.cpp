#include "algorithms/qaoa/fixed_ones.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include <ketwarp/batch.hpp>

#include "linalg/runtime/bits.hpp"
#include "simulator/placement/watch.hpp"
#include "simulator/states/state_access.hpp"

namespace ketwarp::detail {
namespace {

// The most that the loss typically changes by, when one bit flips.
double local_field(const QaoaLoss& loss) {
  std::vector<double> squares(loss.qubits());
  for (const PauliTerm& term : loss.terms()) {
    for (const PauliFactor& factor : term.string.factors())
      squares[factor.qubit] += 4 * term.coefficient * term.coefficient;
  }
  return std::sqrt(std::ranges::max(squares));
}

void for_each_string(const QaoaLoss& loss, const std::function<void(u64)>& visit) {
  constexpr u64 kBetweenPolls = 1 << 14;
  const int ones = *loss.problem().ones;
  u64 string = bits_below(ones);
  for (u64 left = binomial(loss.qubits(), ones); left > 0; --left) {
    if (left % kBetweenPolls == 0) poll_progress();
    visit(string);
    if (left > 1) string = next_string(string);
  }
}

}  // namespace

DepthOneScan scan_with_fixed_ones(const QaoaLoss& loss, const Options& options) {
  using std::numbers::pi;
  constexpr int kGammas = 24;
  constexpr int kBetas = 16;
  const double last_gamma = 2 * pi / std::max(1.0, local_field(loss));
  DepthOneScan scan = {};
  QaoaLandscape& landscape = scan.landscape;
  for (int k = 0; k < kBetas; ++k) landscape.betas.push_back(pi * (((k + 0.5) / kBetas) - 0.5));
  std::vector<double> points;
  for (int k = 1; k <= kGammas; ++k) {
    const double gamma = last_gamma * k / kGammas;
    landscape.gammas.push_back(loss.to_gamma(gamma));
    // to_beta() is its own inverse.
    for (const double beta : landscape.betas) points.insert(points.end(), {gamma, loss.to_beta(beta)});
  }
  landscape.values.resize(points.size() / 2);
  Batch(qaoa_circuit(loss.problem(), 1), {loss.problem().cost}, landscape.values.size(), options,
        {.gradient = false, .evaluations = 1})
      .values(points, landscape.values);
  const auto best =
      static_cast<std::size_t>(std::ranges::min_element(landscape.values) - landscape.values.begin());
  scan.lowest.gamma = points[2 * best];
  scan.lowest.beta = points[(2 * best) + 1];
  for (double& value : landscape.values) value = loss.to_cost(value);
  landscape.best_gamma = landscape.gammas[best / kBetas];
  landscape.best_beta = landscape.betas[best % kBetas];
  landscape.best_value = landscape.values[best];
  landscape.scanned_to = landscape.gammas.back();
  return scan;
}

OptimalStrings find_optimal_with_fixed_ones(const State& state, const QaoaLoss& loss) {
  const Options options = StateAccess::holder(state).options();
  const ProgressWatch watch = watch_progress(options);
  double lowest = HUGE_VAL;
  std::vector<u64> strings;
  for_each_string(loss, [&](u64 string) {
    const double own = loss.loss_of(string);
    if (own < lowest - loss.rounding()) strings.clear();
    lowest = std::min(lowest, own);
    if (own <= lowest + loss.rounding()) strings.push_back(string);
  });
  double probability = 0;
  for (const std::complex<double> amplitude : state.amplitudes(strings)) probability += std::norm(amplitude);
  return {strings.front(), std::min(probability, 1.0)};
}

}  // namespace ketwarp::detail
