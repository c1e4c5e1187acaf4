#pragma once

#include <string>

#include <ketwarp/circuit.hpp>

namespace ketwarp::bench {

// The gates of a circuit without parameters, as the text that every peer reads. The first line has the
// number of qubits, and the wire on which each ends: swaps only rename wires, as they do in ketwarp. Each
// other line is a gate: its name; counted lists of its targets, controls, the controls' values and its
// angles; and its row-major matrix on the targets, of which the first is the lowest bit.
[[nodiscard]] std::string gate_list(const Circuit& circuit);

}  // namespace ketwarp::bench
