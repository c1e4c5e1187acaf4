#include "cli/common_options.hpp"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <utility>

#include "cli/circuit_input.hpp"
#include "cli/job.hpp"

namespace ketwarp::cli {
namespace {

// OpenMP ends the process if it cannot start a thread, so absurd numbers are refused.
constexpr std::uint64_t kMostThreads = 1024;

}  // namespace

OptionSpec circuit_argument() {
  return {"circuit", "CIRCUIT", "OpenQASM 2 or 3, or JSON of ketwarp or QClojure; - is standard input",
          /*required=*/true};
}

OptionSpec json_option() { return {"--json", "", "Print one JSON object"}; }

OptionSpec hamiltonian_option() {
  return {"--hamiltonian", "OBS", "A sum of Pauli or fermion terms or an FCIDUMP, or its file",
          /*required=*/true};
}

Command with_backend_options(Command command) {
  if (std::ranges::count(command.options, "OBS", &OptionSpec::value) > 0)
    command = with_observable_options(std::move(command));
  command.options.insert(command.options.end(),
                         {{"--backend", "NAME", names_of(kBackends)},
                          {"--precision", "NAME", names_of(kPrecisions)},
                          {"--space", "NAME", "Which amplitudes to store: " + names_of(kSpaces)},
                          {"--device", "N", "Which GPU (default 0)"},
                          {"--threads", "N", "How many CPU threads (default: all)"},
                          {"--compile", "WHEN", "Compile GPU passes: " + names_of(kCompilations)},
                          {"--distribute", "WHAT", "What MPI ranks share out: " + names_of(kDistributions)},
                          {"--seed", "S", "Seed of random choices (default: drawn and reported)"},
                          json_option()});
  // A command that declares it takes it all the same.
  command.unsupported.emplace_back("--plot");
  return command;
}

Command with_simulation_options(Command command) {
  command.options.insert(
      command.options.end(),
      {{.name = "--param", .value = "NAME=VALUE", .help = "Bind a parameter", .repeatable = true},
       {"--params", "FILE", "Bind from a JSON object or list, or the JSON of vqe"},
       include_path_option()});
  return with_backend_options(std::move(command));
}

Options read_backend_options(const Arguments& arguments, Console& console) {
  Options options;
  options.backend = arguments.choice("--backend", kBackends);
  options.precision = arguments.choice("--precision", kPrecisions);
  options.space = arguments.choice("--space", kSpaces);
  options.compilation = arguments.choice("--compile", kCompilations);
  options.distribution = arguments.choice("--distribute", kDistributions);
  options.device =
      static_cast<int>(arguments.integer("--device", 0, std::numeric_limits<int>::max()).value_or(0));
  options.threads = static_cast<int>(arguments.integer("--threads", 1, kMostThreads).value_or(0));
  if (options.backend == Backend::reference && options.precision == Precision::complex64) {
    refuse("--precision single cannot be used with --backend reference, which always computes in double");
  }
  if (console.shows_progress()) {
    options.progress = [&console](double fraction) {
      console.show_progress(fraction);
      return true;
    };
  }
  return with_job_ranks(std::move(options));
}

}  // namespace ketwarp::cli
