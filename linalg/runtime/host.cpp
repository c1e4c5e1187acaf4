#include "linalg/runtime/host.hpp"

#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <locale>
#include <memory>
#include <optional>
#include <sstream>
#include <string_view>
#include <vector>

#include <fmt/core.h>

#include "linalg/runtime/thread_limit.hpp"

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

struct GroupFolder {
  std::string path;
  bool is_version_2 = false;
};

// Of this process's control groups for `controller`, and of their ancestors, whose limits bind too. In a
// container, only the top folder may be visible.
std::vector<GroupFolder> group_folders(const std::string& root, const std::string& controller) {
  std::vector<GroupFolder> folders;
  std::ifstream groups(root + "/proc/self/cgroup");
  // A line is NUMBER:CONTROLLER,CONTROLLER:GROUP, with no controllers in version 2.
  for (std::string number, names, group; std::getline(groups, number, ':') &&
                                         std::getline(groups, names, ':') && std::getline(groups, group);) {
    if (!names.empty() &&
        fmt::format(",{},", names).find(fmt::format(",{},", controller)) == std::string::npos)
      continue;
    const std::string mount = fmt::format("{}/sys/fs/cgroup/{}", root, names.empty() ? "." : controller);
    for (; group.size() > 1 && group.front() == '/'; group.erase(group.rfind('/')))
      folders.push_back({mount + group, names.empty()});
    folders.push_back({mount, names.empty()});
  }
  return folders;
}

// The two versions of control groups keep the same facts under different names.
struct GroupFiles {
  const char* limit;
  const char* usage;
  const char* inactive_cache;
  const char* active_cache;
};
constexpr GroupFiles kVersion1 = {"/memory.limit_in_bytes", "/memory.usage_in_bytes", "total_inactive_file ",
                                  "total_active_file "};
constexpr GroupFiles kVersion2 = {"/memory.max", "/memory.current", "inactive_file ", "active_file "};

void apply_group_limit(const GroupFolder& folder, HostMemory& memory) {
  const GroupFiles& files = folder.is_version_2 ? kVersion2 : kVersion1;
  const std::optional<std::uint64_t> limit = read_number(folder.path + files.limit);
  if (!limit) return;
  // Usage counts the page cache, which the kernel gives up on demand.
  const std::string details = folder.path + "/memory.stat";
  const std::uint64_t cache = read_number(details, files.inactive_cache).value_or(0) +
                              read_number(details, files.active_cache).value_or(0);
  const std::uint64_t usage = read_number(folder.path + files.usage).value_or(0);
  const std::uint64_t held = usage - std::min(usage, cache);
  memory.total = std::min(memory.total, *limit);
  memory.available = std::min(memory.available, *limit - std::min(*limit, held));
}

// `ulimit -v` and `ulimit -d` count what is mapped, written or not. `usage` names that in /proc/self/status.
void apply_resource_limit(const std::string& root, int resource, std::string_view usage, HostMemory& memory) {
  rlimit limit{};
  if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return;
  const std::uint64_t most = limit.rlim_cur;
  const std::uint64_t left =
      most - std::min(most, read_number(root + "/proc/self/status", usage).value_or(0) * 1024);
  // Threads that are yet to start need their stacks, and OpenMP ends the process if they get none.
  constexpr std::uint64_t kUsualStack = std::uint64_t{8} << 20;
  const std::uint64_t stacks = std::min(kUsualStack * default_cpu_threads(), left / 2);
  memory.total = std::min(memory.total, most);
  memory.available = std::min(memory.available, left - stacks);
}

// "QUOTA PERIOD" in microseconds, where no limit is "max" or -1.
std::string read_bandwidth(const GroupFolder& folder) {
  const auto text_of = [&](const char* file) { return read_field(folder.path + file, "").value_or(""); };
  return folder.is_version_2 ? text_of("/cpu.max")
                             : text_of("/cpu.cfs_quota_us") + " " + text_of("/cpu.cfs_period_us");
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
  for (const GroupFolder& folder : group_folders(root, "memory")) apply_group_limit(folder, memory);
  memory.available -= std::min(memory.available, promised_bytes(root));
  apply_resource_limit(root, RLIMIT_AS, "VmSize:", memory);
  apply_resource_limit(root, RLIMIT_DATA, "VmData:", memory);
  return memory;
}

std::optional<int> read_cpu_quota(const std::string& root) {
  std::optional<int> least;
  for (const GroupFolder& folder : group_folders(root, "cpu")) {
    std::istringstream text(read_bandwidth(folder));
    text.imbue(std::locale::classic());
    std::int64_t quota = 0;
    std::int64_t period = 0;
    if (!(text >> quota >> period) || quota <= 0 || period <= 0) continue;
    const auto processors = static_cast<int>(std::min<std::int64_t>(((quota - 1) / period) + 1, CPU_SETSIZE));
    least = std::min(processors, least.value_or(processors));
  }
  return least;
}

DeviceInfo describe_host() {
  const HostMemory memory = read_host_memory();
  const int threads = usable_hardware_threads();
  return {.device = Device::cpu(),
          .name = processor_name(),
          .total_bytes = memory.total,
          .free_bytes = memory.available,
          .multiprocessors = std::min(threads, read_cpu_quota().value_or(threads))};
}

void* host_allocate(std::size_t bytes) {
  if (bytes >= kCheckedBytes && bytes > read_host_memory().available) return nullptr;
  const bool huge = bytes >= 2 * kHugePage;
  void* data = nullptr;
  if (posix_memalign(&data, huge ? kHugePage : kCacheLine, bytes) != 0) return nullptr;
  // A pass strides through the whole state, and with small pages would miss the TLB at every step.
  if (huge) prefer_huge_pages(data, bytes);
  return data;
}

void prefer_huge_pages(void* data, std::size_t bytes) {
  if (std::align(kHugePage, kHugePage, data, bytes) != nullptr)
    madvise(data, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);
}

void host_free(void* data) noexcept { std::free(data); }

}  // namespace ketwarp::detail
