#include "tests/simulator/engine/body_on_host.hpp"

#include <algorithm>
#include <vector>

#include <gtest/gtest.h>

#include "kernels/cpu/cpu_backend.hpp"
#include "kernels/interpreter.hpp"

namespace ketwarp::test {
namespace {

using namespace detail;

template <class Real, int RegisterBits>
void run_block(const Pass& pass, const PassBuffers<Real>& buffers, const Complex<Real>* matrices, u64 tile,
               u64 tiles) {
  using Thread = PassThread<Real, RegisterBits>;
  // Poisoned, so that reading what nothing wrote shows.
  std::vector<Complex<double>> shared(
      (shared_bytes<Real>(pass.header, RegisterBits) / sizeof(Complex<double>)) + 1);
  std::fill_n(reinterpret_cast<unsigned char*>(shared.data()), shared.size() * sizeof(Complex<double>), 0xff);
  std::vector<Thread> threads;
  threads.reserve(1U << pass.header.thread_bits);
  for (u32 thread = 0; thread < 1U << pass.header.thread_bits; ++thread) {
    threads.emplace_back(pass.header, buffers, matrices, shared.data(),
                         typename Thread::Place{0, tile, thread});
    threads.back().load_state();
    threads.back().load_scalars();
  }
  const Instruction* instructions = pass.instructions.data();
  for (std::size_t s = 0; s < pass.stages.size() && !threads.front().starts_empty(); ++s) {
    const Stage& stage = pass.stages[s];
    const bool wide = is_wide(stage, instructions);
    for (Thread& thread : threads) {
      if (wide) thread.load_tile_through(instructions[stage.first], stage);
    }
    for (Thread& thread : threads) {
      if (s != 0 && !wide) thread.load_tile(stage);
      Interpreter<Real, RegisterBits>::run_stage(thread, stage, instructions);
      if (s + 1 != pass.stages.size()) thread.store_tile(stage);
    }
  }
  for (const Thread& thread : threads) {
    thread.store_state();
    thread.store_overlaps(tiles);
  }
}

template <class Real>
void run_pass(const Pass& pass, const PassBuffers<Real>& buffers, u64 tiles) {
  ASSERT_LE(pass.stages.size(), kMaxStages);
  ASSERT_LE(pass.instructions.size(), kMaxInstructions);
  ASSERT_LE(pass.matrices.size(), kMaxMatrixEntries);
  ASSERT_LE(pass.header.scalar_count, kMaxScalars);
  ASSERT_LE(pass.header.overlap_count, kMaxOverlaps);
  std::vector<Complex<Real>> matrices(pass.matrices.size());
  std::ranges::transform(pass.matrices, matrices.begin(), convert<Real, double>);
  for (u64 tile = 0; tile < tiles; ++tile) {
    (pass.register_bits == 3 ? run_block<Real, 3> : run_block<Real, 4>)(pass, buffers, matrices.data(), tile,
                                                                        tiles);
  }
}

}  // namespace

std::shared_ptr<DeviceBackend> make_body_on_host(DType dtype, TileShape shape) {
  const auto choose = [=](int qubits) {
    return qubits >= shape.tile_bits ? shape : gpu_tile_shape(qubits, dtype, 0);
  };
  if (dtype == DType::complex64) return make_host_backend<float>(choose, run_pass<float>);
  return make_host_backend<double>(choose, run_pass<double>);
}

}  // namespace ketwarp::test
