// A pass on the CPU. Highway compiles this file once for each instruction set.
#include "kernels/cpu/simd.hpp"

#include <algorithm>
#include <array>

#include "kernels/body/thread.hpp"

// Vectors of unknown size cannot be members of a struct.
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/simd_pass.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ketwarp::detail::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// Runs a pass on as many tiles as a vector has lanes. A slot of the scratch memory holds a vector of real
// parts, then one of imaginary parts. Stages move nothing: they only regroup the slots.
template <class Real>
class TileRunner {
  using Tag = hn::CappedTag<Real, kMaxTileLanes>;
  using Vector = hn::Vec<Tag>;
  using Mask = hn::Mask<Tag>;

 public:
  static constexpr std::size_t kLanes = hn::MaxLanes(Tag());

  explicit TileRunner(const TileJob<Real>& job)
      : job_(job),
        pass_(*job.pass),
        scalars_(job.buffers.table + job.buffers.first_scalar),
        registers_(1U << pass_.register_bits),
        threads_(1U << pass_.header.thread_bits),
        live_lanes_(std::min<u64>(kLanes, job.tiles)),
        lane_bits_((kLanes - 1) << pass_.header.thread_bits) {}

  void run() {
    load();
    if (!job_.buffers.from_zero || job_.first_tile == 0) {
      std::fill_n(sums_.begin(), pass_.header.overlap_count, LaneSums{});
      for (const Stage& stage : pass_.stages) run_stage(stage);
    }
    store();
  }

 private:
  struct Amplitude {
    Vector re;
    Vector im;
  };
  using LaneSums = std::array<double, kLanes>;
  using LaneValues = std::array<Real, kLanes>;

  static HWY_INLINE Amplitude read(const Real* slot) {
    return {hn::Load(Tag(), slot), hn::Load(Tag(), slot + kLanes)};
  }
  static HWY_INLINE void write(Real* slot, const Amplitude& a) {
    hn::Store(a.re, Tag(), slot);
    hn::Store(a.im, Tag(), slot + kLanes);
  }
  static HWY_INLINE Amplitude spread(Complex<Real> z) { return {hn::Set(Tag(), z.re), hn::Set(Tag(), z.im)}; }
  static HWY_INLINE Amplitude choose(Mask mask, const Amplitude& yes, const Amplitude& no) {
    return {hn::IfThenElse(mask, yes.re, no.re), hn::IfThenElse(mask, yes.im, no.im)};
  }
  static HWY_INLINE Amplitude times(const Amplitude& a, const Amplitude& b) {
    return {hn::NegMulAdd(a.im, b.im, hn::Mul(a.re, b.re)), hn::MulAdd(a.im, b.re, hn::Mul(a.re, b.im))};
  }
  static HWY_INLINE Amplitude times_plus(const Amplitude& a, const Amplitude& b, const Amplitude& c) {
    return {hn::NegMulAdd(a.im, b.im, hn::MulAdd(a.re, b.re, c.re)),
            hn::MulAdd(a.im, b.re, hn::MulAdd(a.re, b.im, c.im))};
  }

  // Makes the slots and the key those of one thread of the stage.
  HWY_INLINE void enter_thread(const Stage& stage, u32 thread) {
    first_slot_ = combine<kMaxThreadBits>(stage.thread_slots, thread);
    key_ = (job_.first_tile << pass_.header.thread_bits) | thread;
  }
  void enter_stage(const Stage& stage) {
    for (u32 k = 0; k < registers_; ++k) offsets_[k] = combine<kMaxRegisterBits>(stage.register_slots, k);
  }
  [[nodiscard]] HWY_INLINE Real* slot(u32 k) const {
    return job_.scratch + ((first_slot_ ^ offsets_[k]) * 2 * kLanes);
  }
  [[nodiscard]] HWY_INLINE u64 key_of(std::size_t lane) const {
    return key_ | (lane << pass_.header.thread_bits);
  }

