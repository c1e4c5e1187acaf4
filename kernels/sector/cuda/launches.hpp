// A sector's kernels on a GPU, which must be current.
#pragma once

#include <cuda_runtime_api.h>

#include "kernels/sector/sector_kernels.hpp"

namespace ketwarp::detail {

// Beside its tile, a block keeps the pass's gates and its warps' overlaps in at most this much shared memory.
inline constexpr u32 kBytesBesideTile = 28 << 10;
[[nodiscard]] constexpr u32 most_gates_in_pass(bool is_complex) { return is_complex ? 64 : 128; }

// For the kernel that runs this job.
void allow_tile_shared_bytes(const TilePassJob& job, int bytes);
[[nodiscard]] u32 tile_blocks_at_once(const TilePassJob& job);
void launch(const TilePassJob& job, cudaStream_t stream);

[[nodiscard]] ScratchNeed integral_scratch(const IntegralProductJob& job);
void launch(const IntegralProductJob& job, u64 shared_bytes, cudaStream_t stream);

void launch(const PauliProductJob& job, cudaStream_t stream);
void launch(const RowSumsJob& job, cudaStream_t stream);
void launch(const OverlapsJob& job, cudaStream_t stream);
void launch(const CombineJob& job, cudaStream_t stream);
void launch_elements(const ElementJob& job, cudaStream_t stream);

}  // namespace ketwarp::detail
