// A shot's random numbers and measurements, and the counts that they add up to.
#pragma once

#include <span>
#include <string>
#include <unordered_map>

#include <ketwarp/counts.hpp>

#include "kernels/random.hpp"
#include "simulator/shots/paths.hpp"

namespace ketwarp::detail {

// Shots are run so many at a time, which bounds the memory that any number of them takes.
inline constexpr u64 kShotsInRound = u64{1} << 22;

// All of a shot's random numbers come from this key and a counter.
struct ShotKey {
  u64 bits = 0;

  [[nodiscard]] static ShotKey of(u64 seed, u64 shot) { return {split_mix(split_mix(seed, 0), shot)}; }
  // For the shot's event of that number: a channel, a collapse or its ending.
  [[nodiscard]] double for_event(u64 event) const { return chance(2 * event); }
  [[nodiscard]] double for_readout(MeasurementId id) const { return chance((2 * id) + 1); }

 private:
  [[nodiscard]] double chance(u64 counter) const {
    return static_cast<double>(split_mix(bits, counter) >> 11) * 0x1p-53;
  }
};

struct MeasurementRecord {
  u32 wire : 24 = 0;  // as ShotStep has it
  u8 qubit : 6 = 0;
  bool is_open : 1 = false;  // not drawn yet: the qubit still has the value
  bool outcome : 1 = false;
};

// The bit that a measurement with this `outcome` writes.
[[nodiscard]] inline bool read_out(const NoiseRules& rules, ShotKey shot, MeasurementId id, int qubit,
                                   bool outcome) {
  const double misreading = rules.misreading(qubit, outcome);
  return outcome != (misreading > 0 && shot.for_readout(id) < misreading);
}

class Tally {
 public:
  // `basis` gives the outcomes that are still open.
  void add(const Stretch& last, std::span<const MeasurementRecord> records, const NoiseRules& rules,
           ShotKey shot, u64 basis) {
    key_ = last.key;
    for (const auto& [position, id] : last.digits) {
      const MeasurementRecord record = records[id];
      const bool outcome = record.is_open ? has_bit(basis, record.qubit) : record.outcome;
      key_[position] = static_cast<char>(key_[position] ^
                                         static_cast<int>(read_out(rules, shot, id, record.wire, outcome)));
    }
    ++seen_[key_];
  }

  void move_to(Counts& counts) {
    for (const auto& [key, count] : seen_) counts[key] += count;
    seen_.clear();
  }

 private:
  std::string key_;
  std::unordered_map<std::string, u64> seen_;
};

}  // namespace ketwarp::detail
