#include "cli/output_file.hpp"

#include <filesystem>
#include <utility>

#include <fmt/core.h>

#include "cli/job.hpp"
#include "linalg/atomic_file.hpp"

namespace ketwarp::cli {

OutputFile::OutputFile(std::string path) : path_(std::move(path)) {
  detail::on_first_rank(job_ranks(), [this] { detail::require_writable(path_); });
}

void OutputFile::write(std::string_view text) const {
  if (!is_first_rank()) return;
  detail::AtomicFile file(path_);
  file.write(text);
  file.commit();
}

void refuse_same_file(const Arguments& arguments, const std::string& output,
                      std::initializer_list<const char*> others) {
  if (!arguments.has(output)) return;
  const auto file_at = [](const std::string& path) {
    std::error_code ignored;
    return std::filesystem::weakly_canonical(std::filesystem::path(".") / path, ignored);
  };
  for (const char* other : others) {
    for (const std::string& path : arguments.all(other)) {
      if (file_at(path) == file_at(arguments.text(output)))
        refuse(fmt::format("{} and {} name the same file", output, other));
    }
  }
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
