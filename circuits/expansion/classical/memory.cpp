#include "circuits/expansion/classical/memory.hpp"

#include <algorithm>

namespace ketwarp::detail {

ShotMemory::ShotMemory(const CircuitTree& tree)
    : reals(tree.variable_reals),
      aliases(tree.aliases),
      register_words_((tree.bits + 63) / 64),
      words_(register_words_ + tree.variable_words) {}

std::optional<ShotMemory::Outcome> ShotMemory::outcome_in(int address, int count) const {
  const auto found = std::ranges::lower_bound(open_, address, {}, &OpenBit::address);
  if (found == open_.end() || found->address >= address + count) return {};
  return found->outcome;
}

std::size_t ShotMemory::set_bit(int address, bool value) {
  std::uint64_t& word = words_[address / 64];
  word = value ? word | mask_of(address) : word & ~mask_of(address);
  return close(address, 1);
}

std::size_t ShotMemory::set_word(int address, std::uint64_t value) {
  words_[address / 64] = value;
  return close(address, 64);
}

std::size_t ShotMemory::set_open(int address, Outcome outcome) {
  words_[address / 64] &= ~mask_of(address);
  auto place = std::ranges::lower_bound(open_, address, {}, &OpenBit::address);
  if (place != open_.end() && place->address == address) {
    place->outcome = outcome;
    return 0;
  }
  place = open_.insert(place, {.address = address, .outcome = outcome});
  return open_.end() - place;
}

void ShotMemory::resolve(Outcome outcome, bool value) {
  std::erase_if(open_, [&](const OpenBit& open) {
    if (open.outcome == outcome && value) words_[open.address / 64] |= mask_of(open.address);
    return open.outcome == outcome;
  });
}

std::size_t ShotMemory::close(int address, int count) {
  const auto first = std::ranges::lower_bound(open_, address, {}, &OpenBit::address);
  const auto last = std::ranges::lower_bound(first, open_.end(), address + count, {}, &OpenBit::address);
  const std::size_t moved = first == last ? 0 : open_.end() - last;
  open_.erase(first, last);
  return moved;
}

}  // namespace ketwarp::detail
