#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include <ketwarp/options.hpp>

#include "kernels/backend.hpp"
#include "simulator/lowering/lower.hpp"
#include "simulator/planner/planner.hpp"

namespace ketwarp::detail {

// A back end and the options, with no Backend::automatic left, that it was made from.
struct Site {
  std::shared_ptr<DeviceBackend> backend;
  Options options;
};

// Throws ErrorKind::cancelled if the callback asks to stop. On a spread state, all ranks call it together.
void report_progress(const Options& options, double done);

// A request to plan `circuit` for states of `qubits` at `site`, in natural order, to be run `runs` times.
[[nodiscard]] PlanRequest request_for(const Site& site, const LoweredCircuit& circuit, int qubits,
                                      double runs);

// A planned circuit loaded on its back end: binds parameters, queues steps, and decides when compiling pays.
class Runner {
 public:
  Runner(Site site, PlannedCircuit plan, const LoweredCircuit& circuit, u32 batch = 1);

  [[nodiscard]] const Site& site() const { return site_; }
  [[nodiscard]] const PlannedCircuit& plan() const { return plan_; }
  // The most members in a batch.
  [[nodiscard]] u32 capacity() const { return static_cast<u32>(angles_.size()); }
  [[nodiscard]] std::size_t parameter_count() const { return angles_.front().parameter_count(); }
  [[nodiscard]] bool resets_qubits() const { return resets_qubits_; }
  [[nodiscard]] std::vector<std::string> warnings() const { return loaded_->warnings(); }
  [[nodiscard]] bool is_compiled() const { return tier_ == Tier::compiled; }
  // Of the forward steps, or of all.
  [[nodiscard]] double estimated_seconds(bool backward) const;
  // Whether it stops between steps, to report progress and to pick up compiled passes.
  [[nodiscard]] bool is_long(bool backward) const;

  // On the host alone. Throws for values that do not suit the circuit.
  void set_parameters(std::span<const double> parameters, u32 member = 0);
  // In place of that: [member][slot], for the first members.
  void set_angles(std::span<const double> angles);
  // Calls `work(first, count)` for as many rows at a time as a batch holds, and reports progress over all.
  void in_turns(std::size_t rows, const std::function<void(std::size_t, u32)>& work);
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

  Site site_;
  PlannedCircuit plan_;
  std::vector<AngleProgram> angles_;  // for each member
  std::vector<double> angle_derivatives_;
  bool resets_qubits_;
  double gate_seconds_;
  double pass_seconds_;
  std::unique_ptr<LoadedProgram> loaded_;
  double unreported_seconds_ = 0;  // carries over from leg to leg
  double turns_done_ = 0;
  double turn_count_ = 1;

  enum class Tier { fixed, waiting, compiling, compiled };  // `fixed` is never compiled
  Tier tier_ = Tier::fixed;
  double seconds_so_far_ = 0;
};

}  // namespace ketwarp::detail
