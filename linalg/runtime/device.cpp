#include <ketwarp/device.hpp>

#include <ketwarp/error.hpp>

#include "linalg/runtime/gpu.hpp"
#include "linalg/runtime/host.hpp"

namespace ketwarp {

std::string to_string(Device device) {
  return device.is_gpu() ? "gpu:" + std::to_string(device.index()) : "cpu";
}

DeviceInfo describe(Device device) {
  return device.is_gpu() ? detail::describe_gpu(device.index()) : detail::describe_host();
}

DeviceList list_devices() {
  DeviceList list = {.usable = {detail::describe_host()}};
  int gpus = 0;
  try {
    gpus = detail::gpu_count();
  } catch (const Error& error) {
    list.problems.emplace_back(error.what());
  }
  for (int index = 0; index < gpus; ++index) {
    try {
      list.usable.push_back(detail::describe_gpu(index));
    } catch (const Error& error) {
      list.problems.emplace_back(error.what());
    }
  }
  return list;
}

std::uint64_t available_bytes(Device device) {
  return device.is_gpu() ? detail::gpu_available_bytes(device.index()) : detail::read_host_memory().available;
}

}  // namespace ketwarp
