// NVRTC, loaded on first use: linking it would slow every start. Both functions throw
// ErrorKind::no_device if it cannot be found.
#pragma once

#include <atomic>
#include <string>
#include <vector>

namespace ketwarp::detail {

// Everything beside the source that a binary depends on.
[[nodiscard]] std::string nvrtc_identity(int compute_capability);

// A cubin. `source` may include the headers of kernels/body. Throws ErrorKind::cancelled soon after
// `cancelled` is set.
[[nodiscard]] std::vector<char> compile_with_nvrtc(const std::string& source, int compute_capability,
                                                   const std::atomic<bool>& cancelled);

}  // namespace ketwarp::detail
