// Element-wise operations and reductions on a GPU.
#include <algorithm>

#include "linalg/arrays/cuda/element_kernels.hpp"
#include "linalg/arrays/routines.hpp"
#include "linalg/runtime/cuda/context.hpp"

namespace ketwarp::detail {

void gpu_map(int index, element::Map map, const element::Walk& walk, const element::Operands& operands) {
  const GpuContext context(index);
  launch_map(context.stream(), map, walk, operands);
  context.synchronize();
}

// The blocks write their parts straight to host memory, which saves a second kernel and a copy.
element::Number gpu_reduce(int index, element::Reduction reduction, const element::Walk& walk,
                           const element::Operands& operands) {
  constexpr std::int64_t kFewestElementsPerBlock = 2048;
  constexpr std::int64_t kMostBlocks = GpuContext::kPinnedBytes / sizeof(element::Number);
  const auto blocks = std::clamp<std::int64_t>(walk.count / kFewestElementsPerBlock, 1, kMostBlocks);
  const GpuContext context(index);
  auto* parts = static_cast<element::Number*>(context.pinned());
  launch_reduction(context.stream(), reduction, walk, operands, parts, static_cast<int>(blocks));
  context.synchronize();
  return element::combine_by_halves(reduction, parts, blocks);
}

}  // namespace ketwarp::detail
