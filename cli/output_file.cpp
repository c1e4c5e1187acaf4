#include "cli/output_file.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <random>
#include <system_error>
#include <utility>

#include <fmt/core.h>

namespace ketwarp::cli {
namespace {

// Returns the errno of the first step that failed, or 0.
int write_and_close(std::FILE* file, std::string_view text) {
  const bool written =
      std::fwrite(text.data(), 1, text.size(), file) == text.size() && std::fflush(file) == 0;
  const int error = written ? 0 : errno;
  return std::fclose(file) != 0 && written ? errno : error;
}

}  // namespace

OutputFile::OutputFile(std::string path) : given_path_(std::move(path)) {
  const auto refuse_because = [this](std::string_view reason) {
    refuse(fmt::format("cannot write '{}': {}", given_path_, reason));
  };
  std::error_code error;
  target_ = std::filesystem::weakly_canonical(std::filesystem::current_path() / given_path_, error);
  if (error) refuse_because(error.message());
  if (std::filesystem::exists(target_, error)) {
    if (!std::filesystem::is_regular_file(target_, error)) refuse_because("it is not a regular file");
    if (access(target_.c_str(), W_OK) != 0) refuse_because(std::strerror(errno));
  }
  if (access((target_.parent_path() / ".").c_str(), W_OK | X_OK) != 0) refuse_because(std::strerror(errno));
}

void OutputFile::write(std::string_view text) const {
  // Beside the target, because only a rename within one file system is atomic.
  const std::filesystem::path draft =
      target_.parent_path() / fmt::format(".ketwarp-{:08x}", std::random_device()());
  std::FILE* file = std::fopen(draft.c_str(), "wbx");
  int error = file == nullptr ? errno : write_and_close(file, text);
  if (error == 0 && std::rename(draft.c_str(), target_.c_str()) != 0) error = errno;
  if (error == 0) return;
  if (file != nullptr) std::remove(draft.c_str());
  throw std::system_error(error, std::generic_category(), fmt::format("cannot write '{}'", given_path_));
}

std::optional<OutputFile> plot_file(const Arguments& arguments) {
  if (!arguments.has("--plot")) return std::nullopt;
  const std::string& path = arguments.text("--plot");
  // This also saves an input file that was put after --plot by mistake.
  if (!path.ends_with(".svg") && !path.ends_with(".SVG")) {
    refuse(fmt::format("--plot writes SVG, so '{}' must end in .svg", path));
  }
  return OutputFile(path);
}

}  // namespace ketwarp::cli
