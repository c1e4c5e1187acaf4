// Whether options spread a state over ranks, and what code that serves both cases needs for that.
#pragma once

#include <complex>
#include <functional>
#include <span>
#include <string_view>

#include <ketwarp/array.hpp>
#include <ketwarp/options.hpp>

#include "simulator/planner/exchange.hpp"

namespace ketwarp::detail {

// Never Distribution::automatic. Throws if a state is asked for that cannot be spread.
[[nodiscard]] Distribution choose_distribution(const Options& options, int qubits);

// The others take options that choose_backend() has seen.
[[nodiscard]] bool is_spread(const Options& options);
[[nodiscard]] Share share_of(const Options& options);
// Throws unless `ranks` is a power of two.
[[nodiscard]] int rank_bits_for(int ranks);

// A rank's part of the index, padding included. An exchange may trade all the rank bits at once.
[[nodiscard]] int local_qubits(int qubits, int rank_bits);
[[nodiscard]] int local_qubits(const Options& options, int qubits);
// The whole index.
[[nodiscard]] int stored_qubits(const Options& options, int qubits);

// The entries of a whole state that this rank has, in natural order. In a padded state it may have none.
struct IndexRange {
  std::int64_t first = 0;
  std::int64_t count = 0;
};
[[nodiscard]] IndexRange range_of(Share share, int qubits);

// Runs `work`, which must not communicate. On a spread state, all ranks throw if one does.
void on_every_share(const Options& options, const std::function<void()>& work);

// These take one rank's part, and give the result for the whole state.
void sum_over_shares(const Options& options, std::span<double> values);
[[nodiscard]] double norm_over_shares(const Options& options, const Array& part);
[[nodiscard]] std::complex<double> inner_product_over_shares(const Options& options, const Array& bra,
                                                             const Array& ket);

// Throws ErrorKind::unsupported for a spread state. `what` names the work.
void require_whole_state(const Options& options, std::string_view what);
// The same before choose_backend(), which then keeps states whole.
[[nodiscard]] Options with_whole_states(Options options, std::string_view what);

}  // namespace ketwarp::detail
