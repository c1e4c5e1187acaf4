// What happens to the qubits of a shot, one step after another.
#pragma once

#include <bit>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "simulator/lowering/segment.hpp"
#include "simulator/lowering/unravelling.hpp"

namespace ketwarp::detail {

struct ShotStep {
  enum class Kind : std::uint8_t { gate, channel, measure, reset };

  Kind kind = Kind::gate;
  u64 qubits = 0;  // all that it touches
  u64 mixes = 0;   // those whose measurement does not commute with it
  Primitive gate = {};
  BitPair targets = {};  // of the other kinds
  std::shared_ptr<const Unravelling> channel = nullptr;
  int wire = 0;  // of a measurement: its qubit as the circuit and the noise model number it
};

// What a measurement of an idle qubit reads: a place beyond any state, and so always 0.
inline constexpr int kIdlePlace = 63;

// The qubits for the bits of a matrix's index.
[[nodiscard]] u64 spread_over(const std::vector<int>& targets, std::size_t index);

[[nodiscard]] ShotStep gate_step(Primitive gate);
[[nodiscard]] ShotStep channel_step(std::shared_ptr<const Unravelling> channel, std::span<const int> qubits);
[[nodiscard]] ShotStep reset_step(int qubit);

// How many qubits have to be collapsed for each step in turn, if no outcome is certain.
class CollapseCounter {
 public:
  [[nodiscard]] int before(const ShotStep& step) {
    const bool resets = step.kind == ShotStep::Kind::reset;
    const u64 collapsed = step.mixes & (resets ? mixed_ : open_);
    open_ = (open_ & ~step.mixes) | (step.kind == ShotStep::Kind::measure ? step.qubits & mixed_ : 0);
    mixed_ = resets ? mixed_ & ~step.mixes : mixed_ | step.mixes;
    return std::popcount(collapsed);
  }

 private:
  u64 mixed_ = 0;
  u64 open_ = 0;
};

// With `angles` in place of its variable one, if it has that.
[[nodiscard]] Primitive with_angles(Primitive gate, std::span<const double> angles);

// The conjugate transpose, which undoes a segment that is unitary.
[[nodiscard]] Segment adjoint_of(Segment segment);

// A constant gate that touches a qubit, as a matrix on one or two targets where that is possible. One that
// touches at most two has its controls folded in.
[[nodiscard]] Primitive as_small_matrix(Primitive gate);

}  // namespace ketwarp::detail
