#pragma once

#include <string>

#include <ketwarp/array.hpp>

#include "kernels/program.hpp"

namespace ketwarp::detail {

inline constexpr const char* kPassKernelName = "pass";

// CUDA source that makes the interpreter's calls for `pass` in a straight line, with every position and mask
// a constant. It holds no angle, matrix entry or text of the user's. The kernel takes PassBuffers, then the
// pass's matrix entries (at least one) by value.
[[nodiscard]] std::string pass_source(const Pass& pass, DType dtype);

}  // namespace ketwarp::detail
