#include "mpi/session.hpp"

#include <chrono>
#include <cstdlib>
#include <thread>

#include <ketwarp/error.hpp>
#include <ketwarp/mpi.hpp>

#include "mpi/mpi_communicator.hpp"
#include "mpi/polling.hpp"

namespace ketwarp::detail {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr auto kTimeForClaims = 300ms;
constexpr auto kPatienceWithClaimant = 20s;
// The launcher forwards output by another way than the abort, whose report would overtake it.
constexpr auto kTimeForOutput = 300ms;
constexpr int kClaimTag = 1;

}  // namespace

MpiSession::MpiSession() {
  int granted = 0;
  check_mpi(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &granted), "starting");
  if (granted < MPI_THREAD_FUNNELED)
    throw Error(ErrorKind::unsupported, "this MPI library allows no threads in its processes");
  world_ = std::make_unique<MpiCommunicator>(MPI_COMM_WORLD);
  endings_ = std::make_unique<MpiCommunicator>(MPI_COMM_WORLD);
}

MpiSession::~MpiSession() {
  world_.reset();
  endings_.reset();
  MPI_Finalize();
}

Communicator& MpiSession::world() const { return *world_; }
Communicator& MpiSession::endings() const { return *endings_; }
Options MpiSession::with_all_ranks(Options options) { return with_ranks(MPI_COMM_WORLD, std::move(options)); }

// The first to claim it wins, and of claims that cross, the lowest rank's.
void MpiSession::claim_last_word(int status) {
  MPI_Comm handle = endings_->handle();
  const auto has_claimed = [handle](int rank) {
    int found = 0;
    MPI_Iprobe(rank, kClaimTag, handle, &found, MPI_STATUS_IGNORE);
    return found != 0;
  };
  const auto lower_has_claimed = [&] {
    for (int rank = 0; rank < endings_->rank(); ++rank) {
      if (has_claimed(rank)) return true;
    }
    return false;
  };
  if (!has_claimed(MPI_ANY_SOURCE)) {
    std::vector<MPI_Request> claims(static_cast<std::size_t>(endings_->size()), MPI_REQUEST_NULL);
    for (int rank = 0; rank < endings_->size(); ++rank) {
      if (rank != endings_->rank()) MPI_Isend(nullptr, 0, MPI_BYTE, rank, kClaimTag, handle, &claims[rank]);
    }
    if (!poll_until(Clock::now() + kTimeForClaims, lower_has_claimed)) return;
  }
  std::this_thread::sleep_for(kPatienceWithClaimant);
  abort(status);
}

void MpiSession::abort(int status) {
  std::this_thread::sleep_for(kTimeForOutput);
  MPI_Abort(MPI_COMM_WORLD, status);
  std::_Exit(status);
}

}  // namespace ketwarp::detail
