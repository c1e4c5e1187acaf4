// Lays labelled operations out on wires, and folds the picture to a width.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <ketwarp/convert.hpp>

#include "circuits/model/tree.hpp"

namespace ketwarp::detail {

struct DiagramMark {
  int qubit = 0;
  std::string label;
};

// Marks joined by a vertical line. Without any, it is a note above a line through all the wires.
struct DiagramItem {
  std::vector<DiagramMark> marks = {};
  std::string note = {};
  std::optional<int> bit = {};  // That it writes: such items stay in order.
};

[[nodiscard]] std::string render_diagram(const CircuitTree& tree, const std::vector<DiagramItem>& items,
                                         const DrawOptions& options);

}  // namespace ketwarp::detail
