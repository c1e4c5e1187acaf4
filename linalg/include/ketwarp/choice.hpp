#pragma once

#include <array>
#include <cstddef>
#include <string_view>

namespace ketwarp {

/// One value of a setting, under the name that the command line, C and Python all take. In a table of these,
/// the first is the default.
template <class Value>
struct Choice {
  std::string_view name;
  Value value;
};

template <class Value, std::size_t kCount>
using Choices = std::array<Choice<Value>, kCount>;

}  // namespace ketwarp
