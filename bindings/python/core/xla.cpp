// Lets JAX's compiled programs call a model on their own buffers and stream, without Python.
#include <atomic>
#include <map>
#include <mutex>

#include <ketwarp/error.hpp>

#include "bindings/python/core/models.hpp"
#include "bindings/python/core/module.hpp"
#include "bindings/python/core/xla_abi.hpp"

namespace ketwarp::python {
namespace {

struct Target {
  FlatModel model;
  bool backward = false;
};

// A program names its target by a key, its only attribute.
struct Targets {
  std::mutex mutex;
  std::map<std::int64_t, Target> by_key;
};

// That of the installed XLA, which refuses those that are a year older, though all have what is read here.
std::atomic<int> minor_version = 0;

// Never destroyed: XLA's threads may outlive the process's clean-up.
Targets& targets() {
  static Targets& all = *new Targets();
  return all;
}

Target target_of(const xla::Call& call) {
  const std::scoped_lock lock(targets().mutex);
  const auto found = targets().by_key.find(*static_cast<const std::int64_t*>(call.attributes.each[0]->value));
  if (found != targets().by_key.end()) return found->second;
  throw Error(ErrorKind::invalid_input,
              "this program's ketwarp model is gone, or belongs to another process");
}

std::vector<Reals> reals_of(const xla::Buffers& buffers, Device device) {
  std::vector<Reals> all;
  for (const xla::Buffer* buffer : std::span(buffers.each, buffers.count)) {
    if (buffer->type != xla::kFloat32 && buffer->type != xla::kFloat64)
      throw Error(ErrorKind::invalid_input, "a model's arrays are float32 or float64");
    all.push_back(
        {buffer->data, std::span(buffer->shape, buffer->rank), buffer->type == xla::kFloat32, device});
  }
  return all;
}

template <bool kOnGpu>
xla::Failure* handle(const xla::Call* call) noexcept {
  if (const xla::Extension* asked = call->head.extension;
      asked != nullptr && asked->kind == xla::kAsksForMetadata) {
    asked->metadata->version = {{sizeof(xla::Version)}, xla::kMajorVersion, minor_version};
    asked->metadata->traits = 0;
    return nullptr;
  }
  const xla::Api& api = *call->api;
  xla::Question<void*> stream = {.context = call->context};
  xla::Question<std::int32_t> gpu = {.context = call->context};
  if constexpr (kOnGpu) {
    if (xla::Failure* failure = api.get_stream(&stream)) return failure;
    if (xla::Failure* failure = api.get_device(&gpu)) return failure;
  }
  try {
    const Device device = kOnGpu ? Device::gpu(gpu.answer) : Device::cpu();
    const Target target = target_of(*call);
    const std::scoped_lock lock(target.model.shared->turn);
    target.model.run(target.backward, reals_of(call->arguments, device), reals_of(call->results, device),
                     stream.answer);
    return nullptr;
  } catch (const std::exception& error) {
    xla::FailureRequest request = {.message = error.what()};
    return api.make_failure(&request);
  }
}

}  // namespace

void bind_xla(nb::module_& module) {
  module.def("xla_handler", [](bool on_gpu, int minor) -> nb::object {
    minor_version = minor;
    return nb::capsule(reinterpret_cast<void*>(on_gpu ? handle<true> : handle<false>));
  });
  module.def("add_xla_target", [](std::int64_t key, const FlatModel& model, bool backward) {
    const std::scoped_lock lock(targets().mutex);
    targets().by_key[key] = {model, backward};
  });
  module.def("remove_xla_target", [](std::int64_t key) {
    const std::scoped_lock lock(targets().mutex);
    targets().by_key.erase(key);
  });
}

}  // namespace ketwarp::python
