// A model as the frameworks call it: from one list of real arrays to another.
#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include <ketwarp/model.hpp>

#include "bindings/python/core/threads.hpp"

namespace ketwarp::python {

// Without gaps. All axes but the last count as one, and a complex number is two reals.
struct Reals {
  void* data = nullptr;
  std::span<const std::int64_t> shape;
  bool is_single = false;
  Device device = {};
};

struct FlatModel {
  std::shared_ptr<Shared<Model>> shared;
  bool takes_amplitudes = false;
  bool gives_state = false;

  // With the model's turn. The arguments are a point, a cotangent if it goes backward, and any directions.
  void run(bool backward, std::span<const Reals> arguments, std::span<const Reals> results,
           void* stream) const;
};

}  // namespace ketwarp::python
