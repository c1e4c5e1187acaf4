// Values and derivatives of a wide circuit, from those of its pieces.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "simulator/batches/choose_evaluator.hpp"
#include "simulator/reductions/pieces.hpp"

namespace ketwarp::detail {

class PieceEvaluator final : public Evaluator {
 public:
  struct Loaded {
    ChosenEvaluator chosen;
    double share_of_memory = 0;
  };
  using Load = std::function<Loaded(const Piece& piece, std::uint64_t seed)>;

  // Pieces stay loaded while they take half of the memory together. The others are loaded for each call.
  PieceEvaluator(Pieces pieces, Load load, std::uint64_t seed);

  void evaluate(const Evaluation& evaluation) override;
  void reseed(std::uint64_t seed) override;
  [[nodiscard]] std::vector<std::string> warnings() const override { return warnings_; }
  // Of the widest.
  [[nodiscard]] Space space() const { return space_; }

 private:
  using Table = std::vector<double>;
  // For some rows of a call. Each table but the first is [row][value of a piece].
  struct Tables {
    std::size_t first = 0;
    std::size_t rows = 0;
    Table angles;  // [row][slot]
    Table values;
    Table errors;
    Table weights;
  };

  [[nodiscard]] ChosenEvaluator load(std::size_t piece, double& share_of_memory);
  [[nodiscard]] std::size_t index_of(const ValuePlace& place) const;
  [[nodiscard]] PieceValues values_in(const Tables& tables, std::size_t row) const;
  // With `by_angle`, it adds the derivatives for the tables' weights there, and runs only what has a weight
  // unless values are wanted too.
  void run_piece(std::size_t piece, Tables& tables, bool wants_values, std::span<double> by_angle);
  void differentiate(const Evaluation& evaluation, Tables& tables, std::size_t which, bool wants_values);
  void write_values(const Evaluation& evaluation, const Tables& tables) const;

  Pieces pieces_;
  Load load_;
  std::uint64_t seed_;
  std::uint64_t loads_ = 0;
  std::vector<std::unique_ptr<Evaluator>> kept_;  // null for those that are not
  std::vector<std::size_t> starts_;               // of each piece's values, and their end
  bool has_products_ = false;
  Space space_ = Space::full;
  std::vector<std::string> warnings_;
};

}  // namespace ketwarp::detail
