#include "cli/inputs.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <memory>
#include <utility>

#include <fmt/core.h>

#include "circuits/text/characters.hpp"
#include "cli/arguments.hpp"
#include "cli/job.hpp"

namespace ketwarp::cli {
namespace {

constexpr std::string_view kStandardInput = "-";
// Stops an endless stream before it takes all memory.
constexpr std::size_t kLargestText = std::size_t{1} << 30;

[[noreturn]] void refuse_unreadable(const std::string& path) {
  refuse(fmt::format("cannot read '{}': {}", path, std::strerror(errno)));
}

std::string read_stream(std::FILE* stream, const std::string& path) {
  std::string text;
  std::array<char, 1 << 16> block;
  while (const std::size_t count = std::fread(block.data(), 1, block.size(), stream)) {
    if (text.size() + count > kLargestText)
      refuse(fmt::format("cannot read '{}': it is longer than 1 GiB", path));
    text.append(block.data(), count);
  }
  if (std::ferror(stream) != 0) refuse_unreadable(path);
  return text;
}

// Tells a mistyped file name from mistyped Pauli text, so that each gets the message that helps.
bool looks_like_a_path(const std::string& argument) {
  if (argument.find_first_of(" \n#*") != std::string::npos) return false;
  const std::filesystem::path path = argument;
  const std::string extension = path.extension().string();
  return path.has_parent_path() || (extension.size() > 2 && extension[1] >= 'a' && extension[2] >= 'a');
}

std::string read_here(const std::string& path) {
  if (path == kStandardInput) {
    static bool taken = false;
    if (std::exchange(taken, true)) refuse("'-' is given twice, but standard input can be read only once");
    return read_stream(stdin, path);
  }
  const auto close = [](std::FILE* file) { std::fclose(file); };
  const std::unique_ptr<std::FILE, decltype(close)> file(std::fopen(path.c_str(), "rb"));
  if (!file) refuse_unreadable(path);
  return read_stream(file.get(), path);
}

}  // namespace

std::string read_text(const std::string& path) {
  return detail::from_first_rank(job_ranks(), [&] { return read_here(path); });
}

Command with_observable_options(Command command) {
  command.options.insert(
      command.options.end(),
      {{"--first-qubit", "END", "The end of a label such as XZI that is qubit 0: left or right"},
       {"--spin-order", "ORDER", "Of the spin orbitals: interleaved (an FCIDUMP's default) or blocked"}});
  return command;
}

std::optional<SpinOrder> read_spin_order(const Arguments& arguments) {
  if (!arguments.has("--spin-order")) return std::nullopt;
  return arguments.choice("--spin-order", kSpinOrders);
}

Hamiltonian load_hamiltonian(const std::string& argument, const Arguments& arguments, Console& console) {
  HamiltonianConventions conventions;
  conventions.spin_order = read_spin_order(arguments).value_or(conventions.spin_order);
  if (arguments.has("--first-qubit")) {
    conventions.first_qubit = arguments.choice("--first-qubit", kFirstQubits);
  }
  std::error_code ignored;
  const bool is_file = argument == kStandardInput ||
                       on_any_rank(is_first_rank() && std::filesystem::exists(argument, ignored)) ||
                       looks_like_a_path(argument);
  Hamiltonian hamiltonian = is_file ? parse_hamiltonian(read_text(argument), argument, conventions)
                                    : parse_hamiltonian(argument, "<observable>", conventions);
  for (const std::string& warning : hamiltonian.warnings) console.warn(warning);
  return hamiltonian;
}

std::string observable_label(const std::string& argument) {
  constexpr std::size_t kLongest = 60;
  std::string label = argument;
  std::ranges::replace(label, '\n', ';');
  return detail::printable(label, kLongest);
}

}  // namespace ketwarp::cli
