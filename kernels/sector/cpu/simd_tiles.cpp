// A sector's pass on the CPU. Each lane holds a tile of the same class, so all lanes pair the same slots.
// Highway compiles this file once for each instruction set.
#include "kernels/sector/cpu/simd.hpp"

#include <algorithm>
#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/sector/cpu/simd_tiles.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ketwarp::detail::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<double, kMaxTileLanes>;
using Vector = hn::Vec<Tag>;
constexpr u64 kLanes = hn::MaxLanes(Tag());
constexpr u64 kTiles = kMaxTileLanes;

HWY_INLINE Vector load(const double* lanes) { return hn::Load(Tag(), lanes); }
HWY_INLINE void store(Vector values, double* lanes) { hn::Store(values, Tag(), lanes); }

struct Number {
  Vector re;
  Vector im;
};

// A gate in each tile. Where its controls fail it is the identity, and its overlaps count for nothing.
struct LaneTurns {
  using Lanes = std::array<double, kTiles>;
  alignas(64) Lanes a_re;
  alignas(64) Lanes a_im;
  alignas(64) Lanes b_re;
  alignas(64) Lanes b_im;
  alignas(64) Lanes signs;
};

// A slot holds psi's real parts for all tiles, then its imaginary parts, and then the same of lambda.
template <bool kComplex, bool kBackward>
class TilePiece {
 public:
  TilePiece(const TilePassJob& job, u32 member, const TileClass& kind, u64 piece, double* scratch)
      : job_(job),
        member_(member),
        kind_(kind),
        tiles_(std::min(kTiles, kind.tiles - (piece * kTiles))),
        slots_(scratch),
        ranks_(reinterpret_cast<u64*>(scratch + (kSlot * kind.slots()))) {
    // Spare lanes repeat a tile, and are never stored.
    for (u64 tile = 0; tile < kTiles; ++tile)
      outer_[tile] = tile < tiles_ ? job.outer_state(kind, (piece * kTiles) + tile) : outer_[0];
    rank_strings();
  }

  void run(std::span<double> overlaps) {
    job_.psi.is_single ? transfer<float, false>() : transfer<double, false>();
    for (u32 k = 0; k < job_.pass.gates; ++k) {
      const u32 gate = kBackward ? job_.pass.gates - 1 - k : k;
      const PairRange range = job_.ranges[kind_.first_range + gate];
      if (range.count == 0 || !find_turns(gate)) continue;
      const std::span pairs(job_.pairs + range.first, range.count);
      double* sums = kBackward ? &overlaps[gate * overlaps_of_gate(kComplex)] : nullptr;
      for (u64 lane = 0; lane < tiles_; lane += kLanes) {
        job_.gates[job_.pass.first_gate + gate].is_phase ? apply_phase(pairs, lane, sums)
                                                         : apply_turn(pairs, lane, sums);
      }
    }
    job_.psi.is_single ? transfer<float, true>() : transfer<double, true>();
  }

 private:
  static constexpr u64 kParts = kComplex ? 2 : 1;
  static constexpr u64 kLambda = kParts * kTiles;
  static constexpr u64 kSlot = kBackward ? 2 * kLambda : kLambda;

  // For each block, [row][tile] and then [column][tile], in reals.
  void rank_strings() {
    u64* rank = ranks_;
    for (const TileBlock& block : kind_.blocks) {
      if (block.slots() == 0) continue;
      for (const u64 inner : std::span(job_.strings + block.first_row, block.rows)) {
        for (const StringPair& outer : outer_)
          *rank++ =
              kParts * job_.basis.columns.count * job_.basis.rows.rank(outer.row | block.pinned.row | inner);
      }
      for (const u64 inner : std::span(job_.strings + block.first_column, block.columns)) {
        for (const StringPair& outer : outer_)
          *rank++ = kParts * job_.basis.columns.rank(outer.column | block.pinned.column | inner);
      }
    }
  }

