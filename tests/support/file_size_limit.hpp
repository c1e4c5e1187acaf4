#pragma once

#include <sys/resource.h>

#include <csignal>

namespace ketwarp::test {

// Stands for a full disk while it lives, and for good in the programs that start meanwhile.
class FileSizeLimit {
 public:
  explicit FileSizeLimit(rlim_t bytes) : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    getrlimit(RLIMIT_FSIZE, &usual_);
    const rlimit full = {bytes, usual_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &full);
  }
  FileSizeLimit(const FileSizeLimit&) = delete;
  FileSizeLimit& operator=(const FileSizeLimit&) = delete;
  ~FileSizeLimit() {
    setrlimit(RLIMIT_FSIZE, &usual_);
    std::signal(SIGXFSZ, handler_);
  }

 private:
  void (*handler_)(int);
  rlimit usual_ = {};
};

}  // namespace ketwarp::test
