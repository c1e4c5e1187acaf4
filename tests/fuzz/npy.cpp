#include <utility>

#include <ketwarp/npy.hpp>

#include "tests/fuzz/memory_file.hpp"

void ketwarp::fuzz::try_input(std::string_view bytes) {
  // The copy walks every element through the strides that the reader chose.
  const Array array = read_npy(file_holding(bytes)).copy();
  // An integer of one byte becomes a double.
  require(std::cmp_less(array.size(), bytes.size()), "the elements come from the file");
}
