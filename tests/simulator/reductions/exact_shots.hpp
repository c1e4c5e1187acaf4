#pragma once

#include <map>
#include <string>

#include "simulator/shots/paths.hpp"

namespace ketwarp::test {

using KeyChances = std::map<std::string, double>;

// Follows every way with a dense density matrix. Its gates must be small matrices, or turn about Z.
[[nodiscard]] KeyChances exact_chances(detail::ShotPaths& paths, int qubits);

}  // namespace ketwarp::test
