#include "cli/output_file.hpp"

#include "cli/job.hpp"
#include "linalg/runtime/atomic_file.hpp"

namespace ketwarp::cli {

void OutputFile::write(std::string_view text) const {
  if (!is_first_rank()) return;
  detail::AtomicFile file(path_);
  file.write(text);
  file.commit();
}

std::optional<OutputFile> output_file(const Arguments& arguments, const std::string& option) {
  if (!arguments.has(option)) return std::nullopt;
  return OutputFile(arguments.text(option));
}

}  // namespace ketwarp::cli