  // Calls `move(slot, amplitude, lane)` for each amplitude of the tiles.
  template <class Move>
  HWY_INLINE void for_each_amplitude(const Stage& stage, const StateStrides& strides, const Move& move) {
    std::array<Complex<Real>*, kLanes> tiles{};
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      // With fewer tiles than lanes, the spare lanes repeat a tile, and are never stored.
      tiles[lane] =
          job_.buffers.state + insert_zeros(job_.first_tile + (lane % live_lanes_), pass_.header.tile_mask);
    }
    enter_stage(stage);
    for (u32 k = 0; k < registers_; ++k) {
      u64 index = combine<kMaxRegisterBits>(strides.of_register, k);
      first_slot_ = 0;
      // In Gray code order, so that each turn changes one bit.
      for (u32 thread = 1;; ++thread) {
        for (std::size_t lane = 0; lane < kLanes; ++lane) move(slot(k) + lane, tiles[lane][index], lane);
        if (thread == threads_) break;
        index ^= strides.of_thread[__builtin_ctz(thread)];
        first_slot_ ^= stage.thread_slots[__builtin_ctz(thread)];
      }
    }
  }

  void load() {
    if (job_.buffers.from_zero) {
      std::fill_n(job_.scratch, 2 * kLanes * registers_ * threads_, Real{0});
      job_.scratch[0] = job_.first_tile == 0 ? 1 : 0;
      return;
    }
    for_each_amplitude(pass_.stages.front(), pass_.header.load,
                       [](Real* to, Complex<Real> from, std::size_t) {
                         to[0] = from.re;
                         to[kLanes] = from.im;
                       });
  }

  void store() {
    for_each_amplitude(pass_.stages.back(), pass_.header.store,
                       [live = live_lanes_](const Real* from, Complex<Real>& to, std::size_t lane) {
                         if (lane < live) to = {from[0], from[kLanes]};
                       });
    for (u32 overlap = 0; overlap < pass_.header.overlap_count; ++overlap) {
      std::copy_n(sums_[overlap].begin(), live_lanes_,
                  job_.buffers.partial_sums + (overlap * job_.tiles) + job_.first_tile);
    }
  }

  void run_stage(const Stage& stage) {
    enter_stage(stage);
    const Instruction* instructions = pass_.instructions.data();
    if (is_wide(stage, instructions)) return apply_wide(instructions[stage.first], stage);
    if (stage.first == stage.end) return;
    for (u32 thread = 0; thread < threads_; ++thread) {
      enter_thread(stage, thread);
      for (u32 at = stage.first; at < stage.end; ++at) {
        const Instruction& in = instructions[at];
        if (((key_ ^ in.value) & in.mask & ~lane_bits_) == 0) execute(in);
        if (in.opcode == Opcode::phase) at += in.count;
      }
    }
  }

  HWY_INLINE void execute(const Instruction& in) {
    switch (in.opcode) {
      case Opcode::scaled_x: return rotate_scaled<false>(in);
      case Opcode::scaled_y: return rotate_scaled<true>(in);
      case Opcode::rotate_x: return rotate<false>(in);
      case Opcode::rotate_y: return rotate<true>(in);
      case Opcode::flip: return flip(in);
      case Opcode::matrix1: return apply_matrix<1>(in);
      case Opcode::matrix2: return apply_matrix<2>(in);
      case Opcode::scale:
      case Opcode::phase: return apply_phase(in);
      case Opcode::overlap_x:
      case Opcode::overlap_y:
      case Opcode::overlap_z: return take_overlap(in);
      case Opcode::wide_matrix:  // a stage of its own
      case Opcode::scalar_factor:
      case Opcode::table_factor: return;  // parts of a phase
    }
  }

  // In each lane: 0 where the condition fails, and otherwise -1 or 1 as the parity is odd or even.
  [[nodiscard]] HWY_INLINE Vector lane_signs(const Instruction& in) const {
    if (((in.mask | in.parity) & lane_bits_) == 0)
      return hn::Set(Tag(), has_odd_parity(key_ & in.parity) ? -1 : 1);
    LaneValues signs;
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      const Real sign = has_odd_parity(key_of(lane) & in.parity) ? -1 : 1;
      signs[lane] = (key_of(lane) & in.mask) == in.value ? sign : 0;
    }
    return hn::LoadU(Tag(), signs.data());
  }
  [[nodiscard]] HWY_INLINE Mask enabled(const Instruction& in) const {
    return hn::Ne(lane_signs(in), hn::Zero(Tag()));
  }

  // The active amplitudes in which register bit `bit` is 0, as a mask.
  [[nodiscard]] static HWY_INLINE u32 leaders(const Instruction& in, u32 bit) {
    constexpr std::array<u32, kMaxRegisterBits> kWithout = {0x5555, 0x3333, 0x0f0f, 0x00ff};
    return in.active & kWithout[bit];
  }

  // Calls `update(k, low, high)`, which changes a pair in place.
  template <class Update>
  HWY_INLINE void for_pairs(const Instruction& in, const Update& update) {
    const u32 bit = 1U << in.target;
    for (u32 left = leaders(in, in.target); left != 0; left &= left - 1) {
      const u32 k = __builtin_ctz(left);
      Real* low_slot = slot(k);
      Real* high_slot = slot(k | bit);
      Amplitude low = read(low_slot);
      Amplitude high = read(high_slot);
      update(k, low, high);
      write(low_slot, low);
      write(high_slot, high);
    }
  }

  // Adds `s` times the generator's image of (a, b) to (low, high).
  template <bool AboutY>
  static HWY_INLINE void add_turned(Vector s, Amplitude a, Amplitude b, Amplitude& low, Amplitude& high) {
    if constexpr (AboutY) {
      low = {hn::NegMulAdd(s, b.re, low.re), hn::NegMulAdd(s, b.im, low.im)};
      high = {hn::MulAdd(s, a.re, high.re), hn::MulAdd(s, a.im, high.im)};
    } else {
      low = {hn::MulAdd(s, b.im, low.re), hn::NegMulAdd(s, b.re, low.im)};
      high = {hn::MulAdd(s, a.im, high.re), hn::NegMulAdd(s, a.re, high.im)};
    }
  }

  template <bool AboutY>
  HWY_INLINE void rotate_scaled(const Instruction& in) {
    const Vector t = hn::Set(Tag(), scalars_[in.number].re);
    for_pairs(in, [&](u32, Amplitude& low, Amplitude& high)
                      HWY_ATTR { add_turned<AboutY>(t, low, high, low, high); });
  }

  template <bool AboutY>
  HWY_INLINE void rotate(const Instruction& in) {
    const Amplitude turn = spread(scalars_[in.number]);
    const Vector c = hn::IfThenElse(enabled(in), turn.re, hn::Set(Tag(), 1));
    const Vector s = hn::Mul(turn.im, lane_signs(in));
    for_pairs(in, [&](u32 k, Amplitude& low, Amplitude& high) HWY_ATTR {
      const Amplitude a = low;
      const Amplitude b = high;
      low = {hn::Mul(c, a.re), hn::Mul(c, a.im)};
      high = {hn::Mul(c, b.re), hn::Mul(c, b.im)};
      add_turned<AboutY>(has_bit(in.signs, static_cast<int>(k)) ? hn::Neg(s) : s, a, b, low, high);
    });
  }

  HWY_INLINE void flip(const Instruction& in) {
    const Mask mask = enabled(in);
    for_pairs(in, [&](u32, Amplitude& low, Amplitude& high) HWY_ATTR {
      const Amplitude a = low;
      low = choose(mask, high, a);
      high = choose(mask, a, high);
    });
  }

  template <int Targets>
  HWY_INLINE void apply_matrix(const Instruction& in) {
    constexpr u32 kOrder = 1U << Targets;
    const Mask mask = enabled(in);
    const Complex<double>* matrix = pass_.matrices.data() + in.number;
    const std::array<u32, 2> bits = {1U << in.target, 1U << in.other};
    for (u32 left = leaders(in, in.target) & leaders(in, Targets == 2 ? in.other : in.target); left != 0;
         left &= left - 1) {
      Real* slots[kOrder];
      Amplitude old[kOrder];
      for (u32 i = 0; i < kOrder; ++i) {
        slots[i] = slot(__builtin_ctz(left) | combine<Targets>(bits.data(), i));
        old[i] = read(slots[i]);
      }
      for (u32 row = 0; row < kOrder; ++row) {
        const Complex<double>* entries = matrix + (std::size_t{row} * kOrder);
        Amplitude sum = times(spread(convert<Real>(entries[0])), old[0]);
        for (u32 i = 1; i < kOrder; ++i) sum = times_plus(spread(convert<Real>(entries[i])), old[i], sum);
        write(slots[row], choose(mask, sum, old[row]));
      }
    }
  }

  void apply_wide(const Instruction& in, const Stage& stage) {
    const u32 order = 1U << in.target;
    const Complex<double>* matrix = job_.buffers.wide_matrices + in.number;
    Real* slots[1U << kMinThreadBits];
    Amplitude old[1U << kMinThreadBits];
    for (u32 first = 0; first < threads_; first += order) {
      enter_thread(stage, first);
      if (((key_ ^ in.value) & in.mask & ~lane_bits_) != 0) continue;
      const Mask mask = enabled(in);
      for (u32 left = in.active; left != 0; left &= left - 1) {
        for (u32 i = 0; i < order; ++i) {
          enter_thread(stage, first + i);
          slots[i] = slot(__builtin_ctz(left));
          old[i] = read(slots[i]);
        }
        for (u32 row = 0; row < order; ++row) {
          Amplitude sum = spread({0, 0});
          for (u32 i = 0; i < order; ++i)
            sum = times_plus(spread(convert<Real>(matrix[(i * order) + row])), old[i], sum);
          write(slots[row], choose(mask, sum, old[row]));
        }
      }
    }
  }

  [[nodiscard]] HWY_INLINE Amplitude phase_of(const Instruction& in) const {
    Amplitude phase = spread(scalars_[in.number]);
    for (const Instruction* factor = &in + 1; factor <= &in + in.count; ++factor) {
      const auto at_key = [&](u64 key) {
        if (factor->opcode == Opcode::table_factor) return table_factor_at(*factor, key, job_.buffers.table);
        return scalar_factor_counts(*factor, key) ? scalars_[factor->number] : Complex<Real>{1, 0};
      };
      if ((((factor->mask << factor->target) | factor->parity) & lane_bits_) == 0) {
        phase = times(phase, spread(at_key(key_)));
        continue;
      }
      LaneValues re;
      LaneValues im;
      for (std::size_t lane = 0; lane < kLanes; ++lane) {
        const Complex<Real> value = at_key(key_of(lane));
        re[lane] = value.re;
        im[lane] = value.im;
      }
      phase = times(phase, {hn::LoadU(Tag(), re.data()), hn::LoadU(Tag(), im.data())});
    }
    return phase;
  }

  HWY_INLINE void apply_phase(const Instruction& in) {
    const Amplitude phase = phase_of(in);
    for (u32 left = in.active; left != 0; left &= left - 1) {
      Real* at = slot(__builtin_ctz(left));
      write(at, times(read(at), phase));
    }
  }

  HWY_INLINE void take_overlap(const Instruction& in) {
    const u32 flipped = in.opcode == Opcode::overlap_z ? 0 : 1U << in.target;
    const bool about_y = in.opcode == Opcode::overlap_y;
    Vector sum = hn::Zero(Tag());
    for (u32 left = leaders(in, pass_.register_bits - 1); left != 0; left &= left - 1) {
      const u32 k = __builtin_ctz(left);
      const Amplitude lambda = read(slot(k | (registers_ / 2)));
      const Amplitude psi = read(slot(k ^ flipped));
      const Vector part = about_y ? hn::MulAdd(lambda.re, psi.re, hn::Mul(lambda.im, psi.im))
                                  : hn::NegMulAdd(lambda.im, psi.re, hn::Mul(lambda.re, psi.im));
      const bool negate = has_bit(in.signs, static_cast<int>(k)) != (about_y && (k & flipped) == 0);
      sum = negate ? hn::Sub(sum, part) : hn::Add(sum, part);
    }
    LaneValues parts;
    hn::StoreU(hn::Mul(sum, lane_signs(in)), Tag(), parts.data());
    const double weight = scalars_[in.number].re;
    for (std::size_t lane = 0; lane < kLanes; ++lane) sums_[in.count][lane] += weight * parts[lane];
  }

  const TileJob<Real> job_;
  const Pass& pass_;
  const Complex<Real>* scalars_;
  const u32 registers_;
  const u32 threads_;
  const u64 live_lanes_;
  const u64 lane_bits_;  // of a key

  u64 key_ = 0;  // of lane 0
  u64 first_slot_ = 0;
  std::array<u64, 1U << kMaxRegisterBits> offsets_{};
  std::array<LaneSums, kMaxOverlaps> sums_;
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
