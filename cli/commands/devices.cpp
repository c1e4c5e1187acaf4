#include <algorithm>
#include <bit>

#include <fmt/core.h>

#include <ketwarp/array.hpp>
#include <ketwarp/device.hpp>

#include "circuits/text/characters.hpp"
#include "cli/common_options.hpp"
#include "cli/simulation.hpp"
#include "cli/table.hpp"
#include "linalg/runtime/memory.hpp"

namespace ketwarp::cli {
namespace {

int qubits_that_fit(const DeviceInfo& info, DType amplitude = DType::complex128) {
  return static_cast<int>(std::bit_width(info.free_bytes / size_of(amplitude) / 2));
}

std::string as_json(const DeviceList& list, double seconds) {
  const DeviceInfo& roomiest = *std::ranges::max_element(list.usable, {}, &DeviceInfo::free_bytes);
  JsonWriter json =
      start_json(qubits_that_fit(roomiest), roomiest.device.is_gpu() ? Backend::gpu : Backend::cpu, seconds);
  json.key("devices").open_list();
  for (const DeviceInfo& info : list.usable) {
    json.open_object();
    json.key("backend").string(info.device.is_gpu() ? "gpu" : "cpu");
    json.key("index").integer(info.device.index());
    json.key("name").string(info.name);
    json.key("total_bytes").integer(info.total_bytes);
    json.key("free_bytes").integer(info.free_bytes);
    json.key("qubits").integer(qubits_that_fit(info));
    json.key("qubits_single").integer(qubits_that_fit(info, DType::complex64));
    json.key(info.device.is_gpu() ? "multiprocessors" : "threads").integer(info.multiprocessors);
    if (info.device.is_gpu()) json.key("compute_capability").integer(info.compute_capability);
    json.close();
  }
  json.close().key("problems").open_list();
  for (const std::string& problem : list.problems) json.string(problem);
  return json.finish();
}

std::string as_text(const DeviceList& list) {
  Table table({"device", "free", "total", "qubits", "single", "name"}, {1, 2, 3, 4});
  for (const DeviceInfo& info : list.usable) {
    const std::string kind = info.device.is_gpu() ? fmt::format("sm_{}", info.compute_capability)
                                                  : detail::counted(info.multiprocessors, "thread");
    table.add({to_string(info.device), detail::format_bytes(static_cast<double>(info.free_bytes)),
               detail::format_bytes(static_cast<double>(info.total_bytes)),
               std::to_string(qubits_that_fit(info)), std::to_string(qubits_that_fit(info, DType::complex64)),
               fmt::format("{}, {}", info.name, kind)});
  }
  std::string text = table.render();
  if (!list.problems.empty()) text += '\n';
  for (const std::string& problem : list.problems) text.append(problem).append("\n");
  return text;
}

ExitStatus run_devices(const Arguments& arguments, Console& console) {
  const Stopwatch stopwatch;
  const DeviceList list = list_devices();
  console.print(arguments.has("--json") ? as_json(list, stopwatch.seconds()) : as_text(list));
  return ExitStatus::done;
}

}  // namespace

Command devices_command() {
  return {.name = "devices",
          .summary = "List the CPU and GPUs, the qubits that fit, and why a GPU cannot be used",
          .options = {json_option()},
          .examples = "  ketwarp devices\n",
          .run = run_devices,
          .uses_ranks = false};
}

}  // namespace ketwarp::cli
