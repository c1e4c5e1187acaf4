#include "simulator/noise/noisy_estimator.hpp"

#include <algorithm>
#include <optional>

#include <fmt/core.h>

#include <ketwarp/shots.hpp>

#include "circuits/text/warnings.hpp"
#include "simulator/noise/attached_noise.hpp"
#include "simulator/noise/density.hpp"
#include "simulator/ranks/batch_sharing.hpp"
#include "simulator/shots/shot_demand.hpp"
#include "simulator/shots/trajectories.hpp"

namespace ketwarp::detail {
namespace {

std::vector<ShotStep> steps_of(const NoisyCircuit& circuit) {
  std::vector<ShotStep> steps;
  const Segment& segment = circuit.lowered.segment;
  auto channel = circuit.channels.begin();
  for (std::size_t done = 0; done <= segment.size(); ++done) {
    for (; channel != circuit.channels.end() && channel->first == done; ++channel)
      steps.push_back(channel->second);
    if (done == segment.size()) break;
    if (ShotStep step = gate_step(segment[done]); step.qubits != 0) steps.push_back(std::move(step));
  }
  return steps;
}

// For ranks that go through the same rows: if one is told to stop, all stop.
Options with_common_progress(Options options, const std::shared_ptr<Communicator>& sharers) {
  if (!sharers) return options;
  options.progress = [sharers, own = options](double done) {
    together(*sharers, [&] { report_progress(own, done); });
    return true;
  };
  return options;
}

// Takes one row at a time.
class RowEstimator : public Estimator {
 public:
  RowEstimator(const NoisyCircuit& circuit, std::vector<PauliSum> observables, const Options& options)
      : observables_(std::move(observables)), options_(options), warnings_(circuit.warnings) {}

  void estimate(std::span<const double> angles, std::span<Estimate> results, std::uint64_t seed,
                std::uint64_t first_row) final {
    const std::size_t width = observables_.size();
    const std::size_t rows = results.size() / width;
    for (std::size_t row = 0; row < rows; ++row) {
      if (row != 0) report_progress(options_, static_cast<double>(row) / static_cast<double>(rows));
      const std::size_t slots = angles.size() / rows;
      const std::vector<Estimate> values =
          estimate_row(angles.subspan(row * slots, slots), ShotKey::of(seed, first_row + row).bits);
      std::ranges::copy(values, results.subspan(row * width).begin());
    }
  }

  [[nodiscard]] std::vector<std::string> warnings() const override { return warnings_; }

 protected:
  virtual std::vector<Estimate> estimate_row(std::span<const double> angles, u64 seed) = 0;
  [[nodiscard]] const std::vector<PauliSum>& observables() const { return observables_; }

 private:
  std::vector<PauliSum> observables_;
  Options options_;
  std::vector<std::string> warnings_;
};

class DensityEstimator final : public RowEstimator {
 public:
  DensityEstimator(const NoisyCircuit& circuit, std::span<const ShotStep> steps,
                   const std::vector<PauliSum>& observables, const Options& options, double runs)
      : RowEstimator(circuit, observables, options),
        matrix_(options, steps, circuit.lowered.qubits, circuit.lowered.angles, runs) {}

  [[nodiscard]] std::vector<std::string> warnings() const override {
    std::vector<std::string> all = RowEstimator::warnings();
    merge_warnings(all, matrix_.warnings());
    return all;
  }

 private:
  std::vector<Estimate> estimate_row(std::span<const double> angles, u64 /*seed*/) override {
    matrix_.run(angles);
    return matrix_.expectations(observables());
  }

