#include <ketwarp/convert.hpp>

#include "circuits/text/characters.hpp"
#include "cli/circuit_input.hpp"
#include "cli/common_options.hpp"
#include "cli/parameters.hpp"

namespace ketwarp::cli {
namespace {

ExitStatus run_convert(const Arguments& arguments, Console& console) {
  const auto format = arguments.choice<CircuitFormat>("--to", {{"json", CircuitFormat::json},
                                                               {"qasm2", CircuitFormat::openqasm2},
                                                               {"qasm3", CircuitFormat::openqasm3}});
  const Circuit circuit = load_circuit(arguments, "circuit");
  for (const std::string& warning : circuit.warnings()) console.warn(warning);
  WriteOptions options;
  if (has_parameters(arguments)) {
    options.parameters = load_parameters(arguments, circuit);
  } else if (format == CircuitFormat::openqasm2 && !circuit.parameter_names().empty()) {
    refuse("OpenQASM 2 has no parameters, so give values with --param or --params for: " +
           detail::listed(circuit.parameter_names()));
  }
  const WrittenCircuit written = write_circuit(circuit, format, options);
  for (const std::string& warning : written.warnings) console.warn("ketwarp: warning: " + warning);
  console.print(written.text);
  return ExitStatus::done;
}

}  // namespace

Command convert_command() {
  return {.name = "convert",
          .summary = "Write a circuit as JSON, OpenQASM 2 or OpenQASM 3",
          .options = {circuit_argument(),
                      include_path_option(),
                      {"--to", "FORMAT", "json, qasm2 or qasm3", /*required=*/true},
                      {.name = "--param",
                       .value = "NAME=VALUE",
                       .help = "Write a value in place of a parameter",
                       .repeatable = true},
                      {"--params", "FILE", "Take the values from a JSON object or list, or the JSON of vqe"}},
          .examples =
              "  ketwarp convert examples/bell.qasm --to json\n"
              "  ketwarp convert examples/lih.hea.qasm --to qasm2 --params examples/lih.params.json\n",
          .run = run_convert,
          .uses_ranks = false};
}

}  // namespace ketwarp::cli
