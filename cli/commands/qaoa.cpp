#include <algorithm>
#include <optional>

#include <fmt/core.h>

#include <ketwarp/qaoa.hpp>

#include "circuits/text/characters.hpp"
#include "cli/common_options.hpp"
#include "cli/inputs.hpp"
#include "cli/output_file.hpp"
#include "cli/plot/heat_map.hpp"
#include "cli/search/search.hpp"

namespace ketwarp::cli {
namespace {

constexpr std::uint64_t kDeepest = 1000;
constexpr std::uint64_t kMostShots = 1'000'000'000;

struct Task {
  QaoaProblem problem;
  std::string noun;                // "cut" or "cost"
  std::vector<std::string> names;  // of the vertices, if the file does not number them from 0
  QaoaOptions settings;

  [[nodiscard]] bool is_cut() const { return noun == "cut"; }
  [[nodiscard]] bool uses_cvar() const { return settings.cvar < 1; }
  [[nodiscard]] std::string bits(std::uint64_t string) const {
    return fmt::format("{:0{}b}", string, problem.qubits);
  }
};

Task read_graph_task(const Arguments& arguments, Console& console) {
  if (arguments.has("--maximize")) refuse("--maximize is for --cost: a cut is always maximised");
  GraphOptions options;
  if (const auto first = arguments.integer("--first-vertex", 0, 1))
    options.first_vertex = static_cast<int>(*first);
  const std::string& path = arguments.text("graph");
  const Graph graph = parse_graph(read_text(path), path, options);
  for (const std::string& warning : graph.warnings) console.warn(warning);
  return {max_cut(graph), "cut", graph.names};
}

Task read_cost_task(const Arguments& arguments, Console& console) {
  if (arguments.has("--first-vertex")) refuse("--first-vertex is for a GRAPH, not for --cost");
  const Hamiltonian cost = load_hamiltonian(arguments.text("--cost"), arguments, console);
  return {{cost.sum, arguments.has("--maximize") ? Goal::maximize : Goal::minimize, std::max(1, cost.qubits)},
          "cost"};
}

Task read_task(const Arguments& arguments, Console& console) {
  if (arguments.has("graph") == arguments.has("--cost")) refuse("qaoa takes either a GRAPH or --cost");
  QaoaOptions settings;
  settings.depth = static_cast<int>(arguments.integer("--depth", 1, kDeepest).value_or(settings.depth));
  settings.shots = arguments.integer("--shots", 1, kMostShots).value_or(settings.shots);
  settings.cvar = arguments.positive("--cvar").value_or(settings.cvar);
  if (settings.cvar > 1) refuse("--cvar is a share of the outcomes, so it must be at most 1");
  Task task =
      arguments.has("graph") ? read_graph_task(arguments, console) : read_cost_task(arguments, console);
  task.settings = settings;
  if (const auto ones = arguments.integer("--ones", 0, task.problem.qubits))
    task.problem.ones = static_cast<int>(*ones);
  if (arguments.has("--mixer")) check_mixer(arguments.choice("--mixer", kMixers), task.problem.ones);
  return task;
}

// Only a cut has a natural zero.
std::optional<double> ratio_of(const Task& task, const QaoaResult& result, const QaoaStage& stage) {
  if (!task.is_cut() || result.optimum <= 0) return {};
  return stage.expected / result.optimum;
}

// The last depth's reason to stop, and the work of all.
MinimizeResult ending_of(const QaoaResult& result) {
  MinimizeResult ending;
  for (const QaoaStage& stage : result.stages) {
    ending.iterations += stage.iterations;
    ending.evaluations += stage.evaluations;
    ending.reason = stage.reason;
  }
  return ending;
}

void write_stage(JsonWriter& json, const Simulation& simulation, const Task& task, const QaoaResult& result,
                 const QaoaStage& stage) {
  json.key("depth").integer(stage.parameters.size() / 2);
  json.key("expected_" + task.noun).number(stage.expected);
  if (task.uses_cvar()) json.key("cvar").number(stage.cvar);
  if (const auto ratio = ratio_of(task, result, stage)) json.key("ratio").number(*ratio);
  if (result.has_strings) json.key("optimal_probability").number(stage.optimum_probability);
  simulation.write_by_name(json.key("parameters"), stage.parameters);
}

std::string as_json(const Simulation& simulation, const Search& search, const Task& task,
                    const QaoaResult& result) {
  JsonWriter json = simulation.start_json(result.backend, result.space);
  json.key("goal").string(task.problem.goal == Goal::maximize ? "maximize" : "minimize");
  write_stage(json, simulation, task, result, result.stages.back());
  if (result.has_strings) {
    json.key("optimal_" + task.noun).number(result.optimum);
    json.key("optimal_bits").string(task.bits(result.optimum_bits));
    json.key("shots").integer(task.settings.shots);
    json.key("best_" + task.noun).number(result.best_sampled);
    json.key("best_bits").string(task.bits(result.best_bits));
  }
  if (!task.names.empty()) {
    json.key("vertices").open_list();
    for (const std::string& name : task.names) json.string(name);
    json.close();
  }
  search.write_ending(json, ending_of(result));
  json.key("scanned_to").number(result.landscape.scanned_to);
  json.key("scan_is_global").boolean(result.landscape.is_global);
  json.key("depths").open_list();
  for (const QaoaStage& stage : result.stages) {
    write_stage(json.open_object(), simulation, task, result, stage);
    json.close();
  }
  return json.finish();
}

std::string table_of_depths(const Task& task, const QaoaResult& result) {
  const auto row = [&](std::vector<std::string> cells) {
    if (!result.has_strings) cells.pop_back();
    if (!ratio_of(task, result, result.stages.back())) cells.erase(cells.begin() + 3);
    if (!task.uses_cvar()) cells.erase(cells.begin() + 2);
    return cells;
  };
  Table table(row({"depth", "expected " + task.noun, "CVaR", "ratio", "P(optimal)"}), {0, 1, 2, 3, 4});
  for (const QaoaStage& stage : result.stages) {
    table.add(row({std::to_string(stage.parameters.size() / 2), fmt::format("{:#.9g}", stage.expected),
                   fmt::format("{:#.9g}", stage.cvar),
                   fmt::format("{:.4f}", ratio_of(task, result, stage).value_or(0)),
                   fmt::format("{:#.4g}", stage.optimum_probability)}));
  }
  return table.render();
}

std::string table_of_angles(const std::vector<double>& angles) {
  Table table({"layer", "gamma", "beta"}, {0, 1, 2});
  for (std::size_t i = 0; i < angles.size(); i += 2) {
    table.add({std::to_string((i / 2) + 1), fmt::format("{:#.7g}", angles[i]),
               fmt::format("{:.7f}", angles[i + 1])});
  }
  return table.render();
}

std::string one_side(const Task& task, std::uint64_t bits) {
  std::string side;
  for (int vertex = 0; vertex < task.problem.qubits; ++vertex) {
    if (((bits >> vertex) & 1) == 0) continue;
    side += side.empty() ? "" : ", ";
    side += task.names.empty() ? std::to_string(vertex) : detail::printable(task.names[vertex]);
  }
  return side.empty() ? "none" : side;
}

std::string as_text(const Search& search, const Task& task, const QaoaResult& result) {
  const auto outcome = [&](double value, std::uint64_t bits) {
    return fmt::format("{:.12g} at {}", value, task.bits(bits));
  };
  Table table;
  if (result.has_strings) {
    table.add({(task.problem.goal == Goal::maximize ? "maximum " : "minimum ") + task.noun,
               outcome(result.optimum, result.optimum_bits)});
    table.add({"best of " + detail::counted(task.settings.shots, "shot"),
               outcome(result.best_sampled, result.best_bits)});
    if (task.is_cut()) table.add({"vertices on its side 1", one_side(task, result.best_bits)});
  }
  search.add_ending(table, ending_of(result));
  return fmt::format("{}\n{}\n{}", table_of_depths(task, result),
                     table_of_angles(result.stages.back().parameters), table.render());
}

std::string as_csv(const Task& task, const QaoaLandscape& landscape) {
  std::string text = fmt::format("gamma,beta,expected_{}\n", task.noun);
  auto value = landscape.values.begin();
  for (const double gamma : landscape.gammas) {
    for (const double beta : landscape.betas) text += fmt::format("{},{},{}\n", gamma, beta, *value++);
  }
  return text;
}

HeatMap heat_map_of(const Task& task, const QaoaLandscape& landscape) {
  return {.title = "QAOA at depth 1",
          .x_label = "gamma",
          .y_label = "beta",
          .value_label = "expected " + task.noun,
          .xs = landscape.gammas,
          .ys = landscape.betas,
          .values = landscape.values,
          .mark = {landscape.best_gamma, landscape.best_beta},
          .mark_label = fmt::format("{} {:.7g} at gamma {:.5g}, beta {:.4f}",
                                    task.problem.goal == Goal::maximize ? "maximum" : "minimum",
                                    landscape.best_value, landscape.best_gamma, landscape.best_beta)};
}

// Until the first search reports, the bar follows the scan.
Options until_searching(Options options, const Search& search) {
  if (options.progress) {
    options.progress = [&search, draw = options.progress](double done) {
      return search.has_begun() || draw(done);
    };
  }
  return options;
}

ExitStatus run_qaoa(const Arguments& arguments, Console& console) {
  Simulation simulation(arguments, console);
  Task task = read_task(arguments, console);
  simulation.replace_circuit(qaoa_circuit(task.problem, task.settings.depth));
  const std::optional<OutputFile> plot = plot_file(arguments);
  const std::optional<OutputFile> table = output_file(arguments, "--landscape");
  Search search(arguments, console, simulation,
                {.quantity = task.uses_cvar() ? "cvar" : "expected " + task.noun});
  task.settings.search = search.options();
  task.settings.seed = task.settings.search.seed = simulation.seed();

  const QaoaResult result = qaoa(task.problem, task.settings, until_searching(simulation.options(), search));
  simulation.warn(result.warnings);
  if (simulation.wants_json()) {
    console.print(as_json(simulation, search, task, result));
  } else {
    simulation.print_text(as_text(search, task, result), result.backend, result.space);
  }
  if (table) table->write(as_csv(task, result.landscape));
  if (plot) plot->write(to_svg(heat_map_of(task, result.landscape)));
  return search.finish();
}

}  // namespace

Command qaoa_command() {
  Command command = with_backend_options(with_search_options(
      {.name = "qaoa",
       .summary = "Look for a graph's largest cut, or the optimum of a diagonal cost, by QAOA",
       .options = {{"graph", "GRAPH", "An edge list: 'u v' or 'u v weight' a line; - is standard input"},
                   {"--first-vertex", "0|1", "The number of the graph's first vertex"},
                   {"--cost", "OBS", "In place of a graph: a sum of products of Z, to be minimised"},
                   {"--maximize", "", "Maximise the cost instead"},
                   {"--depth", "P", "How many layers (default 1)"},
                   {"--ones", "K", "Only strings with K ones count, and the mixer is xy"},
                   {"--mixer", "x|xy", "Implied by --ones"},
                   {"--cvar", "ALPHA", "Improve the mean of this best share of outcomes (default 1)"},
                   {"--shots", "N", "Sample the last state N times (default 1024)"},
                   {"--landscape", "FILE.csv", "Write the expected value at depth 1 on a grid of angles"},
                   {"--plot", "FILE.svg", "Draw that landscape"}},
       .examples = "  ketwarp qaoa examples/petersen.edges --depth 3 --plot landscape.svg\n"
                   "  ketwarp qaoa --cost 'Z0 Z1 Z2 - 2 Z1 Z3 + 0.5 Z0' --depth 2 --cvar 0.75\n",
       .run = run_qaoa}));
  // The scan decides where the angles lie.
  std::erase_if(command.options, [](const OptionSpec& option) { return option.name == "--bounds"; });
  return command;
}

}  // namespace ketwarp::cli
