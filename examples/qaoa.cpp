// MaxCut by QAOA: qaoa GRAPH
#include <cstdio>
#include <exception>

#include <ketwarp/ketwarp.hpp>

int main(int argc, char** argv) try {
  const ketwarp::Graph graph = ketwarp::read_graph(argc > 1 ? argv[1] : "examples/petersen.edges");
  const ketwarp::QaoaProblem problem = ketwarp::max_cut(graph);
  const ketwarp::QaoaResult result = ketwarp::qaoa(problem, {.depth = 3, .seed = 7});

  std::printf("the scan at depth 1 peaks at gamma %.4f, beta %.4f\n", result.landscape.best_gamma,
              result.landscape.best_beta);
  for (const ketwarp::QaoaStage& stage : result.stages) {
    std::printf("depth %zu: expected cut %.4f, and an optimal one with probability %.3f\n",
                stage.parameters.size() / 2, stage.expected, stage.optimum_probability);
  }
  std::printf("the best cut sampled is %g, and the optimum %g; one side is", result.best_sampled,
              result.optimum);
  for (int vertex = 0; vertex < graph.vertices; ++vertex) {
    if (((result.best_bits >> vertex) & 1) != 0) std::printf(" %d", vertex);
  }

  // The circuit is an ordinary one, for any further use.
  const ketwarp::State state =
      ketwarp::simulate(ketwarp::qaoa_circuit(problem, 3), result.stages.back().parameters);
  std::printf("\nthe likeliest string has probability %.4f\n", state.likeliest(1).front().probability);
  return result.best_sampled == result.optimum &&
                 result.stages.back().expected > result.stages.front().expected
             ? 0
             : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
