// Runs the operations of element.hpp over views of equal shape on one device. The caller checks that they
// are.
#pragma once

#include <complex>

#include <ketwarp/array.hpp>

#include "linalg/arrays/element.hpp"

namespace ketwarp::detail {

using element::Map;
using element::Reduction;

// An operand that overlaps `out`, other than element for element, is copied first.
void map_elements(Map map, const Array& out, const Array& a, const Array& b = {},
                  std::complex<double> alpha = 1);
void fill_elements(const Array& out, std::complex<double> value);
// Makes each square matrix Hermitian, from its lower triangle.
void mirror_lower_triangle(const Array& matrices);

[[nodiscard]] std::complex<double> reduce_elements(Reduction reduction, const Array& a, const Array& b = {},
                                                   double alpha = 1);

}  // namespace ketwarp::detail
