// Finds, by its structure alone, whether a circuit conserves the number of ones.
#pragma once

#include <cstddef>
#include <optional>

#include "simulator/spaces/sector/gates/sector_gate.hpp"

namespace ketwarp::detail {

struct Recognition {
  std::optional<ConservingCircuit> circuit;
  std::size_t obstacle =
      0;  // Without one: the first primitive that changes the number, and that nothing after it undoes.
};

// With `from_zero`, the circuit may first flip qubits into another basis state. A circuit that conserves the
// number only in some deep way is not recognised, which costs time and changes no result.
[[nodiscard]] Recognition recognise(const Segment& segment, bool from_zero);

}  // namespace ketwarp::detail
