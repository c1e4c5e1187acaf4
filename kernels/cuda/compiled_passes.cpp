#include "kernels/cuda/compiled_passes.hpp"

#include <algorithm>
#include <exception>
#include <utility>

#include "kernels/compiler/pass_source.hpp"
#include "linalg/runtime/cuda/runtime.hpp"

namespace ketwarp::detail {

void CompiledPasses::Unload::operator()(cudaLibrary_t library) const noexcept {
  tidy_up_on(gpu, [=] { return cudaLibraryUnload(library); });
}

CompiledPasses::CompiledPasses(std::shared_ptr<const Program> program, DType dtype, const DeviceInfo& gpu)
    : program_(std::move(program)), dtype_(dtype), gpu_(gpu), kernels_(program_->steps.size()) {
  for (const Step& step : program_->steps) missing_ += std::holds_alternative<Pass>(step.work) ? 1 : 0;
}

CompiledPasses::~CompiledPasses() {
  // A forked child lacks the job's threads, and can neither wait for them nor free what they were writing.
  // NOLINTNEXTLINE(bugprone-unused-return-value)
  if (generation_ != fork_generation()) static_cast<void>(job_.release());
}

void CompiledPasses::start() {
  if (job_ || missing_ == 0 || !warnings_.empty()) return;
  job_ = std::make_unique<CompileJob>(program_, dtype_, gpu_.compute_capability);
}

void CompiledPasses::finish() {
  start();
  if (!job_) return;
  job_->wait();
  load_ready();
}

bool CompiledPasses::adopt() {
  try {
    if (job_) load_ready();
  } catch (const std::exception& error) {
    warnings_.push_back(std::string("passes stay interpreted, which is slower: ") + error.what());
    job_.reset();
  }
  return missing_ == 0;
}

void CompiledPasses::load_ready() {
  for (CompileJob::Binary& binary : job_->take_ready()) {
    const std::vector<char>& code = binaries_.emplace_back(std::move(binary.code));
    cudaLibrary_t library = nullptr;
    check_cuda(cudaLibraryLoadData(&library, code.data(), nullptr, nullptr, 0, nullptr, nullptr, 0),
               "loading a compiled pass");
    libraries_.emplace_back(library, Unload{gpu_.device.index()});
    cudaKernel_t kernel = nullptr;
    check_cuda(cudaLibraryGetKernel(&kernel, library, kPassKernelName), "finding a compiled pass");
    check_cuda(
        cudaKernelSetAttributeForDevice(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                        static_cast<int>(gpu_.shared_memory_per_block), gpu_.device.index()),
        "giving a compiled pass its shared memory");
    kernels_[binary.step] = kernel;
    --missing_;
  }
  if (missing_ == 0) job_.reset();
}

}  // namespace ketwarp::detail
