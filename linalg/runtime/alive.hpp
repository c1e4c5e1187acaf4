#pragma once

#include <memory>
#include <string>

#include <ketwarp/error.hpp>

namespace ketwarp::detail {

// Using an object after moving from it is an error, not a crash of the host.
template <class Impl>
Impl& alive(const std::unique_ptr<Impl>& impl, const char* what) {
  if (!impl) throw Error(ErrorKind::invalid_input, std::string("this ") + what + " has been moved from");
  return *impl;
}

}  // namespace ketwarp::detail
