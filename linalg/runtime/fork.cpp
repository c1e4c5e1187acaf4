#include "linalg/runtime/fork.hpp"

#include <atomic>

namespace ketwarp::detail {
namespace {

std::atomic<std::uint64_t> generation = 0;

[[maybe_unused]] const bool kCountsForks = pthread_atfork(nullptr, nullptr, [] { ++generation; }) == 0;

}  // namespace

std::uint64_t fork_generation() noexcept { return generation; }

}  // namespace ketwarp::detail