  template <class Real, bool kStores>
  void transfer() const {
    Real* const psi = job_.psi.reals<Real>(member_);
    Real* const lambda = kBackward ? job_.lambda.reals<Real>(member_) : nullptr;
    const auto move = [](Real& amplitude, double& held) {
      if constexpr (kStores) {
        amplitude = static_cast<Real>(held);
      } else {
        held = amplitude;
      }
    };
    const u64* rows = ranks_;
    double* slot = slots_;
    for (const TileBlock& block : kind_.blocks) {
      if (block.slots() == 0) continue;
      const u64* const columns = rows + (kTiles * block.rows);
      for (; rows != columns; rows += kTiles) {
        for (u64 column = 0; column < block.columns; ++column, slot += kSlot) {
          KW_UNROLL_ALL
          for (u64 tile = 0; tile < kTiles; ++tile) {
            if (kStores && tile >= tiles_) break;
            const u64 at = rows[tile] + columns[(column * kTiles) + tile];
            for (u64 part = 0; part < kParts; ++part) {
              move(psi[at + part], slot[(part * kTiles) + tile]);
              if constexpr (kBackward) move(lambda[at + part], slot[kLambda + (part * kTiles) + tile]);
            }
          }
        }
      }
      rows += kTiles * block.columns;
    }
  }

  // False if the gate acts in no tile.
  bool find_turns(u32 gate) {
    const TileGate& tests = job_.gates[job_.pass.first_gate + gate];
    bool acts = false;
    for (u64 tile = 0; tile < kTiles; ++tile) {
      const bool holds = tile < tiles_ && (outer_[tile] & tests.mask) == tests.value;
      const PairTurn turn = holds ? job_.turn_in(outer_[tile], member_, gate) : PairTurn();
      turns_.a_re[tile] = turn.a.re;
      turns_.a_im[tile] = turn.a.im;
      turns_.b_re[tile] = turn.b.re;
      turns_.b_im[tile] = turn.b.im;
      turns_.signs[tile] = !holds ? 0 : (outer_[tile] & tests.signs).is_odd() ? -1 : 1;
      acts |= holds;
    }
    return acts;
  }

  static HWY_INLINE Vector sign_of(SlotPair pair) {
    static constexpr std::array<double, 2> kSignBits = {0.0, -0.0};
    return hn::Set(Tag(), kSignBits[pair.word >> 31]);
  }
  static HWY_INLINE Number get(const double* at) {
    return {load(at), kComplex ? load(at + kTiles) : hn::Zero(Tag())};
  }
  // The parts of conj(u) x.
  static HWY_INLINE Vector real_overlap(const Number& u, const Number& x) {
    return kComplex ? hn::MulAdd(u.re, x.re, hn::Mul(u.im, x.im)) : hn::Mul(u.re, x.re);
  }
  static HWY_INLINE Vector imaginary_overlap(const Number& u, const Number& x) {
    return hn::NegMulAdd(u.im, x.re, hn::Mul(u.re, x.im));
  }
  static HWY_INLINE void add_lanes(double& sum, Vector values, Vector weights) {
    sum += hn::GetLane(hn::SumOfLanes(Tag(), hn::Mul(values, weights)));
  }

  static HWY_INLINE void turn_pair(const Number& a, const Number& b, const Number& x, const Number& y,
                                   double* first, double* second) {
    Vector x_re = hn::NegMulAdd(b.re, y.re, hn::Mul(a.re, x.re));
    Vector y_re = hn::MulAdd(b.re, x.re, hn::Mul(a.re, y.re));
    if constexpr (kComplex) {
      x_re = hn::NegMulAdd(b.im, y.im, hn::NegMulAdd(a.im, x.im, x_re));
      y_re = hn::NegMulAdd(b.im, x.im, hn::MulAdd(a.im, y.im, y_re));
      store(hn::Sub(hn::MulAdd(a.im, x.re, hn::Mul(a.re, x.im)), imaginary_overlap(b, y)), first + kTiles);
      store(hn::MulAdd(b.im, x.re, hn::MulAdd(b.re, x.im, imaginary_overlap(a, y))), second + kTiles);
    }
    store(x_re, first);
    store(y_re, second);
  }

