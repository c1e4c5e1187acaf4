#pragma once

#include <span>

#include "simulator/spaces/sector/sector_storage.hpp"

namespace ketwarp::detail {

// The device sums a marginal of up to so many qubits. For more, the vector comes to the host in pieces.
inline constexpr int kMostQubitsSummedInSector = 10;

// As read_marginals(), for one vector of a sector.
void read_sector_marginal(const SectorStorage& storage, const Array& vector, std::span<const int> qubits,
                          std::span<double> probabilities);

}  // namespace ketwarp::detail
