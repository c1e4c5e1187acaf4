#include "linalg/runtime/atomic_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <climits>
#include <cstdint>
#include <string>
#include <system_error>
#include <utility>

#include <fmt/core.h>

#include <ketwarp/error.hpp>

namespace ketwarp::detail {
namespace {

namespace fs = std::filesystem;

// The name of one unfinished file, where a signal handler may read it.
enum class Note : std::uint8_t { free, claimed, written };
std::atomic<Note> note = Note::free;
std::array<char, PATH_MAX> noted_name;

bool take_note(const std::string& name) {
  Note expected = Note::free;
  if (!note.compare_exchange_strong(expected, Note::claimed)) return false;
  noted_name[name.copy(noted_name.data(), noted_name.size() - 1)] = '\0';
  note = Note::written;
  return true;
}

[[noreturn]] void fail(const fs::path& path, std::string_view reason,
                       ErrorKind kind = ErrorKind::invalid_input) {
  throw Error(kind, fmt::format("cannot write '{}': {}", path.string(), reason));
}

// With links followed.
fs::path writable_target(const fs::path& path) {
  std::error_code error;
  fs::path target = fs::absolute(path, error);
  if (!error) target = fs::weakly_canonical(target, error);
  if (error) fail(path, error.message());
  if (fs::exists(target, error)) {
    if (!fs::is_regular_file(target, error)) fail(path, "it is not a regular file");
    if (access(target.c_str(), W_OK) != 0) fail_to_write(path);
  }
  if (access((target.parent_path() / ".").c_str(), W_OK | X_OK) != 0) fail_to_write(path);
  return target;
}

std::string link_to(std::FILE* file) { return fmt::format("/proc/self/fd/{}", fileno(file)); }

// Such a file vanishes however the process ends. Null on file systems that have none, such as NFS.
OpenFile open_unnamed(const fs::path& folder) {
  const int descriptor = open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
  if (descriptor < 0) return nullptr;
  OpenFile file(fdopen(descriptor, "wb"));
  if (!file) close(descriptor);
  if (file && access(link_to(file.get()).c_str(), F_OK) != 0) file.reset();
  return file;
}

// A free name that `create` succeeded with, beside the target: only a rename within one file system is
// atomic.
template <class Create>
fs::path claim_name(const fs::path& target, const fs::path& given, const Create& create) {
  static std::atomic<std::uint64_t> serial = 0;
  for (;;) {
    fs::path name = target.parent_path() / fmt::format(".ketwarp-{}-{}.part", getpid(), serial++);
    if (create(name.c_str())) return name;
    if (errno != EEXIST) fail_to_write(given);
  }
}

}  // namespace

void fail_to_write(const fs::path& path) {
  const int code = errno;
  const bool is_full = code == ENOSPC || code == EDQUOT || code == EFBIG;
  fail(path, std::generic_category().message(code),
       is_full ? ErrorKind::out_of_memory : ErrorKind::invalid_input);
}

void require_writable(const fs::path& path) { static_cast<void>(writable_target(path)); }

void require_replaceable(const fs::path& path, const FileKind& kind) {
  const OpenFile old(std::fopen(writable_target(path).c_str(), "rbe"));
  if (!old && errno == ENOENT) return;
  if (!old) fail_to_write(path);
  std::array<char, 4096> start{};
  const std::size_t length = std::fread(start.data(), 1, start.size(), old.get());
  if (std::ferror(old.get()) != 0) fail_to_write(path);
  if (length == 0 || kind.recognises({start.data(), length})) return;
  fail(path, fmt::format("it exists and is not {}; choose another name, or remove it first", kind.name));
}

void remove_unfinished_file() noexcept {
  if (note == Note::written) unlink(noted_name.data());
}

AtomicFile::AtomicFile(fs::path path)
    : given_(std::move(path)), target_(writable_target(given_)), file_(open_unnamed(target_.parent_path())) {
  if (!file_) {
    partial_ = claim_name(target_, given_, [this](const char* name) {
      file_.reset(std::fopen(name, "wbxe"));
      return file_ != nullptr;
    });
    is_noted_ = take_note(partial_.native());
  }
  // A private file stays private.
  struct stat replaced = {};
  if (stat(target_.c_str(), &replaced) == 0) fchmod(fileno(file_.get()), replaced.st_mode & ALLPERMS);
}

AtomicFile::~AtomicFile() {
  if (!is_committed_ && !partial_.empty()) unlink(partial_.c_str());
  if (is_noted_) note = Note::free;
}

void AtomicFile::write(const void* source, std::size_t bytes) {
  if (bytes > 0 && std::fwrite(source, 1, bytes, file_.get()) != bytes) fail_to_write(given_);
}

void AtomicFile::commit() {
  if (std::fflush(file_.get()) != 0 || fsync(fileno(file_.get())) != 0) fail_to_write(given_);
  if (partial_.empty()) {
    // A link cannot replace a file, so it takes a rename too.
    partial_ = claim_name(target_, given_, [source = link_to(file_.get())](const char* name) {
      return linkat(AT_FDCWD, source.c_str(), AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0;
    });
  }
  if (std::fclose(file_.release()) != 0 || std::rename(partial_.c_str(), target_.c_str()) != 0) {
    fail_to_write(given_);
  }
  is_committed_ = true;
}

}  // namespace ketwarp::detail
