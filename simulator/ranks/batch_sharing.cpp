#include "simulator/ranks/batch_sharing.hpp"

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>

#include <ketwarp/error.hpp>

namespace ketwarp::detail {
namespace {

// A rank that works by itself, but still shares its memory with others.
class LoneRank final : public Communicator {
 public:
  explicit LoneRank(std::shared_ptr<Communicator> all) : all_(std::move(all)) {}

  [[nodiscard]] int rank() const override { return 0; }
  [[nodiscard]] int size() const override { return 1; }
  [[nodiscard]] int ranks_sharing(Device device) const override { return all_->ranks_sharing(device); }
  void all_gather(std::span<const std::byte> mine, std::span<std::byte> all) override {
    std::ranges::copy(mine, all.begin());
  }
  void broadcast(std::span<std::byte> /*bytes*/, int /*root*/) override {}
  void exchange(int /*peer*/, Device /*device*/, const void* /*sent*/, void* /*received*/,
                std::size_t /*bytes*/) override {
    throw Error(ErrorKind::internal, "a rank that works by itself has no peer");
  }

 private:
  std::shared_ptr<Communicator> all_;
};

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
                      .derivatives = share.of(all.derivatives)});
    });
    for (const std::span<double> table : {all.values, all.standard_errors, all.derivatives})
      share.complete(table);
  }
  [[nodiscard]] std::vector<std::string> warnings() const override { return own_->warnings(); }

 private:
  std::unique_ptr<Evaluator> own_;
  std::shared_ptr<Communicator> ranks_;
};

class SharedEstimator final : public Estimator {
 public:
  SharedEstimator(std::unique_ptr<Estimator> own, std::size_t observables,
                  std::shared_ptr<Communicator> ranks)
      : own_(std::move(own)), observables_(observables), ranks_(std::move(ranks)) {}

  void estimate(std::span<const double> angles, std::span<Estimate> results, std::uint64_t seed,
                std::uint64_t first_row) override {
    const RowShare share(*ranks_, results.size() / observables_);
    together(*ranks_, [&] {
      if (share.count() != 0)
        own_->estimate(share.of(angles), share.of(results), seed, first_row + share.first());
    });
    share.complete(results);
  }
  [[nodiscard]] std::vector<std::string> warnings() const override { return own_->warnings(); }

 private:
  std::unique_ptr<Estimator> own_;
  std::size_t observables_;
  std::shared_ptr<Communicator> ranks_;
};

}  // namespace

bool prepare_whole_states(const Options& options, bool has_several,
                          const std::function<Backend(const Options&)>& prepare) {
  const bool insists = options.distribution == Distribution::batch;
  if (rank_count(options) == 1 || options.distribution == Distribution::state || !(insists || has_several))
    return false;
  Communicator& ranks = *options.communicator;
  Options own = options;
  own.communicator = std::make_shared<LoneRank>(options.communicator);
  own.distribution = Distribution::automatic;
  try {
    Backend backend = Backend::cpu;
    together(ranks, [&] { backend = prepare(own); });
    const std::vector<Backend> each = gather_each(ranks, backend);
    if (std::ranges::count(each, backend) == ranks.size()) return true;
    own.backend = Backend::cpu;
    together(ranks, [&] { prepare(own); });
    return true;
  } catch (const Error& error) {
    if (insists || error.kind() != ErrorKind::out_of_memory) throw;
    return false;
  }
}

std::unique_ptr<Evaluator> share_rows(std::unique_ptr<Evaluator> evaluator,
                                      std::shared_ptr<Communicator> ranks) {
  if (!ranks) return evaluator;
  return std::make_unique<SharedEvaluator>(std::move(evaluator), std::move(ranks));
}

std::unique_ptr<Estimator> share_rows(std::unique_ptr<Estimator> estimator, std::size_t observables,
                                      std::shared_ptr<Communicator> ranks) {
  if (!ranks) return estimator;
  return std::make_unique<SharedEstimator>(std::move(estimator), observables, std::move(ranks));
}

Counts sum_over(Communicator& ranks, const Counts& counts) {
  struct Entry {
    std::size_t key_length = 0;
    std::uint64_t count = 0;
  };
  std::string keys;
  std::vector<Entry> entries;
  for (const auto& [key, count] : counts) {
    keys += key;
    entries.push_back({key.size(), count});
  }
  const std::vector<char> all_keys = concatenate<char>(ranks, keys);
  Counts sum;
  const char* key = all_keys.data();
  for (const Entry& entry : concatenate<Entry>(ranks, entries)) {
    sum[std::string(key, entry.key_length)] += entry.count;
    key += entry.key_length;
  }
  return sum;
}

}  // namespace ketwarp::detail
