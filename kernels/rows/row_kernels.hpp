#pragma once

#include <memory>

#include <ketwarp/array.hpp>

#include "kernels/rows/row_program.hpp"
#include "linalg/runtime/memory.hpp"

namespace ketwarp::detail {

// A program loaded on a device, in whose memory all tables of a call lie.
class RowKernels {
 public:
  virtual ~RowKernels() = default;

  // For at least one row. On a GPU it works on `stream`. It returns with its work done: false if a number on
  // the way was not finite, and then the results mean nothing.
  [[nodiscard]] virtual bool run(const RowCall& call, void* stream) = 0;
};

// Keeps the buffer if it is large enough. Its contents are lost otherwise.
inline void make_room(Buffer& buffer, Device device, u64 bytes) {
  if (buffer.size() >= bytes) return;
  buffer = {};
  buffer = Buffer(device, bytes);
}

// `threads` of 0 takes default_cpu_threads().
[[nodiscard]] std::unique_ptr<RowKernels> make_cpu_row_kernels(std::shared_ptr<const RowProgram> program,
                                                               DType dtype, int threads);
// Null if two vectors do not fit that GPU's shared memory.
[[nodiscard]] std::unique_ptr<RowKernels> make_gpu_row_kernels(const RowProgram& program, DType dtype,
                                                               int device);

}  // namespace ketwarp::detail
