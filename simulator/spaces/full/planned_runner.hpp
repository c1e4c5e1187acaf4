#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "simulator/planner/planner.hpp"
#include "simulator/spaces/state_space.hpp"

namespace ketwarp::detail {

// What the planner is asked, for states of `qubits`.
[[nodiscard]] PlanRequest request_for(const Placement& placement, const LoweredCircuit& circuit, int qubits,
                                      const LoadRequest& request);
[[nodiscard]] RunCost cost_of(const PlannedCircuit& plan);

// A planned circuit loaded on its back end: binds parameters, queues steps, and decides when compiling pays.
class PlannedRunner final : public CircuitRunner {
 public:
  // `runs` is how many are expected.
  PlannedRunner(Placement where, PlannedCircuit plan, const LoweredCircuit& circuit, u32 capacity = 1,
                double runs = 1);

  [[nodiscard]] const PlannedCircuit& plan() const { return plan_; }
  [[nodiscard]] const Layout& entry() const override { return plan_.entry; }
  [[nodiscard]] const Layout& exit() const override { return plan_.exit; }
  [[nodiscard]] RunCost cost() const override { return cost_of(plan_); }
  [[nodiscard]] std::vector<std::string> warnings() const override { return loaded_->warnings(); }
  [[nodiscard]] bool is_compiled() const { return tier_ == Tier::compiled; }
  // Of the forward steps, or of all.
  [[nodiscard]] double estimated_seconds(bool backward) const;
  // Whether it stops between steps, to report progress and to pick up compiled passes.
  [[nodiscard]] bool is_long(bool backward) const;

  void set_parameters(std::span<const double> parameters, u32 member) override;
  void run(const Amplitudes& states, bool from_zero) override;
  void pull_back(const Array& pair, std::span<double> gradient) override;

  // The parts of run(), and the way back.
  // Call once before each run. True if its kernels have changed for good, so that a recording is outdated.
  bool count_run(bool backward);

  // `then_backward` tells progress reports that the other half is to come.
  void run_forward(const Amplitudes& state, bool from_zero, bool then_backward = false);
  void run_backward(const Amplitudes& state);
  // For running backward without having run forward.
  void bind(u32 members) { loaded_->bind(members); }
  // Once the backward steps are done.
  void read_gradient(std::span<double> gradient, u32 member = 0);

 private:
  [[nodiscard]] bool first_step_makes_zero() const;
  enum class Half { forward, backward };
  void run_legs(Half half, const Amplitudes& state, bool from_zero, bool backward);
  void run_steps(std::size_t first, std::size_t end, const Amplitudes& state, bool from_zero, bool backward);

  PlannedCircuit plan_;
  std::vector<AngleProgram> angles_;  // for each member
  std::vector<double> angle_derivatives_;
  double gate_seconds_;
  double pass_seconds_;
  std::unique_ptr<LoadedProgram> loaded_;
  double unreported_seconds_ = 0;  // carries over from leg to leg

  enum class Tier { fixed, waiting, compiling, compiled };  // `fixed` is never compiled
  Tier tier_ = Tier::fixed;
  double seconds_so_far_ = 0;
  double runs_so_far_ = 0;
  double expected_runs_;
};

// Plans the circuit for states of `qubits`, and loads it.
[[nodiscard]] std::unique_ptr<PlannedRunner> plan_circuit(Placement placement, const LoweredCircuit& circuit,
                                                          int qubits, const LoadRequest& request);

}  // namespace ketwarp::detail
