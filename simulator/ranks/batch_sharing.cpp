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
  bool all_arrive(bool /*has_failed*/) override { return true; }
  void broadcast(std::span<std::byte> /*bytes*/, int /*root*/) override {}
  void exchange(int /*peer*/, Device /*device*/, const void* /*sent*/, void* /*received*/,
                std::size_t /*bytes*/) override {
    throw Error(ErrorKind::internal, "a rank that works by itself has no peer");
  }

 private:
  std::shared_ptr<Communicator> all_;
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
