// Runs trajectories again with their outcomes held fixed, and then back, for the derivatives of <psi|H|psi>.
//
// psi goes back through the inverses of the outcomes until that would magnify its rounding errors 64 times (8
// in single precision), and is then run afresh.
#pragma once

#include <array>
#include <memory>
#include <span>
#include <vector>

#include "simulator/shots/branch.hpp"
#include "simulator/shots/way_back.hpp"

namespace ketwarp::detail {

struct RetracedCircuit {
  std::span<const ShotStep> steps;
  std::span<const StepBack> back;
  std::span<const double> weights;  // H is the observables times these, less a trajectory's baseline
};

struct Retracing {
  std::span<const Detour> detours;
  double baseline = 0;
  std::span<double> derivatives;  // by the slots of the angles; added to
};

// One thread's share of the work. It holds two states for each trajectory of a batch.
class Retracer {
 public:
  Retracer(const Placement& placement, int qubits, std::span<const PauliSum> observables, std::size_t width);

  // At most `width` of them.
  void run(const RetracedCircuit& circuit, std::span<const Retracing> trajectories);

 private:
  // What cross_pair() sums for one qubit. Gates on other qubits leave it as it is.
  using Crossing = std::array<HostComplex, 4>;

  struct Member {
    ShotState psi;
    ShotState lambda;
    double growth = 1;  // of the rounding errors in psi
    u64 crossed_qubits = 0;
    std::vector<Crossing> crossings = {};
    bool is_queued = false;
    PackedHermitian entries = {};
  };

  void run_forward(const RetracedCircuit& circuit, const Retracing& trajectory, std::size_t end,
                   Member& member);
  void seed(const RetracedCircuit& circuit, std::span<const Retracing> trajectories);
  void differentiate(const RetracedCircuit& circuit, std::span<const Retracing> trajectories,
                     std::size_t step);
  void undo(const ShotStep& step, const StepBack& back, Detour detour, Member& member);
  [[nodiscard]] bool is_lost(const Member& member) const { return member.growth > most_growth_; }

  std::shared_ptr<DeviceBackend> backend_;
  double most_growth_;
  Array pairs_;
  std::vector<std::unique_ptr<LoadedPauliSum>> observables_;  // and then the identity
  std::vector<Member> members_;
  ShotEngine engine_;  // goes first, and waits for queued work before the states are freed
};

}  // namespace ketwarp::detail
