#include "simulator/planner/planner.hpp"

#include <algorithm>
#include <utility>

#include "simulator/planner/bits.hpp"
#include "simulator/planner/encoder.hpp"

namespace ketwarp::detail {
namespace {

// A longer circuit gets about half a second of climbing in all. The first steps gain the most, so a million
// gates lose under a tenth of their speed to this.
constexpr std::size_t kShortCircuit = 2048;
constexpr u64 kStepsOfALongCircuit = 200'000'000;

// Climbing saves about one pass in four, so it may take up to a quarter of what a pass costs.
u64 climbing_steps(double seconds_per_pass) {
  constexpr double kStepsPerSecond = 5e8;
  constexpr double kFewest = 2e4;  // too few to finish one climb
  constexpr double kMost = 6e6;
  const double steps = seconds_per_pass / 4 * kStepsPerSecond;
  return steps < kFewest ? 0 : static_cast<u64>(std::min(steps, kMost));
}

// Where each qubit lies, given its wire and the place of each wire.
Layout compose(Layout wires, const Layout& places) {
  for (int qubit = 0; qubit < wires.qubits; ++qubit)
    wires.position[qubit] = places.position[wires.position[qubit]];
  return wires;
}

class Planner {
 public:
  Planner(const Segment& segment, const PlanRequest& request) : segment_(segment), request_(request) {}

  PlannedCircuit run() && {
    program_->angle_count = request_.angle_count;
    plan_.entry = request_.entry;
    plan_forward();
    plan_.forward_steps = program_->steps.size();
    if (request_.backward) plan_backward();
    schedule_sums(*program_);
    plan_.program = program_;
    return std::move(plan_);
  }

 private:
  [[nodiscard]] ScheduleRules rules_for(int qubits, u64 pinned) const {
    const u64 steps = climbing_steps(request_.seconds_per_pass);
    const std::size_t operations = segment_.size();
    return {request_.tile_shape(qubits), pinned, steps,
            operations <= kShortCircuit ? steps : kStepsOfALongCircuit / operations};
  }

  static int widest_flip(const ScheduleRules& rules) {
    return rules.shape.tile_bits - rules.shape.low_bits - std::popcount(rules.pinned);
  }

  void plan_forward() {
    const ScheduleRules rules = rules_for(request_.entry.qubits, 0);
    OperationList list = forward_operations(segment_, request_.entry, widest_flip(rules));
    if (!request_.global_phase) list.global_phase.clear();
    Encoder encoder(*program_, table_, plan_.derivatives, {rules.shape, request_.dtype, false});
    const Layout places = plan_operations(list, rules, Layout::natural(request_.entry.qubits), encoder);
    plan_.exit = compose(list.exit_wires, places);
    if (!request_.exit) return;
    encoder.add_passes(schedule_reordering(plan_.exit, *request_.exit, rules.shape), {}, {}, false);
    plan_.exit = *request_.exit;
  }

  void plan_backward() {
    const int qubits = plan_.exit.qubits + 1;
    const ScheduleRules rules = rules_for(qubits, bit(qubits - 1));
    OperationList list = backward_operations(segment_, plan_.exit, widest_flip(rules));
    list.global_phase.clear();
    Encoder encoder(*program_, table_, plan_.derivatives, {rules.shape, request_.dtype, true});
    program_->sums_per_overlap = bit(qubits - rules.shape.tile_bits);
    plan_operations(list, rules, Layout::natural(qubits), encoder);
  }

  // Sweeps cut the list into pieces, each scheduled on its own. Returns where the wires end up.
  Layout plan_operations(const OperationList& list, const ScheduleRules& rules, Layout places,
                         Encoder& encoder) {
    for (const Turn& turn : list.global_phase) encoder.add_global_phase(turn);
    const bool backward = rules.pinned != 0;
    const auto end = list.operations.end();
    for (auto first = list.operations.begin();;) {
      const auto sweep = std::ranges::find(first, end, WireOperation::Kind::sweep, &WireOperation::kind);
      const bool at_start = first == list.operations.begin();
      if (first != sweep || (at_start && !list.global_phase.empty())) {
        const std::span<const WireOperation> piece(first, sweep);
        const auto passes = schedule(piece, places, at_start && request_.only_from_zero && !backward, rules);
        // Nothing looks at the vectors after the last overlap.
        encoder.add_passes(passes, piece, list.matrices, !backward || sweep != end);
        places = passes.back().after;
      }
      if (sweep == end) return places;
      encoder.add_sweep(*sweep, places);
      first = sweep + 1;
    }
  }

  const Segment& segment_;
  const PlanRequest& request_;
  std::shared_ptr<Program> program_ = std::make_shared<Program>();
  TableWriter table_{*program_};
  PlannedCircuit plan_;
};

}  // namespace

PlannedCircuit plan_segment(const Segment& segment, const PlanRequest& request) {
  // The targets of a wide matrix are thread bits, for which a small tile may have to grow.
  int widest = 0;
  for (const Primitive& primitive : segment) {
    if (const auto* gate = std::get_if<FixedGate>(&primitive))
      widest = std::max(widest, static_cast<int>(gate->targets.size()));
  }
  PlanRequest widened = request;
  widened.tile_shape = [&](int qubits) {
    TileShape shape = request.tile_shape(qubits);
    shape.tile_bits = std::max(shape.tile_bits, shape.register_bits + widest);
    return shape;
  };
  return Planner(segment, widened).run();
}

}  // namespace ketwarp::detail
