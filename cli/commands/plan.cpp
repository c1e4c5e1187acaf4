#include <ketwarp/plan.hpp>

#include "cli/parameters.hpp"
#include "cli/simulation.hpp"
#include "cli/table.hpp"
#include "linalg/memory.hpp"

namespace ketwarp::cli {
namespace {

std::string as_json(JsonWriter json, const PlanSummary& summary) {
  json.key("gates").integer(summary.gates);
  json.key("passes").integer(summary.passes);
  json.key("bytes").integer(summary.bytes);
  json.key("estimated_seconds").number(summary.estimated_seconds);
  if (summary.is_one_shot) json.key("one_shot").boolean(true).key("partial").boolean(summary.is_partial);
  return json.finish();
}

std::string as_text(const PlanSummary& summary) {
  Table table;
  table.add({"gates", std::to_string(summary.gates)});
  table.add({"passes", std::to_string(summary.passes)});
  table.add({"memory", detail::format_bytes(static_cast<double>(summary.bytes))});
  table.add({"estimated time", format_seconds(summary.estimated_seconds)});
  if (!summary.is_one_shot) return table.render();
  return table.render() + "These are for one shot" +
         (summary.is_partial ? ", up to where a measured bit first decides its path" : "") +
         ". Shots share work, and keep more states if memory allows.\n";
}

ExitStatus run(const Arguments& arguments, Console& console) {
  const Simulation simulation(arguments, console);
  // A plan holds for all values, so none are needed; but wrong ones should not pass here and fail in the run.
  if (has_parameters(arguments)) static_cast<void>(simulation.parameters());
  const PlanSummary summary = summarize(simulation.circuit(), simulation.options());
  if (simulation.wants_json()) {
    console.print(as_json(simulation.start_json(summary.backend), summary));
  } else {
    simulation.print_text(as_text(summary), summary.backend);
  }
  return ExitStatus::done;
}

}  // namespace

Command plan_command() {
  return with_simulation_options(
      {.name = "plan",
       .summary = "Show the passes, memory and time a circuit would take, without running it",
       .options = {circuit_argument()},
       .examples = "  ketwarp plan examples/lih.hea.qasm\n",
       .run = run,
       .uses_ranks = false});
}

}  // namespace ketwarp::cli
