// The ways to show what `run` finds.
#pragma once

#include <string>

#include <ketwarp/run.hpp>

#include "cli/arguments.hpp"
#include "cli/json_writer.hpp"
#include "cli/plot/bar_chart.hpp"

namespace ketwarp::cli {

[[nodiscard]] std::string as_json(JsonWriter json, const RunRequest& request, const RunResult& results);
[[nodiscard]] std::string as_text(const Arguments& arguments, const RunRequest& request,
                                  const RunResult& results, int qubits);
// Of the counts, or without them of the likeliest states.
[[nodiscard]] BarChart histogram(const RunResult& results, int qubits);

}  // namespace ketwarp::cli
