// The header of a .npy file: a Python dictionary of the keys descr, fortran_order and shape.
#pragma once

#include <string>
#include <string_view>

#include "linalg/arrays/shape.hpp"

namespace ketwarp::detail {

// An element as it lies in a file.
struct StoredType {
  char kind = 'c';  // NumPy's letter: b, i, u, f or c.
  std::size_t bytes = 0;
  bool is_big_endian = false;
};

struct NpyHeader {
  DType dtype = DType::complex128;
  bool fortran_order = false;
  Extents shape;
  StoredType stored = {};  // Of a file that is read; `dtype` holds its values.
};

// Throws ErrorKind::invalid_input, or ErrorKind::unsupported for elements that no Array can hold.
[[nodiscard]] NpyHeader parse_npy_header(std::string_view text);
[[nodiscard]] std::string format_npy_header(const NpyHeader& header);

}  // namespace ketwarp::detail
