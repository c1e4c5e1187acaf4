#pragma once

#include <filesystem>

namespace ketwarp::detail {

// Keeps other runs away from a checkpoint. Saving replaces the checkpoint's file, so the lock is on a hidden
// one beside it. The system frees the lock however the process ends.
class CheckpointClaim {
 public:
  // Throws if another run holds it.
  explicit CheckpointClaim(const std::filesystem::path& checkpoint);
  CheckpointClaim(const CheckpointClaim&) = delete;
  CheckpointClaim& operator=(const CheckpointClaim&) = delete;
  ~CheckpointClaim();

  // False on a file system that has no locks.
  [[nodiscard]] bool is_exclusive() const { return is_exclusive_; }

 private:
  std::filesystem::path path_;
  int descriptor_ = -1;
  bool is_exclusive_ = false;
};

}  // namespace ketwarp::detail
