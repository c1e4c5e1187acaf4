#pragma once

#include <atomic>
#include <cstdint>

namespace ketwarp::test {

// While it lives, allocations of one kind of memory fail, on any thread. The linker sends them all past
// refuses().
class Shortage {
 public:
  enum class Of : std::uint8_t { host, gpu };

  // Lets `allowed` succeed. The next fails, and if the shortage `lasts`, so do all after it.
  Shortage(Of memory, std::int64_t allowed, bool lasts) : memory_(memory), lasts_(lasts), left_(allowed) {
    current = this;
  }
  Shortage(const Shortage&) = delete;
  Shortage& operator=(const Shortage&) = delete;
  ~Shortage() { current = nullptr; }

  [[nodiscard]] bool has_struck() const { return left_ < 0; }

  static bool refuses(Of memory) {
    Shortage* const shortage = current;
    if (shortage == nullptr || shortage->memory_ != memory) return false;
    const std::int64_t left = shortage->left_--;
    return left == 0 || (left < 0 && shortage->lasts_);
  }

 private:
  static inline std::atomic<Shortage*> current = nullptr;

  Of memory_;
  bool lasts_;
  std::atomic<std::int64_t> left_;
};

}  // namespace ketwarp::test
