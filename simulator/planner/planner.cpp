#include "simulator/planner/planner.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "simulator/planner/bits.hpp"
#include "simulator/planner/encoder.hpp"
#include "simulator/planner/legs.hpp"
#include "simulator/planner/own_operations.hpp"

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
  // Beyond the first steps, a search seldom saves another pass.
  constexpr double kFruitfulSeconds = 2e-4;
  const double seconds = std::min(seconds_per_pass / 4, std::max(seconds_per_pass / 12, kFruitfulSeconds));
  const double steps = seconds * kStepsPerSecond;
  return steps < kFewest ? 0 : static_cast<u64>(std::min(steps, kMost));
}

// Where each qubit lies, given its wire and the place of each wire.
Layout compose(Layout wires, const Layout& places) {
  for (int qubit = 0; qubit < wires.qubits; ++qubit)
    wires.position[qubit] = places.position[wires.position[qubit]];
  return wires;
}

// Wires that are 0 before these passes stay so until a tile holds them. Returns those that are left.
template <class Passes>
u64 mark_zeros(Passes&& passes, u64 zeros) {
  for (ScheduledPass& pass : passes) pass.zeros |= zeros &= ~pass.tile;
  return zeros;
}

class Planner {
 public:
  Planner(const Segment& segment, const PlanRequest& request)
      : segment_(segment), request_(request), local_bits_(request.entry.qubits - request.share.rank_bits) {}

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

  [[nodiscard]] WidestFlips widest_flips(const ScheduleRules& rules) const {
    return {rules.shape.tile_bits - rules.shape.low_bits - std::popcount(rules.pinned), local_bits_};
  }

  // The wires that a step sees, each in the index bit that it is named after.
  [[nodiscard]] Layout local_wires(const ScheduleRules& rules) const {
    return Layout::natural(local_bits_ + std::popcount(rules.pinned));
  }

  void plan_forward() {
    const ScheduleRules rules = rules_for(local_bits_, 0);
    OperationList list = forward_operations(segment_, request_.entry, widest_flips(rules));
    if (!request_.global_phase) list.global_phase.clear();
    Encoder encoder(*program_, table_, plan_.derivatives, {rules.shape, request_.dtype, false});
    const Ends ends = {.from_zero = request_.only_from_zero,
                       .zeros_before = request_.only_from_zero ? bits_below(local_bits_) : 0};
    const Layout places = plan_legs(list, rules, ends, encoder);
    plan_.exit = compose(list.exit_wires, places);
    if (!request_.exit) return;
    reorder(exchange(plan_.exit, *request_.exit, rules, encoder), *request_.exit, rules, encoder);
    plan_.exit = *request_.exit;
  }

  void plan_backward() {
    const int qubits = local_bits_ + 1;
    const ScheduleRules rules = rules_for(qubits, bit(qubits - 1));
    OperationList list = backward_operations(segment_, plan_.exit, widest_flips(rules));
    list.global_phase.clear();
    Encoder encoder(*program_, table_, plan_.derivatives, {rules.shape, request_.dtype, true});
    program_->sums_per_overlap = bit(qubits - rules.shape.tile_bits);
    // Nothing looks at the vectors after the last overlap, nor at lambda where psi is back at 0 for good.
    plan_legs(list, rules, {.settles = false, .zeros_after = request_.only_from_zero ? list.unreached : 0},
              encoder);
  }

  struct Ends {
    bool from_zero = false;
    bool settles = true;   // leaves no phase or scale waiting
    u64 zeros_before = 0;  // wires; the legs of a spread state do without these two
    u64 zeros_after = 0;
  };

  // Returns where the wires end up.
  Layout plan_legs(const OperationList& list, const ScheduleRules& rules, Ends ends, Encoder& encoder) {
    if (request_.share.rank_bits == 0) return plan_operations(list, rules, ends, encoder);
    // An exchange costs about this many passes.
    constexpr double kPassesInExchange = 20;
    const std::vector<Leg> legs = split_into_legs(
        list.operations, {.wires = request_.entry.qubits,
                          .local_bits = local_bits_,
                          .any_entry = ends.from_zero,
                          .steps_per_leg = climbing_steps(kPassesInExchange * request_.seconds_per_pass)});
    Layout places = Layout::natural(request_.entry.qubits);
    for (const Leg& leg : legs) {
      const bool is_first = &leg == &legs.front();
      const Ends leg_ends{is_first && ends.from_zero, ends.settles || &leg != &legs.back()};
      const Layout target = with_local(places, leg.mixes, local_bits_);
      places = leg_ends.from_zero ? target : exchange(places, target, rules, encoder);

      OperationList placed = operations_of(leg, list, places, local_bits_);
      if (is_first) placed.global_phase = list.global_phase;
      Layout moved = Layout::natural(places.qubits);
      std::copy_n(plan_operations(placed, rules, leg_ends, encoder).position, local_bits_, moved.position);
      places = compose(places, moved);
    }
    return places;
  }

  // Sweeps cut the list into pieces, each scheduled on its own. Returns where the local wires end up.
  Layout plan_operations(const OperationList& list, const ScheduleRules& rules, Ends ends, Encoder& encoder) {
    for (const Turn& turn : list.global_phase) encoder.add_global_phase(turn);
    Layout places = local_wires(rules);
    const auto end = list.operations.end();
    for (auto first = list.operations.begin();;) {
      const auto sweep = std::ranges::find(first, end, WireOperation::Kind::sweep, &WireOperation::kind);
      const bool at_start = first == list.operations.begin();
      std::vector<WireOperation> own;
      if (first != sweep || (at_start && !list.global_phase.empty())) {
        std::span<const WireOperation> piece(first, sweep);
        auto passes = schedule(piece, places, at_start && ends.from_zero, rules);
        ends.zeros_before = mark_zeros(passes, ends.zeros_before);
        if (sweep == end) mark_zeros(std::ranges::subrange(passes.rbegin(), passes.rend()), ends.zeros_after);
        if (request_.share.rank_bits != 0)
          piece = own = own_operations(passes, piece, local_bits_, request_.share.rank);
        encoder.add_passes(passes, piece, list.matrices, ends.settles || sweep != end);
        places = passes.back().after;
      }
      if (sweep == end) return places;
      ends.zeros_before &= ~sweep->mixes;
      own.clear();
      add_own_operations(*sweep, local_bits_, request_.share.rank, own);
      if (!own.empty()) encoder.add_sweep(own.front(), places);
      first = sweep + 1;
    }
  }

  // Gives the rank bits their wires of `target`. Returns the places after that.
  Layout exchange(Layout places, const Layout& target, const ScheduleRules& rules, Encoder& encoder) {
    for (ScheduledExchange& next : schedule_exchanges(places, target, local_bits_)) {
      reorder(places, next.before, rules, encoder);
      (rules.pinned == 0 ? plan_.forward_exchanges : plan_.backward_exchanges)
          .push_back({std::move(next.trades), program_->steps.size()});
      places = next.after;
    }
    return places;
  }

  // The two agree on the rank bits.
  void reorder(const Layout& places, const Layout& target, const ScheduleRules& rules,
               Encoder& encoder) const {
    Layout moved = local_wires(rules);
    for (const int wire : positions_in(low_wires(places, local_bits_)))
      moved.position[places.position[wire]] = target.position[wire];
    encoder.add_passes(schedule_reordering(local_wires(rules), moved, rules.shape), {}, {}, false);
  }

  const Segment& segment_;
  const PlanRequest& request_;
  int local_bits_;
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
