// What stands behind each type of handle, and how a call gets at it. No call holds two objects at once, which
// rules out deadlock: what it only reads, it copies first.
#pragma once

#include <array>
#include <chrono>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include <ketwarp/batch.hpp>
#include <ketwarp/objective.hpp>
#include <ketwarp/shots.hpp>
#include <ketwarp/state.hpp>

#include "bindings/c/guard.hpp"
#include "bindings/workflows/report.hpp"

namespace ketwarp::c {

struct Result {
  bindings::Report report;
  std::optional<Circuit> circuit = {};  // At the report's "parameters", it makes the state that was found.
  Options options = {};
  std::vector<State> states = {};
};

struct Shots {
  ShotResults results;  // without the counts
  std::vector<std::pair<std::string, std::uint64_t>> outcomes;
};

template <class T, Kind kOfKind>
struct Behind {
  using Value = T;
  static constexpr Kind kKind = kOfKind;

  explicit Behind(T made) : value(std::move(made)) {}

  T value;
  std::timed_mutex mutex;
};

template <class Handle>
struct Object;
// clang-format off
template <> struct Object<kw_circuit> : Behind<Circuit, Kind::circuit> { using Behind::Behind; };
template <> struct Object<kw_observable> : Behind<Hamiltonian, Kind::observable> { using Behind::Behind; };
template <> struct Object<kw_noise> : Behind<NoiseModel, Kind::noise> { using Behind::Behind; };
template <> struct Object<kw_state> : Behind<State, Kind::state> { using Behind::Behind; };
template <> struct Object<kw_objective> : Behind<Objective, Kind::objective> { using Behind::Behind; };
template <> struct Object<kw_batch> : Behind<Batch, Kind::batch> { using Behind::Behind; };
template <> struct Object<kw_shots> : Behind<Shots, Kind::shots> { using Behind::Behind; };
template <> struct Object<kw_array> : Behind<Array, Kind::array> { using Behind::Behind; };
template <> struct Object<kw_result> : Behind<Result, Kind::result> { using Behind::Behind; };
// clang-format on

// Keeps an object alive and to itself. The wait for its turn can be cancelled.
template <class Handle>
class Held {
 public:
  Held(const Handle* handle, std::string_view name)
      : object_(std::static_pointer_cast<Object<Handle>>(look_up(handle, Object<Handle>::kKind, name))),
        lock_(object_->mutex, std::try_to_lock) {
    // ThreadSanitizer does not see a lock that was timed by the steady clock.
    while (!lock_ && !lock_.try_lock_until(std::chrono::system_clock::now() + std::chrono::milliseconds(20)))
      detail::poll_progress();
  }

  auto& operator*() const { return object_->value; }
  auto* operator->() const { return &object_->value; }

 private:
  std::shared_ptr<Object<Handle>> object_;
  std::unique_lock<std::timed_mutex> lock_;
};

template <class Handle>
[[nodiscard]] auto copy_of(const Handle* handle, std::string_view name) {
  return *Held(handle, name);
}

template <class Handle>
void give(Handle** result, typename Object<Handle>::Value value) {
  const Owned owned = {Object<Handle>::kKind, std::make_shared<Object<Handle>>(std::move(value))};
  void* handle = nullptr;
  issue({&owned, 1}, {&handle, 1});
  *result = static_cast<Handle*>(handle);
}

// All or none.
template <std::size_t kCount>
void give_arrays(const std::pair<kw_array**, Array> (&results)[kCount]) {
  std::array<Owned, kCount> owned;
  for (std::size_t k = 0; k < kCount; ++k)
    owned[k] = {Kind::array, std::make_shared<Object<kw_array>>(results[k].second)};
  std::array<void*, kCount> handles = {};
  issue(owned, handles);
  for (std::size_t k = 0; k < kCount; ++k) *results[k].first = static_cast<kw_array*>(handles[k]);
}

// A whole function that makes one object.
template <class Handle, class Make>
kw_status made(Handle** result, const Make& make) {
  return guarded([&] { give(result, make()); }, result);
}

// A whole function that gives one number.
template <class Number, class Compute>
kw_status computed(Number* result, std::string_view name, const Compute& compute) {
  return guarded([&] {
    Number& number = required(result, name);
    number = static_cast<Number>(compute());
  });
}

}  // namespace ketwarp::c