  DensityMatrix matrix_;
};

class TrajectoryEstimator final : public RowEstimator {
 public:
  TrajectoryEstimator(const NoisyCircuit& circuit, std::vector<ShotStep> steps,
                      const std::vector<PauliSum>& observables, const Options& options, const Demand& demand,
                      u64 shots, const std::shared_ptr<Communicator>& sharers)
      : RowEstimator(circuit, observables, with_common_progress(options, sharers)),
        sharers_(sharers),
        steps_(std::move(steps)),
        shots_(shots),
        small_matrices_(runs_unplanned(options, demand.qubits)),
        make_([=] { return std::make_unique<Trajectories>(options, demand, observables, 0); }),
        trajectories_(make_()) {}

 private:
  std::vector<Estimate> estimate_row(std::span<const double> angles, u64 seed) override {
    auto stretch = std::make_shared<Stretch>(Stretch{.steps = steps_});
    for (ShotStep& step : stretch->steps) {
      if (step.kind != ShotStep::Kind::gate) continue;
      step.gate = with_angles(std::move(step.gate), angles);
      if (small_matrices_) step.gate = as_small_matrix(std::move(step.gate));
    }
    // A run that throws takes its half-done branches with it.
    std::unique_ptr<Trajectories> running = trajectories_ ? std::move(trajectories_) : make_();
    std::vector<Estimate> means =
        running->run({.first = std::move(stretch), .sharers = sharers_.get()}, shots_, seed, nullptr).means;
    trajectories_ = std::move(running);
    return means;
  }

  std::shared_ptr<Communicator> sharers_;
  std::vector<ShotStep> steps_;
  u64 shots_;
  bool small_matrices_;
  std::function<std::unique_ptr<Trajectories>()> make_;
  std::unique_ptr<Trajectories> trajectories_;
};

}  // namespace

NoisyCircuit lower_with_noise(const Circuit& circuit, const NoiseModel& noise) {
  NoisyCircuit noisy;
  AttachedNoise attached(noise, CircuitAccess::tree(circuit));
  std::size_t position = 0;
  const auto add = [&](ShotStep step) { noisy.channels.emplace_back(position, std::move(step)); };
  noisy.lowered = lower(circuit,
                        {.after_call = [&](const FinishedCall& call) { attached.follow(call, add); },
                         .channel = [&](const ChannelCall& call) { add(attached.step_of(call)); }},
                        position);
  // Such resets come before any use of their qubits.
  position = 0;
  for (int qubit = 0; qubit < circuit.qubits(); ++qubit) {
    if (has_bit(noisy.lowered.reset_qubits, qubit))
      attached.follow({.name = "reset", .qubits = {&qubit, 1}}, add);
  }
  std::ranges::stable_sort(noisy.channels, {}, [](const auto& channel) { return channel.first; });
  noisy.warnings = attached.rules().warnings();
  return noisy;
}

NoisyEstimation make_noisy_estimator(const NoisyCircuit& circuit, const std::vector<PauliSum>& observables,
                                     const Options& options, const ObjectiveUse& use, double runs,
                                     const std::shared_ptr<Communicator>& sharers) {
  const int qubits = circuit.lowered.qubits;
  Stretch stretch = {.steps = steps_of(circuit)};
  if (use.noise_method == NoiseMethod::density) {
    if (use.shots != 0) {
      throw Error(ErrorKind::invalid_input,
                  "the density method gives exact values, and takes no shots; trajectories do");
    }
    const Options chosen = place_density(options, qubits, stretch.steps.size(), runs);
    return {chosen,
            share_rows(std::make_unique<DensityEstimator>(circuit, stretch.steps, observables, chosen, runs),
                       observables.size(), sharers)};
  }
  const u64 shots = use.shots == 0 ? ShotRequest().shots : use.shots;
  check_shots(shots);
  const Demand one =
      demand_of_shots(options, stretch, {.qubits = qubits, .shots = shots, .observables = observables});
  const Options chosen = choose_backend(options, {.qubits = qubits, .runs = runs, .more = one.more});
  return {chosen, std::make_unique<TrajectoryEstimator>(circuit, std::move(stretch.steps), observables,
                                                        chosen, one, shots, sharers)};
}

}  // namespace ketwarp::detail
