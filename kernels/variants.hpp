// Register positions must be constants, so an interpreter has a case for each opcode and position, and for
// the patterns of active amplitudes that are common.
#pragma once

#include <array>
#include <cstddef>

#include "kernels/body/pass_data.hpp"

// CASE(i) for each i below VariantList::kCapacity. Only a real switch becomes a jump table: a fold over the
// variants stays a chain of comparisons.
#define KW_4_CASES(CASE, i) CASE(i) CASE((i) + 1) CASE((i) + 2) CASE((i) + 3)
#define KW_16_CASES(CASE, i) \
  KW_4_CASES(CASE, i) KW_4_CASES(CASE, (i) + 4) KW_4_CASES(CASE, (i) + 8) KW_4_CASES(CASE, (i) + 12)
#define KW_32_CASES(CASE, i) KW_16_CASES(CASE, i) KW_16_CASES(CASE, (i) + 16)
#define KW_VARIANT_CASES(CASE) \
  KW_32_CASES(CASE, 0) KW_32_CASES(CASE, 32) KW_32_CASES(CASE, 64) KW_32_CASES(CASE, 96)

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
  static constexpr std::size_t kCapacity = 128;  // as many as KW_VARIANT_CASES lists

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
      if (a != b) list.add({Opcode::givens, a, b});
      if (a >= b) continue;
      list.add({Opcode::phase, 0, 0, with((1 << a) | (1 << b))});
      list.add({Opcode::matrix2, a, b, all});
      for (const Opcode opcode : {Opcode::matrix2, Opcode::odd_block, Opcode::even_block})
        list.add({opcode, a, b});
    }
    list.add({Opcode::flip, a});
    if (a + 1 == register_bits) continue;
    for (const Opcode opcode : {Opcode::overlap_x, Opcode::overlap_y}) {
      list.add({opcode, a, 0, all, 0});
      list.add({opcode, a});
    }
    list.add({Opcode::overlap_z, 0, 0, all, with(1 << a)});
  }
  for (int bits = 1; bits < 1 << register_bits; ++bits) {
    if ((bits & (bits - 1)) != 0) list.add({Opcode::diagonal, bits});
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

}  // namespace ketwarp::detail
