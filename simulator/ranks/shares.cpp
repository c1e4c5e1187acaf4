#include "simulator/ranks/shares.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include <fmt/core.h>
#include <ketwarp/communicator.hpp>
#include <ketwarp/error.hpp>
#include <ketwarp/operations.hpp>

#include "kernels/program.hpp"
#include "simulator/ranks/backend_traits.hpp"

namespace ketwarp::detail {

Distribution choose_distribution(const Options& options, int qubits) {
  const int ranks = rank_count(options);
  const bool can_spread = traits_of(options.backend).is_parallel;
  if (options.distribution == Distribution::state) {
    static_cast<void>(rank_bits_for(ranks));
    if (!can_spread) require_whole_state(options, "the reference back end");
  }
  if (options.distribution != Distribution::automatic) return options.distribution;
  if (!can_spread || !std::has_single_bit(static_cast<u32>(ranks))) return Distribution::batch;
  // A smaller share would spend its time on messages, and a larger state should not be copied to every rank.
  constexpr int kSmallestShare = 18;
  constexpr int kAlwaysSpread = 24;
  const bool pays = qubits >= std::min(rank_bits_for(ranks) + kSmallestShare, kAlwaysSpread);
  return pays ? Distribution::state : Distribution::batch;
}

bool is_spread(const Options& options) {
  return options.distribution == Distribution::state && rank_count(options) > 1;
}

Share share_of(const Options& options) {
  if (!is_spread(options)) return {};
  return {rank_bits_for(rank_count(options)), static_cast<u64>(options.communicator->rank())};
}

int rank_bits_for(int ranks) {
  if (ranks > 0 && std::has_single_bit(static_cast<u32>(ranks)))
    return std::countr_zero(static_cast<u32>(ranks));
  throw Error(
      ErrorKind::invalid_input,
      fmt::format("a state cannot be spread over {} ranks: their number must be a power of two", ranks));
}

int local_qubits(int qubits, int rank_bits) {
  return std::max({qubits - rank_bits, rank_bits, kMinStoredQubits});
}

int local_qubits(const Options& options, int qubits) {
  return local_qubits(qubits, share_of(options).rank_bits);
}

int stored_qubits(const Options& options, int qubits) {
  return local_qubits(options, qubits) + share_of(options).rank_bits;
}

IndexRange range_of(Share share, int qubits) {
  const std::int64_t whole = std::int64_t{1} << qubits;
  const std::int64_t each = std::int64_t{1} << local_qubits(qubits, share.rank_bits);
  const std::int64_t first = std::min(static_cast<std::int64_t>(share.rank) * each, whole);
  return {first, std::min(each, whole - first)};
}

void on_every_share(const Options& options, const std::function<void()>& work) {
  is_spread(options) ? together(*options.communicator, work) : work();
}

void sum_over_shares(const Options& options, std::span<double> values) {
  if (is_spread(options)) sum_over(*options.communicator, values);
}

double norm_over_shares(const Options& options, const Array& part) {
  const double own = linalg::norm(part);
  if (!is_spread(options)) return own;
  double length = 0;
  for (const double each : gather_each(*options.communicator, own)) length = std::hypot(length, each);
  return length;
}

std::complex<double> inner_product_over_shares(const Options& options, const Array& bra, const Array& ket) {
  const std::complex<double> own = linalg::inner_product(bra, ket);
  std::array parts = {own.real(), own.imag()};
  sum_over_shares(options, parts);
  return {parts[0], parts[1]};
}

void require_whole_state(const Options& options, std::string_view what) {
  if (!is_spread(options)) return;
  throw Error(ErrorKind::unsupported,
              fmt::format("{} needs the whole state on one device, but it is spread over {} ranks; use one "
                          "process, or the distribution 'batch'",
                          what, rank_count(options)));
}

Options with_whole_states(Options options, std::string_view what) {
  require_whole_state(options, what);
  options.distribution = Distribution::batch;
  return options;
}

}  // namespace ketwarp::detail
