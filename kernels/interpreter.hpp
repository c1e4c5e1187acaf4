// Runs a stage's instructions by looking at each in turn. Register positions must be constants, so there is
// a case for each opcode and position, and for the patterns of active amplitudes that are common.
#pragma once

#include <array>
#include <cstddef>

#include "kernels/body/thread.hpp"

namespace ketwarp::detail {

struct Variant {
  static constexpr int kAny = -1;  // read from the instruction

  Opcode opcode = Opcode::scale;
  int target = 0;
  int other = 0;
  int active = kAny;
  int signs = kAny;
};

// The amplitudes, of the 2^register_bits in a thread, that have all of `bits` set.
constexpr int amplitudes_with(int bits, int register_bits) {
  int active = 0;
  for (int k = 0; k < 1 << register_bits; ++k) active |= static_cast<int>((k & bits) == bits) << k;
  return active;
}

struct VariantList {
  static constexpr std::size_t kCapacity = 96;

  std::array<Variant, kCapacity> variants{};
  std::size_t count = 0;

  constexpr void add(const Variant& variant) { variants.at(count++) = variant; }
};

// A special pattern comes before the general case that also matches it.
constexpr VariantList list_variants(int register_bits) {
  const auto with = [=](int bits) { return amplitudes_with(bits, register_bits); };
  const int all = with(0);
  VariantList list;
  for (int a = 0; a < register_bits; ++a) {
    for (const Opcode opcode :
         {Opcode::scaled_x, Opcode::scaled_y, Opcode::rotate_x, Opcode::rotate_y, Opcode::matrix1}) {
      list.add({opcode, a});
    }
    list.add({Opcode::phase, 0, 0, with(1 << a)});
    for (int b = 0; b < register_bits; ++b) {
      list.add({Opcode::flip, a, 0, a == b ? all : with(1 << b)});
      if (a >= b) continue;
      list.add({Opcode::phase, 0, 0, with((1 << a) | (1 << b))});
      list.add({Opcode::matrix2, a, b, all});
      list.add({Opcode::matrix2, a, b});
    }
    list.add({Opcode::flip, a});
    if (a + 1 == register_bits) continue;
    for (const Opcode opcode : {Opcode::overlap_x, Opcode::overlap_y}) {
      list.add({opcode, a, 0, all, 0});
      list.add({opcode, a});
    }
    list.add({Opcode::overlap_z, 0, 0, all, with(1 << a)});
  }
  list.add({Opcode::overlap_z, 0, 0, all, 0});
  for (const Opcode opcode : {Opcode::overlap_z, Opcode::phase, Opcode::scale}) list.add({opcode});
  return list;
}

template <int RegisterBits>
inline constexpr VariantList kVariants = list_variants(RegisterBits);

// The value for Instruction::variant. Factors and wide matrices have no case of their own.
inline u8 choose_variant(const Instruction& in, int register_bits) {
  const VariantList& list = register_bits == 3 ? kVariants<3> : kVariants<4>;
  std::size_t index = 0;
  for (; index < list.count; ++index) {
    const Variant& v = list.variants[index];
    if (v.opcode == in.opcode && v.target == in.target && v.other == in.other &&
        (v.active == Variant::kAny || v.active == in.active) &&
        (v.signs == Variant::kAny || v.signs == in.signs)) {
      break;
    }
  }
  return static_cast<u8>(index);
}

template <class Real, int RegisterBits>
class Interpreter {
 public:
  using Thread = PassThread<Real, RegisterBits>;

  KW_INLINE static void run_stage(Thread& thread, const Stage& stage, const Instruction* instructions) {
    for (u32 at = stage.first; at < stage.end; ++at) {
      // Only a real switch becomes a jump table: a fold over the variants stays a chain of comparisons.
#define KW_CASE(i) \
  case (i): run_case<(i)>(thread, instructions, at); break;
#define KW_4_CASES(i) KW_CASE(i) KW_CASE((i) + 1) KW_CASE((i) + 2) KW_CASE((i) + 3)
#define KW_16_CASES(i) KW_4_CASES(i) KW_4_CASES((i) + 4) KW_4_CASES((i) + 8) KW_4_CASES((i) + 12)
#define KW_32_CASES(i) KW_16_CASES(i) KW_16_CASES((i) + 16)
      static_assert(VariantList::kCapacity == 96);
      switch (instructions[at].variant) {
        KW_32_CASES(0)
        KW_32_CASES(32)
        KW_32_CASES(64)
        default: __builtin_unreachable();
      }
#undef KW_32_CASES
#undef KW_16_CASES
#undef KW_4_CASES
#undef KW_CASE
    }
  }

 private:
  static constexpr std::size_t kCaseCount = kVariants<RegisterBits>.count;
  template <std::size_t Index>
  static constexpr Variant kCase = kVariants<RegisterBits>.variants[Index];

  template <std::size_t Index>
  KW_INLINE static void run_case(Thread& thread, const Instruction* instructions, u32& at) {
    constexpr Variant kThis = kCase<Index>;
    const Instruction& in = instructions[at];
    const u32 active = kThis.active == Variant::kAny ? in.active : kThis.active;
    if constexpr (Index >= kCaseCount) {
      return;
    } else if constexpr (kThis.opcode == Opcode::phase) {
      auto phase = thread.begin_phase(in);
      KW_NO_UNROLL
      for (const u32 last = at + in.count; at < last;) phase = thread.times_factor(phase, instructions[++at]);
      thread.end_phase(phase, active);
    } else {
      const u32 signs = kThis.signs == Variant::kAny ? in.signs : kThis.signs;
      thread.template execute<kThis.opcode, kThis.target, kThis.other>(in, active, signs);
    }
  }
};

}  // namespace ketwarp::detail
