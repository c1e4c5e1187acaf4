#include <ketwarp/pauli_string.hpp>

#include <algorithm>
#include <bit>
#include <string_view>

#include <fmt/core.h>
#include <ketwarp/error.hpp>

#include "circuits/text/limits.hpp"
#include "linalg/runtime/bits.hpp"

namespace ketwarp {
namespace {

constexpr int kBlockQubits = 64;
// By the bit of x, plus twice that of z.
constexpr std::string_view kLetters = "IXZY";

char letter_in(std::uint64_t x, std::uint64_t z, int place) {
  return kLetters[((x >> place) & 1U) + (2 * ((z >> place) & 1U))];
}

}  // namespace

PauliString PauliString::of_masks(std::uint64_t x, std::uint64_t z) {
  PauliString string;
  string.first_ = {.x = x, .z = z};
  return string;
}

PauliString& PauliString::set(const PauliFactor& factor) {
  const std::size_t kind = kLetters.find(factor.letter);
  if (kind == std::string_view::npos || factor.qubit < 0 || factor.qubit >= detail::kMaxQubits) {
    throw Error(
        ErrorKind::invalid_input,
        fmt::format("a Pauli factor is I, X, Y or Z on a qubit from 0 to {}", detail::kMaxQubits - 1));
  }
  const auto put = [kind, own = detail::bit(factor.qubit % kBlockQubits)](Block& block) {
    block.x = (block.x & ~own) | (kind % 2 != 0 ? own : 0);
    block.z = (block.z & ~own) | (kind / 2 != 0 ? own : 0);
  };
  const int index = factor.qubit / kBlockQubits;
  if (index == 0) {
    put(first_);
    return *this;
  }
  auto block = std::ranges::lower_bound(others_, index, {}, &Block::index);
  if (block == others_.end() || block->index != index) block = others_.insert(block, {.index = index});
  put(*block);
  if ((block->x | block->z) == 0) others_.erase(block);
  return *this;
}

char PauliString::letter_on(int qubit) const {
  if (qubit < 0) return 'I';
  if (qubit < kBlockQubits) return letter_in(first_.x, first_.z, qubit);
  const auto block = std::ranges::lower_bound(others_, qubit / kBlockQubits, {}, &Block::index);
  if (block == others_.end() || block->index != qubit / kBlockQubits) return 'I';
  return letter_in(block->x, block->z, qubit % kBlockQubits);
}

std::vector<PauliFactor> PauliString::factors() const {
  std::vector<PauliFactor> factors;
  const auto add = [&factors](const Block& block) {
    for (std::uint64_t left = block.x | block.z; left != 0; left &= left - 1) {
      const int place = std::countr_zero(left);
      factors.push_back({(kBlockQubits * block.index) + place, letter_in(block.x, block.z, place)});
    }
  };
  add(first_);
  std::ranges::for_each(others_, add);
  return factors;
}

int PauliString::qubits() const {
  const Block& last = others_.empty() ? first_ : others_.back();
  return (kBlockQubits * last.index) + static_cast<int>(std::bit_width(last.x | last.z));
}

std::string to_string(const PauliString& string) {
  std::string text;
  for (const auto& [qubit, letter] : string.factors())
    text += fmt::format("{}{}{}", text.empty() ? "" : " ", letter, qubit);
  return text;
}

}  // namespace ketwarp
