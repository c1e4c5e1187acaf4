// The header of a .npy file: a Python dictionary of the keys descr, fortran_order and shape.
#pragma once

#include <string>
#include <string_view>

#include "linalg/shape.hpp"

namespace ketwarp::detail {

struct NpyHeader {
  DType dtype = DType::complex128;
  bool fortran_order = false;
  Extents shape;
};

// Throws ErrorKind::invalid_input, or ErrorKind::unsupported for an element type that no Array has.
[[nodiscard]] NpyHeader parse_npy_header(std::string_view text);
[[nodiscard]] std::string format_npy_header(const NpyHeader& header);

}  // namespace ketwarp::detail
