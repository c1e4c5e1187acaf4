/// NumPy's .npy files.
#pragma once

#include <filesystem>

#include <ketwarp/array.hpp>

namespace ketwarp {

/// Integers and booleans become float64, and halves float32; either byte order is read. A file in Fortran
/// order gives a view whose first axis is the fastest. Throws ErrorKind::invalid_input for a missing or
/// damaged file, and ErrorKind::unsupported for elements that no Array holds exactly.
[[nodiscard]] Array read_npy(const std::filesystem::path& path, Device device = {});

/// Order::column_major writes Fortran order. The file appears whole or not at all, and replaces only a .npy
/// file or an empty one.
void write_npy(const std::filesystem::path& path, const Array& array, Order order = Order::row_major);

}  // namespace ketwarp
