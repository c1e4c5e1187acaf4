// Element-wise operations and reductions on the CPU.
#include <algorithm>
#include <array>
#include <vector>

#include "linalg/arrays/routines.hpp"
#include "linalg/runtime/thread_limit.hpp"

namespace ketwarp::detail {
namespace {

using element::Map;
using element::Number;
using element::Offsets;
using element::Operands;
using element::Reduction;
using element::Types;
using element::Walk;

constexpr std::int64_t kChunk = 4096;  // Fixed, so that a sum's order does not depend on the threads.
constexpr std::int64_t kFewestChunksForThreads = 8;

constexpr Types kAllComplex128 = {DType::complex128, DType::complex128, DType::complex128};
constexpr Types kAllComplex64 = {DType::complex64, DType::complex64, DType::complex64};

bool all_are(DType dtype, Types types) { return types.out == dtype && types.a == dtype && types.b == dtype; }

std::int64_t chunks_of(const Walk& walk) { return (walk.count + kChunk - 1) / kChunk; }

// Visits one chunk's elements, counting through the axes as an odometer does.
template <class Visit>
[[gnu::always_inline]] inline void visit_chunk(const Walk& walk, std::int64_t chunk, const Visit& visit) {
  std::array<std::int64_t, Walk::kMostAxes> digits{};
  for (std::int64_t axis = 0, rest = chunk * kChunk; axis < walk.rank; ++axis) {
    digits[axis] = rest % walk.axes[axis].extent;
    rest /= walk.axes[axis].extent;
  }
  Offsets at = element::locate(walk, chunk * kChunk);
  const Offsets stride = walk.axes[0].stride;
  for (std::int64_t left = std::min(kChunk, walk.count - chunk * kChunk); left > 0;) {
    const std::int64_t run = std::min(left, walk.axes[0].extent - digits[0]);
    for (std::int64_t i = 0; i < run; ++i, element::advance(at, stride, 1)) visit(at);
    left -= run;
    digits[0] += run;
    for (int axis = 0; axis + 1 < walk.rank && digits[axis] == walk.axes[axis].extent; ++axis) {
      element::advance(at, walk.axes[axis].stride, -digits[axis]);
      element::advance(at, walk.axes[axis + 1].stride, 1);
      digits[axis] = 0;
      ++digits[axis + 1];
    }
  }
}

// Inlined with constant arguments, these loops lose their tests of the kind and the types. The operands are
// copied so that the compiler need not fear that a store changes them.
[[gnu::always_inline]] inline void map_loop(Map map, Types types, const Walk& walk, Operands operands,
                                            std::int64_t chunk) {
  visit_chunk(walk, chunk, [&](const Offsets& at) __attribute__((always_inline)) {
    element::apply(map, types, operands, at);
  });
}

[[gnu::always_inline]] inline Number reduce_loop(Reduction reduction, Types types, const Walk& walk,
                                                 Operands operands, std::int64_t chunk) {
  Number total;
  visit_chunk(walk, chunk, [&](const Offsets& at) __attribute__((always_inline)) {
    total = element::combine(reduction, total, element::term(reduction, types, operands, at));
  });
  return total;
}

// Only what iterative methods do to states has loops of its own.
template <Map kMap>
void map_chunk(const Walk& walk, const Operands& operands, std::int64_t chunk) {
  if (all_are(DType::complex128, operands.types))
    return map_loop(kMap, kAllComplex128, walk, operands, chunk);
  if (all_are(DType::complex64, operands.types)) return map_loop(kMap, kAllComplex64, walk, operands, chunk);
  map_loop(kMap, operands.types, walk, operands, chunk);
}

void map_chunk(Map map, const Walk& walk, const Operands& operands, std::int64_t chunk) {
  switch (map) {
    case Map::fill: return map_chunk<Map::fill>(walk, operands, chunk);
    case Map::copy: return map_chunk<Map::copy>(walk, operands, chunk);
    case Map::scale: return map_chunk<Map::scale>(walk, operands, chunk);
    case Map::add_scaled: return map_chunk<Map::add_scaled>(walk, operands, chunk);
    default: return map_loop(map, operands.types, walk, operands, chunk);
  }
}

template <Reduction kKind>
Number reduce_chunk(const Walk& walk, const Operands& operands, std::int64_t chunk) {
  if (all_are(DType::complex128, operands.types))
    return reduce_loop(kKind, kAllComplex128, walk, operands, chunk);
  if (all_are(DType::complex64, operands.types))
    return reduce_loop(kKind, kAllComplex64, walk, operands, chunk);
  return reduce_loop(kKind, operands.types, walk, operands, chunk);
}

Number reduce_chunk(Reduction reduction, const Walk& walk, const Operands& operands, std::int64_t chunk) {
  switch (reduction) {
    case Reduction::inner_product: return reduce_chunk<Reduction::inner_product>(walk, operands, chunk);
    case Reduction::sum_of_squares: return reduce_chunk<Reduction::sum_of_squares>(walk, operands, chunk);
    default: return reduce_loop(reduction, operands.types, walk, operands, chunk);
  }
}

template <class Work>
void for_each_chunk(std::int64_t chunks, const Work& work) {
  if (chunks < kFewestChunksForThreads) {
    for (std::int64_t chunk = 0; chunk < chunks; ++chunk) work(chunk);
    return;
  }
#pragma omp parallel for schedule(static) num_threads(default_cpu_threads())
  for (std::int64_t chunk = 0; chunk < chunks; ++chunk) work(chunk);
}

}  // namespace

void cpu_map(Map map, const Walk& walk, const Operands& operands) {
  for_each_chunk(chunks_of(walk), [&](std::int64_t chunk) { map_chunk(map, walk, operands, chunk); });
}

Number cpu_reduce(Reduction reduction, const Walk& walk, const Operands& operands) {
  std::vector<Number> parts(chunks_of(walk));
  for_each_chunk(chunks_of(walk),
                 [&](std::int64_t chunk) { parts[chunk] = reduce_chunk(reduction, walk, operands, chunk); });
  return element::combine_by_halves(reduction, parts.data(), parts.size());
}

}  // namespace ketwarp::detail
