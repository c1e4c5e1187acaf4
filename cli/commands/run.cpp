#include <algorithm>
#include <complex>
#include <functional>
#include <limits>
#include <set>

#include <fmt/core.h>

#include <ketwarp/counts.hpp>
#include <ketwarp/state.hpp>

#include "cli/inputs.hpp"
#include "cli/output_file.hpp"
#include "cli/plot/bar_chart.hpp"
#include "cli/simulation.hpp"
#include "cli/table.hpp"

namespace ketwarp::cli {
namespace {

constexpr std::uint64_t kDefaultShots = 1024;
constexpr std::uint64_t kDefaultTop = 16;
constexpr std::uint64_t kMostShots = 1'000'000'000'000;
constexpr std::uint64_t kMostTop = std::uint64_t{1} << 24;
constexpr std::size_t kMostBars = 32;
// Below this a probability is taken for rounding noise, and left out unless --top asks for it.
constexpr double kNegligible = 1e-13;

struct Request {
  std::uint64_t shots = 0;
  std::uint64_t top = 0;
  std::vector<std::uint64_t> indices;
  std::vector<PauliSum> observables;
};

struct Results {
  Counts counts;
  std::vector<BasisProbability> likeliest;
  std::vector<std::complex<double>> amplitudes;
  std::vector<double> expectations;
};

// In the order given, each once, since they become the keys of a JSON object.
std::vector<std::uint64_t> read_indices(const Arguments& arguments, int qubits) {
  const std::uint64_t last =
      qubits < 64 ? (std::uint64_t{1} << qubits) - 1 : std::numeric_limits<std::uint64_t>::max();
  std::vector<std::uint64_t> indices;
  std::set<std::uint64_t> seen;
  for (const std::string& text : arguments.all("--amplitude")) {
    const std::uint64_t index = parse_integer("--amplitude", text, 0, last);
    if (seen.insert(index).second) indices.push_back(index);
  }
  return indices;
}

Request read_request(const Arguments& arguments, const Simulation& simulation) {
  Request request = {.shots = arguments.integer("--shots", 1, kMostShots).value_or(0),
                     .top = arguments.integer("--top", 1, kMostTop).value_or(0),
                     .indices = read_indices(arguments, simulation.circuit().qubits()),
                     .observables = simulation.observables("--observable")};
  if (request.shots == 0 && request.top == 0 && request.indices.empty() && request.observables.empty()) {
    if (final_measurements(simulation.circuit()).empty()) {
      request.top = kDefaultTop;
    } else {
      request.shots = kDefaultShots;
    }
  }
  return request;
}

Results take_results(const State& state, const Request& request, Simulation& simulation) {
  Results results;
  if (request.shots > 0)
    results.counts = sample_counts(state, simulation.circuit(), request.shots, simulation.seed());
  if (request.top > 0)
    results.likeliest = state.likeliest(std::min(request.top, std::uint64_t{1} << state.qubits()));
  if (!request.indices.empty()) results.amplitudes = state.amplitudes(request.indices);
  for (const PauliSum& observable : request.observables)
    results.expectations.push_back(state.expectation(observable));
  return results;
}

std::string as_json(JsonWriter json, const Request& request, const Results& results) {
  if (request.shots > 0) {
    json.key("shots").integer(request.shots);
    json.key("counts").open_object();
    for (const auto& [key, count] : results.counts) json.key(key).integer(count);
    json.close();
  }
  if (request.top > 0) {
    json.key("probabilities").open_object();
    for (const auto& [index, probability] : results.likeliest)
      json.key(std::to_string(index)).number(probability);
    json.close();
  }
  if (!request.indices.empty()) {
    json.key("amplitudes").open_object();
    for (std::size_t i = 0; i < request.indices.size(); ++i) {
      json.key(std::to_string(request.indices[i])).open_list();
      json.number(results.amplitudes[i].real()).number(results.amplitudes[i].imag()).close();
    }
    json.close();
  }
  if (!request.observables.empty()) json.key("expectations").numbers(results.expectations);
  return json.finish();
}

std::string ket(std::uint64_t index, int qubits) { return fmt::format("|{:0{}b}>", index, qubits); }

// The most frequent outcomes, in the order of their keys.
std::string chart_of_counts(const Counts& counts, std::uint64_t shots) {
  using Outcome = const Counts::value_type*;
  std::vector<Outcome> shown;
  for (const Counts::value_type& outcome : counts) shown.push_back(&outcome);
  std::ranges::stable_sort(shown, std::greater(), &Counts::value_type::second);
  shown.resize(std::min(shown.size(), kMostBars));
  const auto highest = static_cast<double>(shown.front()->second);
  std::ranges::sort(shown, {}, &Counts::value_type::first);

  Table table({"outcome", "count", "share"}, {1, 2});
  for (const Outcome outcome : shown) {
    const auto count = static_cast<double>(outcome->second);
    table.add({outcome->first, std::to_string(outcome->second),
               fmt::format("{:.1f}%", 100 * count / static_cast<double>(shots)), bar(count / highest)});
  }
  if (shown.size() == counts.size()) return table.render();
  return table.render() + fmt::format("These are the {} most frequent of {} outcomes; --json lists all.\n",
                                      shown.size(), counts.size());
}

std::string chart_of_likeliest(const std::vector<BasisProbability>& likeliest, int qubits) {
  Table table({"state", "index", "probability"}, {1, 2});
  for (const auto& [index, probability] : likeliest) {
    table.add({ket(index, qubits), std::to_string(index), format_value(probability),
               bar(probability / likeliest.front().probability)});
  }
  return table.render();
}

std::string table_of_amplitudes(const Request& request, const Results& results, int qubits) {
  Table table({"state", "index", "real", "imaginary"}, {1, 2, 3});
  for (std::size_t i = 0; i < request.indices.size(); ++i) {
    table.add({ket(request.indices[i], qubits), std::to_string(request.indices[i]),
               format_value(results.amplitudes[i].real()), format_value(results.amplitudes[i].imag())});
  }
  return table.render();
}

std::string table_of_expectations(const std::vector<std::string>& arguments,
                                  const std::vector<double>& values) {
  Table table({"observable", "expectation"}, {1});
  for (std::size_t i = 0; i < values.size(); ++i)
    table.add({observable_label(arguments[i]), format_value(values[i])});
  return table.render();
}

std::string as_text(const Arguments& arguments, const Request& request, const Results& results, int qubits) {
  std::string text;
  const auto add = [&text](const std::string& section) {
    text.append(text.empty() ? "" : "\n").append(section);
  };
  if (request.shots > 0) add(chart_of_counts(results.counts, request.shots));
  if (request.top > 0) add(chart_of_likeliest(results.likeliest, qubits));
  if (!request.indices.empty()) add(table_of_amplitudes(request, results, qubits));
  if (!request.observables.empty())
    add(table_of_expectations(arguments.all("--observable"), results.expectations));
  return text;
}

// Of the counts, or without them of the likeliest states.
BarChart histogram(const Request& request, const Results& results, int qubits) {
  if (request.shots > 0) return histogram_of_counts(results.counts);
  BarChart chart = {.title = "Likeliest states", .axis = {"probability"}};
  for (const auto& [index, probability] : results.likeliest)
    chart.bars.push_back({ket(index, qubits), probability});
  return chart;
}

ExitStatus run(const Arguments& arguments, Console& console) {
  Simulation simulation(arguments, console);
  const Request request = read_request(arguments, simulation);
  const std::optional<OutputFile> plot = plot_file(arguments);
  if (plot && request.shots == 0 && request.top == 0)
    refuse("--plot draws counts or probabilities: add --shots or --top");
  const State state = simulate(simulation.circuit(), simulation.parameters(), simulation.options());
  Results results = take_results(state, request, simulation);
  if (!arguments.has("--top")) {
    std::erase_if(results.likeliest,
                  [](const BasisProbability& each) { return each.probability < kNegligible; });
  }
  simulation.warn(state.warnings());
  if (simulation.wants_json()) {
    console.print(as_json(simulation.start_json(state.backend()), request, results));
  } else {
    simulation.print_text(as_text(arguments, request, results, state.qubits()), state.backend());
  }
  if (plot) plot->write(to_svg(histogram(request, results, state.qubits())));
  return ExitStatus::done;
}

}  // namespace

Command run_command() {
  return with_simulation_options(
      {.name = "run",
       .summary = "Simulate a circuit: counts, probabilities, amplitudes, expectation values",
       .options = {circuit_argument(),
                   {"--shots", "N", "Sample N times (default 1024, if the circuit measures)"},
                   {"--top", "K", "The K likeliest states (default 16, if it does not)"},
                   {.name = "--amplitude",
                    .value = "INDEX",
                    .help = "The amplitude at a decimal index",
                    .repeatable = true},
                   {.name = "--observable",
                    .value = "OBS",
                    .help = "Expectation of Pauli text, or of a Hamiltonian's file",
                    .repeatable = true},
                   {"--plot", "FILE.svg", "Draw the counts, or else the likeliest states"}},
       .unsupported = {"--initial-state", "--save-state", "--noise", "--method"},
       .examples = "  ketwarp run examples/bell.qasm --shots 1000 --seed 7\n"
                   "  ketwarp run examples/bell.qasm --observable 'Z0 Z1' --amplitude 3 --json\n",
       .run = run});
}

}  // namespace ketwarp::cli
