// From the elements of a .npy file to those of an Array.
#pragma once

#include <ketwarp/array.hpp>

#include "linalg/arrays/npy_header.hpp"

namespace ketwarp::detail {

// `packed` is contiguous, on the host and of the header's dtype, and its first bytes are as many elements of
// `type`. Converts those in place. Throws ErrorKind::unsupported for an integer that a double cannot hold.
void decode_npy_elements(StoredType type, const Array& packed);

}  // namespace ketwarp::detail
