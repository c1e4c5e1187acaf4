#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include "kernels/cuda/compile_job.hpp"
#include "kernels/program.hpp"
#include "linalg/runtime/fork.hpp"

namespace ketwarp::detail {

// The compiled kernels of one program on one GPU, which must be current in every call.
class CompiledPasses {
 public:
  CompiledPasses(std::shared_ptr<const Program> program, DType dtype, const DeviceInfo& gpu);
  CompiledPasses(const CompiledPasses&) = delete;
  CompiledPasses& operator=(const CompiledPasses&) = delete;
  ~CompiledPasses();

  void start();
  // Compiles and loads every pass, or throws.
  void finish();
  // Loads what is ready, and says whether every pass is now loaded. A failure becomes the warning.
  bool adopt();

  // Null for a step that is not loaded.
  [[nodiscard]] cudaKernel_t kernel(std::size_t step) const { return kernels_[step]; }
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  struct Unload {
    int gpu;
    void operator()(cudaLibrary_t library) const noexcept;
  };

  void load_ready();

  std::shared_ptr<const Program> program_;
  DType dtype_;
  DeviceInfo gpu_;
  std::size_t missing_ = 0;
  std::vector<cudaKernel_t> kernels_;
  std::vector<std::vector<char>> binaries_;  // the driver may read them again, as it loads lazily
  std::vector<std::unique_ptr<std::remove_pointer_t<cudaLibrary_t>, Unload>> libraries_;
  std::vector<std::string> warnings_;
  std::unique_ptr<CompileJob> job_;
  std::uint64_t generation_ = fork_generation();
};

}  // namespace ketwarp::detail
