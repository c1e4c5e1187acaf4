// The two kernels that run the operations of element.hpp. Both only queue their work.
#pragma once

#include <cuda_runtime_api.h>

#include "linalg/arrays/element.hpp"

namespace ketwarp::detail {

void launch_map(cudaStream_t stream, element::Map map, const element::Walk& walk,
                const element::Operands& operands);

// Each of `blocks` blocks leaves its share of the result in `parts`.
void launch_reduction(cudaStream_t stream, element::Reduction reduction, const element::Walk& walk,
                      const element::Operands& operands, element::Number* parts, int blocks);

}  // namespace ketwarp::detail
