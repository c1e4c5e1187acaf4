// A sector's pass on a GPU. A block holds a tile in shared memory: it reads and writes each touched amplitude
// once, and 4 bytes of the list of pairs, which stays in the second cache, for each pair that it turns.
#include <cuda_pipeline.h>

#include <algorithm>
#include <type_traits>

#include "kernels/sector/cuda/launches.hpp"
#include "kernels/sector/cuda/warp.cuh"
#include "linalg/runtime/cuda/runtime.hpp"

namespace ketwarp::detail {
namespace {

constexpr u32 kMostThreads = 512;
constexpr u32 kNoPair = ~0U;

// The pairs of the next gate that a thread fetches before the barrier.
KW_INLINE constexpr u32 pairs_ahead(bool is_complex) { return is_complex ? 2 : 3; }
// With room to round up to four, and to look one ahead.
KW_INLINE constexpr u32 gate_places(u32 gates) { return (gates + 8) / 4 * 4; }

// A gate as it acts in one tile.
struct alignas(8) GateWork {
  u32 first_pair;
  u16 pairs;  // 0 where its controls fail
  bool is_phase;
  bool is_negated;
};

__device__ double negated_if(SlotPair pair, double x) {
  return __hiloint2double(static_cast<int>(__double2hiint(x) ^ (pair.word & 0x80000000U)), __double2loint(x));
}
__device__ float negated_if(SlotPair pair, float x) {
  return __uint_as_float(__float_as_uint(x) ^ (pair.word & 0x80000000U));
}

// Each of the four below applies a gate to `x` and `y`, or to `x` alone, or adds its overlaps to `sums`.
template <class Real>
struct RealArithmetic {
  using Amplitude = Real;
  using Numbers = Complex<Real>;  // a and b

  static __device__ Numbers numbers_of(const PairTurn& turn) {
    return {static_cast<Real>(turn.a.re), static_cast<Real>(turn.b.re)};
  }
  static __device__ void turn(Numbers numbers, SlotPair pair, Real& x, Real& y) {
    const Real b = negated_if(pair, numbers.im);
    const Real first = fused(numbers.re, x, -(b * y));
    y = fused(numbers.re, y, b * x);
    x = first;
  }
  static __device__ void phase(Numbers numbers, SlotPair /*pair*/, Real& x) { x *= numbers.re; }
  static __device__ void overlap(SlotPair pair, Real x, Real y, Real u, Real v, Real* sums) {
    sums[0] += negated_if(pair, fused(v, x, -(u * y)));
  }
  static __device__ void overlap_phase(SlotPair /*pair*/, Real /*x*/, Real /*u*/, Real* /*sums*/) {}
};

template <class Real>
struct ComplexArithmetic {
  using Amplitude = Complex<Real>;
  struct Numbers {
    Amplitude a;
    Amplitude b;
  };

  static __device__ Numbers numbers_of(const PairTurn& turn) {
    return {convert<Real>(turn.a), convert<Real>(turn.b)};
  }
  static __device__ void turn(Numbers numbers, SlotPair pair, Amplitude& x, Amplitude& y) {
    const Amplitude b = {negated_if(pair, numbers.b.re), negated_if(pair, numbers.b.im)};
    const Amplitude first = multiply_add(numbers.a, x, multiply({-b.re, b.im}, y));
    y = multiply_add({numbers.a.re, -numbers.a.im}, y, multiply(b, x));
    x = first;
  }
  static __device__ void phase(Numbers numbers, SlotPair pair, Amplitude& x) {
    x = multiply({numbers.a.re, negated_if(pair, numbers.a.im)}, x);
  }
  static __device__ void overlap(SlotPair pair, Amplitude x, Amplitude y, Amplitude u, Amplitude v,
                                 Real* sums) {
    const Amplitude u_y = multiply({u.re, -u.im}, y);
    const Amplitude v_x = multiply({v.re, -v.im}, x);
    sums[0] += negated_if(pair, u_y.im + v_x.im);
    sums[1] += negated_if(pair, v_x.re - u_y.re);
    sums[2] += fused(u.re, x.im, -(u.im * x.re)) - fused(v.re, y.im, -(v.im * y.re));
  }
  static __device__ void overlap_phase(SlotPair pair, Amplitude x, Amplitude u, Real* sums) {
    sums[2] += negated_if(pair, fused(u.re, x.im, -(u.im * x.re)));
  }
};

template <class Real, bool kComplex, bool kBackward>
class TileWorker {
  using Arithmetic = std::conditional_t<kComplex, ComplexArithmetic<Real>, RealArithmetic<Real>>;
  using Amplitude = typename Arithmetic::Amplitude;
  using Numbers = typename Arithmetic::Numbers;
  static constexpr u32 kOverlaps = overlaps_of_gate(kComplex);
  static constexpr u32 kAhead = pairs_ahead(kComplex);
  // So many gates share one sum_four().
  static constexpr u32 kGatesInRound = kBackward && !kComplex ? 4 : 1;

