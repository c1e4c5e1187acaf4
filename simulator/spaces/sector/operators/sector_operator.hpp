#pragma once

#include <optional>
#include <vector>

#include "simulator/spaces/sector/operators/string_terms.hpp"
#include "simulator/spaces/sector/sector_storage.hpp"

namespace ketwarp::detail {

// An observable in a sector: the terms that go as integrals, where that is cheaper, and the others.
struct SplitTerms {
  std::vector<FlippingTerm> two_body;
  std::vector<FlippingTerm> others;
  SectorWork work;  // of one product

  SplitTerms(const PauliSum& observable, const Sector& sector, bool is_complex);
};

// P H P, where P projects on the sector.
class SectorOperator {
 public:
  SectorOperator(SharedStorage storage, const PauliSum& observable);

  // In doubles, for a batch of so many.
  [[nodiscard]] u64 scratch_for(u32 members) const;
  // Overwrites `out`.
  void queue_product(const SectorVectors& in, const SectorVectors& out, std::span<double> scratch) const;

 private:
  SharedStorage storage_;
  DeviceTables tables_;
  std::optional<IntegralProductJob> integrals_;
  PauliProductJob paulis_;
};

}  // namespace ketwarp::detail
