/// What the simulator asks of the processes that share its work. <ketwarp/mpi.hpp> makes one; a front end or
/// a transport of its own needs the rest.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include <ketwarp/device.hpp>
#include <ketwarp/options.hpp>

namespace ketwarp {

// Every rank makes the same calls in the same order, from one thread at a time. A call takes any number of
// bytes, and returns with its work done.
class Communicator {
 public:
  virtual ~Communicator() = default;

  [[nodiscard]] virtual int rank() const = 0;
  [[nodiscard]] virtual int size() const = 0;
  // How many ranks, this one included, draw on the memory of `device`. Asks no other rank.
  [[nodiscard]] virtual int ranks_sharing(Device device) const = 0;

  // These two take host memory. `all` gets each rank's `mine`, which are equally long, in order of rank.
  virtual void all_gather(std::span<const std::byte> mine, std::span<std::byte> all) = 0;
  virtual void broadcast(std::span<std::byte> bytes, int root) = 0;

  // Trades `bytes` of the memory of `device` with `peer`, another rank, which names this one in its own
  // call. `received` is either `sent`, for a trade in place, or apart from it. Work queued on either must
  // have finished.
  virtual void exchange(int peer, Device device, const void* sent, void* received, std::size_t bytes) = 0;

  // A barrier, before going on from an error that perhaps only this rank met. A rank that `has_failed` gives
  // up after some seconds and gets false, since the others may be waiting for it elsewhere.
  [[nodiscard]] virtual bool all_arrive(bool has_failed) = 0;
};

namespace detail {

[[nodiscard]] inline int rank_count(const Options& options) {
  return options.communicator ? options.communicator->size() : 1;
}

// For work that this rank does by itself.
[[nodiscard]] inline Options alone(Options options) {
  options.communicator = nullptr;
  return options;
}

template <class T>
concept Plain = std::is_trivially_copyable_v<T>;

// One value from each rank, in order of rank.
template <Plain T>
[[nodiscard]] std::vector<T> gather_each(Communicator& ranks, const T& mine) {
  std::vector<T> all(static_cast<std::size_t>(ranks.size()));
  ranks.all_gather(std::as_bytes(std::span(&mine, 1)), std::as_writable_bytes(std::span(all)));
  return all;
}

// The ranks' lists, of any lengths, joined in order of rank.
template <Plain T>
[[nodiscard]] std::vector<T> concatenate(Communicator& ranks, std::span<const T> mine) {
  const std::vector<std::size_t> lengths = gather_each(ranks, mine.size());
  std::vector<T> all;
  for (int root = 0; root < ranks.size(); ++root) {
    const std::size_t start = all.size();
    if (root == ranks.rank()) all.insert(all.end(), mine.begin(), mine.end());
    all.resize(start + lengths[static_cast<std::size_t>(root)]);
    ranks.broadcast(std::as_writable_bytes(std::span(all).subspan(start)), root);
  }
  return all;
}

// Replaces each value by its sum over the ranks. Added in order of rank, so all get the same bits every time.
void sum_over(Communicator& ranks, std::span<double> values);
[[nodiscard]] double sum_over(Communicator& ranks, double value);

[[nodiscard]] bool on_any(Communicator& ranks, bool holds);

// Runs `work`, which must not communicate. If it throws on any rank, all throw the lowest such rank's error,
// so that none is left waiting. Unless it threw everywhere, the message names that rank.
void together(Communicator& ranks, const std::function<void()>& work);
// The same for work that only rank 0 does, such as on a file. Without `ranks` it just runs.
void on_first_rank(Communicator* ranks, const std::function<void()>& work);
// Then all get the text that it returns.
[[nodiscard]] std::string from_first_rank(Communicator* ranks, const std::function<std::string()>& work);

}  // namespace detail
}  // namespace ketwarp
