#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdlib>
#include <exception>
#include <new>
#include <string>

#include <fmt/core.h>

#include <ketwarp/error.hpp>
#include <ketwarp/input_error.hpp>

#include "cli/command_line.hpp"
#include "cli/job.hpp"
#include "cli/output_rule.hpp"
#include "cli/signals.hpp"

namespace ketwarp::cli {
namespace {

ExitStatus status_of(ErrorKind kind) {
  switch (kind) {
    case ErrorKind::invalid_input:
    case ErrorKind::unsupported: return ExitStatus::bad_input;
    case ErrorKind::cancelled: return ExitStatus::interrupted;
    default: return ExitStatus::resource_failure;
  }
}

ExitStatus run_on_ranks(const Command& command, const Arguments& arguments, Console& console) {
  detail::on_first_rank(job_ranks(), [&] { check_outputs(command, arguments); });
  if (command.uses_ranks || job_ranks() == nullptr) return command.run(arguments, console);
  if (arguments.has("--distribute") && arguments.text("--distribute") == "state") {
    throw Error(ErrorKind::unsupported,
                fmt::format("'{}' does not work on a state that is spread over ranks", command.name));
  }
  console.warn(fmt::format("ketwarp: warning: '{}' has no work for other ranks than rank 0", command.name));
  work_alone();
  return is_first_rank() ? command.run(arguments, console) : ExitStatus::done;
}

ExitStatus dispatch(int argc, const char* const* argv, Console& console) {
  const std::array commands = {run_command(),    verify_command(),  gradient_command(), sweep_command(),
                               kernel_command(), vqe_command(),     qaoa_command(),     exact_command(),
                               evolve_command(), entropy_command(), plan_command(),     convert_command(),
                               draw_command(),   devices_command()};
  const Invocation invocation = parse_command_line(commands, argc, argv);
  if (invocation.command != nullptr) return run_on_ranks(*invocation.command, invocation.arguments, console);
  console.print(invocation.text);
  return ExitStatus::done;
}

JobEnding attempt(int argc, const char* const* argv, Console& console) {
  const auto failure = [](ExitStatus status, std::string_view message) {
    return JobEnding{status, fmt::format("ketwarp: {}", message)};
  };
  try {
    join_job(std::span(argv, argc).subspan(argc > 0 ? 1 : 0));
    return {dispatch(argc, argv, console)};
  } catch (const InputError& error) {
    return {status_of(error.kind()), error.what()};  // Editors look for FILE:LINE:COLUMN at the start.
  } catch (const Error& error) {
    return failure(status_of(error.kind()), error.what());
  } catch (const std::bad_alloc&) {
    return failure(ExitStatus::resource_failure, "not enough host memory");
  } catch (const std::exception& error) {
    return failure(ExitStatus::resource_failure, error.what());
  }
}

ExitStatus dispatch_and_report(int argc, const char* const* argv) {
  Console console;
  const JobEnding ending = agree_on_ending(attempt(argc, argv, console));
  if (!ending.complaint.empty()) console.complain(ending.complaint);
  return ending.status;
}

// Otherwise the next file to be opened would take the place of a closed stream, and get its output. Opened
// the wrong way round, the streams still fail.
void occupy_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

std::atomic<bool> has_ended = false;

// OpenMP exits with 1 if it cannot start a thread, which scripts would take for a difference that verify
// found.
void correct_foreign_exit(int status, void* /*unused*/) {
  if (status == EXIT_FAILURE && !has_ended) _exit(static_cast<int>(ExitStatus::resource_failure));
}

}  // namespace
}  // namespace ketwarp::cli

int main(int argc, char** argv) {
  ketwarp::cli::occupy_closed_streams();
  on_exit(ketwarp::cli::correct_foreign_exit, nullptr);
  ketwarp::cli::install_signal_handlers();
  const ketwarp::cli::ExitStatus status = ketwarp::cli::dispatch_and_report(argc, argv);
  ketwarp::cli::has_ended = true;
  // Only once all is printed, since a launcher ends the job as soon as one rank exits with a failure.
  ketwarp::cli::leave_job();
  return static_cast<int>(status);
}
