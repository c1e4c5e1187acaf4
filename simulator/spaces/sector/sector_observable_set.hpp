#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "simulator/spaces/diagonal_terms.hpp"
#include "simulator/spaces/sector/sector_storage.hpp"

namespace ketwarp::detail {

// The diagonal observables among several, on a sector. A marginal gives every product of Z on its qubits, so
// a few marginals serve them all.
class SectorObservableSet {
 public:
  SectorObservableSet() = default;
  // It serves none unless that is quicker than measuring each by itself.
  explicit SectorObservableSet(std::span<const PauliSum> observables);

  [[nodiscard]] bool serves_any() const { return !marginals_.empty(); }
  [[nodiscard]] bool serves(std::size_t observable) const { return serves_any() && is_served_[observable]; }
  // Writes the values of those that it serves, and returns with its work done.
  void measure(const SectorStorage& storage, const Array& vector, std::span<double> values) const;

 private:
  struct Marginal {
    u64 qubits = 0;
    std::vector<std::size_t> products;
  };
  [[nodiscard]] static std::vector<Marginal> cover(std::span<const u64> masks, std::size_t most);

  std::vector<bool> is_served_;
  DiagonalTerms diagonal_;  // of those served
  std::vector<Marginal> marginals_;
};

}  // namespace ketwarp::detail
