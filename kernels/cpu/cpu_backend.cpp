#include "kernels/cpu/cpu_backend.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <utility>

#include "kernels/cpu/cpu_program.hpp"
#include "kernels/cpu/probabilities.hpp"
#include "kernels/diagonal_cost.hpp"
#include "kernels/sampling.hpp"
#include "kernels/sector/sector_kernels.hpp"
#include "kernels/shots/shot_kernels.hpp"
#include "linalg/runtime/interruption.hpp"
#include "linalg/runtime/thread_limit.hpp"

namespace ketwarp::detail {
namespace {

template <class Real>
class CpuObservable final : public LoadedPauliSum {
 public:
  CpuObservable(PauliTable table, int qubits, u32 batch, int threads)
      : table_(std::move(table)),
        threads_(threads),
        weighed_terms_(table_.owners.sums > 1 ? batch * table_.terms.size() : 0),
        parts_(u64{batch} << (qubits - kPauliChunkBits)),
        values_(batch) {}

  void measure_weighted(const Amplitudes& state, ProductUse product,
                        std::span<const double> weights) override {
    const bool is_several = table_.owners.sums > 1;
    if (is_several) table_.owners.weigh(table_.terms, std::exchange(weights, {}), weighed_terms_);
    const u64 chunks = state.size() >> kPauliChunkBits;
    constexpr u64 kProductsInSlice = u64{1} << 27;
    const u64 share = (kProductsInSlice >> kPauliChunkBits) / (table_.terms.size() + 1);
    in_slices(state.batch * chunks, share, threads_, [&](u64 part) {
      const u64 member = part / chunks;
      Complex<Real>* psi = state.as<Real>() + (member * state.stride);
      parts_[part] = measure_chunk(PauliChunk<Real>{
          .table = &table_,
          .terms = is_several ? weighed_terms_.data() + (member * table_.terms.size()) : table_.terms.data(),
          .psi = psi,
          .product = product == ProductUse::dropped ? psi : psi + state.size(),
          .use = product,
          .weight = weights.empty() ? 1 : weights[member],
          .first = (part % chunks) << kPauliChunkBits});
    });
    for (u32 member = 0; member < state.batch; ++member) {
      values_[member] = pairwise_sum(std::span(parts_).subspan(member * chunks, chunks));
    }
  }

  [[nodiscard]] std::span<const double> values() const override { return values_; }

 private:
  PauliTable table_;
  int threads_;
  std::vector<SignedTerm> weighed_terms_;  // [member][term], if the table has several sums
  std::vector<double> parts_;
  std::vector<double> values_;
};

// Fills `best` with the first best.size() states among the stored indices from `begin` to `end`.
template <class Real>
void select_likeliest(const Complex<Real>* state, const Layout& layout, u64 begin, u64 end,
                      std::span<RankedState> best) {
  // In a flat state every amplitude ties, and needs its basis state. Those of a run differ by a table.
  constexpr u64 kRun = 256;
  std::array<u64, kRun> within_run{};
  for (u64 i = 0; i < kRun; ++i) within_run[i] = layout.to_basis(i);
  u64 run = ~u64{0};
  u64 of_run = 0;
  const auto ranked = [&](u64 i) {
    if (std::exchange(run, i / kRun) != i / kRun) of_run = layout.to_basis(run * kRun);
    return RankedState{of_run | within_run[i % kRun], probability(state[i])};
  };
  for (RankedState& entry : best) entry = ranked(begin++);
  std::ranges::make_heap(best, &RankedState::comes_before);  // the front is the last of them
  for (u64 i = begin; i < end; ++i) {
    if (probability(state[i]) < best.front().probability) continue;
    const RankedState candidate = ranked(i);
    if (!candidate.comes_before(best.front())) continue;
    std::ranges::pop_heap(best, &RankedState::comes_before);
    best.back() = candidate;
    std::ranges::push_heap(best, &RankedState::comes_before);
  }
}

// So many shots, counted from `first`, roughly sorted by their random numbers. Drawn in that order, they go
// through the state once, and not at random.
std::vector<u32> in_order_of_storage(u64 seed, u64 first, u64 count) {
  const u64 buckets = std::min<u64>(count, 1 << 16);
  const auto bucket_of = [&](u64 k) {
    return std::min(static_cast<u64>(uniform(seed, first + k) * static_cast<double>(buckets)), buckets - 1);
  };
  std::vector<u32> next(buckets);
  for (u64 k = 0; k < count; ++k) ++next[bucket_of(k)];
  std::exclusive_scan(next.begin(), next.end(), next.begin(), u32{0});
  std::vector<u32> order(count);
  for (u32 k = 0; k < count; ++k) order[next[bucket_of(k)]++] = k;
  return order;
}

template <class Real>
class CpuBackend final : public DeviceBackend {
 public:
  CpuBackend(int threads, std::function<TileShape(int)> shape, PassRunner<Real> runner)
      : threads_(threads), shape_(std::move(shape)), runner_(std::move(runner)) {}

