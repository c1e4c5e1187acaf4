#pragma once

#include <string>

#include <ketwarp/error.hpp>

namespace ketwarp::detail {

[[noreturn]] inline void refuse(const std::string& message) {
  throw Error(ErrorKind::invalid_input, message);
}

}  // namespace ketwarp::detail
