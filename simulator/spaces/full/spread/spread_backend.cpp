#include "simulator/spaces/full/spread/spread_backend.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <utility>

#include <ketwarp/communicator.hpp>
#include <ketwarp/error.hpp>

#include "kernels/random.hpp"
#include "kernels/sector/sector_kernels.hpp"
#include "simulator/planner/bits.hpp"
#include "simulator/ranks/shares.hpp"
#include "simulator/spaces/full/spread/spread_kernels.hpp"
#include "simulator/spaces/full/spread/spread_pauli_sum.hpp"

namespace ketwarp::detail {
namespace {

Amplitudes member_of(const Amplitudes& state, u32 member, DType dtype) {
  return {.data = static_cast<std::byte*>(state.data) + (member * state.stride * size_of(dtype)),
          .qubits = state.qubits};
}

class SpreadBackend final : public DeviceBackend, public std::enable_shared_from_this<SpreadBackend> {
 public:
  SpreadBackend(std::shared_ptr<DeviceBackend> local, const Options& options)
      : local_(std::move(local)),
        options_(options),
        ranks_(*options.communicator),
        share_(share_of(options)) {
    // Tiles decide the layouts, on which the ranks must agree.
    const TileShape largest = local_->tile_shape(kMaxFullQubits);
    const std::array kind = {largest.tile_bits, largest.register_bits, static_cast<int>(local_->dtype())};
    if (std::ranges::count(gather_each(ranks_, kind), kind) == ranks_.size()) return;
    throw Error(ErrorKind::unsupported,
                "ranks that share a state need the same precision, and devices of the same kind");
  }

  [[nodiscard]] Device device() const override { return local_->device(); }
  [[nodiscard]] DType dtype() const override { return local_->dtype(); }
  [[nodiscard]] TileShape tile_shape(int qubits) const override { return local_->tile_shape(qubits); }
  [[nodiscard]] int threads_for(int qubits) const override { return local_->threads_for(qubits); }

  std::unique_ptr<LoadedProgram> load(std::shared_ptr<const Program> program, u32 batch) override {
    std::unique_ptr<LoadedProgram> loaded;
    together(ranks_, [&] { loaded = local_->load(program, batch); });
    return loaded;
  }

  std::unique_ptr<LoadedPauliSum> load(const PauliTable& table, int qubits, u32 batch) override {
    if (batch != 1) throw Error(ErrorKind::internal, "spread states are measured one at a time");
    return load_spread_pauli_sum({shared_from_this(), options_}, *local_, table, qubits);
  }

  std::unique_ptr<LoadedParities> load_parities(std::span<const u64> masks, int qubits, u32 batch) override {
    if (batch != 1) throw Error(ErrorKind::internal, "spread states are measured one at a time");
    return spread_parities({local_.get(), &ranks_, share_}, masks, qubits);
  }

  std::unique_ptr<ShotKernels> load_shot_kernels(int qubits) override {
    return spread_shot_kernels({local_.get(), &ranks_, share_}, qubits);
  }

  // A sector is never spread, so each rank has all of it.
  std::unique_ptr<SectorKernels> load_sector_kernels() override { return local_->load_sector_kernels(); }

  std::unique_ptr<DiagonalCost> load_diagonal_cost(std::span<const SignedTerm> terms, int qubits) override {
    return spread_diagonal_cost({local_.get(), &ranks_, share_}, terms, qubits);
  }

  // Messages cannot be recorded.
  std::function<void()> record(std::function<void()> work) override { return work; }
  void synchronize() override { local_->synchronize(); }

  void set_zero(const Amplitudes& state) override {
    if (share_.rank == 0) return local_->set_zero(state);
    for (u32 member = 0; member < state.batch; ++member) clear(member_of(state, member, dtype()));
  }

  void fill_random(const Amplitudes& state, int qubits, u64 seed) override {
    if (range_of(share_, qubits).count == 0) return clear(state);
    local_->fill_random(state, qubits, own_seed(seed));
  }

  void keep_sector(const Amplitudes& state, const SectorFilter& filter) override {
    local_->keep_sector(state, filter.below(state.qubits, share_.rank));
  }

  std::vector<double> marginals(const Amplitudes& state, u64 kept) override {
    return local_->marginals(state, kept);
  }

  void weigh_outcomes(const Amplitudes& state, u64 kept, std::span<const double> factors) override {
    local_->weigh_outcomes(state, kept, factors);
  }

  std::vector<Complex<double>> gather(const Amplitudes& state, std::span<const u64> indices) override {
    std::vector<u64> owners;
    std::vector<u64> own;
    for (const u64 index : indices) {
      if (owners.emplace_back(index >> state.qubits) == share_.rank) own.push_back(index % state.size());
    }
    return in_order_asked(owners, local_->gather(state, own));
  }

