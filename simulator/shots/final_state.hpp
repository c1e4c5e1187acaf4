#pragma once

#include "circuits/expansion/expand.hpp"

namespace ketwarp::detail {

// What expand() tells of a circuit that is not dynamic, with its gates and channels dropped.
[[nodiscard]] Expansion outline_of(const Circuit& circuit);

}  // namespace ketwarp::detail
