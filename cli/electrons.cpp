#include "cli/electrons.hpp"

#include "cli/inputs.hpp"

namespace ketwarp::cli {
namespace {

// A negative `least` stands for -most.
std::optional<int> number_or_any(const Arguments& arguments, const std::string& option, int least, int most) {
  if (!arguments.has(option)) return std::nullopt;
  const std::string_view text = arguments.text(option);
  if (text == "any") return kAny;
  if (least < 0 && text.starts_with('-'))
    return -static_cast<int>(parse_integer(option, text.substr(1), 0, most));
  return static_cast<int>(parse_integer(option, text, least < 0 ? 0 : least, most));
}

}  // namespace

Command with_electron_options(Command command) {
  command.options.insert(command.options.begin() + 1,
                         {{"--electrons", "N", "How many, or any (default: an FCIDUMP's NELEC)"},
                          {"--spin", "K", "Up electrons minus down ones, or any (default: its MS2)"},
                          {"--symmetry", "K", "From 1 to 8, or any (default: its ISYM)"}});
  return command;
}

SectorRequest read_sector(const Arguments& arguments, int qubits) {
  SectorRequest request = {.electrons = number_or_any(arguments, "--electrons", 0, qubits),
                           .spin = number_or_any(arguments, "--spin", -qubits, qubits),
                           .spin_squared = arguments.tolerance("--spin-squared"),
                           .symmetry = number_or_any(arguments, "--symmetry", 1, 8),
                           .spin_order = read_spin_order(arguments),
                           .qubits = qubits};
  if (arguments.has("--reference"))
    request.occupied = parse_qubits("--reference", arguments.text("--reference"), qubits);
  return request;
}

}  // namespace ketwarp::cli
