// Files that are replaced whole or not at all.
#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string_view>

namespace ketwarp::detail {

struct CloseFile {
  void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
};
using OpenFile = std::unique_ptr<std::FILE, CloseFile>;

// Throws "cannot write 'PATH': REASON" for the current errno. A full disk is ErrorKind::out_of_memory, and
// all else is invalid_input.
[[noreturn]] void fail_to_write(const std::filesystem::path& path);

// Refuses a path that AtomicFile could not write, so that no long work is lost to it. Creates nothing.
void require_writable(const std::filesystem::path& path);

struct FileKind {
  const char* name;                            // with its article
  bool (*recognises)(std::string_view start);  // by the first 4 KiB
};
// The same, and refuses an existing file too, unless that is empty or of this kind.
void require_replaceable(const std::filesystem::path& path, const FileKind& kind);

// For a signal handler that ends the process: removes what an AtomicFile has written so far.
void remove_unfinished_file() noexcept;

// Writes beside the target, and takes its name only when whole and on the disk. A link stays one.
class AtomicFile {
 public:
  explicit AtomicFile(std::filesystem::path path);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  void write(const void* source, std::size_t bytes);
  void write(std::string_view text) { write(text.data(), text.size()); }
  void commit();

 private:
  std::filesystem::path given_;
  std::filesystem::path target_;
  std::filesystem::path partial_;  // Empty while the file has no name.
  OpenFile file_;
  bool is_noted_ = false;
  bool is_committed_ = false;
};

}  // namespace ketwarp::detail
