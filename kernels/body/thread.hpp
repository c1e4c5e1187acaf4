// One thread of a pass: its moves between the state, the shared tile and its registers, and the meaning of
// each instruction. The caller supplies the barriers, so the host can run a block thread by thread.
#pragma once

#include "kernels/body/register_ops.hpp"

namespace ketwarp::detail {

// A block's shared memory holds the tile, then the pass's scalars, then a sum for each overlap and warp.
template <class Real>
KW_INLINE constexpr u64 shared_bytes(const PassHeader& pass, int register_bits) {
  const u64 threads = u64{1} << pass.thread_bits;
  return (((threads << register_bits) + pass.scalar_count) * sizeof(Complex<Real>)) +
         (pass.overlap_count * (threads / kWarpSize) * sizeof(double));
}

template <class Real>
KW_INLINE Complex<Real> table_factor_at(const Instruction& factor, u64 key, const Complex<Real>* table) {
  return table[factor.number + static_cast<u32>((key >> factor.target) & factor.mask)];
}

KW_INLINE bool scalar_factor_counts(const Instruction& factor, u64 key) {
  return (key & factor.mask) == factor.value && has_odd_parity(key & factor.parity) == (factor.signs != 0);
}

template <class Real, int RegisterBits>
class PassThread {
 public:
  using Amplitude = Complex<Real>;
  static constexpr int kCount = 1 << RegisterBits;

  struct Place {
    u32 member;  // of the batch
    u64 tile;
    u32 thread;
  };

  KW_INLINE PassThread(const PassHeader& pass, const PassBuffers<Real>& buffers, const Amplitude* matrices,
                       void* shared, Place place)
      : pass_(pass),
        buffers_(buffers),
        matrices_(matrices),
        tile_(static_cast<Amplitude*>(shared)),
        place_(place),
        key_((place.tile << pass.thread_bits) | place.thread) {}

  // A pass is linear and keeps to its tile, so a tile of zeros needs no work.
  [[nodiscard]] KW_INLINE bool starts_empty() const { return buffers_.from_zero && place_.tile != 0; }

  KW_INLINE void load_state() {
    if (buffers_.from_zero) {
      unrolled<kCount>([&](auto k) { registers_.v[k] = {0, 0}; });
      registers_.v[0].re = key_ == 0 ? 1 : 0;
      return;
    }
    const Amplitude* first = first_amplitude(pass_.load);
    unrolled<kCount>(
        [&](auto k) { registers_.v[k] = first[combine<RegisterBits>(pass_.load.of_register, k)]; });
  }

  KW_INLINE void store_state() const {
    Amplitude* first = first_amplitude(pass_.store);
    unrolled<kCount>(
        [&](auto k) { first[combine<RegisterBits>(pass_.store.of_register, k)] = registers_.v[k]; });
  }

  // This thread's share of copying the scalars to shared memory, where no later read can miss a cache.
  KW_INLINE void load_scalars() const {
    const Amplitude* source = table() + buffers_.first_scalar;
    for (u32 i = place_.thread; i < pass_.scalar_count; i += threads()) scalars()[i] = source[i];
  }

  KW_INLINE void load_tile(const Stage& stage) {
    const u32 first = combine<kMaxThreadBits>(stage.thread_slots, place_.thread);
    unrolled<kCount>([&](auto k) { registers_.v[k] = slot(first, stage, k); });
  }

  KW_INLINE void store_tile(const Stage& stage) const {
    const u32 first = combine<kMaxThreadBits>(stage.thread_slots, place_.thread);
    unrolled<kCount>([&](auto k) { slot(first, stage, k) = registers_.v[k]; });
  }

  // In place of load_tile: each thread works out one row of the product, for all its registers.
  // It reads other threads' slots, so a barrier must come before the next store_tile.
  KW_INLINE void load_tile_through(const Instruction& wide, const Stage& stage) {
    const u32 order = 1U << wide.target;
    const u32 row = place_.thread & (order - 1);
    const u32 active = key_matches(wide) ? wide.active : 0;
    load_tile(stage);
    registers_.multiply_by({0, 0}, active);
    for (u32 column = 0; column < order; ++column) {
      const Amplitude entry = convert<Real>(buffers_.wide_matrices[wide.number + (column * order) + row]);
      const u32 first = combine<kMaxThreadBits>(stage.thread_slots, place_.thread ^ row ^ column);
      registers_.for_each(active, [&](auto k) {
        registers_.v[k] = multiply_add(entry, slot(first, stage, k), registers_.v[k]);
      });
    }
  }

