// What a GPU's surroundings can do: lack libraries, and hold other users of CUDA. No test of this program
// may need NVRTC.
#include <cuda_runtime_api.h>
#include <dlfcn.h>

#include <string_view>
#include <thread>

#include <gmock/gmock.h>

#include <ketwarp/ketwarp.hpp>

#include "kernels/cuda/compiled_passes.hpp"
#include "tests/faults/shortage.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/gpu.hpp"

using ketwarp::test::Shortage;

namespace {
std::function<void()> during_capture;
}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the linker's names.
extern "C" {
decltype(cudaHostAlloc) __real_cudaHostAlloc;
decltype(cudaStreamBeginCapture) __real_cudaStreamBeginCapture;
decltype(dlopen) __real_dlopen;
cudaError_t __real_cudaMalloc(void** data, std::size_t bytes);
cudaError_t __real_cudaMallocFromPoolAsync(void** data, std::size_t bytes, cudaMemPool_t pool,
                                           cudaStream_t stream);

cudaError_t __wrap_cudaMalloc(void** data, std::size_t bytes) {
  return Shortage::refuses(Shortage::Of::gpu) ? cudaErrorMemoryAllocation : __real_cudaMalloc(data, bytes);
}
cudaError_t __wrap_cudaMallocFromPoolAsync(void** data, std::size_t bytes, cudaMemPool_t pool,
                                           cudaStream_t stream) {
  if (Shortage::refuses(Shortage::Of::gpu)) return cudaErrorMemoryAllocation;
  return __real_cudaMallocFromPoolAsync(data, bytes, pool, stream);
}
cudaError_t __wrap_cudaHostAlloc(void** data, std::size_t bytes, unsigned flags) {
  if (Shortage::refuses(Shortage::Of::gpu)) return cudaErrorMemoryAllocation;
  return __real_cudaHostAlloc(data, bytes, flags);
}
cudaError_t __wrap_cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
  const cudaError_t status = __real_cudaStreamBeginCapture(stream, mode);
  if (during_capture) during_capture();
  return status;
}
void* __wrap_dlopen(const char* path, int flags) {
  const bool is_nvrtc = path != nullptr && std::string_view(path).find("libnvrtc") != std::string_view::npos;
  return __real_dlopen(is_nvrtc ? "libnot-installed.so" : path, flags);
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace ketwarp::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

const char* const kMissing = "cannot be loaded";

Objective cosine(Compilation compilation = Compilation::never) {
  Circuit circuit(1);
  circuit.gate("ry", {0}, {circuit.parameter("t")});
  return {circuit, parse_hamiltonian("Z0").sum, {.backend = Backend::gpu, .compilation = compilation}};
}

void expect_right(Objective& objective) {
  for (const double t : {0.5, 2.0}) {
    double derivative = 0;
    EXPECT_NEAR(objective.value({&t, 1}), std::cos(t), 1e-14);
    EXPECT_NEAR(objective.value_and_gradient({&t, 1}, {&derivative, 1}), std::cos(t), 1e-14);
    EXPECT_NEAR(derivative, -std::sin(t), 1e-14);
  }
}

TEST(WithoutNvrtc, CompilingFailsOrBecomesAWarning) {
  const auto program = std::make_shared<detail::Program>();
  program->steps.push_back({detail::Pass{.stages = {{}}}});
  detail::CompiledPasses passes(program, DType::complex128, {.compute_capability = 90});
  EXPECT_TRUE(fails_with(ErrorKind::no_device, kMissing, [&] { passes.finish(); }));
  EXPECT_FALSE(passes.adopt());
  EXPECT_THAT(passes.warnings(),
              ElementsAre(HasSubstr("passes stay interpreted, which is slower: libnvrtc")));
}

TEST(WithoutNvrtc, AGpuGoesOnInterpreting) {
  KETWARP_NEEDS_GPU();
  EXPECT_TRUE(fails_with(ErrorKind::no_device, kMissing, [] { return cosine(Compilation::always); }));
  Objective objective = cosine(Compilation::automatic);
  for (int round = 0; round < 200'000 && objective.warnings().empty() && !HasFailure(); ++round)
    expect_right(objective);
  EXPECT_THAT(objective.warnings(), ElementsAre(HasSubstr(kMissing)));
  expect_right(objective);
}

TEST(BesideTheHost, WaitingForTheWholeGpuOnlyCostsTheGraph) {
  KETWARP_NEEDS_GPU();
  int captures = 0;
  during_capture = [&] {
    std::thread(cudaDeviceSynchronize).join();
    ++captures;
  };
  EXPECT_NO_THROW({
    Objective objective = cosine();
    expect_right(objective);
  });
  during_capture = nullptr;
  EXPECT_GT(captures, 0);
}

TEST(BesideTheHost, ItsUnreadErrorIsNotTakenForOurs) {
  KETWARP_NEEDS_GPU();
  const auto leave_error = [] {
    void* data = nullptr;
    EXPECT_EQ(cudaMalloc(&data, std::size_t{1} << 46), cudaErrorMemoryAllocation);
  };
  leave_error();
  Objective objective = cosine();
  expect_right(objective);
  const Array identity = Array::identity(3, DType::float64, Device::gpu(0));
  leave_error();
  EXPECT_TRUE(linalg::is_unitary(linalg::inverse(identity), 1e-14));
}

}  // namespace
}  // namespace ketwarp::test
