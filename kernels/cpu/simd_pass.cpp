// A pass on the CPU. Highway compiles this file once for each instruction set.
#include "kernels/cpu/simd.hpp"

#include <algorithm>
#include <array>
#include <type_traits>

#include "kernels/body/thread.hpp"
#include "kernels/variants.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/simd_pass.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/simd_registers.hpp"

HWY_BEFORE_NAMESPACE();
namespace ketwarp::detail::HWY_NAMESPACE {

// Runs a pass on as many tiles as a vector has lanes. The threads of a stage take turns, and each runs all
// the stage's instructions in registers. Stages move nothing: they only regroup the slots.
template <class Real>
class TileRunner {
  using Amplitude = LaneAmplitude<Real>;
  using Registers = LaneRegisters<Real>;
  using Tag = typename Amplitude::Tag;
  using Vector = hn::Vec<Tag>;

 public:
  static constexpr std::size_t kLanes = Amplitude::kLanes;

  explicit TileRunner(const TileJob<Real>& job)
      : job_(job),
        pass_(*job.pass),
        scalars_(job.buffers.table + job.buffers.first_scalar),
        thread_mask_((1U << pass_.header.thread_bits) - 1),
        lane_mask_((kLanes - 1) << pass_.header.thread_bits),
        first_key_(job.first_tile << pass_.header.thread_bits) {}

  void run() {
    if (job_.buffers.from_zero) {
      std::fill_n(job_.scratch, 2 * kLanes << pass_.tile_bits(), Real{0});
      job_.scratch[0] = job_.first_tile == 0 ? 1 : 0;
    } else {
      transfer_tiles(job_, Transfer::load);
    }
    std::fill_n(sums_.begin(), pass_.header.overlap_count, LaneSums{});
    if (!job_.buffers.from_zero || job_.first_tile == 0) {
      std::ranges::transform(pass_.matrices, matrices_.begin(), convert<Real, double>);
      for (const Stage& stage : pass_.stages) run_stage(stage);
    }
    transfer_tiles(job_, Transfer::store);
    for (u32 overlap = 0; overlap < pass_.header.overlap_count; ++overlap) {
      std::copy_n(sums_[overlap].begin(), std::min<u64>(kLanes, job_.tiles),
                  job_.buffers.partial_sums + (overlap * job_.tiles) + job_.first_tile);
    }
  }

 private:
  using LaneSums = std::array<double, kLanes>;
  using LaneValues = std::array<Real, kLanes>;

  // An instruction, with all that does not depend on the thread worked out for these tiles.
  struct Prepared {
    Amplitude number;  // what it multiplies by; or, in `re`, lane_signs()
    const Instruction* in;
    u32 mask;   // of the thread's number. In a factor: the bits that it depends on...
    u32 value;  // ...and for which `number` holds
    u32 parity;
    u16 factors;  // that follow a phase
    u8 variant;
    bool by_lane;
  };

  [[nodiscard]] HWY_INLINE u64 key_of(std::size_t lane) const {
    return first_key_ | (lane << pass_.header.thread_bits);
  }

  // In each lane: 0 where the condition fails, and otherwise -1 or 1 as the parity is odd or even.
  [[nodiscard]] HWY_INLINE Vector lane_signs(const Instruction& in) const {
    if (((in.mask | in.parity) & lane_mask_) == 0)
      return hn::Set(Tag(), has_odd_parity(first_key_ & in.parity) ? -1 : 1);
    LaneValues signs;
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      const Real sign = has_odd_parity(key_of(lane) & in.parity) ? -1 : 1;
      signs[lane] = ((key_of(lane) ^ in.value) & in.mask & lane_mask_) == 0 ? sign : 0;
    }
    return hn::LoadU(Tag(), signs.data());
  }

  [[nodiscard]] HWY_INLINE bool acts_on_these_tiles(const Instruction& in) const {
    return ((first_key_ ^ in.value) & in.mask & ~(lane_mask_ | thread_mask_)) == 0;
  }

