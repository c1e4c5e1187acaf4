// Moves tiles into and out of SIMD lanes. Highway compiles this file once for each instruction set.
#include "kernels/cpu/simd.hpp"

#include <algorithm>
#include <array>
#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/simd_transfer.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ketwarp::detail::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// One bit of a real number's place in a tile: what it adds in the state, and XORs in the scratch memory.
struct TileBit {
  u64 stride = 0;
  u64 scratch = 0;
};

// A vector of neighbouring reals from each tile makes a square, whose transpose has one real of all tiles in
// each vector.
template <class Real>
class TileTransfer {
  using Tag = hn::CappedTag<Real, kMaxTileLanes>;
  static constexpr std::size_t kLanes = hn::MaxLanes(Tag());
  static constexpr int kLaneBits = std::countr_zero(kLanes);
  static_assert(kLaneBits <= kCpuLowBits + 1);
  static constexpr int kMostBits = 1 + kCpuRegisterBits + kMaxThreadBits;
  using Square = hn::Vec<Tag>[kLanes];

 public:
  TileTransfer(const TileJob<Real>& job, const Stage& stage, const StateStrides& strides)
      : scratch_(job.scratch),
        live_lanes_(std::min<u64>(kLanes, job.tiles)),
        squares_(u64{2} << job.pass->tile_bits() >> kLaneBits) {
    // In the state's order: the imaginary part, then the tile's bits.
    const u64 mask =
        combine<kMaxRegisterBits>(strides.of_register, ~0U) | combine<kMaxThreadBits>(strides.of_thread, ~0U);
    std::array<TileBit, kMostBits> bits = {{{1, kLanes}}};
    const auto add = [&](u64 stride, u64 slot) {
      bits[1 + std::popcount(mask & (stride - 1))] = {2 * stride, 2 * kLanes * slot};
    };
    for (int i = 0; i < kCpuRegisterBits; ++i) add(strides.of_register[i], stage.register_slots[i]);
    for (u32 i = 0; i < job.pass->header.thread_bits; ++i) add(strides.of_thread[i], stage.thread_slots[i]);

    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      const u64 tile = job.first_tile + (lane % live_lanes_);
      tiles_[lane] = &job.buffers.state[insert_zeros(tile, job.pass->header.gaps)].re;
      for (int i = 0; i < kLaneBits; ++i) rows_[lane] ^= has_bit(lane, i) ? bits[i].scratch : 0;
    }
    TileBit carry;
    for (int i = kLaneBits; i < kMostBits; ++i) {
      carry = {carry.stride ^ bits[i].stride, carry.scratch ^ bits[i].scratch};
      carries_[i - kLaneBits] = carry;
    }
  }

  template <Transfer Direction>
  void run() const {
    TileBit at;
    for (u64 done = 1; done <= squares_; ++done) {
      Square square;
      if constexpr (Direction == Transfer::load) {
        KW_UNROLL_ALL
        for (std::size_t i = 0; i < kLanes; ++i) square[i] = hn::LoadU(Tag(), tiles_[i] + at.stride);
        transpose(square);
        KW_UNROLL_ALL
        for (std::size_t i = 0; i < kLanes; ++i)
          hn::Store(square[i], Tag(), scratch_ + (at.scratch ^ rows_[i]));
      } else {
        KW_UNROLL_ALL
        for (std::size_t i = 0; i < kLanes; ++i)
          square[i] = hn::Load(Tag(), scratch_ + (at.scratch ^ rows_[i]));
        transpose(square);
        KW_UNROLL_ALL
        for (std::size_t i = 0; i < kLanes; ++i) {
          if (i < live_lanes_) hn::StoreU(square[i], Tag(), tiles_[i] + at.stride);
        }
      }
      const TileBit& carry = carries_[std::countr_zero(done)];
      at = {at.stride ^ carry.stride, at.scratch ^ carry.scratch};
    }
  }

 private:
  // Each round of unshuffling rotates the bits of an element's place by one.
  static HWY_INLINE void transpose([[maybe_unused]] Square& square) {
#if HWY_TARGET != HWY_SCALAR
    KW_UNROLL_ALL
    for (int round = 0; round < kLaneBits; ++round) {
      Square next;
      KW_UNROLL_ALL
      for (std::size_t i = 0; i < kLanes / 2; ++i) {
        next[i] = hn::ConcatEven(Tag(), square[(2 * i) + 1], square[2 * i]);
        next[i + (kLanes / 2)] = hn::ConcatOdd(Tag(), square[(2 * i) + 1], square[2 * i]);
      }
      KW_UNROLL_ALL
      for (std::size_t i = 0; i < kLanes; ++i) square[i] = next[i];
    }
#endif
  }

  Real* scratch_;
  u64 live_lanes_;
  u64 squares_;
  std::array<Real*, kLanes> tiles_{};
  std::array<u64, kLanes> rows_{};
  std::array<TileBit, kMostBits + 1>
      carries_{};  // what changes when a count of squares carries into that bit
};

template <class Real>
void transfer(const TileJob<Real>& job, Transfer direction) {
  const Pass& pass = *job.pass;
  if (direction == Transfer::load) {
    TileTransfer<Real>(job, pass.stages.front(), pass.header.load).template run<Transfer::load>();
  } else {
    TileTransfer<Real>(job, pass.stages.back(), pass.header.store).template run<Transfer::store>();
  }
}

void transfer_double(const TileJob<double>& job, Transfer direction) { transfer(job, direction); }
void transfer_float(const TileJob<float>& job, Transfer direction) { transfer(job, direction); }

}  // namespace ketwarp::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ketwarp::detail {

HWY_EXPORT(transfer_double);
HWY_EXPORT(transfer_float);

void transfer_tiles(const TileJob<double>& job, Transfer direction) {
  HWY_DYNAMIC_DISPATCH(transfer_double)(job, direction);
}
void transfer_tiles(const TileJob<float>& job, Transfer direction) {
  HWY_DYNAMIC_DISPATCH(transfer_float)(job, direction);
}

}  // namespace ketwarp::detail
#endif
