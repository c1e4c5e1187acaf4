#pragma once

#include <string_view>

namespace ketwarp::detail {

// Throws ErrorKind::invalid_input unless `value` is from 0 to 1.
void check_probability(std::string_view name, double value);

}  // namespace ketwarp::detail
