#include "simulator/spaces/full/spread/spread_kernels.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include <ketwarp/communicator.hpp>

#include "simulator/planner/bits.hpp"
#include "simulator/ranks/shares.hpp"
#include "simulator/spaces/full/spread/spread_backend.hpp"

namespace ketwarp::detail {
namespace {

// A spread state is always planned, so its jobs only copy and weigh.
class SpreadShotKernels final : public ShotKernels {
 public:
  SpreadShotKernels(const RankPart& part, int local_bits)
      : part_(part), local_bits_(local_bits), local_(part.local->load_shot_kernels(local_bits)) {}

  void run(std::span<const StateJob> jobs) override {
    for (const StateJob& job : jobs) job.density == nullptr ? local_->run({&job, 1}) : weigh(job);
  }

 private:
  // High local bits stand in for rank bits. They are really traded only for entries off the diagonal.
  void weigh(StateJob job) {
    std::vector<Trade> trades;
    int decided = 0;  // the bits of the matrix's index that are rank bits
    int values = 0;
    for (const int place : {0, 1}) {
      int& position = place == 0 ? job.weighed.first : job.weighed.second;
      if (position < local_bits_) continue;
      const auto stand_in =
          static_cast<int>(std::bit_width(bits_below(local_bits_) & ~job.weighed.mask())) - 1;
      trades.push_back({stand_in, std::exchange(position, stand_in) - local_bits_});
      decided |= 1 << place;
      values |= has_bit(part_.share.rank, trades.back().rank_bit) ? 1 << place : 0;
    }
    if (job.diagonal_is_enough) {
      local_->run({&job, 1});
      const PackedHermitian own = std::exchange(*job.density, {});
      constexpr std::size_t kAlongDiagonal = 5;
      for (int k = 0; k < job.weighed.order(); ++k)
        (*job.density)[kAlongDiagonal * ((k & ~decided) | values)] += own[kAlongDiagonal * k];
    } else {
      const Amplitudes state{.data = job.state, .qubits = local_bits_};
      exchange_bits(*part_.local, *part_.ranks, trades, state);
      local_->run({&job, 1});
      exchange_bits(*part_.local, *part_.ranks, trades, state);
    }
    sum_over(*part_.ranks, *job.density);
  }

  RankPart part_;
  int local_bits_;
  std::unique_ptr<ShotKernels> local_;
};

class SpreadParities final : public LoadedParities {
 public:
  SpreadParities(const RankPart& part, std::span<const u64> masks, int local_bits)
      : part_(part), values_(masks.size()) {
    for (const u64 mask : masks) terms_.push_back({mask, 1});
    keep_local_signs(terms_, local_bits, part.share.rank);
    std::vector<u64> own(masks.size());
    std::ranges::transform(terms_, own.begin(), &SignedTerm::signs);
    together(*part.ranks, [&] { local_ = part.local->load_parities(own, local_bits, 1); });
  }

  void measure(const Amplitudes& state) override {
    together(*part_.ranks, [&] {
      local_->measure(state);
      part_.local->synchronize();
    });
    for (std::size_t k = 0; k < values_.size(); ++k) values_[k] = terms_[k].coefficient * local_->values()[k];
    sum_over(*part_.ranks, values_);
  }

  [[nodiscard]] std::span<const double> values() const override { return values_; }

 private:
  RankPart part_;
  std::vector<SignedTerm> terms_;
  std::unique_ptr<LoadedParities> local_;
  std::vector<double> values_;
};

class SpreadDiagonalCost final : public DiagonalCost {
 public:
  SpreadDiagonalCost(const RankPart& part, std::vector<SignedTerm> terms, int local_bits)
      : ranks_(*part.ranks), first_index_(part.share.rank << local_bits) {
    keep_local_signs(terms, local_bits, part.share.rank);
    together(ranks_, [&] { local_ = part.local->load_diagonal_cost(terms, local_bits); });
  }

  CostSplit split(const Amplitudes& state, double threshold) override {
    CostSplit own = local_->split(state, threshold);
    own.first_in |= first_index_;
    CostSplit whole;
    for (const CostSplit& part : gather_each(ranks_, own)) whole.merge(part);
    return whole;
  }

  void write_shortfall(const Amplitudes& state, double threshold) override {
    local_->write_shortfall(state, threshold);
  }

 private:
  Communicator& ranks_;
  u64 first_index_;
  std::unique_ptr<DiagonalCost> local_;
};

}  // namespace

std::unique_ptr<ShotKernels> spread_shot_kernels(const RankPart& part, int qubits) {
  return std::make_unique<SpreadShotKernels>(part, local_qubits(qubits, part.share.rank_bits));
}

std::unique_ptr<LoadedParities> spread_parities(const RankPart& part, std::span<const u64> masks,
                                                int qubits) {
  return std::make_unique<SpreadParities>(part, masks, qubits - part.share.rank_bits);
}

std::unique_ptr<DiagonalCost> spread_diagonal_cost(const RankPart& part, std::span<const SignedTerm> terms,
                                                   int qubits) {
  return std::make_unique<SpreadDiagonalCost>(part, std::vector(terms.begin(), terms.end()),
                                              qubits - part.share.rank_bits);
}

}  // namespace ketwarp::detail
