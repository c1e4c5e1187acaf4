#include "simulator/planner/parity_blocks.hpp"

#include <cstddef>

namespace ketwarp::detail {

std::optional<ParityBlocks> ParityBlocks::of(const Matrix4& matrix) {
  for (std::size_t i = 0; i < matrix.size(); ++i) {
    if (has_odd_parity(i) && matrix[i] != 0.0) return std::nullopt;
  }
  return ParityBlocks{{matrix[0], matrix[3], matrix[12], matrix[15]},
                      {matrix[5], matrix[6], matrix[9], matrix[10]}};
}

int ParityBlocks::cost() const {
  const auto of_block = [](const Matrix2& block) {
    if (!is_phase(block)) return 4;
    return block[3] == 1.0 ? 0 : 1;
  };
  return of_block(even) + of_block(odd);
}

std::optional<TidyUnitary> tidied_into_blocks(Matrix4 unitary) {
  for (std::complex<double>& entry : unitary) entry = is_rounding(entry) ? 0 : entry;
  const std::optional<ParityBlocks> blocks = ParityBlocks::of(unitary);
  if (!blocks) return std::nullopt;
  const auto is_diagonal = [](const Matrix2& block) { return block[1] == 0.0 && block[2] == 0.0; };
  TidyUnitary tidy;
  if (is_diagonal(blocks->odd)) tidy.phase = blocks->odd[0];
  if (is_diagonal(blocks->even)) tidy.phase = blocks->even[0];
  for (std::size_t i = 0; i < unitary.size(); ++i) tidy.matrix[i] = unitary[i] / tidy.phase;
  // Only in a diagonal block: a rotation by a tiny angle keeps its own cosine.
  for (const std::size_t i : {0, 5, 10, 15}) {
    if (is_diagonal(i % 3 == 0 ? blocks->even : blocks->odd) && is_rounding(tidy.matrix[i] - 1.0))
      tidy.matrix[i] = 1;
  }
  return tidy;
}

}  // namespace ketwarp::detail
