#pragma once

#include <cstdint>
#include <map>
#include <string>

#include <ketwarp/circuit.hpp>
#include <ketwarp/state.hpp>

namespace ketwarp {

/// How often each outcome was seen. Keys are written as Qiskit writes them: highest bit left, one space
/// between registers, the last declared register first.
using Counts = std::map<std::string, std::uint64_t>;

/// Samples `state` with the final measurements of `circuit`, or on all its qubits if it measures nothing.
/// A classical bit that is never written reads 0.
[[nodiscard]] Counts sample_counts(const State& state, const Circuit& circuit, std::uint64_t shots,
                                   std::uint64_t seed);

}  // namespace ketwarp