  [[nodiscard]] Device device() const override { return Device::cpu(); }
  [[nodiscard]] DType dtype() const override { return kDTypeOf<Real>; }
  [[nodiscard]] TileShape tile_shape(int qubits) const override { return shape_(qubits); }
  // Waking threads costs more than a small state's work.
  [[nodiscard]] int threads_for(int qubits) const override { return qubits >= 14 ? threads_ : 1; }

  std::unique_ptr<LoadedProgram> load(std::shared_ptr<const Program> program, u32 batch) override {
    const int qubits = program->steps.empty() ? 0 : program->steps.front().qubits;
    return std::make_unique<CpuProgram<Real>>(std::move(program), batch,
                                              threads_for(qubits + batch_bits(batch)), runner_);
  }

  std::unique_ptr<LoadedPauliSum> load(const PauliTable& table, int qubits, u32 batch) override {
    // About this many terms are the work of one pass.
    constexpr std::size_t kTermsPerPass = 256;
    const auto passes_bits = static_cast<int>(std::bit_width(table.terms.size() / kTermsPerPass / 2));
    return std::make_unique<CpuObservable<Real>>(table, qubits, batch,
                                                 threads_for(qubits + batch_bits(batch) + passes_bits));
  }

  std::unique_ptr<LoadedParities> load_parities(std::span<const u64> masks, int qubits, u32 batch) override {
    return CpuProbabilities<Real>::load_parities(*this, masks, qubits, batch);
  }

  std::function<void()> record(std::function<void()> work) override { return work; }
  void synchronize() override {}

  void set_zero(const Amplitudes& state) override {
    constexpr u64 kChunk = u64{1} << kMinStoredQubits;
    for (u32 member = 0; member < state.batch; ++member) {
      Complex<Real>* first = state.as<Real>() + (member * state.stride);
      parallel_for(state.size() / kChunk, threads_for(state.qubits), [&](u64 chunk, int /*worker*/) {
        std::fill_n(first + (chunk * kChunk), kChunk, Complex<Real>{0, 0});
      });
      first->re = 1;
    }
  }

  void fill_random(const Amplitudes& state, int qubits, u64 seed) override {
    parallel_for(state.size(), threads_for(state.qubits), [&](u64 i, int /*worker*/) {
      state.as<Real>()[i] = random_amplitude<Real>(qubits, seed, i);
    });
  }

  std::unique_ptr<ShotKernels> load_shot_kernels(int qubits) override {
    return make_cpu_shot_kernels(*this, qubits);
  }

  std::unique_ptr<SectorKernels> load_sector_kernels() override { return make_cpu_sector_kernels(threads_); }

  std::unique_ptr<DiagonalCost> load_diagonal_cost(std::span<const SignedTerm> terms, int qubits) override {
    return make_cpu_diagonal_cost(*this, terms, qubits);
  }

  void keep_sector(const Amplitudes& state, const SectorFilter& filter) override {
    parallel_for(state.size(), threads_for(state.qubits), [&](u64 i, int /*worker*/) {
      if (!filter.admits(i)) state.as<Real>()[i] = {0, 0};
    });
  }

  std::vector<double> marginals(const Amplitudes& state, u64 kept) override {
    return CpuProbabilities<Real>::marginals(*this, state, kept);
  }

