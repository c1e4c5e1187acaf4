#include <algorithm>
#include <cmath>

#include <ketwarp/graph.hpp>

#include "tests/fuzz/target.hpp"

void ketwarp::fuzz::try_input(std::string_view bytes) {
  GraphOptions options;
  if (bytes.size() % 8 < 2) options.first_vertex = static_cast<int>(bytes.size() % 8);
  const Graph graph = parse_graph(bytes, "graph", options);
  require(graph.names.empty() || std::ssize(graph.names) == graph.vertices,
          "each vertex has a name, or none has");
  for (const Edge& edge : graph.edges) {
    require(std::min(edge.u, edge.v) >= 0 && std::max(edge.u, edge.v) < graph.vertices && edge.u != edge.v,
            "an edge joins two of the vertices");
    require(std::isfinite(edge.weight), "weights are finite");
  }
}