 public:
  static std::size_t shared_bytes(const SectorPass& pass, u32 threads) {
    const std::size_t for_gate =
        sizeof(Numbers) + sizeof(GateWork) + (kBackward ? sizeof(double) * kOverlaps * (threads / kWarp) : 0);
    return (for_gate * gate_places(pass.gates)) + (sizeof(Amplitude) * (kBackward ? 2 : 1) * pass.most_slots);
  }

  __device__ TileWorker(const TilePassJob& job, void* shared)
      : job_(job),
        places_(gate_places(job.pass.gates)),
        numbers_(static_cast<Numbers*>(shared)),
        work_(reinterpret_cast<GateWork*>(numbers_ + places_)),
        sums_(reinterpret_cast<double*>(work_ + places_)),
        psi_(reinterpret_cast<Amplitude*>(sums_ + sum_count())),
        lambda_(psi_ + job.pass.most_slots) {}

  __device__ void run() {
    for (u32 i = threadIdx.x; i < sum_count(); i += blockDim.x) sums_[i] = 0;
    const TileClass* kind = job_.classes + job_.pass.first_class;
    for (u64 tile = blockIdx.x; tile < job_.pass.tiles; tile += gridDim.x) {
      while (tile >= kind->first_tile + kind->tiles) ++kind;
      const StringPair outer = job_.outer_state(*kind, tile - kind->first_tile);
      transfer<false>(*kind, outer);
      find_work(*kind, outer);
      __pipeline_commit();
      __pipeline_wait_prior(0);
      __syncthreads();
      apply_gates();
      __syncthreads();
      transfer<true>(*kind, outer);
      __syncthreads();
    }
    if constexpr (kBackward) write_sums();
  }

 private:
  [[nodiscard]] __device__ u32 sum_count() const {
    return kBackward ? places_ * kOverlaps * (blockDim.x / kWarp) : 0;
  }
  [[nodiscard]] __device__ u32 gate_at(u32 place) const {
    return kBackward ? job_.pass.gates - 1 - place : place;
  }

  // A thread keeps to a column, whose rank it finds once.
  template <bool kStores>
  __device__ void transfer(const TileClass& kind, StringPair outer) const {
    auto* const psi = reinterpret_cast<Amplitude*>(job_.psi.reals<Real>(blockIdx.y));
    auto* const lambda = reinterpret_cast<Amplitude*>(job_.lambda.reals<Real>(blockIdx.y));
    const auto move = [](Amplitude* stored, Amplitude* held) {
      if constexpr (kStores) {
        *stored = *held;
      } else {
        __pipeline_memcpy_async(held, stored, sizeof(Amplitude));
      }
    };
    u32 first_slot = 0;
    KW_NO_UNROLL
    for (const TileBlock block : kind.blocks) {
      if (block.slots() == 0) continue;
      const StringPair fixed = outer | block.pinned;
      const u32 across = block.columns < blockDim.x ? block.columns : blockDim.x;
      const u32 down = blockDim.x / across;
      const u32 own_row = threadIdx.x / across;
      for (u32 column = threadIdx.x % across; own_row < down && column < block.columns; column += across) {
        const u64 offset = job_.basis.columns.rank(fixed.column | job_.strings[block.first_column + column]);
        KW_UNROLL_4
        for (u32 row = own_row; row < block.rows; row += down) {
          const u64 string = fixed.row | __ldg(job_.strings + block.first_row + row);
          const u64 at = (job_.basis.rows.rank(string) * job_.basis.columns.count) + offset;
          const u32 slot = first_slot + (row * block.columns) + column;
          move(psi + at, psi_ + slot);
          if constexpr (kBackward) move(lambda + at, lambda_ + slot);
        }
      }
      first_slot += block.slots();
    }
  }

