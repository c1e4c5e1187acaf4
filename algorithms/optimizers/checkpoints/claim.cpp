#include "algorithms/optimizers/checkpoints/claim.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include <fmt/core.h>

#include <ketwarp/error.hpp>

#include "linalg/runtime/atomic_file.hpp"

namespace ketwarp::detail {
namespace {

bool is_at(int descriptor, const std::filesystem::path& path) {
  struct stat opened = {};
  struct stat named = {};
  return fstat(descriptor, &opened) == 0 && stat(path.c_str(), &named) == 0 && opened.st_ino == named.st_ino;
}

}  // namespace

CheckpointClaim::CheckpointClaim(const std::filesystem::path& checkpoint) {
  require_writable(checkpoint);
  const std::filesystem::path target =
      std::filesystem::weakly_canonical(std::filesystem::absolute(checkpoint));
  path_ = target.parent_path() / fmt::format(".{}.lock", target.filename().string());
  for (;;) {
    descriptor_ = open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor_ < 0) fail_to_write(path_);
    is_exclusive_ = flock(descriptor_, LOCK_EX | LOCK_NB) == 0;
    const bool is_taken = !is_exclusive_ && errno == EWOULDBLOCK;
    // The last holder may have removed the file that was opened here.
    if (!is_taken && is_at(descriptor_, path_)) return;
    close(descriptor_);
    if (is_taken) {
      throw Error(ErrorKind::invalid_input,
                  fmt::format("the checkpoint '{}' is in use by another run; give each run its own",
                              checkpoint.string()));
    }
  }
}

CheckpointClaim::~CheckpointClaim() {
  unlink(path_.c_str());
  close(descriptor_);
}

}  // namespace ketwarp::detail
