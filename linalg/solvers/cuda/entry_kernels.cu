#include "linalg/solvers/cuda/entry_kernels.hpp"

#include <algorithm>
#include <cmath>
#include <type_traits>

#include "linalg/runtime/cuda/runtime.hpp"

namespace ketwarp::detail {
namespace {

constexpr int kThreads = 256;
constexpr int kWarp = 32;
constexpr unsigned kAllLanes = 0xffffffff;

__device__ std::int64_t thread_index() { return std::int64_t{blockIdx.x} * kThreads + threadIdx.x; }
__device__ std::int64_t thread_count() { return std::int64_t{gridDim.x} * kThreads; }

__device__ double read(const RealRuns& runs, std::int64_t i) {
  return runs.single ? static_cast<const float*>(runs.data)[i] : static_cast<const double*>(runs.data)[i];
}

__device__ void write(const RealRuns& runs, std::int64_t i, double value) {
  if (runs.single) {
    static_cast<float*>(runs.data)[i] = static_cast<float>(value);
  } else {
    static_cast<double*>(runs.data)[i] = value;
  }
}

// Reads each real once.
__global__ void measure_kernel(RealRuns runs, std::int64_t pieces, Magnitude* results) {
  const int lane = threadIdx.x % kWarp;
  for (std::int64_t task = thread_index() / kWarp; task < runs.matrices * pieces;
       task += thread_count() / kWarp) {
    const std::int64_t matrix_start = task / pieces * runs.length;
    const std::int64_t begin = task % pieces * kMeasuredPiece;
    const std::int64_t end = begin + kMeasuredPiece < runs.length ? begin + kMeasuredPiece : runs.length;
    double largest = 0;
    double sum = 0;
    for (std::int64_t i = begin + lane; i < end; i += kWarp) {
      const double real = read(runs, matrix_start + i);
      largest = fmax(largest, fabs(real));
      sum += real * real;
    }
    for (int distance = kWarp / 2; distance > 0; distance /= 2) {
      largest = fmax(largest, __shfl_down_sync(kAllLanes, largest, distance));
      sum += __shfl_down_sync(kAllLanes, sum, distance);
    }
    if (lane == 0) {
      results[task].largest = largest;
      results[task].sum_of_squares = sum;
    }
  }
}

// Reads and writes each real once.
__global__ void scale_kernel(RealRuns runs, const double* factors) {
  for (std::int64_t i = thread_index(); i < runs.matrices * runs.length; i += thread_count()) {
    const double factor = factors[i / runs.length];
    write(runs, i, factor == 0 ? 0 : read(runs, i) * factor);
  }
}

// Reads nothing, and writes only what changes.
__global__ void keep_kernel(RealRuns runs, std::int64_t rows, int parts, Triangle triangle) {
  for (std::int64_t i = thread_index(); i < runs.matrices * runs.length; i += thread_count()) {
    const std::int64_t entry = i % runs.length / parts;
    const std::int64_t row = entry % rows;
    const std::int64_t column = entry / rows;
    if (triangle == Triangle::upper ? row > column : row < column) write(runs, i, 0);
    if (triangle == Triangle::unit_lower && row == column) write(runs, i, i % parts == 0 ? 1 : 0);
  }
}

template <class... Parameters>
void launch(void (*kernel)(Parameters...), std::int64_t threads, cudaStream_t stream, const char* what,
            std::type_identity_t<Parameters>... arguments) {
  constexpr std::int64_t kMostBlocks = 16384;
  const auto blocks = static_cast<unsigned>(std::min((threads + kThreads - 1) / kThreads, kMostBlocks));
  static_cast<void>(cudaGetLastError());  // The host program may have left one.
  kernel<<<blocks, kThreads, 0, stream>>>(arguments...);
  check_cuda(cudaGetLastError(), what);
}

}  // namespace

void launch_measure(cudaStream_t stream, RealRuns runs, std::int64_t pieces, Magnitude* results) {
  launch(measure_kernel, runs.matrices * pieces * kWarp, stream, "measuring matrices", runs, pieces, results);
}

void launch_scale(cudaStream_t stream, RealRuns runs, const double* factors) {
  launch(scale_kernel, runs.matrices * runs.length, stream, "scaling matrices", runs, factors);
}

void launch_keep(cudaStream_t stream, RealRuns runs, std::int64_t rows, int parts, Triangle triangle) {
  launch(keep_kernel, runs.matrices * runs.length, stream, "clearing a triangle", runs, rows, parts,
         triangle);
}

}  // namespace ketwarp::detail
