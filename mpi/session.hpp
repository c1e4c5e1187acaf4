// MPI from start to end, for a program that owns it. Needs no mpi.h.
#pragma once

#include <memory>

#include <ketwarp/communicator.hpp>

namespace ketwarp::detail {

class MpiCommunicator;

class MpiSession {
 public:
  MpiSession();
  MpiSession(const MpiSession&) = delete;
  MpiSession& operator=(const MpiSession&) = delete;
  ~MpiSession();

  // For the program's own small agreements.
  [[nodiscard]] Communicator& world() const;
  // For the end of the job: a rank that failed may have left messages unread on the others.
  [[nodiscard]] Communicator& endings() const;
  [[nodiscard]] static Options with_all_ranks(Options options);

  // Of the ranks that gave up, returns on just one, which is then to speak and abort. The others wait for
  // that.
  void claim_last_word(int status);
  [[noreturn]] static void abort(int status);

 private:
  std::unique_ptr<MpiCommunicator> world_;
  std::unique_ptr<MpiCommunicator> endings_;
};

}  // namespace ketwarp::detail
