// One rank's back end, made to look like that of the whole state. Amplitudes describe the rank's own share,
// whereas indices, layouts and Pauli tables cover the rank bits too. Every rank makes the same calls.
#pragma once

#include <memory>
#include <span>

#include <ketwarp/options.hpp>

#include "kernels/backend.hpp"
#include "simulator/planner/exchange.hpp"

namespace ketwarp::detail {

// `options` spread the state.
[[nodiscard]] std::shared_ptr<DeviceBackend> spread_backend(std::shared_ptr<DeviceBackend> local,
                                                            const Options& options);

// In place, after the queued work, for each member of the batch.
void exchange_bits(DeviceBackend& backend, Communicator& ranks, std::span<const Trade> trades,
                   const Amplitudes& state);

// The signs on rank bits go into the coefficients.
void keep_local_signs(std::span<SignedTerm> terms, int local_bits, u64 rank);

}  // namespace ketwarp::detail
