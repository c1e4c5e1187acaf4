#include "simulator/wide/joined_counts.hpp"

#include <algorithm>
#include <utility>

#include "circuits/text/warnings.hpp"
#include "kernels/random.hpp"
#include "simulator/reductions/reduction.hpp"
#include "simulator/wide/run_part.hpp"

namespace ketwarp::detail {
namespace {

// Counts have lost the order of their shots. Any order is as likely as another, so a random one restores
// independent draws.
std::vector<const std::string*> in_random_order(const Counts& counts, u64 seed) {
  std::vector<const std::string*> shots;
  for (const auto& [key, count] : counts) shots.insert(shots.end(), count, &key);
  for (std::size_t left = shots.size(); counts.size() > 1 && left > 1; --left)
    std::swap(shots[left - 1], shots[split_mix(seed, left) % left]);
  return shots;
}

void write_digits(const ShotPart& part, const std::string& own, std::string& key) {
  for (std::size_t k = 0; k < own.size(); ++k) key[part.digits[k].position] = own[k];
}

class PartRuns {
 public:
  PartRuns(const ShotParts& parts, const Circuit& circuit, std::span<const double> parameters,
           const ShotRequest& request, const Options& options)
      : parts_(parts), circuit_(circuit), parameters_(parameters), request_(request), options_(options) {}

  ShotResults run() && {
    const std::vector<ShotPart>& all = parts_.parts();
    if (all.empty()) {
      results_.backend = choose_backend(options_, {.qubits = 1}).backend;
      results_.counts = {{parts_.blank(), request_.shots}};
    } else if (all.size() == 1) {
      std::string key = parts_.blank();
      for (const auto& [own, count] : run_part(0, 0, request_.shots, request_.seed)) {
        write_digits(all.front(), own, key);
        results_.counts.emplace(key, count);
      }
    } else {
      results_.counts = count_in_rounds(parts_.blank(), request_.shots,
                                        [this](std::span<std::string> keys, u64 done) { join(keys, done); });
    }
    merge_warnings(results_.warnings, parts_.warnings());
    return std::move(results_);
  }

 private:
  void join(std::span<std::string> keys, u64 done) {
    const u64 seed = split_mix(request_.seed, done);
    for (std::size_t index = 0; index < parts_.parts().size(); ++index) {
      const Counts counts = run_part(index, done, keys.size(), split_mix(seed, 2 * index));
      const std::vector<const std::string*> drawn = in_random_order(counts, split_mix(seed, (2 * index) + 1));
      for (std::size_t shot = 0; shot < keys.size(); ++shot)
        write_digits(parts_.parts()[index], *drawn[shot], keys[shot]);
    }
  }

  Counts run_part(std::size_t index, u64 done, u64 shots, u64 seed) {
    const auto total = static_cast<double>(request_.shots);
    const ShotRequest request = {
        .shots = shots, .seed = seed, .method = request_.method, .memory_budget = request_.memory_budget};
    ShotResults found =
        run_shot_part(parts_, index, circuit_, parameters_, request, options_,
                      {static_cast<double>(done) / total, static_cast<double>(shots) / total});
    if (index == 0) results_.backend = found.backend;
    merge_warnings(results_.warnings, found.warnings);
    return std::move(found.counts);
  }

  const ShotParts& parts_;
  const Circuit& circuit_;
  std::span<const double> parameters_;
  const ShotRequest& request_;
  const Options& options_;
  ShotResults results_;
};

}  // namespace

Counts count_in_rounds(const std::string& blank, u64 shots,
                       const std::function<void(std::span<std::string>, u64)>& draw) {
  constexpr u64 kBytesHeld = u64{1} << 28;
  const u64 at_once = (kBytesHeld / (blank.size() + sizeof(std::string))) + 1;
  Counts counts;
  for (u64 done = 0; done < shots; done += at_once) {
    std::vector<std::string> keys(std::min(at_once, shots - done), blank);
    draw(keys, done);
    for (std::string& key : keys) ++counts[std::move(key)];
  }
  return counts;
}

ShotResults counts_of(const ShotParts& parts, const Circuit& circuit, std::span<const double> parameters,
                      const ShotRequest& request, const Options& options) {
  return PartRuns(parts, circuit, parameters, request, options).run();
}

}  // namespace ketwarp::detail
