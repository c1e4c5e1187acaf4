// The classical values of one shot. A bit may be open: it holds the outcome, not yet known, of a measurement.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "circuits/model/angles/angle_graph.hpp"
#include "circuits/model/tree.hpp"

namespace ketwarp::detail {

// Bits have addresses: first those of the circuit's registers, then those of its variables.
class ShotMemory {
 public:
  // The limit on steps keeps a shot's measurements far below 2^32.
  using Outcome = std::uint32_t;

  ShotMemory() = default;
  explicit ShotMemory(const CircuitTree& tree);

  [[nodiscard]] int address_of(const Variable& variable, int element) const {
    return 64 * (register_words_ + variable.first_word + (element * variable.words_per_element()));
  }

  // 0 if it is open.
  [[nodiscard]] bool bit(int address) const { return (words_[address / 64] & mask_of(address)) != 0; }
  [[nodiscard]] std::uint64_t word(int address) const { return words_[address / 64]; }
  // The first open one among `count` bits.
  [[nodiscard]] std::optional<Outcome> outcome_in(int address, int count = 1) const;
  [[nodiscard]] std::size_t open_bits() const { return open_.size(); }

  // These return how many open bits they moved, which is their cost.
  std::size_t set_bit(int address, bool value);
  std::size_t set_word(int address, std::uint64_t value);
  std::size_t set_open(int address, Outcome outcome);
  void resolve(Outcome outcome, bool value);

  [[nodiscard]] const std::vector<int>& wires_of(const WireList& list) const {
    return list.alias == WireList::kNoAlias ? list.wires : aliases[list.alias];
  }
  // The loop variables of the subroutine that is running, or of the circuit's body.
  [[nodiscard]] std::span<const Value> own_locals() const { return std::span(locals).subspan(first_local); }

  std::vector<Value> reals;
  std::vector<std::vector<int>> aliases;
  std::vector<Value> locals;
  std::size_t first_local = 0;

 private:
  struct OpenBit {
    int address = 0;
    Outcome outcome = 0;
  };

  [[nodiscard]] static std::uint64_t mask_of(int address) {
    return std::uint64_t{1} << (static_cast<unsigned>(address) % 64);
  }
  std::size_t close(int address, int count);

  int register_words_ = 0;
  std::vector<std::uint64_t> words_;
  std::vector<OpenBit> open_;  // In order of address.
};

}  // namespace ketwarp::detail
