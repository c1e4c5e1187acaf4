#include <ketwarp/npy.hpp>

#include "tests/fuzz/memory_file.hpp"

void ketwarp::fuzz::try_input(std::string_view bytes) {
  // The copy walks every element through the strides that the reader chose.
  const Array array = read_npy(file_holding(bytes)).copy();
  // An integer of one byte becomes a float64, and a half a float32.
  const DType dtype = array.dtype();
  const std::size_t least_bytes = is_complex(dtype) ? size_of(dtype) : dtype == DType::float32 ? 2 : 1;
  require(array.size() * least_bytes < bytes.size(), "the elements come from the file");
}
