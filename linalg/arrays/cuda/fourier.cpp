// The FFT by cuFFT. Plans own no scratch memory: they share the context's workspace.
#include <cufft.h>

#include <algorithm>
#include <list>
#include <string>

#include <ketwarp/error.hpp>

#include "linalg/arrays/routines.hpp"
#include "linalg/runtime/cuda/context.hpp"

namespace ketwarp::detail {
namespace {

const CudaLibrary& cufft_library() {
  static const auto* const library = new CudaLibrary("cufft", CUFFT_VER_MAJOR);
  return *library;
}

#define KW_CUFFT(function) KETWARP_SYMBOL(cufft_library(), function)

void check_cufft(cufftResult status, const char* what) {
  if (status == CUFFT_SUCCESS) return;
  ErrorKind kind = ErrorKind::device_fault;
  if (status == CUFFT_ALLOC_FAILED) kind = ErrorKind::out_of_memory;
  if (status == CUFFT_INVALID_SIZE || status == CUFFT_NOT_SUPPORTED) kind = ErrorKind::unsupported;
  throw Error(kind, std::string(what) + ": cuFFT reports status " + std::to_string(status));
}

class Handle {
 public:
  Handle() { check_cufft(KW_CUFFT(cufftCreate)(&handle_), "starting cuFFT"); }
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle() { static_cast<void>(destroy_(handle_)); }  // A destructor cannot report.

  [[nodiscard]] cufftHandle get() const { return handle_; }

 private:
  decltype(cufftDestroy)* destroy_ = KW_CUFFT(cufftDestroy);
  cufftHandle handle_ = 0;
};

class Plan {
 public:
  Plan(const FourierRows& job, cudaStream_t stream)
      : dtype_(job.dtype), rows_(job.rows), length_(job.length) {
    const char* what = "planning an FFT";
    long long length = length_;
    check_cufft(KW_CUFFT(cufftSetAutoAllocation)(handle_.get(), 0), what);
    check_cufft(KW_CUFFT(cufftMakePlanMany64)(handle_.get(), 1, &length, nullptr, 1, length, nullptr, 1,
                                              length, dtype_ == DType::complex128 ? CUFFT_Z2Z : CUFFT_C2C,
                                              rows_, &workspace_bytes_),
                what);
    check_cufft(KW_CUFFT(cufftSetStream)(handle_.get(), stream), what);
  }

  [[nodiscard]] bool serves(const FourierRows& job) const {
    return dtype_ == job.dtype && rows_ == job.rows && length_ == job.length;
  }

  void run(const FourierRows& job, const GpuContext& context) const {
    const char* what = "running an FFT";
    // Never null, even if the plan asks for nothing.
    void* workspace = context.workspace(std::max<std::size_t>(workspace_bytes_, 1));
    check_cufft(KW_CUFFT(cufftSetWorkArea)(handle_.get(), workspace), what);
    const int direction = job.inverse ? CUFFT_INVERSE : CUFFT_FORWARD;
    check_cufft(dtype_ == DType::complex128
                    ? KW_CUFFT(cufftExecZ2Z)(handle_.get(), static_cast<cufftDoubleComplex*>(job.in),
                                             static_cast<cufftDoubleComplex*>(job.out), direction)
                    : KW_CUFFT(cufftExecC2C)(handle_.get(), static_cast<cufftComplex*>(job.in),
                                             static_cast<cufftComplex*>(job.out), direction),
                what);
  }

 private:
  Handle handle_;
  DType dtype_;
  std::int64_t rows_;
  std::int64_t length_;
  std::size_t workspace_bytes_ = 0;
};

#undef KW_CUFFT

const Plan& plan_for(const FourierRows& job, const GpuContext& context) {
  constexpr std::size_t kMostPlans = 16;
  using Plans = std::list<Plan>;  // The one used last comes first.
  std::shared_ptr<void>& slot = context.fft_plans_slot();
  if (!slot) slot = std::make_shared<Plans>();
  Plans& plans = *static_cast<Plans*>(slot.get());
  const auto found = std::ranges::find_if(plans, [&](const Plan& plan) { return plan.serves(job); });
  if (found != plans.end()) {
    plans.splice(plans.begin(), plans, found);
  } else {
    if (plans.size() == kMostPlans) plans.pop_back();
    plans.emplace_front(job, context.stream());
    // Planning may upload tables on the default stream, for which ours does not wait.
    check_cuda(cudaStreamSynchronize(cudaStreamLegacy), "planning an FFT");
  }
  return plans.front();
}

}  // namespace

void gpu_fourier(int index, const FourierRows& job) {
  const GpuContext context(index);
  plan_for(job, context).run(job, context);
  context.synchronize();
}

}  // namespace ketwarp::detail
