#include "simulator/shots/trajectories.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <system_error>
#include <thread>
#include <utility>

#include <fmt/core.h>

#include <ketwarp/shots.hpp>

#include "simulator/placement/watch.hpp"
#include "simulator/ranks/batch_sharing.hpp"
#include "simulator/spaces/full/full_space.hpp"
#include "simulator/spaces/observable.hpp"

namespace ketwarp::detail {
namespace {

constexpr std::size_t kGpuWidth = 512;
// A walker leaves at most log2(kShotsInRound) states behind each branch, and seldom more than the second.
constexpr std::size_t kMostStatesForBranch = 24;
constexpr std::size_t kUsualStatesForBranch = 8;
constexpr std::chrono::milliseconds kBetweenReports(20);

int cpu_threads(const Options& options) {
  return make_cpu_backend(dtype_of(options), std::max(options.threads, 0))->threads_for(kMaxFullQubits);
}

std::vector<BranchValues> of_all_ranks(Communicator& ranks, const std::vector<BranchValues>& own,
                                       std::size_t observables) {
  struct Head {
    ShotKey first_shot;
    std::size_t shots = 0;
    double norm = 0;
    std::size_t detours = 0;
  };
  std::vector<Head> heads;
  std::vector<double> values;
  std::vector<Detour> detours;
  for (const BranchValues& branch : own) {
    heads.push_back({branch.first_shot, branch.shots, branch.norm, branch.detours.size()});
    values.insert(values.end(), branch.values.begin(), branch.values.end());
    detours.insert(detours.end(), branch.detours.begin(), branch.detours.end());
  }
  values = concatenate<double>(ranks, values);
  detours = concatenate<Detour>(ranks, detours);
  std::vector<BranchValues> all;
  std::size_t next_detour = 0;
  for (const Head& head : concatenate<Head>(ranks, heads)) {
    const auto row = std::span(values).subspan(all.size() * observables, observables);
    const auto way =
        std::span(detours).subspan(std::exchange(next_detour, next_detour + head.detours), head.detours);
    all.push_back(
        {head.first_shot, head.shots, {row.begin(), row.end()}, head.norm, {way.begin(), way.end()}});
  }
  return all;
}

}  // namespace

void check_shots(u64 shots) {
  if (shots != 0 && shots <= kMaxShots) return;
  throw Error(ErrorKind::invalid_input, fmt::format("a run takes 1 to {} shots, not {}", kMaxShots, shots));
}

void on_threads(std::size_t count, const std::function<void(std::size_t)>& work) {
  std::vector<std::jthread> threads;
  threads.reserve(count);
  for (std::size_t thread = 1; thread < count; ++thread) {
    try {
      threads.emplace_back(std::cref(work), thread);
    } catch (const std::system_error&) {
      break;  // the others do its share
    }
  }
  work(0);
}

Trajectories::Shape Trajectories::shape_for(const Options& options, const Demand& demand, u64 memory_budget) {
  const bool on_gpu = options.backend == Backend::gpu;
  const double free_bytes = free_bytes_for(options);
  constexpr double kMostOfMemory = 0.9;
  const double budget = memory_budget == 0
                            ? free_bytes / 2
                            : std::min(static_cast<double>(memory_budget), kMostOfMemory * free_bytes);
  const auto affordable = static_cast<std::size_t>(budget / state_bytes(options, {.qubits = demand.qubits}));
  Shape shape;
  if (runs_unplanned(options, demand.qubits)) {
    const std::size_t branches = std::max<std::size_t>(affordable / kUsualStatesForBranch, 1);
    // Starting threads costs about as much as a thousand small gates.
    constexpr double kWorthThreads = 200;
    if (on_gpu) {
      shape.width = std::min(branches, kGpuWidth);
    } else if (demand.more.lone_gates > kWorthThreads) {
      shape.threads = std::min<std::size_t>(branches, cpu_threads(options));
    }
  }
  shape.states = std::clamp<std::size_t>(affordable, 1, shape.threads * shape.width * kMostStatesForBranch);
  return shape;
}

Trajectories::Trajectories(const Options& options, const Demand& demand,
                           std::span<const PauliSum> observables, u64 memory_budget)
    : options_(options),
      observable_count_(observables.size()),
      shape_(shape_for(options, demand, memory_budget)),
      pool_(shape_.states) {
  require_memory(options, demand);
  Options each = options;
  if (shape_.threads > 1) each.threads = 1;
  while (walkers_.size() < shape_.threads) {
    walkers_.push_back(
        std::make_unique<ShotWalker>(make_placement(each), demand.qubits, observables, pool_, shape_.width));
  }
}

Trajectories::Results Trajectories::run(const ShotCourse& course, u64 shots, u64 seed,
                                        const std::function<bool(double)>& progress,
                                        const RoundReader& read) {
  Communicator* const sharers = course.sharers;
  Results results;
  std::vector<RunningMean> means(observable_count_);
  auto last_report = std::chrono::steady_clock::now();
  for (u64 begun = 0; begun < shots;) {
    std::vector<ShotKey> keys(std::min(shots - begun, kShotsInRound));
    for (ShotKey& key : keys) key = ShotKey::of(seed, begun++);
    const BranchShare share =
        sharers != nullptr ? BranchShare(sharers->rank(), sharers->size(), keys.size()) : BranchShare();
    pool_.begin_round(std::move(keys), share);
    const auto report = [&] {
      const auto now = std::chrono::steady_clock::now();
      if (now - last_report < kBetweenReports) return;
      last_report = now;
      report_progress({.progress = progress},
                      static_cast<double>(begun - pool_.shots_left()) / static_cast<double>(shots));
    };
    std::function<void()> between_batches;
    if (progress) between_batches = report;
    // Clocks and callbacks differ between ranks, which must stop after the same batch.
    if (is_spread(options_)) between_batches = [&] { on_every_share(options_, report); };
    const auto walk = [&] { run_round(course, between_batches); };
    sharers != nullptr ? together(*sharers, walk) : walk();

    std::vector<BranchValues> branches;
    for (const auto& walker : walkers_) walker->collect(results.counts, branches);
    if (sharers != nullptr && !means.empty()) branches = of_all_ranks(*sharers, branches, means.size());
    // The order in which they ended depends on the threads and the memory.
    std::ranges::sort(branches, {}, [](const BranchValues& branch) { return branch.first_shot.bits; });
    for (const BranchValues& branch : branches) {
      for (std::size_t k = 0; k < means.size(); ++k)
        means[k].add(branch.values[k], static_cast<double>(branch.shots));
    }
    if (read) read(branches, means);
  }
  if (sharers != nullptr && course.counts) results.counts = sum_over(*sharers, results.counts);
  for (const RunningMean& mean : means) results.means.push_back(mean.estimate());
  return results;
}

void Trajectories::run_round(const ShotCourse& course, const std::function<void()>& between_batches) {
  on_threads(walkers_.size(), [&](std::size_t thread) {
    try {
      walkers_[thread]->work(course, thread == 0 ? between_batches : nullptr);
    } catch (...) {
      pool_.fail(std::current_exception());
    }
  });
  pool_.rethrow_failure();
}

Trajectories::Effort Trajectories::effort() const {
  Effort effort = {.states = pool_.states_made()};
  for (const auto& walker : walkers_) {
    effort.branches += walker->branches_ended();
    effort.plans += walker->plans_made();
  }
  return effort;
}

}  // namespace ketwarp::detail
