#include <ketwarp/npy.hpp>

#include "tests/fuzz/memory_file.hpp"

void ketwarp::fuzz::try_input(std::string_view bytes) {
  // The copy walks every element through the strides that the reader chose.
  const Array array = read_npy(file_holding(bytes)).copy();
  require(array.size() * size_of(array.dtype()) < bytes.size(), "the elements come from the file");
}
