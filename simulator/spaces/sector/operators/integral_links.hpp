// The lists of strings through which the kernels multiply by integrals.
//
// Each row gathers the rows that one hop leads to, multiplies them by a small matrix of integrals, and
// scatters the result along the columns' hops. Two hops of one spin go through the strings of two electrons
// fewer.
#pragma once

#include "simulator/spaces/sector/operators/integrals.hpp"
#include "simulator/spaces/sector/sector_storage.hpp"

namespace ketwarp::detail {

// Of such a product, for real orbitals.
struct IntegralCost {
  double multiply_adds = 0;  // for each real
  double collected = 0;
  double bytes = 0;  // of its tables, and of the least scratch memory

  explicit IntegralCost(const Sector& sector);
};

// The job, but for its vectors and scratch memory.
[[nodiscard]] IntegralProductJob load_integrals(const SectorIntegrals& integrals,
                                                const SectorBasis& host_basis, DeviceTables& tables);

}  // namespace ketwarp::detail
