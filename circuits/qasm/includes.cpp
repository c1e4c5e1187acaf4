#include "circuits/qasm/includes.hpp"

#include <algorithm>
#include <string>
#include <system_error>
#include <utility>

#include <fmt/core.h>

#include "circuits/limits.hpp"
#include "circuits/text/characters.hpp"

namespace ketwarp::detail {
namespace {

namespace fs = std::filesystem;

// With links followed, since one may lead anywhere.
bool lies_within(const fs::path& file, const fs::path& folder) {
  std::error_code ignored;
  const auto normal = [&](const fs::path& path) {
    return fs::weakly_canonical(fs::absolute(path.empty() ? "." : path, ignored), ignored);
  };
  const fs::path relative = normal(file).lexically_relative(normal(folder));
  return !relative.empty() && *relative.begin() != "..";
}

}  // namespace

IncludeStack::IncludeStack(SourceSet& sources, const ReadOptions& options)
    : sources_(&sources), options_(&options), open_files_{sources.name(0)} {}

int IncludeStack::open(std::string_view file, Position position) {
  const auto refuse = [&](std::string_view reason, ErrorKind kind) {
    sources_->fail(position, fmt::format("cannot include {}: {}", in_quotes(file), reason), kind);
  };
  if (!options_->allow_includes) refuse("includes are turned off", ErrorKind::invalid_input);
  const fs::path path = find(file, position);
  std::error_code ignored;
  if (std::ranges::any_of(open_files_,
                          [&](const fs::path& outer) { return fs::equivalent(outer, path, ignored); })) {
    refuse("it includes itself, in a cycle", ErrorKind::invalid_input);
  }
  if (open_files_.size() > kMaxIncludeDepth) {
    refuse(fmt::format("includes are nested more than {} deep", kMaxIncludeDepth), ErrorKind::unsupported);
  }
  std::string text;
  try {
    text = read_file(path);
  } catch (const Error& error) {
    sources_->fail(position, error.what());
  }
  bytes_read_ += text.size();
  if (sources_->size() > kMaxIncludedFiles || bytes_read_ > kMaxSourceBytes) {
    refuse(fmt::format("the circuit includes more than {} files, or more than 1 GiB", kMaxIncludedFiles),
           ErrorKind::unsupported);
  }
  open_files_.push_back(path);
  return sources_->add(path.string(), std::move(text));
}

// Messages quote the lines of an included file, so a circuit must not be able to name any file it likes.
fs::path IncludeStack::find(std::string_view file, Position position) const {
  std::vector<fs::path> folders = {open_files_.back().parent_path()};
  folders.insert(folders.end(), options_->include_paths.begin(), options_->include_paths.end());
  if (fs::path(file).is_absolute() || file.find('\0') != std::string_view::npos) folders.clear();
  bool may_exist = false;
  for (const fs::path& folder : folders) {
    fs::path path = (folder / file).lexically_normal();
    const auto holds_it = [&](const fs::path& allowed) { return lies_within(path, allowed); };
    if (!holds_it(open_files_.front().parent_path()) &&
        std::ranges::none_of(options_->include_paths, holds_it))
      continue;
    may_exist = true;
    std::error_code ignored;
    if (fs::is_regular_file(path, ignored)) return path;
  }
  sources_->fail(position,
                 fmt::format("cannot include {}: {} the circuit's folder or an include path", in_quotes(file),
                             may_exist         ? "there is no such file in"
                             : folders.empty() ? "its name must be relative to"
                                               : "it is not inside"));
}

}  // namespace ketwarp::detail
