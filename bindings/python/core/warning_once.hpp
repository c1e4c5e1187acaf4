// Shared objects whose warnings are each emitted once.
#pragma once

#include <algorithm>

#include "bindings/python/core/module.hpp"
#include "bindings/python/core/threads.hpp"

namespace ketwarp::python {

// Runs work(object), and emits the warnings that are new. Some, such as that NVRTC is missing, come only
// after many calls.
template <class Object, class Work>
void run(Shared<Object>& shared, const Work& work) {
  emit_warnings(shared.use([&](Object& object) {
    work(object);
    std::vector<std::string> fresh = object.warnings();
    std::erase_if(fresh,
                  [&](const std::string& text) { return std::ranges::count(shared.emitted, text) > 0; });
    shared.emitted.insert(shared.emitted.end(), fresh.begin(), fresh.end());
    return fresh;
  }));
}

// Warns first, since nothing would destroy `self` if a warning raised.
template <class Object>
void construct(Shared<Object>* self, Object made) {
  std::vector<std::string> warnings = made.warnings();
  emit_warnings(warnings);
  (new (self) Shared<Object>(std::move(made)))->emitted = std::move(warnings);
}

}  // namespace ketwarp::python
