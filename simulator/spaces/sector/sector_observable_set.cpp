#include "simulator/spaces/sector/sector_observable_set.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

#include "linalg/runtime/bits.hpp"
#include "linalg/runtime/interruption.hpp"
#include "simulator/spaces/sector/sector_marginal.hpp"

namespace ketwarp::detail {
namespace {

bool fits_a_marginal(u64 qubits) { return std::popcount(qubits) <= kMostQubitsSummedInSector; }

// Afterwards entry m is the value of the product of Z on the bits of m.
void transform(std::span<double> probabilities) {
  for (std::size_t distance = 1; distance < probabilities.size(); distance *= 2) {
    for (std::size_t pair = 0; pair < probabilities.size() / 2; ++pair) {
      const std::size_t low = insert_zeros(pair, distance);
      const double even = probabilities[low];
      probabilities[low] = even + probabilities[low | distance];
      probabilities[low | distance] = even - probabilities[low | distance];
    }
  }
}

}  // namespace

// Each marginal grows by the qubit that most of the products that are left lack, and the nearly complete
// count for most. Empty if it takes more than `most`.
std::vector<SectorObservableSet::Marginal> SectorObservableSet::cover(std::span<const u64> masks,
                                                                      std::size_t most) {
  std::vector<std::size_t> left(masks.size());
  std::iota(left.begin(), left.end(), 0);
  std::vector<Marginal> marginals;
  while (!left.empty()) {
    if (marginals.size() == most) return {};
    u64 qubits = masks[left.front()];
    for (;;) {
      std::array<double, 64> gains{};
      for (const std::size_t product : left) {
        const u64 lacking = masks[product] & ~qubits;
        if (!fits_a_marginal(qubits | lacking)) continue;
        for (u64 rest = lacking; rest != 0; rest &= rest - 1)
          gains[std::countr_zero(rest)] += 1 / static_cast<double>(bit(5 * std::popcount(lacking)));
      }
      const auto* const best = std::ranges::max_element(gains);
      if (*best == 0) break;
      qubits |= bit(static_cast<int>(best - gains.begin()));
    }
    const auto covered = std::ranges::stable_partition(
        left, [&](std::size_t product) { return (masks[product] & ~qubits) != 0; });
    marginals.push_back({qubits, {covered.begin(), covered.end()}});
    left.erase(covered.begin(), covered.end());
  }
  return marginals;
}

SectorObservableSet::SectorObservableSet(std::span<const PauliSum> observables) {
  // The search for marginals takes the products times their number.
  constexpr std::size_t kMostMarginals = 1024;
  constexpr std::size_t kReadsOfMarginal = 2;
  std::vector<PauliSum> served;
  for (const PauliSum& observable : observables) {
    is_served_.push_back(std::ranges::all_of(
        observable.masks(), [](const MaskedTerm& term) { return term.x == 0 && fits_a_marginal(term.z); }));
    if (is_served_.back()) served.push_back(observable);
  }
  diagonal_ = DiagonalTerms(served);
  marginals_ = cover(diagonal_.masks(), std::min(served.size() / kReadsOfMarginal, kMostMarginals));
}

void SectorObservableSet::measure(const SectorStorage& storage, const Array& vector,
                                  std::span<double> values) const {
  std::vector<double> products(diagonal_.masks().size());
  for (const Marginal& marginal : marginals_) {
    poll_progress();
    const std::vector<int> qubits = positions_in(marginal.qubits);
    std::vector<double> sums(bit(std::popcount(marginal.qubits)));
    read_sector_marginal(storage, vector, qubits, sums);
    transform(sums);
    for (const std::size_t product : marginal.products) {
      u64 place = 0;
      for (int k = 0; k < std::ssize(qubits); ++k)
        place |= has_bit(diagonal_.masks()[product], qubits[k]) ? bit(k) : 0;
      products[product] = sums[place];
    }
  }
  for (std::size_t k = 0, served = 0; k < values.size(); ++k) {
    if (serves(k)) values[k] = diagonal_.value(served++, products);
  }
}

}  // namespace ketwarp::detail
