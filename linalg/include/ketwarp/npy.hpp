/// NumPy's .npy files, of the four element types in little-endian byte order.
#pragma once

#include <filesystem>

#include <ketwarp/array.hpp>

namespace ketwarp {

/// A file in Fortran order gives a view whose first axis is the fastest. Throws ErrorKind::invalid_input
/// for a missing or damaged file, and ErrorKind::unsupported for another element type.
[[nodiscard]] Array read_npy(const std::filesystem::path& path, Device device = {});

/// Order::column_major writes Fortran order. The file appears whole or not at all.
void write_npy(const std::filesystem::path& path, const Array& array, Order order = Order::row_major);

}  // namespace ketwarp
