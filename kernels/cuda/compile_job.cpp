#include "kernels/cuda/compile_job.hpp"

#include <algorithm>
#include <system_error>
#include <utility>

#include "kernels/compiler/pass_source.hpp"
#include "kernels/cuda/nvrtc.hpp"
#include "linalg/runtime/thread_limit.hpp"

namespace ketwarp::detail {

CompileJob::CompileJob(std::shared_ptr<const Program> program, DType dtype, int compute_capability)
    : program_(std::move(program)), dtype_(dtype), compute_capability_(compute_capability) {
  constexpr int kMostWorkers = 12;
  // One core stays with the thread that feeds the GPU.
  const auto cores = static_cast<std::size_t>(std::clamp(default_cpu_threads() - 1, 1, kMostWorkers));
  workers_.reserve(cores);
  try {
    while (workers_.size() < std::min(cores, program_->steps.size()))
      workers_.emplace_back([this] { work(); });
  } catch (const std::system_error&) {
    if (workers_.empty()) failure_ = std::current_exception();
  }
}

CompileJob::~CompileJob() {
  cancelled_ = true;
  wait();
}

void CompileJob::wait() { workers_.clear(); }

std::vector<CompileJob::Binary> CompileJob::take_ready() {
  const std::scoped_lock lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
  return std::exchange(ready_, {});
}

void CompileJob::work() noexcept {
  try {
    for (std::size_t step = next_step_++; step < program_->steps.size() && !cancelled_; step = next_step_++) {
      compile(step);
    }
  } catch (...) {
    const std::scoped_lock lock(mutex_);
    if (!cancelled_.exchange(true)) failure_ = std::current_exception();
  }
}

void CompileJob::compile(std::size_t step) {
  const auto* pass = std::get_if<Pass>(&program_->steps[step].work);
  if (pass == nullptr) return;
  const std::string source = pass_source(*pass, dtype_);
  const std::string key = nvrtc_identity(compute_capability_) + source;
  std::vector<char> code = cache_.find(key);
  if (code.empty()) {
    code = compile_with_nvrtc(source, compute_capability_, cancelled_);
    cache_.store(key, code);
  }
  const std::scoped_lock lock(mutex_);
  ready_.push_back({step, std::move(code)});
}

}  // namespace ketwarp::detail
