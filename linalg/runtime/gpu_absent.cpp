// In a build without the CUDA toolkit, every request for a GPU is refused with that reason.
#include "linalg/runtime/gpu.hpp"

#include <ketwarp/error.hpp>

#include "linalg/runtime/gpu_sharing.hpp"

#if !KETWARP_WITH_CUDA
namespace ketwarp::detail {
namespace {

[[noreturn]] void refuse_gpu() {
  throw Error(
      ErrorKind::no_device,
      "no GPU can be used: ketwarp was built without CUDA; rebuild it with CUDA Toolkit 12.8 or later");
}

}  // namespace

int gpu_count() { refuse_gpu(); }
void require_gpu(int /*index*/) { refuse_gpu(); }
DeviceInfo describe_gpu(int /*index*/) { refuse_gpu(); }
std::uint64_t gpu_available_bytes(int /*index*/) { refuse_gpu(); }
void* gpu_allocate(int /*index*/, std::size_t /*bytes*/) { refuse_gpu(); }
void gpu_free(int /*index*/, void* /*data*/, std::size_t /*bytes*/) noexcept {}
void gpu_trim(int /*index*/) { refuse_gpu(); }
void gpu_copy(int /*index*/, void* /*destination*/, const void* /*source*/, std::size_t /*bytes*/) {
  refuse_gpu();
}
void gpu_wait(int /*index*/, void* /*stream*/) { refuse_gpu(); }

GpuIdentity gpu_identity(int /*index*/) { refuse_gpu(); }
std::shared_ptr<void> allocate_pinned(int /*index*/, std::size_t /*bytes*/) { refuse_gpu(); }
void with_current_gpu(int /*index*/, const std::function<void()>& /*work*/) { refuse_gpu(); }

}  // namespace ketwarp::detail
#endif
