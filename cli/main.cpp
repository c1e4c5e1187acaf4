#include <array>
#include <exception>
#include <new>
#include <string>

#include <ketwarp/error.hpp>
#include <ketwarp/input_error.hpp>

#include "cli/command_line.hpp"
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

ExitStatus dispatch(int argc, const char* const* argv, Console& console) {
  const std::array commands = {run_command(),    verify_command(),  gradient_command(), sweep_command(),
                               kernel_command(), vqe_command(),     qaoa_command(),     exact_command(),
                               evolve_command(), entropy_command(), plan_command(),     convert_command(),
                               draw_command(),   devices_command()};
  const Invocation invocation = parse_command_line(commands, argc, argv);
  if (invocation.command != nullptr) return invocation.command->run(invocation.arguments, console);
  console.print(invocation.text);
  return ExitStatus::done;
}

ExitStatus dispatch_and_report(int argc, const char* const* argv) {
  Console console;
  try {
    return dispatch(argc, argv, console);
  } catch (const InputError& error) {
    console.complain("", error.what());  // Editors look for FILE:LINE:COLUMN at the start of the line.
    return status_of(error.kind());
  } catch (const Error& error) {
    console.complain("ketwarp: ", error.what());
    return status_of(error.kind());
  } catch (const std::bad_alloc&) {
    console.complain("ketwarp: ", "not enough host memory");
  } catch (const std::exception& error) {
    console.complain("ketwarp: ", error.what());
  }
  return ExitStatus::resource_failure;
}

}  // namespace
}  // namespace ketwarp::cli

int main(int argc, char** argv) {
  ketwarp::cli::install_signal_handlers();
  return static_cast<int>(ketwarp::cli::dispatch_and_report(argc, argv));
}
