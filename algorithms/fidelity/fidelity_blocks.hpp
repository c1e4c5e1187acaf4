#pragma once

#include <cstdint>

#include <ketwarp/fidelity_kernel.hpp>

namespace ketwarp::detail {

// fidelity_kernel, in square blocks of at most `most_rows`, and of fewer if the memory is short.
[[nodiscard]] FidelityKernel fidelity_in_blocks(const Circuit& feature_map, std::span<const double> points,
                                                std::span<const double> other_points, const Options& options,
                                                std::int64_t most_rows);

}  // namespace ketwarp::detail
