#include "simulator/batches/term_shots.hpp"

#include <algorithm>
#include <cmath>
#include <random>
#include <utility>

#include "simulator/spaces/observable.hpp"

namespace ketwarp::detail {
namespace {

// Misreading turns the sign s of each factor into `kept` s + `bias`, on average.
std::optional<PauliSum> mean_as_read(const PauliString& string, const NoiseRules& noise) {
  constexpr std::size_t kMostProducts = 1024;
  std::vector<PauliTerm> products = {{PauliString(), 1}};
  for (const PauliFactor& factor : string.factors()) {
    const double up = noise.misreading(factor.qubit, false);
    const double down = noise.misreading(factor.qubit, true);
    const double kept = 1 - up - down;
    const double bias = down - up;
    for (std::size_t k = products.size(); k-- > 0;) {
      if (bias != 0) products.push_back({products[k].string, products[k].coefficient * bias});
      products[k].string.set(factor);
      products[k].coefficient *= kept;
    }
    if (products.size() > kMostProducts) return std::nullopt;
  }
  PauliSum sum;
  for (const PauliTerm& product : products) sum.add(product.string, product.coefficient);
  return sum;
}

Estimate draw_signs(double mean, std::uint64_t shots, std::mt19937_64& engine) {
  const double chance = std::clamp((1 + finite_result(mean)) / 2, 0.0, 1.0);
  const auto count = static_cast<double>(shots);
  const auto positive = static_cast<double>(std::binomial_distribution<std::uint64_t>(shots, chance)(engine));
  const double found = (2 * positive / count) - 1;
  return {found, std::sqrt((1 - (found * found)) / (count - 1))};
}

}  // namespace

std::optional<MeasuredTerms> MeasuredTerms::of(std::span<const PauliSum> observables,
                                               const NoiseRules& noise) {
  MeasuredTerms all;
  for (const PauliSum& observable : observables) {
    Sum& sum = all.sums.emplace_back();
    for (const auto& [string, coefficient] : observable.terms()) {
      if (string.is_identity() || coefficient == 0) {
        sum.constant += coefficient;
        continue;
      }
      std::optional<PauliSum> mean = mean_as_read(string, noise);
      if (!mean) return std::nullopt;
      all.means.push_back(std::move(*mean));
      sum.coefficients.push_back(coefficient);
    }
  }
  return all;
}

TermShotsEvaluator::TermShotsEvaluator(MeasuredTerms terms, std::unique_ptr<Evaluator> exact,
                                       std::uint64_t shots)
    : sums_(std::move(terms.sums)),
      term_count_(terms.means.size()),
      exact_(std::move(exact)),
      shots_(shots) {}

void TermShotsEvaluator::evaluate(const Evaluation& evaluation) {
  constexpr std::size_t kMostMeansHeld = std::size_t{1} << 22;
  const std::size_t most_rows = std::max<std::size_t>(kMostMeansHeld / (term_count_ + 1), 1);
  const std::size_t width = evaluation.parameters();
  for (std::size_t first = 0; first < evaluation.rows; first += most_rows) {
    const std::size_t rows = std::min(most_rows, evaluation.rows - first);
    std::vector<double> means(rows * term_count_);
    exact_->evaluate(
        {.rows = rows, .points = evaluation.points.subspan(first * width, rows * width), .values = means});
    for (std::size_t row = 0; row < rows; ++row)
      draw_row(evaluation, first + row, std::span(means).subspan(row * term_count_, term_count_));
  }
}

void TermShotsEvaluator::draw_row(const Evaluation& evaluation, std::size_t row,
                                  std::span<const double> means) const {
  std::mt19937_64 engine(evaluation.seed_of(row));
  auto mean = means.begin();
  for (std::size_t k = 0; k < sums_.size(); ++k) {
    Estimate sum = {sums_[k].constant};
    for (const double coefficient : sums_[k].coefficients) {
      const Estimate term = draw_signs(*mean++, shots_, engine);
      sum = {sum.value + (coefficient * term.value),
             std::hypot(sum.standard_error, coefficient * term.standard_error)};
    }
    evaluation.set(row, k, {finite_result(sum.value), sum.standard_error});
  }
}

}  // namespace ketwarp::detail
