#include "simulator/spaces/full/shared_bases.hpp"

#include <algorithm>
#include <numbers>

#include "linalg/runtime/bits.hpp"
#include "simulator/spaces/product_basis.hpp"

namespace ketwarp::detail {
namespace {

// A copy, about three passes and a read.
constexpr std::size_t kReadsOfTurn = 12;
// Bounds the search among observables that mostly clash.
constexpr std::size_t kMostBases = 64;

LoweredCircuit turn_into(const ProductBasis& letters, int qubits) {
  constexpr double kHalf = std::numbers::sqrt2 / 2;
  LoweredCircuit turn = {.qubits = qubits};
  for (const int qubit : positions_in(letters.x)) {
    const HostComplex one = has_bit(letters.z, qubit) ? HostComplex(0, -kHalf) : kHalf;
    turn.segment.emplace_back(FixedGate{.targets = {qubit}, .matrix = {kHalf, one, kHalf, -one}});
  }
  return turn;
}

}  // namespace

std::vector<SharedBasis> shared_bases(std::span<const PauliSum> observables, int qubits) {
  if (observables.size() <= kReadsOfTurn) return {};
  std::vector<std::pair<ProductBasis, std::vector<std::size_t>>> groups;
  for (std::size_t place = 0; place < observables.size(); ++place) {
    ProductBasis own;
    const bool has_basis = std::ranges::all_of(
        observables[place].masks(), [&](const MaskedTerm& term) { return own.take({term.x, term.z}); });
    if (!has_basis || own.x == 0) continue;
    auto group = std::ranges::find_if(groups, [&](auto& each) { return each.first.take(own); });
    if (group == groups.end() && groups.size() < kMostBases) group = groups.insert(group, {own, {}});
    if (group != groups.end()) group->second.push_back(place);
  }
  std::vector<SharedBasis> bases;
  for (const auto& [letters, places] : groups) {
    if (places.size() <= kReadsOfTurn) continue;
    bases.push_back({turn_into(letters, qubits), places, {}});
    for (const std::size_t place : places) {
      PauliSum& diagonal = bases.back().diagonal.emplace_back();
      for (const MaskedTerm& term : observables[place].masks())
        diagonal.add(MaskedTerm{0, term.x | term.z, term.coefficient});
    }
  }
  return bases;
}

}  // namespace ketwarp::detail
