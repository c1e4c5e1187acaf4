#include "kernels/cuda/nvrtc.hpp"

#include <cuda_runtime_api.h>
#include <nvrtc.h>

#include <array>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <shared_mutex>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <ketwarp/error.hpp>

#include "embedded_headers.hpp"
#include "linalg/runtime/cuda/library.hpp"
#include "linalg/runtime/fork.hpp"

namespace ketwarp::detail {
namespace {

// --fmad=false makes the tiers round alike. NVRTC would otherwise raise the whole process's stack limit.
constexpr std::array kOptions = {"-std=c++17", "--fmad=false", "-default-device",
                                 "--modify-stack-limit=false"};

class Nvrtc {
 public:
  // Never destroyed: compilations may still be running while the process exits.
  static Nvrtc& instance() {
    static Nvrtc& nvrtc = *new Nvrtc();
    return nvrtc;
  }

  [[nodiscard]] std::string version() const {
    int major = 0;
    int minor = 0;
    check(version_(&major, &minor));
    return fmt::format("{}.{}", major, minor);
  }

  std::vector<char> compile(const std::string& source, int compute_capability,
                            const std::atomic<bool>& cancelled) {
    // NVRTC registers its own clean-up as it first compiles. Ours comes after, and so runs before.
    std::call_once(exit_guard_, [&] {
      static_cast<void>(run("__global__ void nothing() {}", compute_capability, exiting_));
      if (std::atexit(stop_for_exit) != 0)
        throw Error(ErrorKind::out_of_memory, "cannot register a clean-up");
    });
    const std::shared_lock lock(running_);
    return run(source, compute_capability, cancelled);
  }

 private:
  // NVRTC opens its builtins by their bare name, which fails in a folder that the loader does not search.
  Nvrtc() { library_.load_neighbour("libnvrtc-builtins.so." + version()); }

  // A host may call exit() while a plan is alive; NVRTC must not be torn down under a running compilation.
  static void stop_for_exit() {
    if (instance().generation_ != fork_generation()) return;  // The parent has the threads.
    instance().exiting_ = true;
    const std::scoped_lock wait(instance().running_);
  }

  static int should_stop(void* cancelled, void* /*reserved*/) {
    return *static_cast<const std::atomic<bool>*>(cancelled) || instance().exiting_ ? 1 : 0;
  }

  void check(nvrtcResult status, const std::string& log = "") const {
    if (status == NVRTC_SUCCESS) return;
    throw Error(status == NVRTC_ERROR_CANCELLED ? ErrorKind::cancelled : ErrorKind::device_fault,
                fmt::format("NVRTC failed with {}{}{}", error_string_(status), log.empty() ? "" : ": ", log));
  }

  [[nodiscard]] std::string log_of(nvrtcProgram program) const {
    std::size_t size = 0;
    check(log_size_(program, &size));
    std::vector<char> log(size + 1);
    check(log_(program, log.data()));
    return log.data();
  }

  [[nodiscard]] std::vector<char> run(const std::string& source, int compute_capability,
                                      const std::atomic<bool>& cancelled) const {
    if (exiting_) throw Error(ErrorKind::cancelled, "the process is exiting");
    nvrtcProgram program = nullptr;
    check(create_(&program, source.c_str(), "pass.cu", static_cast<int>(kEmbeddedNames.size()),
                  kEmbeddedTexts.data(), kEmbeddedNames.data()));
    const std::unique_ptr<nvrtcProgram, decltype(destroy_)> owner(&program, destroy_);
    check(set_flow_callback_(program, should_stop, const_cast<std::atomic<bool>*>(&cancelled)));

    const std::string architecture = fmt::format("-arch=sm_{}", compute_capability);
    std::vector<const char*> options(kOptions.begin(), kOptions.end());
    options.push_back(architecture.c_str());
    const nvrtcResult status = compile_(program, static_cast<int>(options.size()), options.data());
    if (status != NVRTC_SUCCESS) check(status, log_of(program));

    std::size_t size = 0;
    check(cubin_size_(program, &size));
    std::vector<char> code(size);
    check(cubin_(program, code.data()));
    return code;
  }

  CudaLibrary library_{"nvrtc", CUDART_VERSION / 1000};
// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares a member.
#define KW_NVRTC(member, function) decltype(function)* member = library_.find<decltype(function)>(#function)
  KW_NVRTC(version_, nvrtcVersion);
  KW_NVRTC(error_string_, nvrtcGetErrorString);
  KW_NVRTC(create_, nvrtcCreateProgram);
  KW_NVRTC(destroy_, nvrtcDestroyProgram);
  KW_NVRTC(set_flow_callback_, nvrtcSetFlowCallback);
  KW_NVRTC(compile_, nvrtcCompileProgram);
  KW_NVRTC(log_size_, nvrtcGetProgramLogSize);
  KW_NVRTC(log_, nvrtcGetProgramLog);
  KW_NVRTC(cubin_size_, nvrtcGetCUBINSize);
  KW_NVRTC(cubin_, nvrtcGetCUBIN);
#undef KW_NVRTC

  std::uint64_t generation_ = fork_generation();
  std::once_flag exit_guard_;
  std::shared_mutex running_;
  std::atomic<bool> exiting_ = false;
};

}  // namespace

std::string nvrtc_identity(int compute_capability) {
  return fmt::format("NVRTC {} sm_{} {} headers {}\n", Nvrtc::instance().version(), compute_capability,
                     fmt::join(kOptions, " "), kEmbeddedDigest);
}

std::vector<char> compile_with_nvrtc(const std::string& source, int compute_capability,
                                     const std::atomic<bool>& cancelled) {
  return Nvrtc::instance().compile(source, compute_capability, cancelled);
}

}  // namespace ketwarp::detail
