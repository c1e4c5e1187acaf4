#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>

#include <ketwarp/convert.hpp>

#include "cli/circuit_input.hpp"
#include "cli/common_options.hpp"

namespace ketwarp::cli {
namespace {

constexpr int kLeastWidth = 40;

ExitStatus run_draw(const Arguments& arguments, Console& console) {
  DrawOptions options = {.ascii = arguments.has("--ascii")};
  if (winsize terminal = {}; ioctl(STDOUT_FILENO, TIOCGWINSZ, &terminal) == 0 && terminal.ws_col > 0)
    options.width = std::max<int>(terminal.ws_col, kLeastWidth);
  const auto read = [&](const std::string& name, int& value, int least, int most) {
    value = static_cast<int>(arguments.integer(name, least, most).value_or(value));
  };
  read("--width", options.width, kLeastWidth, 1'000'000);
  read("--max-operations", options.max_operations, 1, 100'000);
  read("--max-qubits", options.max_qubits, 1, 256);
  const Circuit circuit = load_circuit(arguments, "circuit");
  for (const std::string& warning : circuit.warnings()) console.warn(warning);
  console.print(draw_circuit(circuit, options));
  return ExitStatus::done;
}

}  // namespace

Command draw_command() {
  return {.name = "draw",
          .summary = "Draw a circuit as text",
          .options = {circuit_argument(),
                      include_path_option(),
                      {"--width", "N", "Fold after N characters (default: the terminal's width, or 100)"},
                      {"--max-operations", "N", "Stop after N operations (default 1000)"},
                      {"--max-qubits", "N", "Draw at most N wires (default 64)"},
                      {"--ascii", "", "Use no box-drawing characters"}},
          .examples = "  ketwarp draw examples/bell.qasm\n",
          .run = run_draw,
          .uses_ranks = false};
}

}  // namespace ketwarp::cli
