#pragma once

#include <atomic>
#include <cstddef>
#include <exception>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include <ketwarp/array.hpp>

#include "kernels/compiler/binary_cache.hpp"
#include "kernels/program.hpp"

namespace ketwarp::detail {

// Turns a program's passes into GPU binaries, from the disk cache or with NVRTC, on threads of its own.
// It needs no GPU. Destroying it cancels the rest.
class CompileJob {
 public:
  struct Binary {
    std::size_t step = 0;
    std::vector<char> code;
  };

  CompileJob(std::shared_ptr<const Program> program, DType dtype, int compute_capability);
  CompileJob(const CompileJob&) = delete;
  CompileJob& operator=(const CompileJob&) = delete;
  ~CompileJob();

  void wait();
  // The binaries finished since the last call. Rethrows what stopped the job.
  [[nodiscard]] std::vector<Binary> take_ready();

 private:
  void work() noexcept;
  void compile(std::size_t step);

  std::shared_ptr<const Program> program_;
  DType dtype_;
  int compute_capability_;
  BinaryCache cache_ = BinaryCache::from_environment();

  std::atomic<std::size_t> next_step_ = 0;
  std::atomic<bool> cancelled_ = false;
  std::mutex mutex_;  // for the two below
  std::vector<Binary> ready_;
  std::exception_ptr failure_;
  std::vector<std::jthread> workers_;
};

}  // namespace ketwarp::detail
