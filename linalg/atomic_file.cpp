#include "linalg/atomic_file.hpp"

#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdint>
#include <system_error>
#include <utility>

#include <fmt/core.h>

#include <ketwarp/error.hpp>

namespace ketwarp::detail {
namespace {

namespace fs = std::filesystem;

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

}  // namespace

void fail_to_write(const fs::path& path) {
  const int code = errno;
  const bool is_full = code == ENOSPC || code == EDQUOT || code == EFBIG;
  fail(path, std::generic_category().message(code),
       is_full ? ErrorKind::out_of_memory : ErrorKind::invalid_input);
}

void require_writable(const fs::path& path) { static_cast<void>(writable_target(path)); }

AtomicFile::AtomicFile(fs::path path) : given_(std::move(path)), target_(writable_target(given_)) {
  static std::atomic<std::uint64_t> serial = 0;
  do {
    // Only a rename within one file system is atomic.
    partial_ = target_.parent_path() / fmt::format(".ketwarp-{}-{}.part", getpid(), serial++);
    file_.reset(std::fopen(partial_.c_str(), "wbxe"));
  } while (!file_ && errno == EEXIST);
  if (!file_) fail_to_write(given_);
  // A private file stays private.
  std::error_code error;
  const fs::file_status replaced = fs::status(target_, error);
  if (!error) fs::permissions(partial_, replaced.permissions(), error);
}

AtomicFile::~AtomicFile() {
  std::error_code ignored;
  if (!is_committed_) fs::remove(partial_, ignored);
}

void AtomicFile::write(const void* source, std::size_t bytes) {
  if (bytes > 0 && std::fwrite(source, 1, bytes, file_.get()) != bytes) fail_to_write(given_);
}

void AtomicFile::commit() {
  if (std::fflush(file_.get()) != 0 || fsync(fileno(file_.get())) != 0 || std::fclose(file_.release()) != 0 ||
      std::rename(partial_.c_str(), target_.c_str()) != 0) {
    fail_to_write(given_);
  }
  is_committed_ = true;
}

}  // namespace ketwarp::detail
