// A Pauli sum on a sector, on the CPU. Strings that differ only in their lowest chunk lie together, and so
// do their partners: all that the other bits decide is worked out once for such a run. Highway compiles this
// file once for each instruction set.
#include "kernels/sector/cpu/simd.hpp"

#include <algorithm>
#include <array>
#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/sector/cpu/simd_paulis.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ketwarp::detail::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<double, kMaxTileLanes>;
using Vector = hn::Vec<Tag>;
constexpr u64 kLanes = hn::MaxLanes(Tag());

struct Run {
  StringPair upper;  // the bits that its states share
  u64 length = 0;
  const u64* lowest = nullptr;  // the others
  u64 skipped = 0;              // states with those upper bits that come before it
};

template <class Real, u64 kParts>
class PauliPiece {
 public:
  PauliPiece(const PauliProductJob& job, u32 member)
      : job_(job),
        columns_(job.basis.columns),
        in_(job.in.reals<Real>(member)),
        out_(job.out.reals<Real>(member)) {}

  void multiply(u64 row, u64 first_column) {
    const u64 row_string = job_.basis.rows.unrank(row);
    const u64 count = std::min(kPauliPiece, columns_.count - first_column);
    const u64 mask = columns_.chunk_mask();
    u64 string = columns_.unrank(first_column);
    for (u64 done = 0; done < count;) {
      Run run = {{row_string, string & ~mask}, 0, lowest_.data(), columns_.ranks[string & mask]};
      for (; done + run.length < count && (string & ~mask) == run.upper.column; ++run.length) {
        lowest_[run.length] = string & mask;
        if (string != 0) string = next_string(string);
      }
      multiply_run(run, out_ + (kParts * ((row * columns_.count) + first_column + done)));
      done += run.length;
    }
  }

 private:
  void multiply_run(const Run& run, Real* out) {
    std::fill_n(sums_.data(), kParts * run.length, 0.0);
    std::fill_n(lowest_.data() + run.length, kLanes, 0);
    const StringTerm* terms = job_.terms;
    for (const StringGroup& group : std::span(job_.groups, job_.group_count)) {
      const std::span own(terms, job_.terms + group.end);
      terms += own.size();
      add_group(run, group, own);
    }
    for (u64 i = 0; i < kParts * run.length; ++i)
      out[i] = static_cast<Real>(sums_[i] + (job_.adds ? out[i] : 0));
  }

  void add_group(const Run& run, const StringGroup& group, std::span<const StringTerm> terms) {
    const u64 flips = group.flips.column & columns_.chunk_mask();
    const StringPair upper = run.upper ^ group.flips ^ StringPair{0, flips};
    const int ones = columns_.ones - std::popcount(upper.column);
    if (std::popcount(upper.row) != job_.basis.rows.ones || ones < 0 || ones > columns_.chunk_bits ||
        std::abs(ones - std::popcount(run.lowest[0])) > std::popcount(flips) || !weigh(run, terms)) {
      return;
    }
    const Real* const partners = in_ + (kParts * ((job_.basis.rows.rank(upper.row) * columns_.count) +
                                                  columns_.upper_rank(upper.column, ones)));
    if (flips == 0 && !group.is_imaginary) {
      const Real* const HWY_RESTRICT source = partners + (kParts * run.skipped);
      for (u64 i = 0; i < run.length; ++i) {
        for (u64 part = 0; part < kParts; ++part)
          sums_[(kParts * i) + part] += weights_[i] * source[(kParts * i) + part];
      }
      return;
    }
    // Which states have a partner is as good as random, so they are listed without a branch.
    u64 found = 0;
    for (u64 i = 0; i < run.length; ++i) {
      paired_[found] = static_cast<u32>(i);
      found += std::popcount(run.lowest[i] ^ flips) == ones ? 1 : 0;
    }
    for (const u64 i : std::span(paired_).first(found)) {
      const Real* const source = partners + (kParts * columns_.ranks[run.lowest[i] ^ flips]);
      if constexpr (kParts == 1) {
        sums_[i] += weights_[i] * source[0];
      } else {
        sums_[2 * i] += weights_[i] * (group.is_imaginary ? -source[1] : source[0]);
        sums_[(2 * i) + 1] += weights_[i] * (group.is_imaginary ? source[0] : source[1]);
      }
    }
  }

  // False if all weights are 0.
  bool weigh(const Run& run, std::span<const StringTerm> terms) {
    const hn::RebindToUnsigned<Tag> words;
    const auto coefficient = [&](const StringTerm& term) {
      return (run.upper & term.signs).is_odd() ? -term.coefficient : term.coefficient;
    };
    double shared = 0;
    bool varies = false;
    for (const StringTerm& term : terms) {
      const bool is_shared = (term.signs.column & columns_.chunk_mask()) == 0;
      shared += is_shared ? coefficient(term) : 0;
      varies |= !is_shared;
    }
    if (!varies && shared == 0) return false;
    for (u64 i = 0; i < run.length; i += kLanes) hn::Store(hn::Set(Tag(), shared), Tag(), &weights_[i]);
    for (const StringTerm& term : terms) {
      if ((term.signs.column & columns_.chunk_mask()) == 0) continue;
      const Vector weight = hn::Set(Tag(), coefficient(term));
      const auto signs = hn::Set(words, term.signs.column);
      for (u64 i = 0; i < run.length; i += kLanes) {
        const auto ones = hn::PopulationCount(hn::And(signs, hn::Load(words, &lowest_[i])));
        const Vector signed_weight = hn::Xor(weight, hn::BitCast(Tag(), hn::ShiftLeft<63>(ones)));
        hn::Store(hn::Add(hn::Load(Tag(), &weights_[i]), signed_weight), Tag(), &weights_[i]);
      }
    }
    return true;
  }

  const PauliProductJob& job_;
  const Strings& columns_;
  const Real* in_;
  Real* out_;
  alignas(64) std::array<u64, kPauliPiece + kLanes> lowest_;
  alignas(64) std::array<double, kPauliPiece + kLanes> weights_;
  alignas(64) std::array<double, kParts * kPauliPiece> sums_;
  std::array<u32, kPauliPiece> paired_;
};

void multiply_piece(const PauliProductJob& job, u32 member, u64 row, u64 first_column) {
  if (job.in.is_complex) {
    job.in.is_single ? PauliPiece<float, 2>(job, member).multiply(row, first_column)
                     : PauliPiece<double, 2>(job, member).multiply(row, first_column);
  } else {
    job.in.is_single ? PauliPiece<float, 1>(job, member).multiply(row, first_column)
                     : PauliPiece<double, 1>(job, member).multiply(row, first_column);
  }
}

}  // namespace
}  // namespace ketwarp::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ketwarp::detail {

HWY_EXPORT(multiply_piece);

void multiply_pauli_piece(const PauliProductJob& job, u32 member, u64 row, u64 first_column) {
  HWY_DYNAMIC_DISPATCH(multiply_piece)(job, member, row, first_column);
}

}  // namespace ketwarp::detail
#endif
