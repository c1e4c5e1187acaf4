#include <algorithm>
#include <numeric>
#include <vector>

#include "kernels/cpu/parallel.hpp"
#include "kernels/shots/shot_kernels.hpp"
#include "kernels/shots/simd_cross.hpp"
#include "kernels/shots/simd_gates.hpp"

namespace ketwarp::detail {
namespace {

template <class Real>
class CpuShotKernels final : public ShotKernels {
 public:
  CpuShotKernels(int qubits, int threads)
      : size_(u64{1} << qubits),
        share_(u64{1} << std::min(qubits, kMaxSmallQubits)),
        threads_(threads),
        parts_(size_ / share_) {}

  void run(std::span<const StateJob> jobs) override {
    for (const StateJob& job : jobs) {
      const std::span state(static_cast<Complex<Real>*>(job.state), size_);
      if (job.copy_from != nullptr) copy(job.copy_from, job.state);
      apply(job.gates, state);
      if (job.copy_to != nullptr) copy(job.state, job.copy_to);
      if (job.lambda != nullptr) apply(job.lambda_gates, {static_cast<Complex<Real>*>(job.lambda), size_});
      if (job.density != nullptr) weigh(job, state);
      if (!job.drawn.empty()) draw(job, state);
    }
  }

 private:
  using Vector = std::span<Complex<Real>>;

  [[nodiscard]] bool is_tiny() const { return size_ < kRowLength; }

  void apply(std::span<const SmallGate> gates, Vector state) const {
    if (!is_tiny()) return apply_small_gates(gates, state);
    for (const SmallGate& gate : gates) apply_plainly(gate, state);
  }

  void copy(const void* from, void* to) const {
    parallel_for(parts_.size(), threads_, [&](u64 part, int /*worker*/) {
      std::copy_n(static_cast<const Complex<Real>*>(from) + (part * share_), share_,
                  static_cast<Complex<Real>*>(to) + (part * share_));
    });
  }

  void weigh(const StateJob& job, Vector state) {
    parallel_for(parts_.size(), threads_, [&](u64 part, int /*worker*/) {
      if (job.lambda != nullptr) {
        parts_[part] = cross_states(job.crossed, state.data(), static_cast<const Complex<Real>*>(job.lambda),
                                    part * share_, share_);
      } else if (job.diagonal_is_enough && !is_tiny()) {
        parts_[part] = diagonal_part(job.weighed, state.subspan(part * share_, share_), part * share_);
      } else if (job.weighed.order() == 2) {
        parts_[part] = whole_part<2>(job.weighed, state, part);
      } else {
        parts_[part] = whole_part<4>(job.weighed, state, part);
      }
    });
    *job.density = parts_.front();
    for (const PackedHermitian& part : std::span(parts_).subspan(1))
      std::ranges::transform(*job.density, part, job.density->begin(), std::plus());
  }

  template <int Order>
  [[nodiscard]] PackedHermitian whole_part(BitPair bits, Vector state, u64 part) const {
    PackedHermitian density{};
    for (u64 group = part * share_ / Order; group < (part + 1) * share_ / Order; ++group)
      weigh_group<Order>(bits, state.data(), group, density.data());
    return density;
  }

  // `share` starts at index `first`.
  [[nodiscard]] PackedHermitian diagonal_part(BitPair bits, Vector share, u64 first) const {
    PackedHermitian density{};
    const u64 row_bits = bits.mask() & (share_ - kRowLength);
    u64 rows = 0;
    do {
      const ColumnSums sums = sum_columns(share, row_bits, rows);
      for (int k = 0; k < bits.order(); ++k) {
        if ((((first | rows) ^ bits.spread(k)) & bits.mask()) >= kRowLength) continue;
        const u64 fixed = bits.mask() % kRowLength;
        const u64 value = bits.spread(k) % kRowLength;
        double sum = 0;
        for (u64 free = 0; free < kRowLength; free = ((free | fixed) + 1) & ~fixed) sum += sums[free | value];
        density[std::size_t{5} * k] += sum;
      }
      rows = (rows - row_bits) & row_bits;
    } while (rows != 0);
    return density;
  }

  void draw(const StateJob& job, Vector state) const {
    ColumnSums sums{};
    if (is_tiny()) {
      std::ranges::transform(state, sums.begin(), probability<Real>);
    } else {
      sums = sum_columns(state, 0, 0);
    }
    const double total = std::accumulate(sums.begin(), sums.end(), 0.0);
    std::ranges::transform(job.randoms, job.drawn.begin(), [&](double random) {
      return draw_by_columns(state.data(), size_, sums.data(), kRowLength, total, random);
    });
  }

  u64 size_;
  u64 share_;  // what one thread takes at a time
  int threads_;
  std::vector<PackedHermitian> parts_;
};

}  // namespace

std::unique_ptr<ShotKernels> make_cpu_shot_kernels(const DeviceBackend& backend, int qubits) {
  const int threads = backend.threads_for(qubits);
  if (backend.dtype() == DType::complex64) return std::make_unique<CpuShotKernels<float>>(qubits, threads);
  return std::make_unique<CpuShotKernels<double>>(qubits, threads);
}

}  // namespace ketwarp::detail
