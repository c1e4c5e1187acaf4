// A wide model whose parts and light cones are all tiny, as a chain of row programs on one device: from the
// arguments to all angles, through each piece, and from the pieces' values to the outputs.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "simulator/reductions/pieces.hpp"
#include "simulator/rows/row_runner.hpp"

namespace ketwarp::detail {

class TinyPieces {
 public:
  // Nothing, if a piece does not suit a row's program. `options` names a back end.
  [[nodiscard]] static std::optional<TinyPieces> of(const Pieces& pieces, std::span<const std::size_t> inputs,
                                                    const Options& options);

  [[nodiscard]] Device device() const { return to_angles_.device(); }
  // It goes one way. False as for RowKernels, or if the rows are too many for its tables.
  [[nodiscard]] bool run(const RowArrays& arrays, void* stream);

 private:
  // Some lines of a table, which are [column][region][row] for one piece.
  struct Lines {
    std::int64_t first = 0;
    std::int64_t columns = 0;
  };
  struct Stage {
    RowRunner runner;
    std::int64_t regions = 0;
    Lines angles;
    Lines values;
  };
  // Each is [line][row].
  struct Tables {
    Array angles;
    Array values;
    Array by_angles;
    Array by_values;
  };

  TinyPieces(RowRunner to_angles, RowRunner to_outputs)
      : to_angles_(std::move(to_angles)), to_outputs_(std::move(to_outputs)) {}
  [[nodiscard]] bool run_stages(bool goes_back, void* stream);
  [[nodiscard]] bool run_chain(const RowArrays& arrays, void* stream);

  RowRunner to_angles_;
  RowRunner to_outputs_;
  std::vector<Stage> stages_;
  std::int64_t angle_count_ = 0;
  std::int64_t value_count_ = 0;
  bool has_products_ = false;
  std::size_t rows_ = 0;  // of the tables
  Tables tables_;
};

}  // namespace ketwarp::detail
