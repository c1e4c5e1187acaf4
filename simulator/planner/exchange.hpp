// A state may be spread over ranks. Its top index bits then name the rank, and the others are local.
//
// An exchange is an all-to-all in place, made of pairwise trades of contiguous runs. A share has at least 9
// local bits, and as many as there are rank bits, so in a tiny state some ranks hold only padding.
#pragma once

#include <cstddef>
#include <vector>

#include "kernels/body/arithmetic.hpp"

namespace ketwarp::detail {

// The part of a state that one rank holds.
struct Share {
  int rank_bits = 0;
  u64 rank = 0;
};

// A local index bit and a bit of the rank's number, which change roles.
struct Trade {
  int index_bit = 0;
  int rank_bit = 0;
};

// One all-to-all among the ranks that differ only in the traded bits.
struct Exchange {
  std::vector<Trade> trades;
  std::size_t before_step = 0;
};

}  // namespace ketwarp::detail
