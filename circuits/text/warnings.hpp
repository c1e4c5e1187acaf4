#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <vector>

namespace ketwarp::detail {

// Each warning is kept once, in the order in which it first came.
inline void merge_warnings(std::vector<std::string>& warnings, std::span<const std::string> more) {
  for (const std::string& warning : more) {
    if (std::ranges::find(warnings, warning) == warnings.end()) warnings.push_back(warning);
  }
}

}  // namespace ketwarp::detail