  // Each shot first draws its rank, and then that rank draws all its shots.
  std::vector<u64> sample(const Amplitudes& state, std::size_t shots, u64 seed) override {
    std::vector<double> sums = gather_each(ranks_, own_probability(state));
    std::partial_sum(sums.begin(), sums.end(), sums.begin());
    std::vector<u64> owners(shots);
    for (u64 shot = 0; shot < shots; ++shot)
      owners[shot] = std::ranges::lower_bound(sums, (1 - uniform(seed, shot)) * sums.back()) - sums.begin();
    std::vector<u64> own = local_->sample(state, std::ranges::count(owners, share_.rank), own_seed(seed));
    for (u64& index : own) index |= share_.rank << state.qubits;
    return in_order_asked(owners, own);
  }

  std::vector<RankedState> likeliest(const Amplitudes& state, const Layout& layout,
                                     std::size_t count) override {
    // The local qubits alone, in their order, which keeps that of equally likely states.
    Layout own_layout;
    for (const int qubit : positions_in(layout.to_basis(state.size() - 1)))
      own_layout.position[own_layout.qubits++] = layout.position[qubit];
    count = std::min<u64>(count, state.size());
    std::vector<RankedState> own = local_->likeliest(state, own_layout, count);
    std::ranges::sort(own, &RankedState::comes_before);
    own.resize(count);
    for (RankedState& each : own)
      each.basis = layout.to_basis(own_layout.to_stored(each.basis) | (share_.rank << state.qubits));
    return concatenate<RankedState>(ranks_, own);
  }

 private:
  // No index has so few ones.
  void clear(const Amplitudes& state) { local_->keep_sector(state, {.rules = {{.count = -1}}, .size = 1}); }

  [[nodiscard]] u64 own_seed(u64 seed) const { return split_mix(split_mix(seed, 1), share_.rank); }

  double own_probability(const Amplitudes& state) {
    const PlacedPauli identity{.coefficient = 1};
    const auto norm = local_->load(group_by_flips({&identity, 1}), state.qubits, 1);
    norm->measure(state, false);
    local_->synchronize();
    return norm->values().front();
  }

  // Each rank gives, in order, the answers to the questions that it owns.
  template <class T>
  std::vector<T> in_order_asked(std::span<const u64> owners, const std::vector<T>& own) {
    const std::vector<T> by_rank = concatenate<T>(ranks_, own);
    std::vector<std::size_t> next(ranks_.size());
    for (const u64 owner : owners) ++next[owner];
    std::exclusive_scan(next.begin(), next.end(), next.begin(), std::size_t{0});
    std::vector<T> answers;
    answers.reserve(owners.size());
    for (const u64 owner : owners) answers.push_back(by_rank[next[owner]++]);
    return answers;
  }

  std::shared_ptr<DeviceBackend> local_;
  Options options_;
  Communicator& ranks_;
  Share share_;
};

}  // namespace

std::shared_ptr<DeviceBackend> spread_backend(std::shared_ptr<DeviceBackend> local, const Options& options) {
  return std::make_shared<SpreadBackend>(std::move(local), options);
}

// A rank trades with each peer the amplitudes whose traded bits spell that peer. In each turn all ranks pair
// up by the same difference, so none waits for a busy one.
void exchange_bits(DeviceBackend& backend, Communicator& ranks, std::span<const Trade> trades,
                   const Amplitudes& state) {
  backend.synchronize();
  u64 traded = 0;
  for (const Trade& trade : trades) traded |= bit(trade.index_bit);
  const u64 run = lowest_bit(traded);
  const std::size_t amplitude_bytes = size_of(backend.dtype());
  for (u64 turn = 1; turn < u64{1} << trades.size(); ++turn) {
    int peer = ranks.rank();
    u64 pattern = 0;
    for (int k = 0; k < std::ssize(trades); ++k) {
      if (has_bit(turn, k)) peer ^= 1 << trades[k].rank_bit;
      if (has_bit(peer, trades[k].rank_bit)) pattern |= bit(trades[k].index_bit);
    }
    for (u32 member = 0; member < state.batch; ++member) {
      auto* first = static_cast<std::byte*>(member_of(state, member, backend.dtype()).data);
      for (u64 done = 0; done < state.size() >> trades.size(); done += run) {
        std::byte* place = first + ((insert_zeros(done, traded) | pattern) * amplitude_bytes);
        ranks.exchange(peer, backend.device(), place, place, run * amplitude_bytes);
      }
    }
  }
}

void keep_local_signs(std::span<SignedTerm> terms, int local_bits, u64 rank) {
  for (SignedTerm& term : terms) {
    if (has_odd_parity((term.signs >> local_bits) & rank)) term.coefficient = -term.coefficient;
    term.signs &= bits_below(local_bits);
  }
}

}  // namespace ketwarp::detail
