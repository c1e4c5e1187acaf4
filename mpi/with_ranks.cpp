// Gives each rank its GPU and its threads.
#include <ketwarp/mpi.hpp>

#include <sched.h>

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <string_view>

#if __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

#include <ketwarp/error.hpp>

#include "linalg/runtime/gpu.hpp"
#include "linalg/runtime/gpu_sharing.hpp"
#include "linalg/runtime/host.hpp"
#include "linalg/runtime/thread_limit.hpp"
#include "mpi/mpi_communicator.hpp"

namespace ketwarp {
namespace {

using namespace detail;

void require_usable(MPI_Comm communicator) {
  int has_started = 0;
  int has_ended = 0;
  MPI_Initialized(&has_started);
  MPI_Finalized(&has_ended);
  if (has_started == 0 || has_ended != 0)
    throw Error(ErrorKind::invalid_input, "with_ranks must come between MPI_Init_thread and MPI_Finalize");
  int joins_two_groups = 0;
  if (communicator != MPI_COMM_NULL) MPI_Comm_test_inter(communicator, &joins_two_groups);
  if (communicator == MPI_COMM_NULL || joins_two_groups != 0)
    throw Error(ErrorKind::invalid_input, "with_ranks needs an intracommunicator that holds this rank");
}

bool takes_device_memory() {
  // Only Open MPI can be asked, and its answer does not cover every network.
  if (const char* setting = std::getenv("KETWARP_MPI_DEVICE_POINTERS"))
    return std::string_view(setting) == "1";
#ifdef MPIX_CUDA_AWARE_SUPPORT
  return MPIX_Query_cuda_support() == 1;
#else
  return false;
#endif
}

std::unique_ptr<MpiCommunicator> ranks_of_this_node(const MpiCommunicator& all) {
  MPI_Comm node = MPI_COMM_NULL;
  check_mpi(MPI_Comm_split_type(all.handle(), MPI_COMM_TYPE_SHARED, all.rank(), MPI_INFO_NULL, &node),
            "finding the ranks of a node");
  auto ranks = std::make_unique<MpiCommunicator>(node);
  MPI_Comm_free(&node);
  return ranks;
}

// Each processor that this rank may use counts as a fraction, by how many ranks may use it.
int fair_threads(Communicator& node) {
  cpu_set_t mine;
  CPU_ZERO(&mine);
  const bool is_known = sched_getaffinity(0, sizeof mine, &mine) == 0;
  const std::vector<cpu_set_t> each = gather_each(node, mine);
  if (std::getenv("OMP_NUM_THREADS") != nullptr) return default_cpu_threads();
  if (!is_known) return std::max(default_cpu_threads() / node.size(), 1);
  double share = 1e-6;  // against rounding down from a whole number
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    const auto has_it = [cpu](const cpu_set_t& set) { return CPU_ISSET(cpu, &set) != 0; };
    if (has_it(mine)) share += 1.0 / static_cast<double>(std::ranges::count_if(each, has_it));
  }
  // OpenMP may have bound this thread to one place, and then only it knows the rest.
  const bool is_bound = std::getenv("OMP_PROC_BIND") != nullptr || std::getenv("OMP_PLACES") != nullptr;
  const int threads = is_bound ? default_cpu_threads() : static_cast<int>(share);
  // The ranks of a node are in one container, and share its quota.
  const std::optional<int> quota = read_cpu_quota();
  return std::max(quota ? std::min(threads, *quota / node.size()) : threads, 1);
}

Neighbours take_gpu(Communicator& node, Options& options) {
  Neighbours neighbours = {.on_node = node.size()};
  GpuIdentity identity{};
  if (options.backend == Backend::gpu || options.backend == Backend::automatic) {
    try {
      require_gpu(options.device);
      options.device = (options.device + node.rank()) % gpu_count();
      identity = gpu_identity(options.device);
      neighbours.gpu = options.device;
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): whatever needs the GPU will say what is wrong.
    }
  }
  neighbours.on_gpu = static_cast<int>(std::ranges::count(gather_each(node, identity), identity));
  return neighbours;
}

}  // namespace

Options with_ranks(MPI_Comm communicator, Options options) {
  require_usable(communicator);
  auto ranks = std::make_shared<MpiCommunicator>(communicator,
                                                 Transport{.takes_device_memory = takes_device_memory()});
  const std::unique_ptr<MpiCommunicator> node = ranks_of_this_node(*ranks);
  ranks->set_neighbours(take_gpu(*node, options));
  // The same on all ranks, since the cost model reads it and all must decide alike.
  const int fair = fair_threads(*node);
  options.threads = std::ranges::min(gather_each(*ranks, options.threads == 0 ? fair : options.threads));
  options.communicator = std::move(ranks);
  return options;
}

}  // namespace ketwarp
