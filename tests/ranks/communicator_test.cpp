#include <algorithm>
#include <cstdint>
#include <numeric>
#include <thread>
#include <vector>

#include <gtest/gtest.h>

#include <ketwarp/mpi.hpp>

#include "linalg/runtime/gpu.hpp"
#include "mpi/mpi_communicator.hpp"
#include "tests/ranks/world.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/gpu.hpp"

namespace ketwarp::test {
namespace {

using namespace detail;
using Bytes = std::vector<std::uint8_t>;

constexpr std::size_t kChunk = 1000;

// No two ranks, and no two chunks, have the same.
Bytes pattern(int rank, std::size_t size) {
  Bytes bytes(size);
  for (std::size_t i = 0; i < size; ++i)
    bytes[i] = static_cast<std::uint8_t>((i % 251) + (i / 251) + (rank * 37));
  return bytes;
}

void copy(Device device, void* to, const void* from, std::size_t size) {
  if (device.is_gpu()) return gpu_copy(device.index(), to, from, size);
  std::copy_n(static_cast<const std::uint8_t*>(from), size, static_cast<std::uint8_t*>(to));
}

// The byte after the last must stay as it was.
void expect_exchange(MpiCommunicator& ranks, int peer, Device device, std::size_t size, bool in_place) {
  const Bytes own = pattern(ranks.rank(), size + 1);
  const Buffer sent(device, size + 1);
  const Buffer apart(device, size + 1);
  const Buffer& received = in_place ? sent : apart;
  copy(device, sent.data(), own.data(), size + 1);
  copy(device, apart.data(), own.data(), size + 1);
  ranks.exchange(peer, device, sent.data(), received.data(), size);
  Bytes expected = pattern(peer, size);
  expected.push_back(own.back());
  Bytes found(size + 1);
  copy(device, found.data(), received.data(), size + 1);
  EXPECT_TRUE(found == expected) << size << " bytes, with rank " << peer << (in_place ? ", in place" : "");
}

void expect_exchanges(const Transport& transport, Device device) {
  MpiCommunicator ranks(MPI_COMM_WORLD, transport);
  const std::size_t chunk = transport.chunk_bytes;
  // Each round pairs those whose ranks have the same sum, so all pairs meet.
  for (int sum = 0; sum < ranks.size(); ++sum) {
    const int peer = (sum + ranks.size() - ranks.rank()) % ranks.size();
    if (peer == ranks.rank()) continue;
    for (const std::size_t size : {std::size_t{0}, std::size_t{1}, chunk, chunk + 1, (5 * chunk) - 1}) {
      for (const bool in_place : {false, true}) expect_exchange(ranks, peer, device, size, in_place);
      expect_exchange(ranks, peer, device, size, ranks.rank() < peer);
    }
  }
}

TEST(Exchange, TradesHostMemoryInChunks) { expect_exchanges({.chunk_bytes = kChunk}, Device::cpu()); }

TEST(Exchange, TradesThroughBuffersWhatMpiCannotTake) {
  expect_exchanges({.chunk_bytes = kChunk, .takes_host_memory = false}, Device::cpu());
}

TEST(Exchange, TradesChunksTooLargeToBeSentAtOnce) {
  for (const bool direct : {true, false})
    expect_exchanges({.chunk_bytes = 1 << 18, .takes_host_memory = direct}, Device::cpu());
}

TEST(Exchange, TradesTheMemoryOfAGpu) {
  KETWARP_NEEDS_GPU();
  expect_exchanges({.chunk_bytes = 1 << 18}, Device::gpu(on_ranks({.backend = Backend::gpu}).device));
}

TEST(Collectives, GatherListsOfAnyLengths) {
  MpiCommunicator ranks(MPI_COMM_WORLD, {.chunk_bytes = kChunk});
  const auto joined = [&](const auto& length_of) {
    Bytes all;
    for (int rank = 0; rank < ranks.size(); ++rank)
      std::ranges::copy(pattern(rank, length_of(rank)), std::back_inserter(all));
    return all;
  };
  const auto uneven = [](int rank) { return rank * (kChunk + 7); };
  EXPECT_EQ(concatenate<std::uint8_t>(ranks, pattern(ranks.rank(), uneven(ranks.rank()))), joined(uneven));
  for (const std::size_t size : {kChunk, (2 * kChunk) + 1}) {
    const Bytes own = pattern(ranks.rank(), size);
    Bytes all(size * ranks.size());
    ranks.all_gather(std::as_bytes(std::span(own)), std::as_writable_bytes(std::span(all)));
    EXPECT_EQ(all, joined([size](int) { return size; }));
  }
}

TEST(Collectives, AddInOrderOfRank) {
  MpiCommunicator ranks(MPI_COMM_WORLD);
  // Each 1 is lost to rounding, unless two of them are added first.
  EXPECT_EQ(sum_over(ranks, ranks.rank() == 0 ? 0x1p53 : 1), 0x1p53);
  std::vector<double> values(600'000);
  std::iota(values.begin(), values.end(), 0.0);
  std::vector<double> expected = values;
  for (double& value : expected) value *= ranks.size();
  sum_over(ranks, values);
  EXPECT_TRUE(values == expected);
}

TEST(Collectives, GiveAllTheErrorOfOne) {
  MpiCommunicator ranks(MPI_COMM_WORLD);
  const int last = ranks.size() - 1;
  const auto fail_on_last = [&] {
    together(ranks, [&] {
      if (ranks.rank() == last) throw Error(ErrorKind::out_of_memory, "no room");
    });
    return 0;
  };
  EXPECT_TRUE(
      fails_with(ErrorKind::out_of_memory, "rank " + std::to_string(last) + ": no room", fail_on_last));
  EXPECT_TRUE(fails_with(ErrorKind::invalid_input, "no file", [&] {
    return from_first_rank(&ranks, []() -> std::string { throw Error(ErrorKind::invalid_input, "no file"); });
  }));
  EXPECT_EQ(from_first_rank(&ranks, [&] { return "of rank " + std::to_string(ranks.rank()); }), "of rank 0");
}

TEST(WithRanks, KeepsToTheCallersCommunicator) {
  const Options world = on_ranks({.backend = Backend::cpu});
  const int rank = world.communicator->rank();
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half);
  const Options options = with_ranks(half, {.backend = Backend::cpu, .threads = 3});
  MPI_Comm_free(&half);
  std::vector<int> expected;
  for (int other = rank % 2; other < rank_count(world); other += 2) expected.push_back(other);
  EXPECT_EQ(gather_each(*options.communicator, rank), expected);
  EXPECT_EQ(options.threads, 3);
  EXPECT_TRUE(
      fails_with(ErrorKind::invalid_input, "intracommunicator", [] { return with_ranks(MPI_COMM_NULL); }));
}

TEST(WithRanks, SharesOutOneNode) {
  const Options options = on_ranks({.backend = Backend::cpu});
  const int ranks = rank_count(options);
  if (options.communicator->ranks_sharing(Device::cpu()) != ranks) GTEST_SKIP() << "there are several nodes";
  if (std::getenv("OMP_NUM_THREADS") != nullptr) GTEST_SKIP() << "OMP_NUM_THREADS decides";
  EXPECT_GE(options.threads, 1);
  EXPECT_LE(options.threads * ranks, std::max<int>(ranks, std::thread::hardware_concurrency()));
}

TEST(WithRanks, DealsOutTheGpus) {
  KETWARP_NEEDS_GPU();
  const Options options = on_ranks({.backend = Backend::gpu});
  Communicator& ranks = *options.communicator;
  if (ranks.ranks_sharing(Device::cpu()) != ranks.size()) GTEST_SKIP() << "there are several nodes";
  EXPECT_EQ(options.device, ranks.rank() % gpu_count());
  EXPECT_EQ(ranks.ranks_sharing(Device::gpu(options.device)),
            std::ranges::count(gather_each(ranks, options.device), options.device));
}

}  // namespace
}  // namespace ketwarp::test