  void weigh_outcomes(const Amplitudes& state, u64 kept, std::span<const double> factors) override {
    CpuProbabilities<Real>::weigh_outcomes(*this, state, kept, factors);
  }

  std::vector<Complex<double>> gather(const Amplitudes& state, std::span<const u64> indices) override {
    std::vector<Complex<double>> amplitudes(indices.size());
    std::ranges::transform(indices, amplitudes.begin(),
                           [&](u64 i) { return convert<double>(state.as<Real>()[i]); });
    return amplitudes;
  }

  std::vector<u64> sample(const Amplitudes& state, std::size_t shots, u64 seed) override {
    const ProbabilityTree tree(state.qubits);
    const Complex<Real>* amplitudes = state.as<Real>();
    std::vector<double> sums(tree.nodes);
    for (int level = 0; level < tree.levels; ++level) {
      const u64 children = tree.children(level);
      const int bits = tree.size_bits[level];
      parallel_for(
          u64{1} << bits, threads_for(bits + ProbabilityTree::kBranchBits), [&](u64 node, int /*worker*/) {
            double sum = 0;
            for (u64 child = node * children; child < (node + 1) * children; ++child) {
              sum += level == 0 ? probability(amplitudes[child]) : sums[tree.start[level - 1] + child];
            }
            sums[tree.start[level] + node] = sum;
          });
    }
    constexpr std::size_t kFewShots = 4096;
    std::vector<u64> indices(shots);
    constexpr u64 kShotsInSlice = 1 << 18;
    constexpr u64 kShotsInOrder = 1 << 22;
    for (u64 first = 0; first < shots; first += kShotsInOrder) {
      if (first != 0) poll_progress();
      const std::vector<u32> order = in_order_of_storage(seed, first, std::min(kShotsInOrder, shots - first));
      in_slices(order.size(), kShotsInSlice, shots > kFewShots ? threads_ : 1, [&](u64 k) {
        indices[first + order[k]] = draw_shot(tree, sums.data(), amplitudes, seed, first + order[k]);
      });
    }
    return indices;
  }

  std::vector<RankedState> likeliest(const Amplitudes& state, const Layout& layout,
                                     std::size_t count) override {
    // Each share of the state offers its own best, so shares must be much longer than the list.
    constexpr u64 kMostShares = 64;
    const u64 shares = std::bit_floor(std::clamp<u64>(state.size() / count / kMostShares, 1, kMostShares));
    const u64 length = state.size() / shares;
    std::vector<RankedState> states(shares * count);
    parallel_for(shares, threads_for(state.qubits), [&](u64 share, int /*worker*/) {
      select_likeliest(state.as<Real>(), layout, share * length, (share + 1) * length,
                       std::span(states).subspan(share * count, count));
    });
    return states;
  }

 private:
  int threads_;
  std::function<TileShape(int)> shape_;
  PassRunner<Real> runner_;
};

}  // namespace

std::shared_ptr<DeviceBackend> make_cpu_backend(DType dtype, int threads) {
  // More threads than processors gain nothing, and OpenMP ends the process if it cannot start them.
  constexpr int kAlwaysAllowed = 8;
  threads =
      std::min(threads == 0 ? default_cpu_threads() : threads, std::max(omp_get_num_procs(), kAlwaysAllowed));
  if (dtype == DType::complex64) return std::make_shared<CpuBackend<float>>(threads, cpu_tile_shape, nullptr);
  return std::make_shared<CpuBackend<double>>(threads, cpu_tile_shape, nullptr);
}

template <class Real>
std::shared_ptr<DeviceBackend> make_host_backend(std::function<TileShape(int)> shape,
                                                 PassRunner<Real> runner) {
  return std::make_shared<CpuBackend<Real>>(1, std::move(shape), std::move(runner));
}

template std::shared_ptr<DeviceBackend> make_host_backend(std::function<TileShape(int)>, PassRunner<double>);
template std::shared_ptr<DeviceBackend> make_host_backend(std::function<TileShape(int)>, PassRunner<float>);

}  // namespace ketwarp::detail
