// Formats of graphs that are not read, and would make nonsense as edge lists.
#pragma once

#include "circuits/text/source.hpp"

namespace ketwarp::detail {

// Fails with the name of the format, if the first source is in one of them.
void refuse_other_graph_formats(const SourceSet& sources);

}  // namespace ketwarp::detail
