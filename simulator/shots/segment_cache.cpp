#include "simulator/shots/segment_cache.hpp"

#include <array>
#include <bit>
#include <span>
#include <utility>

#include "simulator/placement/watch.hpp"
#include "simulator/prepare/prepare.hpp"

namespace ketwarp::detail {
namespace {

constexpr std::size_t kMostPlans = 1024;
constexpr std::size_t kMostKeyBytes = std::size_t{1} << 26;
// How often a segment will recur is not known.
constexpr double kExpectedRuns = 4;

template <class Values>
void append_bytes(std::string& key, const Values& values) {
  for (const std::byte byte : std::as_bytes(std::span(values))) key += static_cast<char>(byte);
}

std::string key_of(const Segment& segment) {
  std::string key;
  for (const Primitive& primitive : segment) {
    key += static_cast<char>(primitive.index());
    if (const auto* gate = std::get_if<FixedGate>(&primitive)) {
      append_bytes(key, std::array{gate->controls.ones, gate->controls.zeros, gate->targets.size(),
                                   u64{gate->unitary}});
      append_bytes(key, gate->targets);
      append_bytes(key, gate->matrix);
    } else {
      const auto& [x, z, angle, controls] = std::get<PauliRotation>(primitive);
      append_bytes(key, std::array{controls.ones, controls.zeros, x, z, std::bit_cast<u64>(angle.factor)});
    }
  }
  return key;
}

}  // namespace

SegmentCache::SegmentCache(Placement placement, int qubits, bool global_phase) : global_phase_(global_phase) {
  // Progress is counted in shots. Most segments run once, and compiling each would take seconds.
  Options& options = placement.options;
  options = only_polling(options);
  if (options.compilation == Compilation::always) options.compilation = Compilation::automatic;
  space_ = make_space(std::move(placement), qubits);
}

void SegmentCache::run(Segment segment, const Amplitudes& state) {
  if (segment.empty()) return;
  poll_progress();
  runner_for(std::move(segment)).run(state, false);
}

CircuitRunner& SegmentCache::runner_for(Segment segment) {
  std::string key = key_of(segment);
  if (const auto found = runners_.find(key); found != runners_.end()) return *found->second;
  if (runners_.size() == kMostPlans || key_bytes_ > kMostKeyBytes) {
    runners_.clear();
    key_bytes_ = 0;
  }
  auto runner = space_->load_circuit(
      {.qubits = space_->qubits(), .gate_count = segment.size(), .segment = std::move(segment)},
      {.runs = kExpectedRuns, .exit = space_->natural_layout(), .global_phase = global_phase_});
  key_bytes_ += key.size();
  ++plans_made_;
  return *runners_.try_emplace(std::move(key), std::move(runner)).first->second;
}

}  // namespace ketwarp::detail
