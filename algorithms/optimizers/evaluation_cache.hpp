#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "algorithms/optimizers/checkpoints/journal.hpp"
#include "algorithms/optimizers/landscape.hpp"
#include "algorithms/optimizers/probe.hpp"

namespace ketwarp::detail {

// Answers a round of questions: from the journal where it can, and the rest in one call for each kind.
class EvaluationCache {
 public:
  // `journal` may be null.
  EvaluationCache(const SearchLandscape& landscape, std::uint64_t seed, Journal* journal)
      : landscape_(landscape), seed_(seed), journal_(journal) {}

  void answer(std::span<SearchProbe* const> probes);

 private:
  void evaluate(std::span<SearchProbe* const> probes);
  void evaluate_or_leave_domain(std::span<SearchProbe* const> probes);

  const SearchLandscape& landscape_;
  std::uint64_t seed_;
  Journal* journal_;
  std::uint64_t calls_ = 0;  // Counts replayed ones too, since it picks the seed of the shots.
  std::vector<SearchProbe*> unrecorded_;
  std::vector<SearchProbe*> alike_;
  std::vector<double> points_;
  std::vector<double> values_;
  std::vector<double> extras_;
};

}  // namespace ketwarp::detail
