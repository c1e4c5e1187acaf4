#pragma once

#include <vector_types.h>

namespace ketwarp::bench {

// product = H state for the Ising chain. cuStateVec has no such call, and one sweep for each term would
// count against it.
void ising_product(const double2* state, double2* product, int qubits);

}  // namespace ketwarp::bench
