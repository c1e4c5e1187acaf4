#include <fmt/core.h>

#include <ketwarp/plan.hpp>

#include "circuits/text/characters.hpp"
#include "cli/common_options.hpp"
#include "cli/noise_options.hpp"
#include "cli/parameters.hpp"
#include "cli/simulation.hpp"
#include "cli/table.hpp"
#include "linalg/runtime/memory.hpp"

namespace ketwarp::cli {
namespace {

constexpr std::uint64_t kMostRanks = std::uint64_t{1} << 30;
constexpr double kGigabyte = 1e9;

std::optional<Cluster> read_cluster(const Arguments& arguments) {
  const std::optional<std::uint64_t> ranks = arguments.integer("--ranks", 1, kMostRanks);
  const std::optional<double> bandwidth = arguments.positive("--link-bandwidth");
  if (bandwidth && !ranks) refuse("--link-bandwidth needs --ranks");
  if (!ranks) return std::nullopt;
  Cluster cluster = {.ranks = static_cast<int>(*ranks)};
  if (bandwidth) cluster.link_bytes_per_second = *bandwidth * kGigabyte;
  return cluster;
}

std::string as_json(JsonWriter json, const PlanSummary& summary, const std::optional<Cluster>& cluster) {
  json.key("active_qubits").integer(summary.active_qubits);
  json.key("space_note").string(summary.space_note);
  if (summary.space == Space::sector) json.key("amplitudes").integer(summary.amplitudes);
  if (!summary.widest.empty()) {
    json.key("parts").integer(summary.parts).key("cones").integer(summary.cones);
    json.key("widest_qubits").integer(summary.widest_qubits).key("widest").string(summary.widest);
  }
  json.key("gates").integer(summary.gates);
  json.key("passes").integer(summary.passes);
  json.key("bytes").integer(summary.bytes);
  if (cluster) {
    json.key("ranks").integer(summary.ranks);
    json.key("link_bandwidth").number(cluster->link_bytes_per_second / kGigabyte);
    json.key("exchanges").integer(summary.exchanges);
    json.key("bytes_sent").integer(summary.bytes_sent);
  }
  json.key("estimated_seconds").number(summary.estimated_seconds);
  if (summary.is_one_shot) json.key("one_shot").boolean(true).key("partial").boolean(summary.is_partial);
  return json.finish();
}

std::string as_text(const PlanSummary& summary, const std::optional<Cluster>& cluster) {
  Table table;
  if (summary.active_qubits < summary.qubits)
    table.add({"qubits in use", std::to_string(summary.active_qubits)});
  if (!summary.widest.empty()) {
    table.add({"parts", std::to_string(summary.parts)});
    if (summary.cones != 0) table.add({"light cones", std::to_string(summary.cones)});
    table.add(
        {"widest", fmt::format("{}: {}", detail::counted(summary.widest_qubits, "qubit"), summary.widest)});
  }
  table.add({"space", fmt::format("{}: {}", to_string(summary.space), summary.space_note)});
  if (summary.space == Space::sector) table.add({"amplitudes", std::to_string(summary.amplitudes)});
  table.add({"gates", std::to_string(summary.gates)});
  table.add({"passes", std::to_string(summary.passes)});
  table.add({cluster ? "memory a rank" : "memory", detail::format_bytes(static_cast<double>(summary.bytes))});
  if (cluster) {
    table.add({"ranks",
               fmt::format("{}, at {:g} GB/s", summary.ranks, cluster->link_bytes_per_second / kGigabyte)});
    table.add({"exchanges", std::to_string(summary.exchanges)});
    table.add({"sent by a rank", detail::format_bytes(static_cast<double>(summary.bytes_sent))});
  }
  table.add({"estimated time", format_seconds(summary.estimated_seconds)});
  if (!summary.is_one_shot) return table.render();
  return table.render() + "These are for one shot" +
         (summary.is_partial ? ", up to where a measured bit first decides its path" : "") +
         ". Shots share work, and keep more states if memory allows.\n";
}

ExitStatus run_plan(const Arguments& arguments, Console& console) {
  const Simulation simulation(arguments, console);
  // A plan holds for all values, so none are needed; but wrong ones should not pass here and fail in the run.
  if (has_parameters(arguments)) static_cast<void>(simulation.parameters());
  const std::optional<Cluster> cluster = read_cluster(arguments);
  const PlanSummary summary =
      summarize(simulation.circuit(), simulation.options(), cluster.value_or(Cluster()),
                simulation.observables("--observable"), read_noise(arguments));
  if (simulation.wants_json()) {
    console.print(as_json(simulation.start_json(summary.backend, summary.space), summary, cluster));
  } else {
    simulation.print_text(as_text(summary, cluster), summary.backend, summary.space);
  }
  return ExitStatus::done;
}

}  // namespace

Command plan_command() {
  return with_simulation_options(
      {.name = "plan",
       .summary = "Show the passes, memory and time a circuit would take, without running it",
       .options = {circuit_argument(),
                   {.name = "--observable",
                    .value = "OBS",
                    .help = "For its expectation value alone",
                    .repeatable = true},
                   noise_option(),
                   {"--ranks", "N", "For a state spread over N MPI ranks, a power of two"},
                   {"--link-bandwidth", "GBPS",
                    fmt::format("Gigabytes a second that a rank can send (default {:g})",
                                Cluster().link_bytes_per_second / kGigabyte)}},
       .examples = "  ketwarp plan examples/lih.hea.qasm\n"
                   "  ketwarp plan examples/lih.hea.qasm --ranks 4 --link-bandwidth 50 --backend gpu\n",
       .run = run_plan,
       .uses_ranks = false});
}

}  // namespace ketwarp::cli
