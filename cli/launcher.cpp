#include "cli/launcher.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <cstdlib>
#include <optional>
#include <string_view>

#include <fmt/core.h>

namespace ketwarp::cli {
namespace {

struct Launcher {
  const char* rank;
  const char* size = nullptr;
  const char* size_on_node = nullptr;
};

// One may run inside another's job, so those of MPI libraries come before those of schedulers.
constexpr std::array<Launcher, 11> kLaunchers = {{
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},  // Open MPI
    {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE"},    // MVAPICH
    {"MPIRUN_RANK", "MPIRUN_NPROCS"},                  // its mpirun_rsh
    {"PMI_RANK", "PMI_SIZE", "PALS_LOCAL_SIZE"},       // MPICH, Intel MPI and their kin
    {"PMI_ID"},                                        // the same, by a port
    {"PALS_RANKID", nullptr, "PALS_LOCAL_SIZE"},       // HPE's mpiexec
    {"ALPS_APP_PE"},                                   // aprun
    {"JSM_NAMESPACE_RANK", "JSM_NAMESPACE_SIZE"},      // jsrun
    {"PMIX_RANK"},
    {"FLUX_TASK_RANK", "FLUX_JOB_SIZE"},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
}};

std::optional<long> number_in(const char* variable) {
  const char* text = variable != nullptr ? std::getenv(variable) : nullptr;
  if (text == nullptr || *text == '\0') return std::nullopt;
  return std::strtol(text, nullptr, 10);
}

// Then Slurm's own variables have the size, and a step of one task, such as a shell, need not start MPI.
bool pmix_is_slurms() {
  const char* name = std::getenv("PMIX_NAMESPACE");
  return name != nullptr && std::string_view(name).starts_with("slurm.");
}

}  // namespace

Launch read_launch() {
  if (std::getenv("KETWARP_NO_MPI") != nullptr) return {};
  for (const Launcher& launcher : kLaunchers) {
    const std::string_view name = launcher.rank;
    const std::optional<long> rank = number_in(launcher.rank);
    const std::optional<long> size = number_in(launcher.size);
    if (!rank || (name == "PMIX_RANK" && *rank == 0 && pmix_is_slurms())) continue;
    // A batch script is task 0 of no step.
    if (name == "SLURM_PROCID" && *rank == 0 && !size) continue;
    const long least = std::max(size.value_or(number_in(launcher.size_on_node).value_or(1)),
                                std::min(*rank, LONG_MAX - 1) + 1);
    return {.size = least,
            .may_have_others = least > 1 || !size,
            .evidence = fmt::format("{}={}{}", name, *rank,
                                    size ? fmt::format(", {}={}", launcher.size, *size) : "")};
  }
  return {};
}

}  // namespace ketwarp::cli