  __device__ void find_work(const TileClass& kind, StringPair outer) const {
    for (u32 place = threadIdx.x; place < places_; place += blockDim.x) {
      GateWork work = {};
      if (place < job_.pass.gates) {
        const TileGate tests = job_.gates[job_.pass.first_gate + gate_at(place)];
        const PairRange range = job_.ranges[kind.first_range + gate_at(place)];
        work = {range.first, static_cast<u16>((outer & tests.mask) == tests.value ? range.count : 0),
                tests.is_phase, (outer & tests.signs).is_odd()};
        numbers_[place] = Arithmetic::numbers_of(job_.turn_in(outer, blockIdx.y, gate_at(place)));
      }
      work_[place] = work;
    }
  }

  [[nodiscard]] __device__ u32 fetch(GateWork work, u32 pair) const {
    return pair < work.pairs ? __ldg(&job_.pairs[work.first_pair + pair].word) : kNoPair;
  }

  __device__ void apply(bool is_phase, Numbers numbers, SlotPair pair, Real* sums) const {
    Amplitude x = psi_[pair.first()];
    Amplitude u = kBackward ? lambda_[pair.first()] : x;
    if (is_phase) {
      if constexpr (kBackward) {
        Arithmetic::overlap_phase(pair, x, u, sums);
        Arithmetic::phase(numbers, pair, u);
      }
      Arithmetic::phase(numbers, pair, x);
    } else {
      Amplitude y = psi_[pair.second()];
      if constexpr (kBackward) {
        Amplitude v = lambda_[pair.second()];
        Arithmetic::overlap(pair, x, y, u, v, sums);
        Arithmetic::turn(numbers, pair, u, v);
        lambda_[pair.second()] = v;
      }
      Arithmetic::turn(numbers, pair, x, y);
      psi_[pair.second()] = y;
    }
    psi_[pair.first()] = x;
    if constexpr (kBackward) lambda_[pair.first()] = u;
  }

  __device__ void apply_gates() const {
    GateWork next = work_[0];
    u32 coming[kAhead];
    KW_UNROLL
    for (u32 i = 0; i < kAhead; ++i) coming[i] = fetch(next, threadIdx.x + (i * blockDim.x));
    for (u32 first = 0; first < job_.pass.gates; first += kGatesInRound) {
      Real sums[4] = {};
      KW_UNROLL
      for (u32 k = 0; k < kGatesInRound; ++k) {
        const GateWork work = next;
        const Numbers numbers = numbers_[first + k];
        next = work_[first + k + 1];
        u32 words[kAhead];
        KW_UNROLL
        for (u32 i = 0; i < kAhead; ++i) {
          words[i] = coming[i];
          coming[i] = fetch(next, threadIdx.x + (i * blockDim.x));
        }
        if (work.pairs == 0) continue;
        KW_UNROLL
        for (const u32 word : words) {
          if (word != kNoPair) apply(work.is_phase, numbers, {word}, sums + k);
        }
        KW_NO_UNROLL
        for (u32 pair = threadIdx.x + (kAhead * blockDim.x); pair < work.pairs; pair += blockDim.x)
          apply(work.is_phase, numbers, {fetch(work, pair)}, sums + k);
        __syncthreads();
      }
      if constexpr (kBackward) add_round(first, sums);
    }
  }

