#include "circuits/formats/qasm/includes.hpp"

#include <algorithm>
#include <string>
#include <system_error>
#include <utility>

#include <fmt/core.h>

#include "circuits/text/characters.hpp"
#include "circuits/text/limits.hpp"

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

bool is_relative(std::string_view file) {
  return !fs::path(file).is_absolute() && file.find('\0') == std::string_view::npos;
}

bool is_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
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

bool IncludeStack::can_open(std::string_view file) const {
  return options_->allow_includes && std::ranges::any_of(allowed_paths(file), is_file);
}

// Messages quote the lines of an included file, so a circuit must not be able to name any file it likes.
std::vector<fs::path> IncludeStack::allowed_paths(std::string_view file) const {
  if (!is_relative(file)) return {};
  std::vector<fs::path> paths = {open_files_.back().parent_path()};
  paths.insert(paths.end(), options_->include_paths.begin(), options_->include_paths.end());
  for (fs::path& path : paths) path = (path / file).lexically_normal();
  std::erase_if(paths, [&](const fs::path& path) {
    const auto holds_it = [&](const fs::path& allowed) { return lies_within(path, allowed); };
    return !holds_it(open_files_.front().parent_path()) &&
           std::ranges::none_of(options_->include_paths, holds_it);
  });
  return paths;
}

fs::path IncludeStack::find(std::string_view file, Position position) const {
  const std::vector<fs::path> paths = allowed_paths(file);
  if (const auto found = std::ranges::find_if(paths, is_file); found != paths.end()) return *found;
  sources_->fail(position,
                 fmt::format("cannot include {}: {} the circuit's folder or an include path", in_quotes(file),
                             !paths.empty()      ? "there is no such file in"
                             : is_relative(file) ? "it is not inside"
                                                 : "its name must be relative to"));
}

}  // namespace ketwarp::detail
