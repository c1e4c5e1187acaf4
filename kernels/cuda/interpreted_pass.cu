#include "kernels/cuda/interpreted_pass.hpp"

#include <algorithm>

#include "kernels/interpreter.hpp"
#include "linalg/runtime/cuda/runtime.hpp"

namespace ketwarp::detail {
namespace {

// Arguments live in constant memory, which serves a whole warp at once and is private to the launch.
template <class Real>
struct Arguments {
  PassHeader header;
  PassBuffers<Real> buffers;
  u32 stage_count;
  Stage stages[kMaxStages];
  Instruction instructions[kMaxInstructions];
  Complex<Real> matrices[kMaxMatrixEntries];
};
static_assert(sizeof(Arguments<double>) <= 32764);

// Reads and writes each amplitude once.
template <class Real, int RegisterBits>
__global__ void __launch_bounds__(1 << kMaxThreadBits, 2)
    interpret_pass(const __grid_constant__ Arguments<Real> pass) {
  extern __shared__ Complex<double> shared[];
  PassThread<Real, RegisterBits> thread(pass.header, pass.buffers, pass.matrices, shared,
                                        {blockIdx.y, blockIdx.x, threadIdx.x});
  thread.load_state();
  if (!thread.starts_empty()) {
    thread.load_scalars();
    __syncthreads();
    for (u32 s = 0;;) {
      Interpreter<Real, RegisterBits>::run_stage(thread, pass.stages[s], pass.instructions);
      if (s + 1 == pass.stage_count) break;
      thread.store_tile(pass.stages[s]);
      const Stage& next = pass.stages[++s];
      __syncthreads();
      if (is_wide(next, pass.instructions)) {
        thread.load_tile_through(pass.instructions[next.first], next);
        __syncthreads();
      } else {
        thread.load_tile(next);
      }
    }
  }
  thread.store_state();
  if (pass.header.overlap_count != 0) {
    __syncthreads();
    thread.store_overlaps(gridDim.x);
  }
}

template <class Real, int RegisterBits>
void launch(const Arguments<Real>& arguments, dim3 grid, cudaStream_t stream) {
  interpret_pass<Real, RegisterBits>
      <<<grid, 1U << arguments.header.thread_bits, shared_bytes<Real>(arguments.header, RegisterBits),
         stream>>>(arguments);
}

}  // namespace

template <class Real>
void launch_interpreted(const Pass& pass, const PassBuffers<Real>& buffers, dim3 grid, cudaStream_t stream) {
  Arguments<Real> arguments{pass.header, buffers, static_cast<u32>(pass.stages.size())};
  std::copy(pass.stages.begin(), pass.stages.end(), arguments.stages);
  std::copy(pass.instructions.begin(), pass.instructions.end(), arguments.instructions);
  std::transform(pass.matrices.begin(), pass.matrices.end(), arguments.matrices, convert<Real, double>);
  (pass.register_bits == 3 ? launch<Real, 3> : launch<Real, 4>)(arguments, grid, stream);
  check_cuda(cudaGetLastError(), "launching a pass");
}

template <class Real>
void allow_interpreter_shared_bytes(int bytes) {
  for (const auto kernel : {interpret_pass<Real, 3>, interpret_pass<Real, 4>}) {
    check_cuda(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes),
               "loading the pass kernel");
  }
}

template void launch_interpreted(const Pass&, const PassBuffers<double>&, dim3, cudaStream_t);
template void launch_interpreted(const Pass&, const PassBuffers<float>&, dim3, cudaStream_t);
template void allow_interpreter_shared_bytes<double>(int);
template void allow_interpreter_shared_bytes<float>(int);

}  // namespace ketwarp::detail