  void apply_turn(std::span<const SlotPair> pairs, u64 lane, double* sums) const {
    const Number a = {load(&turns_.a_re[lane]), load(&turns_.a_im[lane])};
    const Number plain_b = {load(&turns_.b_re[lane]), load(&turns_.b_im[lane])};
    double* const slots = slots_ + lane;
    Vector with_x = hn::Zero(Tag());
    Vector with_y = with_x;
    Vector with_z = with_x;
    for (const SlotPair pair : pairs) {
      const Vector sign = sign_of(pair);
      const Number b = {hn::Xor(plain_b.re, sign), hn::Xor(plain_b.im, sign)};
      double* const first = slots + (kSlot * pair.first());
      double* const second = slots + (kSlot * pair.second());
      const Number x = get(first);
      const Number y = get(second);
      turn_pair(a, b, x, y, first, second);
      if constexpr (kBackward) {
        const Number u = get(first + kLambda);
        const Number v = get(second + kLambda);
        turn_pair(a, b, u, v, first + kLambda, second + kLambda);
        with_y = hn::Add(with_y, hn::Xor(sign, hn::Sub(real_overlap(v, x), real_overlap(u, y))));
        if constexpr (kComplex) {
          with_x = hn::Add(with_x, hn::Xor(sign, hn::Add(imaginary_overlap(u, y), imaginary_overlap(v, x))));
          with_z = hn::Add(with_z, hn::Sub(imaginary_overlap(u, x), imaginary_overlap(v, y)));
        }
      }
    }
    if constexpr (kBackward) {
      const Vector signs = load(&turns_.signs[lane]);
      add_lanes(sums[kComplex ? 1 : 0], with_y, signs);
      if constexpr (kComplex) {
        add_lanes(sums[0], with_x, signs);
        add_lanes(sums[2], with_z, hn::Abs(signs));
      }
    }
  }

  static HWY_INLINE void multiply(const Number& a, const Number& x, double* at) {
    store(kComplex ? hn::NegMulAdd(a.im, x.im, hn::Mul(a.re, x.re)) : hn::Mul(a.re, x.re), at);
    if constexpr (kComplex) store(hn::MulAdd(a.im, x.re, hn::Mul(a.re, x.im)), at + kTiles);
  }

  void apply_phase(std::span<const SlotPair> pairs, u64 lane, double* sums) const {
    const Number plain = {load(&turns_.a_re[lane]), load(&turns_.a_im[lane])};
    double* const slots = slots_ + lane;
    Vector with_z = hn::Zero(Tag());
    for (const SlotPair pair : pairs) {
      const Number a = {plain.re, hn::Xor(plain.im, sign_of(pair))};
      double* const at = slots + (kSlot * pair.first());
      const Number x = get(at);
      multiply(a, x, at);
      if constexpr (kBackward) {
        const Number u = get(at + kLambda);
        multiply(a, u, at + kLambda);
        with_z = hn::Add(with_z, hn::Xor(sign_of(pair), imaginary_overlap(u, x)));
      }
    }
    if constexpr (kBackward && kComplex) add_lanes(sums[2], with_z, load(&turns_.signs[lane]));
  }

  const TilePassJob& job_;
  u32 member_;
  const TileClass& kind_;
  u64 tiles_;
  double* slots_;
  u64* ranks_;
  std::array<StringPair, kTiles> outer_;
  LaneTurns turns_;
};

void run_piece(const TilePassJob& job, u32 member, const TileClass& kind, u64 piece, double* scratch,
               std::span<double> overlaps) {
  if (job.psi.is_complex) {
    job.is_backward ? TilePiece<true, true>(job, member, kind, piece, scratch).run(overlaps)
                    : TilePiece<true, false>(job, member, kind, piece, scratch).run(overlaps);
  } else {
    job.is_backward ? TilePiece<false, true>(job, member, kind, piece, scratch).run(overlaps)
                    : TilePiece<false, false>(job, member, kind, piece, scratch).run(overlaps);
  }
}

}  // namespace
}  // namespace ketwarp::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ketwarp::detail {

HWY_EXPORT(run_piece);

void run_tile_piece(const TilePassJob& job, u32 member, const TileClass& kind, u64 piece, double* scratch,
                    std::span<double> overlaps) {
  HWY_DYNAMIC_DISPATCH(run_piece)(job, member, kind, piece, scratch, overlaps);
}

}  // namespace ketwarp::detail
#endif
