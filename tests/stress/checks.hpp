// Each check prints its figures, and returns whether they are within bounds.
#pragma once

#include <cstdint>

#include <ketwarp/options.hpp>

namespace ketwarp::test {

// The programs of `count` seeds against the reference: on a GPU, or else on the CPU back end and on the
// kernel body run by the host.
[[nodiscard]] bool check_random_programs(Backend backend, std::uint64_t first_seed, std::uint64_t count);

// Likewise for circuits that conserve a number, in their sectors; and for shallow ones, in pieces.
[[nodiscard]] bool check_random_sectors(Backend backend, std::uint64_t first_seed, std::uint64_t count);
[[nodiscard]] bool check_random_reductions(Backend backend, std::uint64_t first_seed, std::uint64_t count);

// Against closed forms, so at any size.
[[nodiscard]] bool check_known_states(const Options& options, int qubits);

[[nodiscard]] bool check_norm_drift(const Options& options, int qubits, int gates);

}  // namespace ketwarp::test
