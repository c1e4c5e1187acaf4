// Bounds that keep any input from exhausting time, memory or the stack. docs/limits.md lists them.
#pragma once

#include <cstddef>
#include <cstdint>

namespace ketwarp::detail {

inline constexpr int kMaxQubits = 1 << 16;
inline constexpr int kMaxBits = 1 << 20;
inline constexpr int kMaxDenseQubits = 6;
inline constexpr int kMaxVariableWords = 1 << 20;
// Reading a decimal number takes time that grows as the square of its length.
inline constexpr std::size_t kMaxDecimalDigits = 100'000;

inline constexpr std::size_t kMaxSourceBytes = std::size_t{1} << 30;
inline constexpr std::size_t kMaxIncludeDepth = 32;
inline constexpr std::size_t kMaxIncludedFiles = 1000;
inline constexpr int kMaxSyntaxDepth = 200;
inline constexpr int kMaxExpansionDepth = 500;

inline constexpr std::size_t kMaxFormulaTerms = 100'000;
// Terms copied in place of variables that depend on parameters, in a whole file.
inline constexpr std::size_t kMaxSubstitutedTerms = 10'000'000;
inline constexpr std::size_t kMaxAngleNodes = 5'000'000;

inline constexpr std::uint64_t kMaxGates = 20'000'000;
// Also bounds work that yields no gate. A step is a few nanoseconds: an operand, a term, a loop turn.
inline constexpr std::uint64_t kMaxExpansionSteps = 400'000'000;
// Of all `while` loops in one shot.
inline constexpr std::uint64_t kMaxWhileTurns = 1'000'000;

inline constexpr std::size_t kMaxWarnings = 20;

}  // namespace ketwarp::detail
