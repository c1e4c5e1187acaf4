// Constant gates, as matrices.
#pragma once

#include <complex>
#include <optional>
#include <span>
#include <vector>

#include "circuits/model/gates/matrix.hpp"
#include "simulator/spaces/sector/gates/gate_collector.hpp"

namespace ketwarp::detail {

// All that it depends on, controls included.
[[nodiscard]] u64 qubits_of(const Primitive& gate);
[[nodiscard]] bool is_constant(const Primitive& gate);

struct Amplitude {
  u64 state = 0;
  std::complex<double> value;
};
// Appends what a constant gate, which is no excitation, makes of that part of a state.
void append_image(const Primitive& gate, const Amplitude& amplitude, std::vector<Amplitude>& image);

// The product of such gates, on `qubits` in ascending order.
[[nodiscard]] FixedGate product_of(std::span<const Primitive* const> gates, u64 qubits);

// If the matrix is unitary and conserves the number of ones, adds it as turns of two states and phases.
bool add_if_conserving(const FixedGate& gate, GateCollector& collector);

}  // namespace ketwarp::detail
