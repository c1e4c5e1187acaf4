#pragma once

#include <memory>

#include <nanobind/stl/unique_ptr.h>
#include <ketwarp/state.hpp>

#include "bindings/python/core/default_stream.hpp"
#include "bindings/python/core/threads.hpp"

namespace ketwarp::python {

// A state whose memory other libraries may be working on, once it has been viewed.
struct ViewedState {
  State state;
  Device viewed_on = Device::cpu();

  State& settled() {
    wait_for_default_stream(viewed_on);
    return state;
  }
  [[nodiscard]] std::vector<std::string> warnings() const { return state.warnings(); }
};

using SharedState = Shared<ViewedState>;

template <class Work>
auto use(SharedState& shared, const Work& work) {
  return shared.use([&](ViewedState& viewed) { return std::invoke(work, viewed.settled()); });
}

template <class Object, class Work>
auto use(Shared<Object>& shared, const Work& work) {
  return shared.use(work);
}

inline std::unique_ptr<SharedState> shared(State state) {
  return std::make_unique<SharedState>(ViewedState{std::move(state)});
}

}  // namespace ketwarp::python
