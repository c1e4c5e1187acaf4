#pragma once

#include <mpi.h>

#include <memory>
#include <optional>

#include <ketwarp/communicator.hpp>

#include "linalg/runtime/memory.hpp"

namespace ketwarp::detail {

// Throws ErrorKind::device_fault unless `status` is success. `what` names the attempt.
void check_mpi(int status, const char* what);

// How bytes travel. All ranks must have the same `chunk_bytes`.
struct Transport {
  // Far below MPI's 32-bit counts, and enough to hide a link's latency.
  std::size_t chunk_bytes = std::size_t{8} << 20;
  // Memory that MPI cannot be handed goes through host buffers. Tests say that of the host's too, and so take
  // a GPU's path without one.
  bool takes_device_memory = false;
  bool takes_host_memory = true;
};

// How many ranks draw on this one's node, and on the GPU that it was given.
struct Neighbours {
  int on_node = 1;
  int on_gpu = 1;
  std::optional<int> gpu = {};
};

class MpiCommunicator final : public Communicator {
 public:
  // Keeps a duplicate of `given`, on which errors are returned.
  explicit MpiCommunicator(MPI_Comm given, Transport transport = {});
  MpiCommunicator(const MpiCommunicator&) = delete;
  MpiCommunicator& operator=(const MpiCommunicator&) = delete;
  ~MpiCommunicator() override;

  [[nodiscard]] MPI_Comm handle() const { return handle_; }
  void set_neighbours(const Neighbours& neighbours) { neighbours_ = neighbours; }

  [[nodiscard]] int rank() const override { return rank_; }
  [[nodiscard]] int size() const override { return size_; }
  [[nodiscard]] int ranks_sharing(Device device) const override;

  void all_gather(std::span<const std::byte> mine, std::span<std::byte> all) override;
  void broadcast(std::span<std::byte> bytes, int root) override;
  void exchange(int peer, Device device, const void* sent, void* received, std::size_t bytes) override;
  [[nodiscard]] bool all_arrive(bool has_failed) override;

 private:
  // Room for two chunks each way: on `device`, or `on_host` and pinned if `device` is a GPU.
  [[nodiscard]] std::byte* staging(Device device, bool on_host);
  void exchange_chunks(int peer, Device device, const std::byte* sent, std::byte* received,
                       std::size_t bytes);

  MPI_Comm handle_ = MPI_COMM_NULL;
  // Apart, since after a failure the other ranks may be in any collective call on the first.
  MPI_Comm arrivals_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 1;
  Transport transport_;
  Neighbours neighbours_;
  Buffer staging_;
  std::shared_ptr<void> pinned_;
};

}  // namespace ketwarp::detail
