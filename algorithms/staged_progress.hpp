#pragma once

#include <cstdint>

#include <ketwarp/options.hpp>

#include "simulator/placement/watch.hpp"

namespace ketwarp::detail {

// For work in equal stages, each of which reports from 0 to 1: the caller hears of the whole.
class StagedProgress {
 public:
  StagedProgress(const Options& options, std::uint64_t stages) : options_(options) {
    if (!options.progress) return;
    options_.progress = [this, count = static_cast<double>(stages), report = options.progress](double done) {
      return report(stage_ < 0 ? 0 : (stage_ + done) / count);
    };
  }
  StagedProgress(const StagedProgress&) = delete;
  StagedProgress& operator=(const StagedProgress&) = delete;

  // Nothing that is made with these may outlive this.
  [[nodiscard]] const Options& options() const { return options_; }
  // `placed` are those options, once the back end is chosen.
  void begin_next(const Options& placed) {
    ++stage_;
    report_progress(placed, 0);
  }

 private:
  Options options_;
  double stage_ = -1;  // What comes before the first counts for nothing.
};

}  // namespace ketwarp::detail
