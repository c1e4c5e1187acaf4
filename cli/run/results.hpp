// What `run` is asked for, what it finds, and the ways to show that.
#pragma once

#include <complex>
#include <cstdint>
#include <string>
#include <vector>

#include <ketwarp/shots.hpp>

#include "cli/arguments.hpp"
#include "cli/json_writer.hpp"
#include "cli/plot/bar_chart.hpp"

namespace ketwarp::cli {

struct RunRequest : ShotRequest {
  bool by_shots = false;  // Otherwise all is read off a single final state.
  std::uint64_t top = 0;
  std::vector<std::uint64_t> indices;
};

struct RunResults {
  Backend backend = Backend::cpu;
  Counts counts = {};
  std::vector<BasisProbability> likeliest = {};
  std::vector<std::complex<double>> amplitudes = {};
  std::vector<double> expectations = {};
  std::vector<double> standard_errors = {};  // Empty for a single final state.
  bool is_sampled = false;
};

[[nodiscard]] std::string as_json(JsonWriter json, const RunRequest& request, const RunResults& results);
[[nodiscard]] std::string as_text(const Arguments& arguments, const RunRequest& request,
                                  const RunResults& results, int qubits);
// Of the counts, or without them of the likeliest states.
[[nodiscard]] BarChart histogram(const RunRequest& request, const RunResults& results, int qubits);

}  // namespace ketwarp::cli
