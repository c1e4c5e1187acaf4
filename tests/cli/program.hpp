// Runs the ketwarp program that lies beside the test program, as a shell would.
#pragma once

#include <sys/types.h>

#include <ostream>
#include <string>
#include <vector>

#include "tests/support/scratch_folder.hpp"

namespace ketwarp::test {

using Words = std::vector<std::string>;

struct Outcome {
  int status = 0;  // Negative if a signal ended the program.
  std::string out;
  std::string err;

  friend std::ostream& operator<<(std::ostream& stream, const Outcome& outcome) {
    return stream << "exit " << outcome.status << "\n" << outcome.out << outcome.err;
  }
};

// Open file descriptors to use as standard output and standard error; what is left at -1 is captured.
struct Redirection {
  int out = -1;
  int err = -1;
};

class Process {
 public:
  explicit Process(Words arguments, const std::string& input = "", Redirection redirection = {});
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  void interrupt() const;
  Outcome wait();

 private:
  ScratchFolder folder_;
  pid_t id_ = 0;
};

inline Outcome run_ketwarp(const Words& arguments, const std::string& input = "") {
  return Process(arguments, input).wait();
}

}  // namespace ketwarp::test
