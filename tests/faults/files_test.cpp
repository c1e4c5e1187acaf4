// A file is replaced whole or not at all, whether or not its file system has files without a name.
#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

#include <gmock/gmock.h>

#include "linalg/runtime/atomic_file.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/file_size_limit.hpp"
#include "tests/support/scratch_folder.hpp"

namespace {
bool offers_unnamed_files = true;
}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the linker's names.
extern "C" {
int __real_open(const char* path, int flags, mode_t mode);

int __wrap_open(const char* path, int flags, mode_t mode) {
  if (offers_unnamed_files || (flags & O_TMPFILE) != O_TMPFILE) return __real_open(path, flags, mode);
  errno = EOPNOTSUPP;
  return -1;
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace ketwarp::test {
namespace {

namespace fs = std::filesystem;
using detail::AtomicFile;

class ReplacedFile : public ::testing::TestWithParam<bool> {
 protected:
  void SetUp() override {
    offers_unnamed_files = GetParam();
    if (GetParam() && close(open(folder_.path().c_str(), O_TMPFILE | O_WRONLY, 0600)) != 0)
      GTEST_SKIP() << "this file system has no files without a name";
  }
  void TearDown() override { offers_unnamed_files = true; }

  void replace() const {
    AtomicFile file(path_);
    file.write(long_text_);
    file.commit();
  }

  void expect_only(const std::string& text) const {
    std::string found;
    std::ifstream(path_) >> found;
    EXPECT_EQ(found, text);
    EXPECT_THAT(std::vector<fs::path>(fs::directory_iterator(folder_.path()), {}),
                ::testing::ElementsAre(path_));
  }

  ScratchFolder folder_;
  fs::path path_ = folder_.write("result", "old");
  std::string long_text_ = std::string(10000, 'n');
};

INSTANTIATE_TEST_SUITE_P(, ReplacedFile, ::testing::Bool(),
                         [](const auto& test) { return test.param ? "unnamed" : "named"; });

TEST_P(ReplacedFile, KeepsItsPermissions) {
  fs::permissions(path_, fs::perms::owner_all);
  replace();
  expect_only(long_text_);
  EXPECT_EQ(fs::status(path_).permissions(), fs::perms::owner_all);
}

TEST_P(ReplacedFile, SurvivesAFullDisk) {
  for (const std::size_t room : {std::size_t{0}, long_text_.size() - 1}) {
    EXPECT_TRUE(fails_with(ErrorKind::out_of_memory, "cannot write", [&] {
      const FileSizeLimit limit(room);
      replace();
    }));
    expect_only("old");
  }
}

TEST_P(ReplacedFile, SurvivesTheEndOfItsWriter) {
  const auto die_writing = [&] {
    AtomicFile file(path_);
    file.write(long_text_);
    if (!GetParam()) detail::remove_unfinished_file();
    std::raise(SIGKILL);
  };
  EXPECT_EXIT(die_writing(), ::testing::KilledBySignal(SIGKILL), "");
  expect_only("old");
}

}  // namespace
}  // namespace ketwarp::test
