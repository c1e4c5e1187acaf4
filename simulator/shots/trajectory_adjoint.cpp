#include "simulator/shots/trajectory_adjoint.hpp"

#include <algorithm>
#include <atomic>
#include <exception>

#include <ketwarp/communicator.hpp>

#include "simulator/spaces/full/full_space.hpp"

namespace ketwarp::detail {

TrajectoryAdjoint::TrajectoryAdjoint(const Options& options, const Demand& demand,
                                     std::span<const PauliSum> observables) {
  const Trajectories::Shape shape = Trajectories::shape_for(options, demand, 0);
  width_ = shape.width;
  Options each = options;
  if (shape.threads > 1) each.threads = 1;
  while (retracers_.size() < shape.threads)
    retracers_.push_back(
        std::make_unique<Retracer>(make_placement(each), demand.qubits, observables, width_));
}

void TrajectoryAdjoint::add_round(const RetracedCircuit& circuit, std::span<const BranchValues> branches,
                                  std::span<const RunningMean> means, Communicator* sharers,
                                  std::span<double> derivatives) {
  // Each branch has a row of its own, so that the sum depends neither on the threads nor on the ranks.
  constexpr std::size_t kMostNumbersHeld = std::size_t{1} << 22;
  const std::size_t slots = derivatives.size();
  const std::size_t in_turn = (kMostNumbersHeld / slots) + 1;
  const std::size_t ranks = sharers == nullptr ? 1 : sharers->size();
  const std::size_t rank = sharers == nullptr ? 0 : sharers->rank();
  for (std::size_t start = 0; start < branches.size(); start += in_turn) {
    const auto turn = branches.subspan(start, std::min(in_turn, branches.size() - start));
    const std::size_t first = turn.size() * rank / ranks;
    std::vector<Retracing> own((turn.size() * (rank + 1) / ranks) - first);
    std::vector<double> table(own.size() * slots);
    for (std::size_t k = 0; k < own.size(); ++k) {
      own[k] = {.detours = turn[first + k].detours,
                .derivatives = std::span(table).subspan(k * slots, slots)};
      for (std::size_t i = 0; i < means.size(); ++i)
        own[k].baseline += circuit.weights[i] * means[i].without(turn[first + k].values[i]);
    }
    if (sharers == nullptr) {
      retrace(circuit, own);
    } else {
      together(*sharers, [&] { retrace(circuit, own); });
      table = concatenate<double>(*sharers, table);
    }
    for (std::size_t k = 0; k < turn.size(); ++k) {
      const double weight = static_cast<double>(turn[k].shots) / turn[k].norm;
      for (std::size_t slot = 0; slot < slots; ++slot)
        derivatives[slot] += weight * table[(k * slots) + slot];
    }
  }
}

void TrajectoryAdjoint::retrace(const RetracedCircuit& circuit, std::span<const Retracing> trajectories) {
  std::atomic<std::size_t> next = 0;
  std::vector<std::exception_ptr> failures(
      std::clamp<std::size_t>(trajectories.size(), 1, retracers_.size()));
  on_threads(failures.size(), [&](std::size_t thread) {
    try {
      for (std::size_t first = next.fetch_add(width_); first < trajectories.size();
           first = next.fetch_add(width_))
        retracers_[thread]->run(circuit,
                                trajectories.subspan(first, std::min(width_, trajectories.size() - first)));
    } catch (...) {
      failures[thread] = std::current_exception();
      next = trajectories.size();
    }
  });
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

}  // namespace ketwarp::detail
