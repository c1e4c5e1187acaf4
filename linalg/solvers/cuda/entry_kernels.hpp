// Kernels that walk once over the entries of a batch. Each is queued on `stream`, and does not wait.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

#include "linalg/solvers/routines.hpp"

namespace ketwarp::detail {

// A packed batch, seen as real numbers.
struct RealRuns {
  void* data = nullptr;
  bool single = false;
  std::int64_t matrices = 0;
  std::int64_t length = 0;  // Of one matrix.
};

// The reals that one warp measures. Adding up these pieces on the host keeps the order of the sum fixed.
inline constexpr std::int64_t kMeasuredPiece = 4096;

// Writes `pieces` results for each matrix.
void launch_measure(cudaStream_t stream, RealRuns runs, std::int64_t pieces, Magnitude* results);
void launch_scale(cudaStream_t stream, RealRuns runs, const double* factors);
// `parts` is 2 for complex entries, and otherwise 1.
void launch_keep(cudaStream_t stream, RealRuns runs, std::int64_t rows, int parts, Triangle triangle);

}  // namespace ketwarp::detail
