// The processes that mpirun or srun started together with this one. Without a launcher the job is this
// process alone, and MPI is never started.
#pragma once

#include <span>
#include <string>

#include <ketwarp/communicator.hpp>

#include "cli/command.hpp"

namespace ketwarp::cli {

struct JobEnding {
  ExitStatus status = ExitStatus::done;
  std::string complaint = {};  // Empty unless it failed.
};

// Throws if the launcher's ranks cannot work together, or were given different `arguments`.
void join_job(std::span<const char* const> arguments);
// Waits for the other ranks, and gives the ending of the whole job. If this one failed and they do not come,
// it prints its complaint and ends them all.
[[nodiscard]] JobEnding agree_on_ending(const JobEnding& own);
void leave_job();

// Only that one prints, reads standard input and writes files.
[[nodiscard]] bool is_first_rank();
// Null for a process that works alone.
[[nodiscard]] Communicator* job_ranks();
// For a command that has no work for the other ranks, which go straight to the ending.
void work_alone();

// All ranks must call these.
[[nodiscard]] Options with_job_ranks(Options options);
[[nodiscard]] bool on_any_rank(bool holds);

}  // namespace ketwarp::cli
