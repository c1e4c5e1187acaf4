// A sum goes in rounds. Each makes rank bits of qubits that many terms do not flip, and the last exchange
// restores the layout. CX gates first narrow a term that flips more qubits than are local.
#pragma once

#include <memory>

#include "simulator/spaces/full/planned_runner.hpp"

namespace ketwarp::detail {

// Measures in rounds. Each gives the rank bits qubits that many of the terms do not flip, and takes those
// terms on `local`, the rank's own back end. Afterwards all amplitudes are where they were, bit for bit.
[[nodiscard]] std::unique_ptr<LoadedPauliSum> load_spread_pauli_sum(Placement placement, DeviceBackend& local,
                                                                    const PauliTable& table, int qubits);

}  // namespace ketwarp::detail
