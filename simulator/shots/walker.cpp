#include "simulator/shots/walker.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "linalg/runtime/bits.hpp"
#include "linalg/runtime/interruption.hpp"

namespace ketwarp::detail {
namespace {

// A state is scaled up only once its squared norm is below the first of these, and by a power of 2, so that
// branches have the same segments. Below the second it is weighed for that purpose. Single precision is safe.
constexpr double kSmallNorm = 0x1p-16;
constexpr double kDoubtfulNorm = 0x1p-32;

}  // namespace

ShotWalker::ShotWalker(const Placement& placement, int qubits, std::span<const PauliSum> observables,
                       BranchPool& pool, std::size_t width)
    : pool_(pool),
      width_(width),
      has_observables_(!observables.empty()),
      engine_(placement, qubits, observables) {}

void ShotWalker::work(const ShotCourse& course, const std::function<void()>& between_batches) {
  course_ = &course;
  while (!pool_.has_failed()) {
    poll_progress();
    while (active_.size() < width_) {
      std::unique_ptr<ShotBranch> branch = pool_.take(engine_, active_.empty());
      if (!branch) break;
      if (!branch->history.stretch) start(*branch);
      active_.push_back(std::move(branch));
    }
    if (active_.empty()) return;
    const ShotState* const pace = pace_setter();
    for (const auto& branch : active_) {
      if (!branch->is_queued() && !branch->is_ending) advance(*branch);
    }
    engine_.run_queued(pace);
    for (auto& branch : split_off_) {
      if (!branch->is_queued()) pool_.add(std::move(branch));
    }
    std::erase(split_off_, nullptr);
    for (auto& branch : active_) {
      if (branch->is_ending && !branch->is_queued()) conclude(*std::exchange(branch, nullptr));
    }
    std::erase(active_, nullptr);
    if (between_batches) between_batches();
  }
}

// A batch takes as long as its longest job. So while there is room for more branches, none may hold up the
// one that most of them are yet to split off.
const ShotState* ShotWalker::pace_setter() const {
  const auto open_shots = [](const auto& branch) { return branch->is_ending ? 0 : branch->shots.size(); };
  const auto& largest = *std::ranges::max_element(active_, {}, open_shots);
  return active_.size() < width_ && open_shots(largest) > 1 ? largest->state.get() : nullptr;
}

void ShotWalker::collect(Counts& counts, std::vector<BranchValues>& values) {
  tally_.move_to(counts);
  std::ranges::move(values_, std::back_inserter(values));
  values_.clear();
}

void ShotWalker::start(ShotBranch& branch) {
  engine_.start(*branch.state, course_->initial_state);
  branch.history = {.stretch = course_->first,
                    .known_qubits = course_->initial_state == nullptr ? ~u64{0} : 0};
}

void ShotWalker::advance(ShotBranch& branch) {
  ShotHistory& history = branch.history;
  while (true) {
    const Stretch& stretch = *history.stretch;
    for (; history.next_step < stretch.steps.size(); ++history.next_step) {
      if (engine_.queue_backlog(*branch.state) || !take_step(branch, stretch.steps[history.next_step]))
        return;
    }
    if (!stretch.awaits) break;
    if (!read_awaited_bit(branch, *stretch.awaits)) return;
  }
  // An observable sees the effect of every measurement but the final ones.
  while (has_observables_ && history.touched_qubits != 0) {
    if (!collapse(branch, std::countr_zero(history.touched_qubits))) return;
  }
  begin_ending(branch);
}

bool ShotWalker::take_step(ShotBranch& branch, const ShotStep& step) {
  ShotHistory& history = branch.history;
  while ((step.mixes & history.open_qubits) != 0) {
    if (!collapse(branch, std::countr_zero(step.mixes & history.open_qubits))) return false;
  }
  history.touched_qubits |= step.qubits & history.open_qubits;
  const int qubit = step.targets.first;
  switch (step.kind) {
    case ShotStep::Kind::gate:
      engine_.apply(*branch.state, step.gate);
      history.known_qubits &= ~step.mixes;
      break;
    case ShotStep::Kind::channel:
      if (!renormalise(branch) || !draw_and_apply(branch, *step.channel, step.targets)) return false;
      engine_.pass_channel(*branch.state);
      break;
    case ShotStep::Kind::measure:
      if (!has_bit(history.known_qubits | history.open_qubits, qubit)) {
        history.open.push_back(history.records.size());
        history.open_qubits |= bit(qubit);
      }
      history.records.push_back({.wire = static_cast<u32>(step.wire),
                                 .qubit = static_cast<u8>(qubit),
                                 .is_open = !has_bit(history.known_qubits, qubit),
                                 .outcome = has_bit(history.known_ones, qubit)});
      break;
    case ShotStep::Kind::reset: {
      static constexpr std::array<HostComplex, 4> kFlip = {0, 1, 1, 0};
      if (!has_bit(history.known_qubits, qubit) && !collapse(branch, qubit)) return false;
      if (has_bit(history.known_ones, qubit)) engine_.apply(*branch.state, step.targets, kFlip, true);
      history.known_ones &= ~bit(qubit);
      break;
    }
  }
  return true;
}

bool ShotWalker::collapse(ShotBranch& branch, int qubit) {
  const std::optional<std::size_t> outcome = draw_and_apply(branch, Unravelling::measurement(), {qubit});
  if (!outcome) return false;
  ShotHistory& history = branch.history;
  const auto first = std::ranges::find_if(
      history.open, [&](MeasurementId id) { return history.records[id].qubit == qubit; });
  if (first != history.open.end()) {
    for (MeasurementRecord& record : std::span(history.records).subspan(*first)) {
      if (record.qubit == qubit)
        record = {.wire = record.wire, .qubit = record.qubit, .outcome = *outcome == 1};
    }
    history.open.erase(first);
  }
  history.open_qubits &= ~bit(qubit);
  history.touched_qubits &= ~bit(qubit);
  history.known_qubits |= bit(qubit);
  history.known_ones = (history.known_ones & ~bit(qubit)) | (*outcome << qubit);
  return true;
}

bool ShotWalker::renormalise(ShotBranch& branch) {
  ShotHistory& history = branch.history;
  if (history.least_norm >= kDoubtfulNorm) return true;
  history.is_weighed = !history.is_weighed;
  if (history.is_weighed) {
    engine_.queue_weighing(*branch.state, {0}, true, history.density);
    return false;
  }
  history.least_norm = trace_of(history.density);
  rescale(branch, 0);
  return true;
}

void ShotWalker::rescale(ShotBranch& branch, int qubit) {
  double& norm = branch.history.least_norm;
  if (norm >= kSmallNorm) return;
  const double factor = std::ldexp(1, -std::ilogb(norm) / 2);
  engine_.apply(*branch.state, {qubit}, std::array<HostComplex, 4>{factor, 0, 0, factor}, false);
  norm = norm * factor * factor;
  note_detour(branch.history, 0, factor);
}

void ShotWalker::note_detour(ShotHistory& history, std::size_t outcome, double factor) const {
  if (!course_->keeps_detours) return;
  if (history.detours.empty() || history.detours.back().step != history.next_step)
    history.detours.push_back({static_cast<u32>(history.next_step)});
  history.detours.back().outcome += outcome;
  history.detours.back().factor *= factor;
}

bool ShotWalker::read_awaited_bit(ShotBranch& branch, MeasurementId id) {
  ShotHistory& history = branch.history;
  if (history.records[id].is_open && !collapse(branch, history.records[id].qubit)) return false;
  const MeasurementRecord record = history.records[id];
  const NoiseRules& rules = course_->paths->rules();
  std::optional<std::size_t> value = record.outcome ? 1 : 0;
  if (rules.misreading(record.wire, record.outcome) > 0) {
    value = agree(branch, 2, [&](ShotKey shot) {
      return read_out(rules, shot, id, record.wire, record.outcome) ? 1 : 0;
    });
  }
  if (!value) return false;
  history.stretch = course_->paths->next(*history.stretch, *value == 1);
  history.next_step = 0;
  return true;
}

std::optional<std::size_t> ShotWalker::draw_and_apply(ShotBranch& branch, const Unravelling& channel,
                                                      BitPair qubits) {
  ShotHistory& history = branch.history;
  const std::size_t count = channel.outcomes().size();
  const u64 event = history.events;
  std::optional<std::size_t> choice = count;
  if (history.is_weighed) {
    channel.weigh_rests(history.density, rests_);
    // An outcome that is certain, to within rounding, needs no draws.
    choice = std::ranges::find(rests_, 1.0) - rests_.begin();
    if (choice == count)
      choice = agree(branch, count,
                     [&](ShotKey shot) { return channel.draw_rest(shot.for_event(event), rests_); });
  } else if (channel.outcomes().back().blind_end > 0) {
    choice =
        agree(branch, count + 1, [&](ShotKey shot) { return channel.draw_blindly(shot.for_event(event)); });
  }
  if (!choice) return std::nullopt;
  if (choice == count) {
    engine_.queue_weighing(*branch.state, qubits, channel.has_diagonal_effects(), history.density);
    history.is_weighed = true;
    return std::nullopt;
  }

  const Unravelling::Outcome& outcome = channel.outcomes()[*choice];
  if (!outcome.is_identity) engine_.apply(*branch.state, qubits, outcome.matrix.entries, outcome.is_unitary);
  if (!outcome.is_diagonal) history.known_qubits &= ~qubits.mask();
  if (*choice != 0) note_detour(history, *choice, 1);
  ++history.events;
  if (std::exchange(history.is_weighed, false)) {
    history.least_norm = outcome.weight(history.density) / outcome.most;
    rescale(branch, qubits.first);
  } else if (!outcome.is_unitary) {
    history.least_norm *= outcome.least / outcome.most;
  }
  return choice;
}

template <class Choose>
std::optional<std::size_t> ShotWalker::agree(ShotBranch& branch, std::size_t choices, const Choose& choose) {
  if (branch.shots.size() == 1) return choose(branch.shots.front());
  choices_.resize(std::max(choices_.size(), branch.shots.size()));
  votes_.assign(choices, 0);
  for (std::size_t k = 0; k < branch.shots.size(); ++k) {
    choices_[k] = static_cast<u16>(choose(branch.shots[k]));
    ++votes_[choices_[k]];
  }
  if (votes_[choices_.front()] == branch.shots.size()) return choices_.front();
  split(branch);
  return std::nullopt;
}

// The branch goes on with its smallest party, so at most log2(shots) states wait behind it.
void ShotWalker::split(ShotBranch& branch) {
  std::size_t smallest = choices_.front();
  for (std::size_t choice = 0; choice < votes_.size(); ++choice) {
    if (votes_[choice] != 0 && votes_[choice] < votes_[smallest]) smallest = choice;
  }
  auto others = std::make_unique<ShotBranch>();
  others->shots = std::exchange(branch.shots, {});
  branch.shots.reserve(votes_[smallest]);
  std::size_t kept = 0;
  for (std::size_t k = 0; k < others->shots.size(); ++k) {
    (choices_[k] == smallest ? branch.shots.emplace_back() : others->shots[kept++]) = others->shots[k];
  }
  others->shots.resize(kept);
  others->place = branch.place + branch.shots.size();
  if (leave_to_others(branch, *others)) return;
  others->state = pool_.spare_state(engine_);
  if (others->state) {
    others->history = branch.history;
    engine_.queue_copy(*branch.state, *others->state);
  }
  split_off_.push_back(std::move(others));
}

// Whether either party of a split goes to another rank. If just one does, the branch goes on with the other.
bool ShotWalker::leave_to_others(ShotBranch& branch, ShotBranch& others) {
  const BranchShare& share = pool_.share();
  if (!share.is_common(branch.shots.size() + others.shots.size())) return false;
  const auto leaves = [&](const ShotBranch& party) {
    return !share.is_common(party.shots.size()) && share.is_foreign(party);
  };
  if (leaves(branch)) {
    std::swap(branch.shots, others.shots);
    std::swap(branch.place, others.place);
  }
  if (!leaves(others)) return false;
  pool_.forget(others.shots.size());
  branch.is_ending = branch.is_foreign = leaves(branch);
  return true;
}

void ShotWalker::begin_ending(ShotBranch& branch) {
  ShotHistory& history = branch.history;
  branch.is_ending = true;
  branch.is_foreign = pool_.share().is_common(branch.shots.size()) && pool_.share().is_foreign(branch);
  if (branch.is_foreign) return;
  if (course_->counts && history.open_qubits != 0) {
    branch.randoms.reserve(branch.shots.size());
    for (const ShotKey shot : branch.shots) branch.randoms.push_back(shot.for_event(history.events));
    branch.drawn.resize(branch.shots.size());
  } else if (!has_observables_) {
    return;
  }
  engine_.queue_ending(*branch.state, branch.randoms, branch.drawn,
                       has_observables_ ? &history.density : nullptr);
}

void ShotWalker::conclude(ShotBranch& branch) {
  if (branch.is_foreign) return pool_.retire(branch);
  const ShotHistory& history = branch.history;
  for (std::size_t k = 0; course_->counts && k < branch.shots.size(); ++k) {
    tally_.add(*history.stretch, history.records, course_->paths->rules(), branch.shots[k],
               branch.drawn.empty() ? 0 : branch.drawn[k]);
  }
  if (has_observables_) {
    values_.push_back({branch.shots.front(), branch.shots.size(), engine_.measure_observables(*branch.state),
                       trace_of(history.density), history.detours});
    for (double& value : values_.back().values) value /= values_.back().norm;
  }
  ++branches_ended_;
  pool_.retire(branch);
}

}  // namespace ketwarp::detail