  __device__ void add_round(u32 first, const Real (&own)[4]) const {
    const double values[4] = {own[0], own[1], own[2], own[3]};
    const double sum = sum_four(values);
    const u32 which = threadIdx.x % kWarp / 8;
    if (threadIdx.x % 8 != 0 || which >= kGatesInRound * kOverlaps) return;
    const GateWork work = work_[first + (which / kOverlaps)];
    const bool is_negated = work.is_negated && (which % kOverlaps != 2 || work.is_phase);
    sums_[(((threadIdx.x / kWarp * places_) + first) * kOverlaps) + which] += is_negated ? -sum : sum;
  }

  __device__ void write_sums() const {
    __syncthreads();
    for (u32 i = threadIdx.x; i < job_.pass.gates * kOverlaps; i += blockDim.x) {
      double sum = 0;
      for (u32 warp = 0; warp < blockDim.x / kWarp; ++warp) sum += sums_[(warp * places_ * kOverlaps) + i];
      const u64 overlap = (gate_at(i / kOverlaps) * kOverlaps) + (i % kOverlaps);
      job_.sums[(blockIdx.y * job_.sums_stride) + (overlap * job_.sums_pitch) + blockIdx.x] = sum;
    }
  }

  const TilePassJob& job_;
  u32 places_;
  // These two are in the order in which the gates run, and so are each warp's sums.
  Numbers* numbers_;
  GateWork* work_;
  double* sums_;
  Amplitude* psi_;
  Amplitude* lambda_;
};

template <class Worker>
__global__ __launch_bounds__(kMostThreads, 2) void run_tiles(const __grid_constant__ TilePassJob job) {
  extern __shared__ Complex<double> tile_memory[];
  Worker(job, tile_memory).run();
}

struct TileKernel {
  void (*function)(TilePassJob);
  std::size_t (*shared_bytes)(const SectorPass&, u32 threads);
};

template <class Real, bool kComplex, bool kBackward>
TileKernel kernel() {
  using Worker = TileWorker<Real, kComplex, kBackward>;
  return {run_tiles<Worker>, Worker::shared_bytes};
}

template <class Real>
TileKernel kernel(bool is_complex, bool is_backward) {
  if (is_complex) return is_backward ? kernel<Real, true, true>() : kernel<Real, true, false>();
  return is_backward ? kernel<Real, false, true>() : kernel<Real, false, false>();
}

TileKernel kernel_for(const TilePassJob& job) {
  return job.psi.is_single ? kernel<float>(job.psi.is_complex, job.is_backward)
                           : kernel<double>(job.psi.is_complex, job.is_backward);
}

u32 threads_for(const TilePassJob& job) {
  constexpr u32 kSlotsForThread = 32;
  const u32 wanted =
      std::max(job.pass.most_pairs / pairs_ahead(job.psi.is_complex), job.pass.most_slots / kSlotsForThread);
  return std::clamp((wanted + kWarp - 1) / kWarp * kWarp, 2 * kWarp, kMostThreads);
}

}  // namespace

void allow_tile_shared_bytes(const TilePassJob& job, int bytes) {
  check_cuda(
      cudaFuncSetAttribute(kernel_for(job).function, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes),
      "loading a sector's kernel");
}

u32 tile_blocks_at_once(const TilePassJob& job) {
  const TileKernel chosen = kernel_for(job);
  const u32 threads = threads_for(job);
  int blocks = 0;
  check_cuda(cudaOccupancyMaxActiveBlocksPerMultiprocessor(
                 &blocks, chosen.function, static_cast<int>(threads), chosen.shared_bytes(job.pass, threads)),
             "sizing a sector's pass");
  return std::max(blocks, 1);
}

void launch(const TilePassJob& job, cudaStream_t stream) {
  const TileKernel chosen = kernel_for(job);
  const u32 threads = threads_for(job);
  chosen.function<<<dim3(job.workers, job.psi.members), threads, chosen.shared_bytes(job.pass, threads),
                    stream>>>(job);
  check_cuda(cudaGetLastError(), "launching a sector's pass");
}

}  // namespace ketwarp::detail
