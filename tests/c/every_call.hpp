// One valid call of each function, in a form whose arguments can be swapped for bad ones.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include <ketwarp.h>

namespace ketwarp::test {

// Every argument fits one.
using Word = std::uint64_t;

// Told by the parameter's type in the header.
enum class Role : std::uint8_t { handle, any_handle, handle_list, new_handle, pointer, int32, int64, other };

struct Argument {
  Role role = Role::other;
  Word word = 0;
  std::size_t kind = 0;     // of a handle: its place in World::of_each_kind
  bool is_lenient = false;  // a pointer that may be null, or a number that may be anything
};

struct Call {
  std::string name;
  std::vector<Argument> arguments;
  std::function<kw_status(const Word*)> function;

  // Allocates nothing.
  [[nodiscard]] kw_status with(std::size_t place, Word word) const;
  [[nodiscard]] kw_status as_given() const { return with(0, arguments.front().word); }
};

// What the calls work on. Make it inside a scope.
class World {
 public:
  World();
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  ~World();

  std::vector<const void*> of_each_kind;  // the first is a scope
  std::vector<Call> calls;

 private:
  struct Values;
  std::unique_ptr<Values> values_;
};

// The names of all functions that <ketwarp.h> declares.
[[nodiscard]] std::set<std::string> declared_functions();

}  // namespace ketwarp::test
