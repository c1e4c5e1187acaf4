#pragma once

#include <ketwarp/communicator.hpp>
#include <ketwarp/options.hpp>

#include "linalg/runtime/interruption.hpp"
#include "simulator/ranks/shares.hpp"

namespace ketwarp::detail {

// Throws ErrorKind::cancelled if the callback asks to stop. On a spread state, all ranks call it together.
inline void report_progress(const Options& options, double done) {
  on_every_share(options, [&] { ask_progress(options.progress, done); });
}

// For the length of a public call. Ranks must stop together, so no clock may stop one of several.
[[nodiscard]] inline ProgressWatch watch_progress(const Options& options) {
  return ProgressWatch(rank_count(options) > 1 ? nullptr : &options.progress);
}

// For a part of a run, whose own fractions would mean nothing to the caller.
[[nodiscard]] inline Options only_polling(Options options) {
  if (!options.progress || rank_count(options) > 1) {
    options.progress = nullptr;
    return options;
  }
  options.progress = [](double /*done*/) {
    poll_progress();
    return true;
  };
  return options;
}

}  // namespace ketwarp::detail
