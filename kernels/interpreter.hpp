// Runs a stage's instructions by looking at each in turn.
#pragma once

#include <cstddef>

#include "kernels/body/thread.hpp"
#include "kernels/variants.hpp"

namespace ketwarp::detail {

template <class Real, int RegisterBits>
class Interpreter {
 public:
  using Thread = PassThread<Real, RegisterBits>;

  KW_INLINE static void run_stage(Thread& thread, const Stage& stage, const Instruction* instructions) {
    for (u32 at = stage.first; at < stage.end; ++at) {
#define KW_CASE(i) \
  case (i): run_case<(i)>(thread, instructions, at); break;
      switch (instructions[at].variant) {
        KW_VARIANT_CASES(KW_CASE)
        default: __builtin_unreachable();
      }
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
