// For .npy files whose array is never in memory as a whole. Errors are those of read_npy.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>

#include "linalg/arrays/npy_header.hpp"
#include "linalg/runtime/atomic_file.hpp"

namespace ketwarp::detail {

extern const FileKind kNpyFile;

[[nodiscard]] Extents read_npy_shape(const std::filesystem::path& path);

// Visits `count` elements from `first` on, in the file's order and type, as vectors on the host.
void read_npy_pieces(const std::filesystem::path& path, std::int64_t first, std::int64_t count,
                     const std::function<void(const Array&)>& visit);

// All that comes before the elements.
[[nodiscard]] std::string npy_preamble(const NpyHeader& header);

}  // namespace ketwarp::detail
