// What passing a GPU's memory to other processes needs, without a CUDA header. As in gpu.hpp, a build without
// the toolkit refuses all of it.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <memory>

namespace ketwarp::detail {

// The same in every process, however each numbers its GPUs.
using GpuIdentity = std::array<char, 16>;
[[nodiscard]] GpuIdentity gpu_identity(int index);

// Page-locked host memory.
[[nodiscard]] std::shared_ptr<void> allocate_pinned(int index, std::size_t bytes);

// Runs `work` with that GPU current, as a library that is handed its pointers expects.
void with_current_gpu(int index, const std::function<void()>& work);

}  // namespace ketwarp::detail
