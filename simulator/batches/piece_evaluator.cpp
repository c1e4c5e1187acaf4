#include "simulator/batches/piece_evaluator.hpp"

#include <algorithm>
#include <utility>

#include "circuits/text/warnings.hpp"
#include "kernels/random.hpp"
#include "linalg/runtime/interruption.hpp"
#include "simulator/reductions/reduction.hpp"

namespace ketwarp::detail {
namespace {

constexpr std::size_t kMostNumbersOfPieces = std::size_t{1} << 22;

}  // namespace

PieceEvaluator::PieceEvaluator(Pieces pieces, Load load, std::uint64_t seed)
    : pieces_(std::move(pieces)), load_(std::move(load)), seed_(seed), starts_(1) {
  constexpr double kMostKept = 0.5;
  constexpr double kUsable = 0.9;
  double held = 0;
  double passing = 0;
  for (const Piece& piece : pieces_.pieces) {
    double share = 0;
    ChosenEvaluator chosen = this->load(kept_.size(), share);
    if (kept_.empty()) space_ = chosen.space;
    // What is kept must leave room for the largest that is not.
    const bool stays = pieces_.pieces.size() == 1 || held + share <= std::min(kMostKept, kUsable - passing);
    held += stays ? share : 0;
    passing = std::max(passing, stays ? 0 : share);
    kept_.push_back(stays ? std::move(chosen.evaluator) : nullptr);
    starts_.push_back(starts_.back() + (piece.rows.size() * piece.observables.size()));
  }
  for (const std::vector<ValueProduct>& sum : pieces_.sums) {
    has_products_ |=
        std::ranges::any_of(sum, [](const ValueProduct& product) { return product.factors.size() > 1; });
  }
  reseed(seed);
}

ChosenEvaluator PieceEvaluator::load(std::size_t piece, double& share_of_memory) {
  const Piece& own = pieces_.pieces[piece];
  Loaded loaded;
  for_region(own.name, own.circuit.qubits, [&] { loaded = load_(own, split_mix(seed_, loads_++)); });
  merge_warnings(warnings_, loaded.chosen.all_warnings());
  share_of_memory = loaded.share_of_memory;
  return std::move(loaded.chosen);
}

void PieceEvaluator::reseed(std::uint64_t seed) {
  seed_ = seed;
  for (loads_ = 0; loads_ < kept_.size(); ++loads_) {
    if (kept_[loads_]) kept_[loads_]->reseed(split_mix(seed, loads_));
  }
}

std::size_t PieceEvaluator::index_of(const ValuePlace& place) const {
  return starts_[place.piece] + (place.row * pieces_.pieces[place.piece].observables.size()) +
         place.observable;
}

PieceValues PieceEvaluator::values_in(const Tables& tables, std::size_t row) const {
  return {row_of(tables.values, row, starts_.back()),
          [this](const ValuePlace& place) { return index_of(place); }};
}

void PieceEvaluator::run_piece(std::size_t piece, Tables& tables, bool wants_values,
                               std::span<double> by_angle) {
  poll_progress();
  const Piece& own = pieces_.pieces[piece];
  const std::size_t slots = pieces_.angles.size();
  const std::size_t width = own.observables.size();
  struct Member {
    std::size_t row;
    const std::vector<Angle>* angles;
    std::size_t first_value;
  };
  std::vector<Member> members;
  Table points;
  Table weights;
  for (std::size_t row = 0; row < tables.rows; ++row) {
    for (std::size_t k = 0; k < own.rows.size(); ++k) {
      const std::size_t first = (row * starts_.back()) + index_of({piece, k});
      const std::span<const double> factors = std::span(tables.weights).subspan(first, width);
      if (!wants_values && std::ranges::all_of(factors, [](double each) { return each == 0; })) continue;
      members.push_back({row, &own.rows[k], first});
      weights.insert(weights.end(), factors.begin(), factors.end());
      for (const Angle& angle : own.rows[k])
        points.push_back(angle.factor *
                         (angle.is_constant() ? 1 : tables.angles[(row * slots) + angle.slot]));
    }
  }
  const bool goes_back = !by_angle.empty() && !points.empty();
  if (members.empty() || (!wants_values && !goes_back)) return;

  Table values(weights.size());
  Table errors(weights.size());
  Table products(goes_back ? points.size() : 0);
  double share = 0;
  const std::unique_ptr<Evaluator> passing = kept_[piece] ? nullptr : load(piece, share).evaluator;
  Evaluator& evaluator = passing ? *passing : *kept_[piece];
  evaluator.evaluate({.rows = members.size(),
                      .points = points,
                      .values = values,
                      .standard_errors = errors,
                      .wanted = goes_back ? Evaluation::Derivatives::products : Evaluation::Derivatives::none,
                      .weights = weights,
                      .derivatives = products});
  merge_warnings(warnings_, evaluator.warnings());
  for (std::size_t m = 0; m < members.size(); ++m) {
    const auto& [row, angles, first] = members[m];
    if (wants_values) {
      std::ranges::copy(row_of(values, m, width), &tables.values[first]);
      std::ranges::copy(row_of(errors, m, width), &tables.errors[first]);
    }
    for (std::size_t k = 0; goes_back && k < angles->size(); ++k) {
      if (const Angle& angle = (*angles)[k]; !angle.is_constant())
        by_angle[(row * slots) + angle.slot] += angle.factor * products[(m * angles->size()) + k];
    }
  }
}

void PieceEvaluator::differentiate(const Evaluation& evaluation, Tables& tables, std::size_t which,
                                   bool wants_values) {
  const std::size_t count = starts_.back();
  std::ranges::fill(tables.weights, 0.0);
  for (std::size_t row = 0; row < tables.rows; ++row) {
    for (std::size_t k = 0; k < pieces_.sums.size(); ++k) {
      if (const double weight = evaluation.weight(tables.first + row, which, k); weight != 0)
        values_in(tables, row).combine(pieces_.sums[k], weight, row_of(tables.weights, row, count));
    }
  }
  Table by_angle(tables.angles.size());
  for (std::size_t piece = 0; piece < kept_.size(); ++piece) run_piece(piece, tables, wants_values, by_angle);
  const std::size_t slots = pieces_.angles.size();
  for (std::size_t row = 0; row < tables.rows; ++row) {
    pieces_.angles.evaluate(evaluation.point(tables.first + row), row_of(tables.angles, row, slots));
    pieces_.angles.pull_back(row_of(by_angle, row, slots), evaluation.gradient(tables.first + row, which));
  }
}

void PieceEvaluator::write_values(const Evaluation& evaluation, const Tables& tables) const {
  const std::size_t count = starts_.back();
  const bool has_errors = std::ranges::any_of(tables.errors, [](double error) { return error != 0; });
  for (std::size_t row = 0; row < tables.rows; ++row) {
    const PieceValues values = values_in(tables, row);
    const std::span<const double> errors = row_of(tables.errors, row, has_errors ? count : 0);
    for (std::size_t k = 0; k < pieces_.sums.size(); ++k)
      evaluation.set(tables.first + row, k, values.estimate(pieces_.sums[k], errors));
  }
}

void PieceEvaluator::evaluate(const Evaluation& evaluation) {
  const std::size_t slots = pieces_.angles.size();
  std::size_t for_each_row = 1 + slots + starts_.back();
  for (const Piece& piece : pieces_.pieces) for_each_row += piece.rows.size() * piece.rows.front().size();
  const std::size_t most_rows = std::max<std::size_t>(kMostNumbersOfPieces / for_each_row, 1);
  // Unless values multiply, their weights are known beforehand, and one run gives them with the gradient.
  const bool is_one_run = !has_products_ && evaluation.gradients_per_row() == 1;
  for (std::size_t first = 0; first < evaluation.rows; first += most_rows) {
    const std::size_t rows = std::min(most_rows, evaluation.rows - first);
    const Table blank(rows * starts_.back());
    Tables tables = {first, rows, Table(rows * slots), blank, blank, blank};
    for (std::size_t row = 0; row < rows; ++row)
      pieces_.angles.evaluate(evaluation.point(first + row), row_of(tables.angles, row, slots));
    for (std::size_t piece = 0; !is_one_run && piece < kept_.size(); ++piece)
      run_piece(piece, tables, true, {});
    for (std::size_t which = 0; which < evaluation.gradients_per_row(); ++which)
      differentiate(evaluation, tables, which, is_one_run);
    write_values(evaluation, tables);
  }
}

}  // namespace ketwarp::detail
