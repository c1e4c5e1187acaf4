// What linalg needs of a GPU, without a CUDA header. The cuda/ folder implements it; in a build without the
// toolkit, gpu_absent.cpp does. Whatever can throw gives ErrorKind::no_device if the GPU cannot be used.
#pragma once

#include <cstddef>
#include <cstdint>

#include <ketwarp/device.hpp>

namespace ketwarp::detail {

// At least 1. Loads the driver, but makes no context.
[[nodiscard]] int gpu_count();
// Makes no context either.
void require_gpu(int index);

[[nodiscard]] DeviceInfo describe_gpu(int index);
[[nodiscard]] std::uint64_t gpu_available_bytes(int index);

// Null if there is not enough memory.
[[nodiscard]] void* gpu_allocate(int index, std::size_t bytes);
void gpu_free(int index, void* data, std::size_t bytes) noexcept;
void gpu_trim(int index);

// Either side may be host memory. Returns with the copy done.
void gpu_copy(int index, void* destination, const void* source, std::size_t bytes);
// For the work on a stream of the caller's. Null is CUDA's default stream.
void gpu_wait(int index, void* stream);

}  // namespace ketwarp::detail