  // `active` and `signs` repeat the instruction's, so that a caller who knows them can give constants.
  template <Opcode Op, int Target, int Other>
  KW_INLINE void execute(const Instruction& in, u32 active, u32 signs) {
    if constexpr (Op == Opcode::scaled_x || Op == Opcode::scaled_y) {
      registers_.template rotate_scaled<Target, Op == Opcode::scaled_y>(scalars()[in.number].re);
    } else if constexpr (Op == Opcode::scale) {
      registers_.scale(scalars()[in.number].re);
    } else if constexpr (Op == Opcode::rotate_x || Op == Opcode::rotate_y) {
      const Amplitude turn = key_matches(in) ? scalars()[in.number] : Amplitude{1, 0};
      const Real sine = has_odd_parity(key_ & in.parity) ? -turn.im : turn.im;
      registers_.template rotate<Target, Op == Opcode::rotate_y>(turn.re, sine, active, signs);
    } else if constexpr (Op == Opcode::diagonal) {
      unrolled<kCount - 1>([&](auto k) {
        constexpr u32 kActive = amplitudes_at(Target, decltype(k)::kValue + 1);
        if constexpr (kActive != 0) registers_.multiply_by(scalars()[in.number + k], kActive);
      });
    } else if constexpr (Op == Opcode::flip) {
      registers_.template flip<Target>(active, key_matches(in));
    } else if constexpr (Op == Opcode::matrix1) {
      if (key_matches(in)) registers_.template apply_matrix<Target>(matrices_ + in.number, active);
    } else if constexpr (Op == Opcode::matrix2) {
      if (key_matches(in)) registers_.template apply_matrix<Target, Other>(matrices_ + in.number, active);
    } else if constexpr (Op == Opcode::givens) {
      registers_.template apply_givens<Target, Other>(matrices_ + in.number);
    } else if constexpr (Op == Opcode::odd_block || Op == Opcode::even_block) {
      registers_.template apply_block<Target, Other, Op == Opcode::odd_block>(matrices_ + in.number);
    } else {
      const double own = key_matches(in) ? registers_.template overlap<Op, Target>(active, signs) : 0;
      const double weight = scalars()[in.number].re;
      add_to_overlap(in.count, own * (has_odd_parity(key_ & in.parity) ? -weight : weight));
    }
  }

  // A phase instruction in three parts: its scalar, each of its factors, and the multiplication.
  [[nodiscard]] KW_INLINE Amplitude begin_phase(const Instruction& in) const { return scalars()[in.number]; }

  [[nodiscard]] KW_INLINE Amplitude times_factor(Amplitude phase, const Instruction& factor) const {
    if (factor.opcode == Opcode::table_factor) return multiply(phase, table_factor_at(factor, key_, table()));
    return scalar_factor_counts(factor, key_) ? multiply(phase, scalars()[factor.number]) : phase;
  }

  KW_INLINE void end_phase(Amplitude phase, u32 active) { registers_.multiply_by(phase, active); }

  // After a barrier: this thread's share of adding up the warps' sums, in a fixed order.
  KW_INLINE void store_overlaps(u64 tiles) const {
    double* sums = buffers_.partial_sums + (place_.member * buffers_.partial_stride) + place_.tile;
    for (u32 overlap = place_.thread; overlap < pass_.overlap_count; overlap += threads()) {
      double sum = 0;
      for (u32 warp = 0; warp < warps(); ++warp) sum += warp_sums()[(overlap * warps()) + warp];
      sums[overlap * tiles] = sum;
    }
  }

 private:
  [[nodiscard]] KW_INLINE u32 threads() const { return 1U << pass_.thread_bits; }
  [[nodiscard]] KW_INLINE u32 warps() const { return threads() / kWarpSize; }
  [[nodiscard]] KW_INLINE Amplitude* scalars() const { return tile_ + (threads() << RegisterBits); }
  [[nodiscard]] KW_INLINE double* warp_sums() const {
    return reinterpret_cast<double*>(scalars() + pass_.scalar_count);
  }
  [[nodiscard]] KW_INLINE const Amplitude* table() const {
    return buffers_.table + (place_.member * buffers_.table_stride);
  }
  [[nodiscard]] KW_INLINE bool key_matches(const Instruction& in) const {
    return (key_ & in.mask) == in.value;
  }

  [[nodiscard]] KW_INLINE Amplitude* first_amplitude(const StateStrides& strides) const {
    return buffers_.state + (place_.member * buffers_.state_stride) + insert_zeros(place_.tile, pass_.gaps) +
           combine<kMaxThreadBits>(strides.of_thread, place_.thread);
  }

  // XORs byte offsets, which leaves one operation for each access.
  [[nodiscard]] KW_INLINE Amplitude& slot(u32 first, const Stage& stage, int k) const {
    constexpr u32 kSize = sizeof(Amplitude);
    const u32 offset = (first * kSize) ^ (combine<RegisterBits>(stage.register_slots, k) * kSize);
    return *reinterpret_cast<Amplitude*>(reinterpret_cast<char*>(tile_) + offset);
  }

  KW_INLINE void add_to_overlap(u32 overlap, double value) const {
    double& sum = warp_sums()[(overlap * warps()) + (place_.thread / kWarpSize)];
    const bool first_lane = place_.thread % kWarpSize == 0;
#ifdef __CUDA_ARCH__
    unrolled<5>([&](auto round) { value += __shfl_xor_sync(~0U, value, 1 << round); });
    if (first_lane) sum = value;
#else
    sum = first_lane ? value : sum + value;
#endif
  }

  Registers<Real, RegisterBits> registers_;
  const PassHeader& pass_;
  const PassBuffers<Real>& buffers_;
  const Amplitude* matrices_;
  Amplitude* tile_;
  Place place_;
  u64 key_;
};

}  // namespace ketwarp::detail
