// A call of CUDA's runtime outside a DeviceScope starts a context on GPU 0, whichever GPU was asked for, and
// leaves it current. So one GPU is enough to find such a call.
#include <cuda.h>

#include <cmath>
#include <functional>
#include <thread>
#include <vector>

#include <ketwarp/ketwarp.hpp>

#include "linalg/runtime/cuda/library.hpp"
#include "tests/support/gpu.hpp"

namespace ketwarp::test {
namespace {

bool has_context() {
  CUcontext context = nullptr;
  EXPECT_EQ(KETWARP_SYMBOL(detail::CudaLibrary("cuda", 1), cuCtxGetCurrent)(&context), CUDA_SUCCESS);
  return context != nullptr;
}

void expect_no_context_after(const char* what, const std::function<void()>& work) {
  std::jthread([&] {
    EXPECT_NO_THROW(work()) << what;
    EXPECT_FALSE(has_context()) << what;
  }).join();
}

TEST(GpuContexts, NoneIsLeftOnTheCallersThread) {
  KETWARP_NEEDS_GPU();
  const Options gpu = {.backend = Backend::gpu, .compilation = Compilation::always};
  Circuit circuit(12);
  circuit.gate("ry", {0}, {circuit.parameter("t")}).gate("cx", {0, 11});
  const std::vector<double> angle = {0.3};
  const PauliSum z = parse_pauli_sum("Z0");
  expect_no_context_after("listing", [] { static_cast<void>(list_devices()); });
  expect_no_context_after("a state", [&] {
    State state = simulate(circuit, angle, gpu);
    EXPECT_NEAR(state.expectation(z), std::cos(0.3), 1e-12);
    static_cast<void>(state.sample(10, 1));
    static_cast<void>(state.likeliest(2));
    state.assign(state.to_vector());
    evolve(state, z, 1);
    static_cast<void>(schmidt_spectrum(state, std::vector{0, 1}));
    static_cast<void>(linalg::fft(state.view()));
    trim_pool(Device::gpu(0));
  });
  expect_no_context_after("gradients", [&] {
    std::vector<double> gradient(1);
    for (const EvaluationOptions& use : {EvaluationOptions{}, EvaluationOptions{.shots = 10}})
      static_cast<void>(Objective(circuit, z, gpu, use).value_and_gradient(angle, gradient));
  });
  expect_no_context_after("a kernel", [&] { static_cast<void>(fidelity_kernel(circuit, angle, {}, gpu)); });
  expect_no_context_after("shots", [&] { static_cast<void>(run_shots(circuit, angle, {}, gpu)); });
  expect_no_context_after("QAOA", [&] { static_cast<void>(qaoa({.cost = z}, {.cvar = 0.5}, gpu)); });
}

}  // namespace
}  // namespace ketwarp::test
