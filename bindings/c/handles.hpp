// The table behind the handles, and the scopes that own its entries. A handle is a serial number that is
// never used again, so a stale or made-up one is noticed without touching memory.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <stdexcept>
#include <string_view>

namespace ketwarp::c {

enum class Kind : std::uint8_t {
  scope,
  circuit,
  observable,
  noise,
  state,
  objective,
  batch,
  shots,
  array,
  result
};

// Becomes KW_INVALID_HANDLE.
struct HandleError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Owned {
  Kind kind = Kind::scope;
  std::shared_ptr<void> object;
};

// In all of these, `name` is what the header calls the argument.
[[nodiscard]] Kind kind_of(const void* handle, std::string_view name);
[[nodiscard]] std::shared_ptr<void> look_up(const void* handle, Kind kind, std::string_view name);
[[noreturn]] void refuse_kind(std::string_view name, Kind found, std::string_view wanted);

// Gives the running call's scope a handle for each object, or else none at all.
void issue(std::span<const Owned> objects, std::span<void*> handles);
void release(const void* handle);
void move_out(const void* handle);

[[nodiscard]] void* open_scope();
void close_scope(const void* scope);
void cancel_scope(const void* scope);

// Ties the call that this thread is starting to its innermost scope, and throws if that is cancelled.
void begin_call();
// Whether that scope has since been cancelled or closed.
[[nodiscard]] bool is_cancelled();

}  // namespace ketwarp::c
