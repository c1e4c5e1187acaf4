// Times one evaluation of a molecule's ansatz, or a whole search, and prints it as JSON.
#include <cmath>
#include <cstdio>
#include <numeric>
#include <optional>
#include <string_view>
#include <vector>

#include <fmt/format.h>
#include <ketwarp/device.hpp>
#include <ketwarp/vqe.hpp>

#include "bench/timing.hpp"

namespace ketwarp::bench {
namespace {

// UCCSD takes its gradient too, with parameter k (from 1) at 0.02 sin k. LUCJ has them at 0.5 sin k.
void time_evaluation(const char* file, bool is_uccsd, bool on_gpu) {
  const VqeProblem problem(read_hamiltonian(file), is_uccsd ? Ansatz::uccsd : Ansatz::lucj);
  std::vector<double> point(problem.circuit.parameter_names().size());
  for (std::size_t k = 0; k < point.size(); ++k)
    point[k] = (is_uccsd ? 0.02 : 0.5) * std::sin(static_cast<double>(k + 1));
  std::vector<double> gradient(is_uccsd ? point.size() : 0);

  const Device device = on_gpu ? Device::gpu(0) : Device::cpu();
  const auto free_before = static_cast<double>(available_bytes(device));
  std::optional<Objective> objective;
  const double planning = seconds_of([&] {
    objective.emplace(problem.circuit, problem.hamiltonian.sum,
                      Options{.backend = on_gpu ? Backend::gpu : Backend::cpu},
                      EvaluationOptions{.gradient = is_uccsd});
  });
  double energy = 0;
  const auto evaluate = [&] { energy = (*objective)(point, gradient); };
  double seconds = seconds_of(evaluate);
  if (seconds < 3) seconds = median_seconds(seconds < 0.1 ? 9 : 1, [] {}, evaluate);
  fmt::print(R"({{"seconds": {}, "planning_seconds": {}, "energy": {}, "gradient_norm": {}, "bytes": {}}})"
             "\n",
             seconds, planning, energy,
             std::sqrt(std::inner_product(gradient.begin(), gradient.end(), gradient.begin(), 0.0)),
             free_before - static_cast<double>(available_bytes(device)));
}

// From the file to the checked result, as bench/python/searches.py does it from Python.
void time_search(const char* file, bool on_gpu) {
  double energy = 0;
  const auto search = [&] {
    energy =
        vqe({read_hamiltonian(file), Ansatz::uccsd}, {}, {.backend = on_gpu ? Backend::gpu : Backend::cpu})
            .energy;
  };
  search();
  const double seconds = seconds_of(search);
  fmt::print("{{\"seconds\": {}, \"energy\": {}}}\n", seconds, energy);
}

}  // namespace
}  // namespace ketwarp::bench

int main(int argc, char** argv) {
  const std::vector<std::string_view> words(argv, argv + argc);
  if (argc != 4 || (words[2] != "uccsd" && words[2] != "lucj" && words[2] != "vqe") ||
      (words[3] != "gpu" && words[3] != "cpu")) {
    fmt::print(stderr, "usage: {} FCIDUMP uccsd|lucj|vqe gpu|cpu\n", words[0]);
    return 2;
  }
  try {
    words[2] == "vqe" ? ketwarp::bench::time_search(argv[1], words[3] == "gpu")
                      : ketwarp::bench::time_evaluation(argv[1], words[2] == "uccsd", words[3] == "gpu");
    return 0;
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 3;
  }
}
