#include "cli/output_rule.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <filesystem>
#include <string>
#include <string_view>

#include <fmt/core.h>

#include "linalg/arrays/npy_pieces.hpp"
#include "linalg/runtime/atomic_file.hpp"

namespace ketwarp::cli {
namespace {

namespace fs = std::filesystem;

bool is_svg(std::string_view start) {
  // An editor may have put a byte-order mark, a declaration or comments first.
  const std::size_t first = start.find_first_not_of("\xEF\xBB\xBF \t\r\n");
  return first == start.find('<') && start.find("<svg") != std::string_view::npos;
}

bool is_log(std::string_view start) {
  return start.starts_with("iteration,") &&
         start.substr(0, start.find('\n')).find(",largest_derivative,evaluations,") != std::string_view::npos;
}

bool is_landscape(std::string_view start) { return start.starts_with("gamma,beta,expected_"); }
bool is_checkpoint(std::string_view start) { return start.starts_with("ketwarp checkpt"); }
bool is_saved_circuit(std::string_view start) { return start.starts_with(kSavedCircuitMark); }

constexpr detail::FileKind kSavedCircuitFile = {"a circuit that vqe saved", is_saved_circuit};
constexpr detail::FileKind kSvgFile = {"an SVG picture", is_svg};
constexpr detail::FileKind kLogFile = {"an earlier log", is_log};
constexpr detail::FileKind kLandscapeFile = {"an earlier landscape", is_landscape};
constexpr detail::FileKind kCheckpointFile = {"a ketwarp checkpoint", is_checkpoint};

struct Output {
  std::string_view option;
  const detail::FileKind* kind;
  std::string_view ending = {};  // that its name must have
};

// Every option, of any command, that names a file to write.
constexpr std::array<Output, 6> kOutputs = {{{"--plot", &kSvgFile, ".svg"},
                                             {"--log", &kLogFile, ".csv"},
                                             {"--landscape", &kLandscapeFile, ".csv"},
                                             {"--save-circuit", &kSavedCircuitFile},
                                             {"--save-state", &detail::kNpyFile},
                                             {"--checkpoint", &kCheckpointFile}}};

// Where writing would lead, even through a link to a file that is yet to be made.
fs::path destination_of(fs::path path) {
  constexpr int kMostLinks = 40;
  std::error_code ignored;
  for (int links = 0; links < kMostLinks && fs::is_symlink(path, ignored); ++links)
    path = path.parent_path() / fs::read_symlink(path, ignored);
  return fs::weakly_canonical(fs::absolute(path, ignored), ignored);
}

bool is_stream(const std::string& path, int descriptor) {
  struct stat named = {};
  struct stat open = {};
  return stat(path.c_str(), &named) == 0 && fstat(descriptor, &open) == 0 && named.st_dev == open.st_dev &&
         named.st_ino == open.st_ino;
}

// Any other value may name an input, so none has to be declared as one. A file that a circuit includes is
// safe by its kind.
void refuse_other_uses(const Command& command, const Arguments& arguments, const std::string& option) {
  const std::string& path = arguments.text(option);
  const auto refuse_if = [&](bool is_same, std::string_view other) {
    if (is_same)
      refuse(fmt::format("{} and {} name the same file, '{}'; give {} another", option, other, path, option));
  };
  for (const OptionSpec& other : command.options) {
    if (other.name == option || other.value.empty()) continue;
    const bool is_output = std::ranges::count(kOutputs, other.name, &Output::option) != 0;
    for (const std::string& value : arguments.all(other.name)) {
      std::error_code ignored;
      refuse_if(fs::equivalent(value, path, ignored) ||
                    (is_output && destination_of(value) == destination_of(path)),
                other.name.starts_with("--") ? other.name : other.value);
    }
  }
  refuse_if(is_stream(path, STDIN_FILENO), "standard input");
  refuse_if(is_stream(path, STDOUT_FILENO), "standard output");
  refuse_if(is_stream(path, STDERR_FILENO), "standard error");
}

bool has_ending(std::string path, std::string_view ending) {
  std::ranges::transform(path, path.begin(), [](unsigned char c) { return std::tolower(c); });
  return path.ends_with(ending);
}

}  // namespace

void check_outputs(const Command& command, const Arguments& arguments) {
  for (const Output& output : kOutputs) {
    const std::string option(output.option);
    if (!arguments.has(option)) continue;
    const std::string& path = arguments.text(option);
    if (!has_ending(path, output.ending))
      refuse(fmt::format("{}: '{}' must end in {}", option, path, output.ending));
    detail::require_writable(path);
    refuse_other_uses(command, arguments, option);
    detail::require_replaceable(path, *output.kind);
  }
}

}  // namespace ketwarp::cli
