// The C++ side of bench/python/calls.py. For each line "value N" or "gradient N" on standard input, it prints
// the seconds that one of N such evaluations took, and their value.
#include <cstdio>
#include <iostream>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <ketwarp/objective.hpp>

#include "bench/timing.hpp"

int main(int argc, char** argv) {
  using namespace ketwarp;
  if (argc != 4) {
    fmt::print(stderr, "usage: ketwarp_native_calls CIRCUIT_TEXT OBSERVABLE_TEXT ANGLE\n");
    return 2;
  }
  Objective objective(parse_circuit(argv[1]), parse_pauli_sum(argv[2]),
                      {.backend = Backend::cpu, .threads = 1});
  const std::vector<double> parameters(objective.parameter_count(), std::stod(argv[3]));
  std::vector<double> gradient(parameters.size());
  std::string kind;
  for (int calls = 0; std::cin >> kind >> calls;) {
    const std::span<double> wanted = kind == "gradient" ? std::span(gradient) : std::span<double>();
    double value = 0;
    const double seconds = bench::seconds_of([&] {
      for (int call = 0; call < calls; ++call) value = objective(parameters, wanted);
    });
    fmt::print("{} {}\n", seconds / calls, value);
    std::fflush(stdout);
  }
}
