#include "simulator/reductions/commutation.hpp"

#include <algorithm>

#include "linalg/runtime/bits.hpp"

namespace ketwarp::detail {
namespace {

Letters commuting_with(const FixedGate& gate, std::size_t target) {
  const std::size_t order = std::size_t{1} << gate.targets.size();
  const std::size_t flip = std::size_t{1} << target;
  Letters letters = kAllLetters;
  for (std::size_t entry = 0; entry < gate.matrix.size(); ++entry) {
    const bool flips = (((entry / order) ^ entry) & flip) != 0;
    const HostComplex own = gate.matrix[entry];
    const HostComplex mirrored = gate.matrix[entry ^ (flip * (order + 1))];
    if (own != mirrored) letters &= ~kLetterX;
    if (own != (flips ? -mirrored : mirrored)) letters &= ~kLetterY;
    if (flips && own != 0.0) letters &= ~kLetterZ;
  }
  // One letter at most, so that the cone of all letters keeps every gate, with its phase.
  return letters == kAllLetters ? kLetterZ : letters;
}

Letters letter_in(std::size_t string, std::size_t qubit) {
  return static_cast<Letters>((1 << ((string >> (2 * qubit)) & 3)) >> 1);
}

Matrix pauli_matrix(std::size_t string, std::size_t order) {
  Matrix matrix = {order, std::vector<HostComplex>(order * order)};
  for (std::size_t column = 0; column < order; ++column) {
    std::size_t row = column;
    HostComplex entry = 1;
    for (int qubit = 0; bit(qubit) < order; ++qubit) {
      const Letters letter = letter_in(string, qubit);
      if (letter == kLetterX || letter == kLetterY) row ^= bit(qubit);
      if (letter == kLetterY) entry *= HostComplex(0, 1);
      if (letter >= kLetterY && has_bit(column, qubit)) entry = -entry;
    }
    matrix(row, column) = entry;
  }
  return matrix;
}

}  // namespace

Letters commuting_letters(const Primitive& gate, int qubit) {
  if (const auto* fixed = std::get_if<FixedGate>(&gate)) {
    const auto target = std::ranges::find(fixed->targets, qubit);
    return target == fixed->targets.end() ? kLetterZ
                                          : commuting_with(*fixed, target - fixed->targets.begin());
  }
  const auto& rotation = std::get<PauliRotation>(gate);
  if (!has_bit(rotation.x, qubit)) return kLetterZ;
  if (rotation.is_excitation()) return 0;
  return has_bit(rotation.z, qubit) ? kLetterY : kLetterX;
}

// Two operators commute if, on each qubit that they share, both commute with the same letter.
bool passes_gate(std::span<const Letters> commuting, std::span<Letters> letters) {
  const auto agrees = [&](std::size_t k) { return (letters[k] & ~commuting[k]) == 0; };
  bool commutes = true;
  for (std::size_t k = 0; k < letters.size(); ++k) commutes = commutes && agrees(k);
  if (commutes) return false;
  for (std::size_t k = 0; k < letters.size(); ++k)
    letters[k] = agrees(k) && commuting[k] != 0 ? commuting[k] : kAllLetters;
  return true;
}

ChannelTransfer::ChannelTransfer(std::span<const Matrix> kraus) {
  constexpr double kRounding = 2e-15;
  const std::size_t order = kraus.front().order;
  std::vector<Matrix> paulis(order * order);
  for (std::size_t string = 0; string < paulis.size(); ++string) paulis[string] = pauli_matrix(string, order);
  for (const Matrix& pauli : paulis) {
    std::vector<HostComplex> pulled(order * order);
    for (const Matrix& each : kraus)
      std::ranges::transform((adjoint(each) * pauli * each).entries, pulled, pulled.begin(), std::plus());
    Image& image = images_.emplace_back();
    for (std::size_t string = 0; string < paulis.size(); ++string) {
      double weight = 0;
      for (std::size_t i = 0; i < pulled.size(); ++i)
        weight += (std::conj(paulis[string].entries[i]) * pulled[i]).real() / static_cast<double>(order);
      image.is_same = image.is_same && std::abs(weight - (&paulis[string] == &pauli ? 1 : 0)) < kRounding;
      if (std::abs(weight) < kRounding) continue;
      for (const std::size_t qubit : {0, 1}) image.letters[qubit] |= letter_in(string, qubit);
    }
  }
}

bool ChannelTransfer::passes(std::span<Letters> letters) const {
  Image all;
  for (std::size_t string = 1; string < images_.size(); ++string) {
    bool occurs = true;
    for (std::size_t k = 0; k < letters.size(); ++k)
      occurs = occurs && (letter_in(string, k) & ~letters[k]) == 0;
    if (!occurs) continue;
    all.is_same = all.is_same && images_[string].is_same;
    for (std::size_t k = 0; k < letters.size(); ++k) all.letters[k] |= images_[string].letters[k];
  }
  if (!all.is_same) std::copy_n(all.letters.begin(), letters.size(), letters.begin());
  return !all.is_same;
}

}  // namespace ketwarp::detail
