#include "simulator/models/tiny_pieces.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "simulator/rows/row_planner.hpp"

namespace ketwarp::detail {
namespace {

constexpr std::size_t kMostNumbersInTables = std::size_t{1} << 25;

std::optional<RowRunner> loaded(std::optional<RowProgram> program, const Options& options) {
  if (!program) return std::nullopt;
  return RowRunner::load(std::make_shared<const RowProgram>(std::move(*program)), options);
}

}  // namespace

std::optional<TinyPieces> TinyPieces::of(const Pieces& pieces, std::span<const std::size_t> inputs,
                                         const Options& options) {
  std::vector<Stage> stages;
  std::vector<Angle> angles;
  std::int64_t values = 0;
  for (const Piece& piece : pieces.pieces) {
    std::vector<std::size_t> columns(piece.rows.front().size());
    std::iota(columns.begin(), columns.end(), 0);
    std::optional<RowRunner> runner =
        loaded(plan_rows(piece.circuit, {.inputs = columns, .observables = piece.observables}), options);
    if (!runner) return std::nullopt;
    stages.push_back({std::move(*runner),
                      std::ssize(piece.rows),
                      {std::ssize(angles), std::ssize(columns)},
                      {values, std::ssize(piece.observables)}});
    for (const std::size_t column : columns) {
      for (const std::vector<Angle>& region : piece.rows) angles.push_back(region[column]);
    }
    values += std::ssize(piece.rows) * std::ssize(piece.observables);
  }
  if (angles.empty()) return std::nullopt;

  bool has_products = false;
  std::vector<std::vector<RowProduct>> sums;
  for (const std::vector<ValueProduct>& sum : pieces.sums) {
    std::vector<RowProduct>& own = sums.emplace_back();
    for (const auto& [coefficient, factors] : sum) {
      own.push_back({coefficient});
      for (const auto& [piece, region, observable] : factors)
        own.back().factors.push_back(stages[piece].values.first + (observable * stages[piece].regions) +
                                     region);
      has_products |= factors.size() > 1;
    }
  }
  std::optional<RowRunner> to_angles = loaded(plan_angles(pieces.angles, inputs, angles), options);
  std::optional<RowRunner> to_outputs = loaded(plan_sums(values, sums), options);
  if (!to_angles || !to_outputs) return std::nullopt;
  TinyPieces chain(std::move(*to_angles), std::move(*to_outputs));
  chain.stages_ = std::move(stages);
  chain.angle_count_ = std::ssize(angles);
  chain.value_count_ = values;
  chain.has_products_ = has_products;
  return chain;
}

bool TinyPieces::run_stages(bool goes_back, void* stream) {
  return std::ranges::all_of(stages_, [&](Stage& stage) {
    const std::int64_t rows = stage.regions * static_cast<std::int64_t>(rows_);
    const auto own = [&](const Array& table, const Lines& lines) {
      if (lines.columns == 0) return Array();
      return table.slice(0, lines.first, lines.first + (lines.columns * stage.regions))
          .reshape({lines.columns, rows})
          .transposed();
    };
    if (goes_back && stage.angles.columns == 0) return true;
    RowArrays arrays = {static_cast<std::size_t>(rows), {own(tables_.angles, stage.angles)}};
    if (goes_back) {
      arrays.cotangents = own(tables_.by_values, stage.values);
      arrays.derivatives = {own(tables_.by_angles, stage.angles)};
    } else {
      arrays.outputs = own(tables_.values, stage.values);
    }
    return stage.runner.run(arrays, stream);
  });
}

bool TinyPieces::run_chain(const RowArrays& arrays, void* stream) {
  const ModelArguments values = {tables_.values.transposed()};
  if (!to_angles_.run({rows_, arrays.at, tables_.angles.transposed()}, stream)) return false;
  if (arrays.cotangents.size() == 0)
    return run_stages(false, stream) && to_outputs_.run({rows_, values, arrays.outputs}, stream);
  // Unless values multiply, their weights do not depend on them.
  return (!has_products_ || run_stages(false, stream)) &&
         to_outputs_.run({rows_, values, {}, arrays.cotangents, {tables_.by_values.transposed()}}, stream) &&
         run_stages(true, stream) &&
         to_angles_.run({rows_, arrays.at, {}, tables_.by_angles.transposed(), arrays.derivatives}, stream);
}

bool TinyPieces::run(const RowArrays& arrays, void* stream) {
  if (arrays.rows * (angle_count_ + value_count_) > kMostNumbersInTables) return false;
  if (std::exchange(rows_, 0) != arrays.rows) {
    const auto table = [&](std::int64_t lines) {
      return Array::zeros({lines, static_cast<std::int64_t>(arrays.rows)}, DType::float64, device());
    };
    tables_ = {table(angle_count_), table(value_count_), table(angle_count_), table(value_count_)};
  }
  rows_ = arrays.rows;
  if (run_chain(arrays, stream)) return true;
  rows_ = 0;  // The tables may hold numbers that are not finite.
  return false;
}

}  // namespace ketwarp::detail
