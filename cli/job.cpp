#include "cli/job.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>

#include <fmt/core.h>

#include <ketwarp/error.hpp>

#include "mpi/session.hpp"

namespace ketwarp::cli {
namespace {

// Calls of the session stand behind this, so that a build without MPI need not link them.
constexpr bool kHasMpi = KETWARP_WITH_MPI != 0;

struct Launch {
  long rank = 0;
  long size = 1;
};

struct Job {
  long rank = 0;
  detail::MpiSession* session = nullptr;
  bool works_alone = true;
} job;

Launch read_launch() {
  // Open MPI's mpirun, that of MPICH and its kin, and srun. A batch script has SLURM_NTASKS, but is no step.
  constexpr std::array<std::array<const char*, 2>, 3> kVariables = {
      {{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
       {"PMI_RANK", "PMI_SIZE"},
       {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"}}};
  if (std::getenv("KETWARP_NO_MPI") != nullptr) return {};
  for (const auto& [rank_name, size_name] : kVariables) {
    const char* rank = std::getenv(rank_name);
    const char* size = std::getenv(size_name);
    if (rank != nullptr && size != nullptr)
      return {std::strtol(rank, nullptr, 10), std::strtol(size, nullptr, 10)};
  }
  return {};
}

[[noreturn]] void refuse_launch(const Launch& launch, std::string_view problem) {
  throw Error(
      ErrorKind::unsupported,
      fmt::format("started as {} ranks, but {}; to run them as separate processes, set KETWARP_NO_MPI=1",
                  launch.size, problem));
}

std::string naming_rank(const std::string& complaint, long rank) {
  return fmt::format("{}\nketwarp: that was on rank {}, and ends the job", complaint, rank);
}

// That of the lowest rank that failed, or else of rank 0.
[[maybe_unused]] JobEnding first_of_all(Communicator& ranks, JobEnding own) {
  const std::vector<std::size_t> lengths = detail::gather_each(ranks, own.complaint.size());
  const auto failed = std::ranges::find_if(lengths, [](std::size_t length) { return length != 0; });
  const int root = failed == lengths.end() ? 0 : static_cast<int>(failed - lengths.begin());
  own.status = detail::gather_each(ranks, own.status)[root];
  own.complaint.resize(lengths[root]);
  ranks.broadcast(std::as_writable_bytes(std::span(own.complaint)), root);
  if (root != 0) own.complaint = naming_rank(own.complaint, root);
  return own;
}

}  // namespace

void join_job(std::span<const char* const> arguments) {
  const Launch launch = read_launch();
  if (launch.size <= 1) return;
  job.rank = launch.rank;
  if constexpr (kHasMpi) {
    auto session = std::make_unique<detail::MpiSession>();
    if (session->world().size() == 1)
      refuse_launch(launch, "MPI does not join them: use the mpirun of ketwarp's MPI, or srun --mpi=pmix");
    job = {.rank = session->world().rank(), .session = session.release(), .works_alone = false};
    std::string line;
    for (const char* argument : arguments) line.append(argument).push_back('\0');
    if (on_any_rank(line != detail::from_first_rank(job_ranks(), [&] { return line; })))
      refuse_launch(launch, "their arguments differ");
  } else {
    refuse_launch(launch, "this ketwarp was built without MPI");
  }
}

JobEnding agree_on_ending(const JobEnding& own) {
  if constexpr (kHasMpi) {
    if (job.session != nullptr) {
      const bool has_failed = !own.complaint.empty();
      if (job.session->all_finish(has_failed)) return first_of_all(job.session->endings(), own);
      const auto status = static_cast<int>(has_failed ? own.status : ExitStatus::resource_failure);
      job.session->claim_last_word(status);
      const std::string complaint = has_failed ? own.complaint : "ketwarp: another rank cannot be reached";
      std::fprintf(stderr, "%s\n", naming_rank(complaint, job.rank).c_str());
      detail::MpiSession::abort(status);
    }
  }
  // Of ranks that could not join, only the first fails, or the launcher might end it before it has said why.
  return is_first_rank() ? own : JobEnding();
}

void leave_job() {
  if constexpr (kHasMpi) delete job.session;
  job = {.rank = job.rank};
}

bool is_first_rank() { return job.rank == 0; }

Communicator* job_ranks() {
  if constexpr (kHasMpi) {
    if (!job.works_alone) return &job.session->world();
  }
  return nullptr;
}

void work_alone() { job.works_alone = true; }

Options with_job_ranks(Options options) {
  if constexpr (kHasMpi) {
    if (!job.works_alone) return detail::MpiSession::with_all_ranks(std::move(options));
  }
  return options;
}

bool on_any_rank(bool holds) { return job.works_alone ? holds : detail::on_any(*job_ranks(), holds); }

bool all_ranks_arrive([[maybe_unused]] bool has_failed) {
  if constexpr (kHasMpi) {
    if (!job.works_alone) return job.session->all_arrive(has_failed);
  }
  return true;
}

}  // namespace ketwarp::cli
