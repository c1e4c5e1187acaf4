#include "cli/job.hpp"

#include <algorithm>
#include <cstdio>

#include <fmt/core.h>

#include <ketwarp/error.hpp>

#include "cli/launcher.hpp"
#include "mpi/session.hpp"

namespace ketwarp::cli {
namespace {

// Calls of the session stand behind this, so that a build without MPI need not link them.
constexpr bool kHasMpi = KETWARP_WITH_MPI != 0;

struct Job {
  long rank = 0;
  detail::MpiSession* session = nullptr;
  bool works_alone = true;
} job;

[[noreturn]] void refuse_launch(const Launch& launch, std::string_view problem) {
  throw Error(ErrorKind::unsupported, fmt::format("started as one of several ranks ({}), but {}; to run them "
                                                  "as separate processes, set KETWARP_NO_MPI=1",
                                                  launch.evidence, problem));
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
  if (!launch.may_have_others) return;
  if constexpr (kHasMpi) {
    auto session = std::make_unique<detail::MpiSession>();
    if (session->world().size() == 1) {
      if (launch.size == 1) return;
      refuse_launch(launch, "MPI does not join them: use the mpirun of ketwarp's MPI, or srun --mpi=pmix");
    }
    job = {.rank = session->world().rank(), .session = session.release(), .works_alone = false};
    std::string line;
    for (const char* argument : arguments) line.append(argument).push_back('\0');
    if (on_any_rank(line != detail::from_first_rank(job_ranks(), [&] { return line; })))
      refuse_launch(launch, "their arguments differ");
  } else if (launch.size > 1) {
    refuse_launch(launch, "this ketwarp was built without MPI");
  }
}

JobEnding agree_on_ending(const JobEnding& own) {
  if constexpr (kHasMpi) {
    if (job.session != nullptr) {
      const bool has_failed = !own.complaint.empty();
      if (job.session->endings().all_arrive(has_failed)) return first_of_all(job.session->endings(), own);
      const auto status = static_cast<int>(has_failed ? own.status : ExitStatus::resource_failure);
      job.session->claim_last_word(status);
      const std::string complaint = has_failed ? own.complaint : "ketwarp: another rank cannot be reached";
      std::fprintf(stderr, "%s\n", naming_rank(complaint, job.rank).c_str());
      detail::MpiSession::abort(status);
    }
  }
  // Ranks that could not join each fail and say why, since the launcher may end the others at the first.
  return own;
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

}  // namespace ketwarp::cli
