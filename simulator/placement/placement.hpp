// Which back end takes a piece of work, and whether it fits there.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include <ketwarp/options.hpp>

#include "kernels/backend.hpp"
#include "simulator/placement/cost_model.hpp"
#include "simulator/ranks/backend_traits.hpp"
#include "simulator/ranks/shares.hpp"

namespace ketwarp::detail {

// A back end and the options, with no Backend::automatic left, that it was made from.
struct Placement {
  std::shared_ptr<DeviceBackend> backend;
  Options options;
};

[[nodiscard]] DType dtype_of(const Options& options);
[[nodiscard]] Device device_of(const Options& options);
// For a spread state, these figures are those of one rank.
[[nodiscard]] double amplitude_bytes(const Options& options, int qubits);
[[nodiscard]] double state_bytes(const Options& options, const Demand& demand);

// Checks `options`, and replaces Backend::automatic and, among ranks, Distribution::automatic. Starts CUDA
// only if the GPU might win. Here and in the checks of a device's memory, all ranks take part and get the
// same answer.
[[nodiscard]] Options choose_backend(Options options, const Demand& demand);

// What a rank may take of the memory of the back end that `options` names: the least of any rank.
[[nodiscard]] double free_bytes_for(const Options& options);
// Throws ErrorKind::out_of_memory, with the bytes needed, the bytes free and how many qubits fit.
void require_memory(const Options& options, const Demand& demand, std::uint64_t other_bytes = 0);
// At most those of `demand`.
[[nodiscard]] int vectors_that_fit(const Options& options, Demand demand);
// How many of `rows` to run at a time.
[[nodiscard]] u32 capacity_for(const Placement& placement, std::size_t rows, double member_bytes,
                               double other_bytes);
// Reports more than kMaxFullQubits as the shortage of memory that it is.
void require_indexable(int qubits, const Options& options, int vectors);

// Uninitialised: `counts` vectors, each this rank's share of a state of `qubits`, along one further axis.
[[nodiscard]] Array allocate_vectors(const Options& options, std::vector<std::int64_t> counts, int qubits);
// The first vector of `count` members of such an array, whose first axis counts the members.
[[nodiscard]] Amplitudes members_of(const Array& states, std::size_t first, u32 count);
// Of a single vector.
[[nodiscard]] Amplitudes amplitudes_of(const Array& vector);

}  // namespace ketwarp::detail