  [[nodiscard]] HWY_INLINE Complex<Real> factor_at(const Instruction& factor, u64 key) const {
    if (factor.opcode == Opcode::table_factor) return table_factor_at(factor, key, job_.buffers.table);
    return scalar_factor_counts(factor, key) ? scalars_[factor.number] : Complex<Real>{1, 0};
  }

  [[nodiscard]] HWY_INLINE Amplitude factor_in_lanes(const Instruction& factor, u32 thread) const {
    LaneValues re;
    LaneValues im;
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      const Complex<Real> value = factor_at(factor, key_of(lane) | thread);
      re[lane] = value.re;
      im[lane] = value.im;
    }
    return {hn::LoadU(Tag(), re.data()), hn::LoadU(Tag(), im.data())};
  }

  // Factors that are the same for all threads join the phase's own number. Returns the end of the others.
  HWY_INLINE Prepared* prepare_factors(Prepared* phase) const {
    Prepared* end = phase + 1;
    for (const Instruction* factor = phase->in + 1; factor <= phase->in + phase->in->count; ++factor) {
      const u64 key_bits = (factor->mask << factor->target) | factor->parity;
      const bool by_lane = (key_bits & lane_mask_) != 0;
      const Amplitude number =
          by_lane ? factor_in_lanes(*factor, 0) : Amplitude::spread(factor_at(*factor, first_key_));
      if ((key_bits & thread_mask_) == 0) {
        phase->number = phase->number.times(number);
      } else {
        *end++ = {.number = number,
                  .in = factor,
                  .mask = static_cast<u32>(key_bits & thread_mask_),
                  .by_lane = by_lane};
        ++phase->factors;
      }
    }
    return end;
  }

  Prepared* prepare(const Stage& stage) {
    Prepared* end = prepared_.data();
    for (u32 at = stage.first; at < stage.end; ++at) {
      const Instruction& in = pass_.instructions[at];
      if (!acts_on_these_tiles(in)) continue;
      const Vector signs = lane_signs(in);
      *end = {.number = {signs, signs},
              .in = &in,
              .mask = static_cast<u32>(in.mask & thread_mask_),
              .value = static_cast<u32>(in.value & thread_mask_),
              .parity = static_cast<u32>(in.parity & thread_mask_),
              .variant = in.variant,
              .by_lane = (in.mask & lane_mask_) != 0};
      if (in.opcode == Opcode::rotate_x || in.opcode == Opcode::rotate_y) {
        end->number = Amplitude::spread(scalars_[in.number]).where(signs, Amplitude::spread({1, 0}));
        end->number.im = hn::Mul(end->number.im, signs);
      } else if (in.opcode == Opcode::scaled_x || in.opcode == Opcode::scaled_y ||
                 in.opcode == Opcode::scale || in.opcode == Opcode::phase) {
        end->number = Amplitude::spread(scalars_[in.number]);
      }
      end = in.opcode == Opcode::phase ? prepare_factors(end) : end + 1;
      if (in.opcode == Opcode::phase) at += in.count;
    }
    return end;
  }

  // Offsets in the scratch memory, to be XORed.
  struct Slots {
    std::array<u64, Registers::kCount> of_register;
    std::array<u64, kMaxThreadBits + 1>
        carries;  // what changes when a count of threads carries into that bit

    explicit Slots(const Stage& stage) : of_register(), carries() {
      for (u32 k = 0; k < Registers::kCount; ++k)
        of_register[k] = 2 * kLanes * combine<kCpuRegisterBits>(stage.register_slots, k);
      u64 carry = 0;
      for (int i = 0; i < kMaxThreadBits; ++i) carries[i] = carry ^= 2 * kLanes * stage.thread_slots[i];
    }
  };

  void run_stage(const Stage& stage) {
    if (is_wide(stage, pass_.instructions.data())) return apply_wide(pass_.instructions[stage.first], stage);
    Prepared* const end = prepare(stage);
    if (end == prepared_.data()) return;
    const Slots slots(stage);
    Real* const scratch = job_.scratch;
    const u32 last_thread = thread_mask_;
    u64 first = 0;
    for (u32 thread = 0; thread <= last_thread; first ^= slots.carries[__builtin_ctz(++thread)]) {
      Registers registers;
      KW_UNROLL_ALL
      for (int k = 0; k < Registers::kCount; ++k)
        registers.v[k] = Amplitude::read(scratch + (first ^ slots.of_register[k]));
      for (Prepared* step = prepared_.data(); step != end; ++step) {
        if ((thread & step->mask) != step->value) continue;
#define KW_CASE(i) \
  case (i): execute<(i)>(registers, step, thread); break;
        switch (step->variant) {
          KW_VARIANT_CASES(KW_CASE)
          default: __builtin_unreachable();
        }
#undef KW_CASE
      }
      KW_UNROLL_ALL
      for (int k = 0; k < Registers::kCount; ++k)
        registers.v[k].write(scratch + (first ^ slots.of_register[k]));
    }
  }

  // Leaves `step` at the last factor.
  HWY_INLINE Amplitude phase_of(Prepared*& step, u32 thread) const {
    Amplitude phase = step->number;
    for (const Prepared* last = step + step->factors; step != last;) {
      Prepared& factor = *++step;
      if (!factor.by_lane) {
        phase = phase.times(Amplitude::spread(factor_at(*factor.in, first_key_ | thread)));
        continue;
      }
      if ((thread & factor.mask) != factor.value) {
        factor.value = thread & factor.mask;
        factor.number = factor_in_lanes(*factor.in, thread);
      }
      phase = phase.times(factor.number);
    }
    return phase;
  }

  // A diagonal's patterns, from this one on.
  template <int kBits, int kPattern>
  static HWY_INLINE void multiply_from(Registers& registers, const Complex<Real>* factors) {
    if constexpr (constexpr u32 kActive = amplitudes_at(kBits, kPattern); kActive != 0) {
      registers.multiply_by(Amplitude::spread(*factors), kActive);
      multiply_from<kBits, kPattern + 1>(registers, factors + 1);
    }
  }

  static HWY_INLINE const Vector* lanes_of(const Prepared& step) {
    return step.by_lane ? &step.number.re : nullptr;
  }

  template <std::size_t Index>
  HWY_INLINE void execute(Registers& registers, Prepared*& step, u32 thread) {
    constexpr Variant kThis = kVariants<kCpuRegisterBits>.variants[Index];
    constexpr Opcode kOp = kThis.opcode;
    constexpr int kLow = 1 << kThis.target;
    constexpr int kHigh = 1 << kThis.other;
    const Instruction& in = *step->in;
    const Amplitude& number = step->number;
    const u32 active = kThis.active == Variant::kAny ? in.active : kThis.active;
    const u32 signs = kThis.signs == Variant::kAny ? in.signs : kThis.signs;
    if constexpr (Index >= kVariants<kCpuRegisterBits>.count) {
      __builtin_unreachable();
    } else if constexpr (kOp == Opcode::scaled_x || kOp == Opcode::scaled_y) {
      registers.template rotate<kThis.target, kOp == Opcode::scaled_y, true>(number.re, number.re, ~0U, 0);
    } else if constexpr (kOp == Opcode::rotate_x || kOp == Opcode::rotate_y) {
      const u32 all_signs = has_odd_parity(thread & step->parity) ? ~signs : signs;
      registers.template rotate<kThis.target, kOp == Opcode::rotate_y, false>(number.re, number.im, active,
                                                                              all_signs);
    } else if constexpr (kOp == Opcode::scale) {
      registers.scale(number.re);
    } else if constexpr (kOp == Opcode::phase) {
      registers.multiply_by(phase_of(step, thread), active);
    } else if constexpr (kOp == Opcode::diagonal) {
      multiply_from<kThis.target, 1>(registers, scalars_ + in.number);
    } else if constexpr (kOp == Opcode::flip) {
      registers.template flip<kThis.target>(number.re, active);
    } else if constexpr (kOp == Opcode::matrix1) {
      registers.template apply_matrix<0, kLow>(&matrices_[in.number], lanes_of(*step), active);
    } else if constexpr (kOp == Opcode::matrix2) {
      registers.template apply_matrix<0, kLow, kHigh, kLow | kHigh>(&matrices_[in.number], lanes_of(*step),
                                                                    active);
    } else if constexpr (kOp == Opcode::odd_block) {
      registers.template apply_matrix<kLow, kHigh>(&matrices_[in.number], nullptr, ~0U);
    } else if constexpr (kOp == Opcode::even_block) {
      registers.template apply_matrix<0, kLow | kHigh>(&matrices_[in.number], nullptr, ~0U);
    } else if constexpr (kOp == Opcode::givens) {
      registers.template apply_givens<kLow, kHigh>(&matrices_[in.number]);
    } else {
      const double weight = scalars_[in.number].re;
      add_to(sums_[in.count], has_odd_parity(thread & step->parity) ? -weight : weight,
             hn::Mul(registers.template overlap<kOp, kThis.target>(active, signs), number.re));
    }
  }

  static HWY_INLINE void add_to(LaneSums& sums, double weight, Vector parts) {
    if constexpr (std::is_same_v<Real, double>) {
      hn::StoreU(hn::MulAdd(hn::Set(Tag(), weight), parts, hn::LoadU(Tag(), sums.data())), Tag(),
                 sums.data());
    } else {
      LaneValues values;
      hn::StoreU(parts, Tag(), values.data());
      for (std::size_t lane = 0; lane < kLanes; ++lane) sums[lane] += weight * values[lane];
    }
  }

  void apply_wide(const Instruction& in, const Stage& stage) {
    if (!acts_on_these_tiles(in)) return;
    const u32 order = 1U << in.target;
    const Complex<double>* matrix = job_.buffers.wide_matrices + in.number;
    const Vector enabled = lane_signs(in);
    const Slots offsets(stage);
    Real* slots[1U << kMinThreadBits];
    Amplitude old[1U << kMinThreadBits];
    for (u32 first = 0; first <= thread_mask_; first += order) {
      if (((first ^ in.value) & in.mask & thread_mask_) != 0) continue;
      for (u32 left = in.active; left != 0; left &= left - 1) {
        for (u32 i = 0; i < order; ++i) {
          const u64 of_thread = 2 * kLanes * combine<kMaxThreadBits>(stage.thread_slots, first + i);
          slots[i] = job_.scratch + (of_thread ^ offsets.of_register[__builtin_ctz(left)]);
          old[i] = Amplitude::read(slots[i]);
        }
        for (u32 row = 0; row < order; ++row) {
          Amplitude sum = Amplitude::spread({0, 0});
          for (u32 i = 0; i < order; ++i)
            sum = old[i].times_plus(Amplitude::spread(convert<Real>(matrix[(i * order) + row])), sum);
          sum.where(enabled, old[row]).write(slots[row]);
        }
      }
    }
  }

  const TileJob<Real> job_;
  const Pass& pass_;
  const Complex<Real>* scalars_;
  const u32 thread_mask_;  // of a key
  const u64 lane_mask_;
  const u64 first_key_;  // of thread 0 in lane 0

  std::array<Complex<Real>, kMaxMatrixEntries> matrices_;
  std::array<LaneSums, kMaxOverlaps> sums_;
  std::array<Prepared, kMaxInstructions> prepared_;
};

std::size_t count_lanes(std::size_t real_bytes) {
  return real_bytes == sizeof(double) ? TileRunner<double>::kLanes : TileRunner<float>::kLanes;
}
void run_double(const TileJob<double>& job) { TileRunner<double>(job).run(); }
void run_float(const TileJob<float>& job) { TileRunner<float>(job).run(); }

}  // namespace ketwarp::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ketwarp::detail {

HWY_EXPORT(count_lanes);
HWY_EXPORT(run_double);
HWY_EXPORT(run_float);

std::size_t tile_lanes(std::size_t real_bytes) { return HWY_DYNAMIC_DISPATCH(count_lanes)(real_bytes); }
void run_tiles(const TileJob<double>& job) { HWY_DYNAMIC_DISPATCH(run_double)(job); }
void run_tiles(const TileJob<float>& job) { HWY_DYNAMIC_DISPATCH(run_float)(job); }

}  // namespace ketwarp::detail
#endif
