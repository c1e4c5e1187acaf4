#include "kernels/compiler/binary_cache.hpp"

#include <unistd.h>

#include <chrono>
#include <fstream>
#include <random>
#include <string>
#include <thread>

#include <gtest/gtest.h>

#include "tests/support/file_size_limit.hpp"

namespace ketwarp::detail {
namespace {

namespace fs = std::filesystem;

class Cache : public testing::Test {
 protected:
  void TearDown() override { fs::remove_all(folder_); }

  [[nodiscard]] std::vector<fs::path> files() const { return {fs::directory_iterator(folder_), {}}; }

  fs::path folder_ =
      fs::path(testing::TempDir()) / ("ketwarp-cache-" + std::to_string(std::random_device()()));
  std::vector<char> binary_ = std::vector<char>(1000, 'b');
};

TEST_F(Cache, FindsWhatWasStoredUnderTheSameKeyOnly) {
  EXPECT_TRUE(BinaryCache(folder_).find("key").empty());
  BinaryCache(folder_).store("key", binary_);
  EXPECT_EQ(BinaryCache(folder_).find("key"), binary_);
  EXPECT_TRUE(BinaryCache(folder_).find("other").empty());
}

TEST_F(Cache, ADamagedOrShortenedFileIsAMiss) {
  const BinaryCache cache(folder_);
  cache.store("key", binary_);
  std::fstream(files().front(), std::ios::in | std::ios::out).seekp(500) << 'x';
  EXPECT_TRUE(cache.find("key").empty());
  for (const int size : {900, 10, 0}) {
    cache.store("key", binary_);
    fs::resize_file(files().front(), size);
    EXPECT_TRUE(cache.find("key").empty()) << size;
  }
}

TEST_F(Cache, DropsTheLeastRecentlyUsedAndNothingElse) {
  const BinaryCache cache(folder_, 2500);
  cache.store("used again", binary_);
  cache.store("forgotten", binary_);
  std::ofstream(folder_ / "notes.txt") << std::string(5000, 'n');
  for (const fs::path& file : files())
    fs::last_write_time(file, fs::last_write_time(file) - std::chrono::hours(1));
  EXPECT_EQ(cache.find("used again"), binary_);
  cache.store("new", binary_);
  EXPECT_EQ(cache.find("used again"), binary_);
  EXPECT_EQ(cache.find("new"), binary_);
  EXPECT_TRUE(cache.find("forgotten").empty());
  EXPECT_TRUE(fs::exists(folder_ / "notes.txt"));
}

TEST_F(Cache, AFolderThatCannotBeMadeOnlyLosesTheCache) {
  std::ofstream(folder_) << "a file";
  const BinaryCache cache(folder_ / "below");
  cache.store("key", binary_);
  EXPECT_TRUE(cache.find("key").empty());
}

TEST_F(Cache, AFullDiskLeavesNoFile) {
  {
    const test::FileSizeLimit limit(500);
    BinaryCache(folder_).store("key", binary_);
  }
  EXPECT_TRUE(files().empty());
}

TEST_F(Cache, AReadOnlyFolderStillServesWhatItHas) {
  const BinaryCache cache(folder_);
  cache.store("old", binary_);
  constexpr auto kReadOnly = static_cast<fs::perms>(0555);
  for (const fs::path& path : {files().front(), folder_}) fs::permissions(path, kReadOnly);
  constexpr uid_t kNobody = 65534;
  const bool is_root = geteuid() == 0;
  if (is_root && seteuid(kNobody) != 0) GTEST_SKIP() << "root may write anywhere";
  cache.store("new", binary_);
  EXPECT_EQ(cache.find("old"), binary_);
  EXPECT_TRUE(cache.find("new").empty());
  ASSERT_TRUE(!is_root || seteuid(0) == 0);
  fs::permissions(folder_, fs::perms::owner_all);
}

TEST_F(Cache, AReaderNeverMeetsAHalfWrittenFile) {
  const BinaryCache cache(folder_);
  cache.store("key", binary_);
  const std::jthread writer([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) cache.store("key", binary_);
  });
  for (int i = 0; i < 500; ++i) ASSERT_EQ(cache.find("key"), binary_);
}

}  // namespace
}  // namespace ketwarp::detail
