#include "simulator/batches/shared_rows.hpp"

#include <algorithm>
#include <utility>

namespace ketwarp::detail {
namespace {

// One rank's run of the rows of some tables. The last ranks may have fewer, or none.
class RowShare {
 public:
  RowShare(Communicator& ranks, std::size_t rows)
      : ranks_(ranks),
        rows_(rows),
        most_((rows + ranks.size() - 1) / ranks.size()),
        first_(std::min(most_ * ranks.rank(), rows)) {}

  [[nodiscard]] std::size_t first() const { return first_; }
  [[nodiscard]] std::size_t count() const { return std::min(most_, rows_ - first_); }

  template <class T>
  [[nodiscard]] std::span<T> of(std::span<T> table) const {
    const std::size_t width = table.size() / rows_;
    return table.subspan(first_ * width, count() * width);
  }

  // Fills in the other ranks' rows.
  template <class T>
  void complete(std::span<T> table) const {
    if (table.empty()) return;
    std::vector<T> mine(most_ * (table.size() / rows_));
    std::ranges::copy(of(table), mine.begin());
    std::vector<T> all(mine.size() * ranks_.size());
    ranks_.all_gather(std::as_bytes(std::span(mine)), std::as_writable_bytes(std::span(all)));
    std::copy_n(all.begin(), table.size(), table.begin());
  }

 private:
  Communicator& ranks_;
  std::size_t rows_;
  std::size_t most_;
  std::size_t first_;
};

class SharedEvaluator final : public Evaluator {
 public:
  SharedEvaluator(std::unique_ptr<Evaluator> own, std::shared_ptr<Communicator> ranks)
      : own_(std::move(own)), ranks_(std::move(ranks)) {}

  void evaluate(const Evaluation& all) override {
    const RowShare share(*ranks_, all.rows);
    together(*ranks_, [&] {
      if (share.count() == 0) return;
      own_->evaluate({.rows = share.count(),
                      .points = share.of(all.points),
                      .values = share.of(all.values),
                      .standard_errors = share.of(all.standard_errors),
                      .wanted = all.wanted,
                      .weights = share.of(all.weights),
                      .derivatives = share.of(all.derivatives),
                      .seed = all.seed,
                      .first_row = all.first_row + share.first()});
    });
    for (const std::span<double> table : {all.values, all.standard_errors, all.derivatives})
      share.complete(table);
  }
  [[nodiscard]] std::vector<std::string> warnings() const override { return own_->warnings(); }

 private:
  std::unique_ptr<Evaluator> own_;
  std::shared_ptr<Communicator> ranks_;
};

}  // namespace

std::unique_ptr<Evaluator> share_rows(std::unique_ptr<Evaluator> evaluator,
                                      std::shared_ptr<Communicator> ranks) {
  if (!ranks) return evaluator;
  return std::make_unique<SharedEvaluator>(std::move(evaluator), std::move(ranks));
}

}  // namespace ketwarp::detail
