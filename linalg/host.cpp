#include "linalg/host.hpp"

#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <locale>
#include <optional>
#include <sstream>
#include <string_view>

namespace ketwarp::detail {
namespace {

constexpr std::size_t kCacheLine = 64;
constexpr std::size_t kHugePage = std::size_t{2} << 20;
// Linux grants more than it has and kills the process that touches it, so large requests are checked first.
// Small ones are not, since the check reads several files.
constexpr std::size_t kCheckedBytes = std::size_t{64} << 20;

// What follows `label` on the first line that starts with it.
std::optional<std::string> read_field(const std::string& path, std::string_view label) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with(label)) return line.substr(label.size());
  }
  return std::nullopt;
}

std::optional<std::uint64_t> read_number(const std::string& path, std::string_view label = "") {
  std::istringstream text(read_field(path, label).value_or(""));
  text.imbue(std::locale::classic());
  std::uint64_t number = 0;
  return text >> number ? std::optional(number) : std::nullopt;
}

std::uint64_t pages_to_bytes(int sysconf_name) {
  return static_cast<std::uint64_t>(std::max(sysconf(sysconf_name), 0L) * sysconf(_SC_PAGESIZE));
}

// The two versions of control groups keep the same facts under different names.
struct GroupFiles {
  const char* mount;
  const char* limit;
  const char* usage;
  const char* inactive_cache;
  const char* active_cache;
};
constexpr GroupFiles kVersion1 = {"/sys/fs/cgroup/memory", "/memory.limit_in_bytes", "/memory.usage_in_bytes",
                                  "total_inactive_file ", "total_active_file "};
constexpr GroupFiles kVersion2 = {"/sys/fs/cgroup", "/memory.max", "/memory.current", "inactive_file ",
                                  "active_file "};

void apply_group_limit(const std::string& folder, const GroupFiles& files, HostMemory& memory) {
  const std::optional<std::uint64_t> limit = read_number(folder + files.limit);
  if (!limit) return;
  // Usage counts the page cache, which the kernel gives up on demand.
  const std::string details = folder + "/memory.stat";
  const std::uint64_t cache = read_number(details, files.inactive_cache).value_or(0) +
                              read_number(details, files.active_cache).value_or(0);
  const std::uint64_t usage = read_number(folder + files.usage).value_or(0);
  const std::uint64_t held = usage - std::min(usage, cache);
  memory.total = std::min(memory.total, *limit);
  memory.available = std::min(memory.available, *limit - std::min(*limit, held));
}

// A limit on any ancestor binds too; in a container, only the top folder may be visible.
void apply_group_limits(const std::string& root, std::string group, const GroupFiles& files,
                        HostMemory& memory) {
  const std::string mount = root + files.mount;
  for (; group.size() > 1 && group.front() == '/'; group.erase(group.rfind('/'))) {
    apply_group_limit(mount + group, files, memory);
  }
  apply_group_limit(mount, files, memory);
}

// Linux counts a page only once it is written, and a new state is not. At least so much is owed to buffers.
std::uint64_t promised_bytes(const std::string& root) {
  const std::uint64_t granted = pool_statistics(Device::cpu()).bytes_in_use;
  if (granted < kCheckedBytes) return 0;
  const std::string status = root + "/proc/self/status";
  const std::optional<std::uint64_t> resident_kib = read_number(status, "RssAnon:");
  if (!resident_kib) return 0;
  return granted - std::min(granted, (*resident_kib + read_number(status, "VmSwap:").value_or(0)) * 1024);
}

std::string processor_name() {
  const std::string field = read_field("/proc/cpuinfo", "model name").value_or("");
  const std::size_t start = field.find_first_not_of(" \t:");
  return start == std::string::npos ? "CPU" : field.substr(start);
}

int usable_hardware_threads() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
  return static_cast<int>(std::max(sysconf(_SC_NPROCESSORS_ONLN), 1L));
}

}  // namespace

HostMemory read_host_memory(const std::string& root) {
  const std::optional<std::uint64_t> total_kib = read_number(root + "/proc/meminfo", "MemTotal:");
  const std::optional<std::uint64_t> available_kib = read_number(root + "/proc/meminfo", "MemAvailable:");
  HostMemory memory = {.total = total_kib ? *total_kib * 1024 : pages_to_bytes(_SC_PHYS_PAGES),
                       .available = available_kib ? *available_kib * 1024 : pages_to_bytes(_SC_AVPHYS_PAGES)};

  constexpr std::string_view kVersion1Marker = ":memory:";
  constexpr std::string_view kVersion2Marker = "0::";
  std::ifstream groups(root + "/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    if (line.starts_with(kVersion2Marker)) {
      apply_group_limits(root, line.substr(kVersion2Marker.size()), kVersion2, memory);
    } else if (const std::size_t at = line.find(kVersion1Marker); at != std::string::npos) {
      apply_group_limits(root, line.substr(at + kVersion1Marker.size()), kVersion1, memory);
    }
  }
  memory.available -= std::min(memory.available, promised_bytes(root));
  return memory;
}

DeviceInfo describe_host() {
  const HostMemory memory = read_host_memory();
  return {.device = Device::cpu(),
          .name = processor_name(),
          .total_bytes = memory.total,
          .free_bytes = memory.available,
          .multiprocessors = usable_hardware_threads()};
}

void* host_allocate(std::size_t bytes) {
  if (bytes >= kCheckedBytes && bytes > read_host_memory().available) return nullptr;
  const bool huge = bytes >= 2 * kHugePage;
  void* data = nullptr;
  if (posix_memalign(&data, huge ? kHugePage : kCacheLine, bytes) != 0) return nullptr;
  // A pass strides through the whole state, and with small pages would miss the TLB at every step.
  // This is only advice, so a refusal is no error.
  if (huge) madvise(data, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);
  return data;
}

void host_free(void* data) noexcept { std::free(data); }

}  // namespace ketwarp::detail
