#include "mpi/mpi_communicator.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include <fmt/core.h>

#include <ketwarp/error.hpp>

#include "linalg/runtime/gpu.hpp"
#include "linalg/runtime/gpu_sharing.hpp"
#include "mpi/polling.hpp"

namespace ketwarp::detail {
namespace {

// One chunk travels while the next is copied out and the one before is copied in.
constexpr std::size_t kChunksInFlight = 2;

void copy_bytes(Device device, std::byte* destination, const std::byte* source, std::size_t bytes) {
  if (device.is_gpu()) {
    gpu_copy(device.index(), destination, source, bytes);
  } else {
    std::memcpy(destination, source, bytes);
  }
}

}  // namespace

void check_mpi(int status, const char* what) {
  if (status == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING + 1> reason{};
  int length = 0;
  MPI_Error_string(status, reason.data(), &length);
  throw Error(ErrorKind::device_fault, fmt::format("MPI failed while {}: {}", what, reason.data()));
}

MpiCommunicator::MpiCommunicator(MPI_Comm given, Transport transport) : transport_(transport) {
  check_mpi(MPI_Comm_dup(given, &handle_), "duplicating a communicator");
  MPI_Comm_set_errhandler(handle_, MPI_ERRORS_RETURN);
  check_mpi(MPI_Comm_dup(handle_, &arrivals_), "duplicating a communicator");
  MPI_Comm_rank(handle_, &rank_);
  MPI_Comm_size(handle_, &size_);
}

MpiCommunicator::~MpiCommunicator() {
  // Options may well outlive MPI_Finalize.
  int has_ended = 0;
  MPI_Finalized(&has_ended);
  if (has_ended != 0) return;
  MPI_Comm_free(&arrivals_);
  MPI_Comm_free(&handle_);
}

bool MpiCommunicator::all_arrive(bool has_failed) {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::seconds kPatienceAfterFailure(3);
  MPI_Request request = MPI_REQUEST_NULL;
  int status = MPI_Ibarrier(arrivals_, &request);
  const auto is_over = [&] {
    int is_done = 0;
    if (status == MPI_SUCCESS) status = MPI_Test(&request, &is_done, MPI_STATUS_IGNORE);
    return status != MPI_SUCCESS || is_done != 0;
  };
  return poll_until(has_failed ? Clock::now() + kPatienceAfterFailure : Clock::time_point::max(), is_over) &&
         status == MPI_SUCCESS;
}

int MpiCommunicator::ranks_sharing(Device device) const {
  return device.is_gpu() && neighbours_.gpu == device.index() ? neighbours_.on_gpu : neighbours_.on_node;
}

void MpiCommunicator::all_gather(std::span<const std::byte> mine, std::span<std::byte> all) {
  if (mine.empty()) return;
  if (mine.size() <= transport_.chunk_bytes && all.size() <= std::size_t{1} << 30) {
    const auto count = static_cast<int>(mine.size());
    return check_mpi(MPI_Allgather(mine.data(), count, MPI_BYTE, all.data(), count, MPI_BYTE, handle_),
                     "gathering results");
  }
  std::ranges::copy(mine, all.subspan(rank_ * mine.size()).begin());
  for (int root = 0; root < size_; ++root) broadcast(all.subspan(root * mine.size(), mine.size()), root);
}

void MpiCommunicator::broadcast(std::span<std::byte> bytes, int root) {
  for (std::size_t done = 0; done < bytes.size(); done += transport_.chunk_bytes) {
    const auto count = static_cast<int>(std::min(transport_.chunk_bytes, bytes.size() - done));
    check_mpi(MPI_Bcast(&bytes[done], count, MPI_BYTE, root, handle_), "broadcasting");
  }
}

std::byte* MpiCommunicator::staging(Device device, bool on_host) {
  const std::size_t bytes = 2 * kChunksInFlight * transport_.chunk_bytes;
  if (device.is_gpu() && on_host) {
    if (!pinned_) pinned_ = allocate_pinned(device.index(), bytes);
    return static_cast<std::byte*>(pinned_.get());
  }
  if (staging_.data() == nullptr || staging_.device() != device) staging_ = Buffer(device, bytes);
  return static_cast<std::byte*>(staging_.data());
}

void MpiCommunicator::exchange(int peer, Device device, const void* sent, void* received, std::size_t bytes) {
  const auto work = [&] {
    exchange_chunks(peer, device, static_cast<const std::byte*>(sent), static_cast<std::byte*>(received),
                    bytes);
  };
  device.is_gpu() ? with_current_gpu(device.index(), work) : work();
}

void MpiCommunicator::exchange_chunks(int peer, Device device, const std::byte* sent, std::byte* received,
                                      std::size_t bytes) {
  const bool through_host =
      !(device.is_gpu() ? transport_.takes_device_memory : transport_.takes_host_memory);
  const bool stages_sent = through_host || sent == received;
  std::byte* const slots = stages_sent ? staging(device, through_host) : nullptr;
  const std::size_t chunk = transport_.chunk_bytes;
  const auto length = [&](std::size_t k) { return std::min(chunk, bytes - (k * chunk)); };
  const auto outbox = [&](std::size_t k) { return slots + (k % kChunksInFlight * chunk); };
  const auto inbox = [&](std::size_t k) { return outbox(k) + (kChunksInFlight * chunk); };

  const char* what = "exchanging amplitudes";
  std::array<std::array<MPI_Request, 2>, kChunksInFlight> requests{};
  const auto begin = [&](std::size_t k) {
    const std::byte* from = sent + (k * chunk);
    if (stages_sent) {
      copy_bytes(device, outbox(k), from, length(k));
      from = outbox(k);
    }
    std::byte* const to = through_host ? inbox(k) : received + (k * chunk);
    const auto count = static_cast<int>(length(k));
    auto& [receiving, sending] = requests[k % kChunksInFlight];
    check_mpi(MPI_Irecv(to, count, MPI_BYTE, peer, 0, handle_, &receiving), what);
    check_mpi(MPI_Isend(from, count, MPI_BYTE, peer, 0, handle_, &sending), what);
  };
  const auto finish = [&](std::size_t k) {
    for (MPI_Request& request : requests[k % kChunksInFlight])
      check_mpi(MPI_Wait(&request, MPI_STATUS_IGNORE), what);
    if (through_host) copy_bytes(device, received + (k * chunk), inbox(k), length(k));
  };

  const std::size_t chunks = (bytes + chunk - 1) / chunk;
  for (std::size_t k = 0; k <= chunks; ++k) {
    if (k < chunks) begin(k);
    if (k > 0) finish(k - 1);
  }
}

}  // namespace ketwarp::detail
