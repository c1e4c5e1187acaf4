#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace ketwarp {

/// Why a call failed. Later releases may add kinds.
enum class ErrorKind : std::uint8_t {
  invalid_input,  ///< A malformed file or a wrong argument.
  unsupported,    ///< Valid input that ketwarp cannot run; the message names the feature.
  out_of_memory,  ///< The message gives the bytes needed and the bytes free.
  no_device,      ///< The GPU that was asked for, or a library it needs, cannot be used.
  device_fault,   ///< CUDA or one of its libraries reported a failure.
  cancelled,      ///< The caller's progress callback asked to stop.
  internal,       ///< A defect in ketwarp.
  numerical,      ///< The matrix has no such result (it is singular, say), or an iteration did not converge.
};

/// What the library throws. It never prints or exits.
class Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}

  [[nodiscard]] ErrorKind kind() const noexcept { return kind_; }

 private:
  ErrorKind kind_;
};

}  // namespace ketwarp
