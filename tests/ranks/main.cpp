#include <cstdio>
#include <utility>

#include <gtest/gtest.h>

#include <ketwarp/mpi.hpp>

#include "tests/ranks/world.hpp"

namespace ketwarp::test {
namespace {

// For all ranks but the first.
class FailurePrinter : public testing::EmptyTestEventListener {
 public:
  explicit FailurePrinter(int rank) : rank_(rank) {}

  void OnTestPartResult(const testing::TestPartResult& result) override {
    if (!result.failed()) return;
    std::fprintf(stderr, "rank %d: %s:%d: %s\n", rank_,
                 result.file_name() != nullptr ? result.file_name() : "", result.line_number(),
                 result.summary());
  }

 private:
  int rank_;
};

}  // namespace

// Its helpers are linked in, and its tests are not.
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(OnEveryEngine);

Options on_ranks(Options options) { return with_ranks(MPI_COMM_WORLD, std::move(options)); }

}  // namespace ketwarp::test

int main(int argc, char** argv) {
  int granted = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &granted);
  testing::InitGoogleTest(&argc, argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank != 0) {
    testing::TestEventListeners& listeners = testing::UnitTest::GetInstance()->listeners();
    delete listeners.Release(listeners.default_result_printer());
    listeners.Append(new ketwarp::test::FailurePrinter(rank));
  }
  const int status = RUN_ALL_TESTS();
  MPI_Finalize();
  return status;
}
