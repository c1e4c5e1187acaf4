#pragma once

#include <algorithm>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "kernels/cuda/launches.hpp"
#include "kernels/cuda/queue.hpp"

namespace ketwarp::detail {

template <class Real>
class GpuPauliSum final : public LoadedPauliSum {
 public:
  GpuPauliSum(const Queue& queue, const PauliTable& table, int qubits, u32 batch)
      : queue_(queue),
        batch_(batch),
        weights_(queue.allocate<double>(batch)),
        sent_weights_(batch),
        values_(batch * sizeof(double)) {
    // Gives each multiprocessor two tiles.
    constexpr u64 kFewestForTrips = u64{1} << 20;
    if (qubits >= kTripTileBits && (u64{batch} << qubits) >= kFewestForTrips) {
      TripTable planned = plan_trips(table, sizeof(Real) == sizeof(double) ? 3 : 4);
      trips_ = std::move(planned.trips);
      groups_ = queue.upload(std::span<const TripGroup>(planned.groups));
      load_terms(planned.terms, planned.owners);
      blocks_ = u64{1} << (qubits - kTripTileBits);
      allow_trip_shared_bytes<Real>();
    } else {
      groups_ = queue.upload(std::span(table.groups));
      load_terms(table.terms, table.owners);
      group_count_ = static_cast<u32>(table.groups.size());
      blocks_ = pauli_blocks(qubits, batch);
    }
    // The host adds up so few in less time than a launch takes.
    constexpr u64 kMostPartsOnHost = 256;
    if (batch == 1 && trips_.empty() && blocks_ <= kMostPartsOnHost) {
      host_parts_ = PinnedBuffer(blocks_ * sizeof(double));
    } else {
      parts_ = queue.allocate<double>(batch * blocks_);
    }
  }
  GpuPauliSum(const GpuPauliSum&) = delete;
  GpuPauliSum& operator=(const GpuPauliSum&) = delete;
  ~GpuPauliSum() override { queue_.drain(); }

  void measure_weighted(const Amplitudes& state, ProductUse product,
                        std::span<const double> weights) override {
    const DeviceScope scope = queue_.make_current();
    if (owners_.sums > 1) {
      owners_.weigh(plain_terms_, std::exchange(weights, {}), sent_terms_);
      send(std::span(sent_terms_).first(state.batch * plain_terms_.size()), terms_);
    } else if (!weights.empty()) {
      // Even pageable memory may be read after the call returns, and the caller soon reuses its own.
      std::ranges::copy(weights, sent_weights_.begin());
      send(std::span(sent_weights_).first(weights.size()), weights_);
    }
    PauliJob job{.terms = data_of<SignedTerm>(terms_),
                 .term_stride = plain_terms_.size(),
                 .weights = weights.empty() ? nullptr : data_of<double>(weights_),
                 .parts = is_summed_on_host() ? data_of<double>(host_parts_) : data_of<double>(parts_),
                 .blocks = blocks_,
                 .product = product,
                 .term_count = term_count_};
    if (trips_.empty())
      launch_pauli_sum<Real>(job, data_of<FlipGroup>(groups_), group_count_, state, queue_.stream());
    for (const PauliTrip& trip : trips_) {
      launch_pauli_trip<Real>(job, data_of<TripGroup>(groups_), trip, state, queue_.stream());
      if (job.product == ProductUse::stored) job.product = ProductUse::added;
    }
    if (is_summed_on_host()) return;
    launch_sums({job.parts, data_of<double>(values_), blocks_, blocks_, 1}, 1, state.batch, queue_.stream());
  }

  [[nodiscard]] std::span<const double> values() const override {
    const double* const parts = data_of<double>(host_parts_);
    if (is_summed_on_host()) *data_of<double>(values_) = std::accumulate(parts, parts + blocks_, 0.0);
    return {data_of<double>(values_), batch_};
  }

 private:
  [[nodiscard]] bool is_summed_on_host() const { return host_parts_.size() != 0; }

  void load_terms(std::span<const SignedTerm> terms, const TermOwners& owners) {
    owners_ = owners;
    term_count_ = static_cast<u32>(terms.size());
    if (owners.sums == 1) {
      terms_ = queue_.upload(terms);
      return;
    }
    plain_terms_.assign(terms.begin(), terms.end());
    sent_terms_.resize(batch_ * terms.size());
    terms_ = queue_.allocate<SignedTerm>(sent_terms_.size());
  }

  template <class T>
  void send(std::span<T> from, const Buffer& to) const {
    check_cuda(
        cudaMemcpyAsync(to.data(), from.data(), from.size_bytes(), cudaMemcpyHostToDevice, queue_.stream()),
        "copying weights to the GPU");
  }

  const Queue& queue_;
  u32 batch_;
  u64 blocks_ = 0;
  std::vector<PauliTrip> trips_;  // or else one launch for all groups
  u32 group_count_ = 0;
  u32 term_count_ = 0;
  Buffer groups_;
  Buffer terms_;
  TermOwners owners_;
  std::vector<SignedTerm> plain_terms_;  // These two are empty for one sum.
  std::vector<SignedTerm> sent_terms_;
  Buffer parts_;
  PinnedBuffer host_parts_;  // in their place
  Buffer weights_;
  std::vector<double> sent_weights_;
  PinnedBuffer values_;
};

}  // namespace ketwarp::detail
