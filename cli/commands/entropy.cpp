#include <algorithm>
#include <limits>
#include <numeric>

#include <fmt/core.h>

#include <ketwarp/entanglement.hpp>

#include "cli/common_options.hpp"
#include "cli/output_file.hpp"
#include "cli/plot/plot.hpp"
#include "cli/simulation.hpp"
#include "cli/table.hpp"

namespace ketwarp::cli {
namespace {

constexpr std::size_t kMostListed = 16;

struct Request {
  SchmidtMethod method = SchmidtMethod::automatic;
  std::vector<double> orders;  // Of Renyi entropies, each once.
  std::vector<int> part;       // Empty for every cut.
};

struct Cut {
  std::vector<int> part;
  SchmidtSpectrum spectrum;
  double entropy = 0;
  std::vector<double> renyi;
};

std::vector<double> read_orders(const Arguments& arguments) {
  std::vector<double> orders;
  for (const std::string& text : arguments.all("--renyi")) {
    const double order =
        text == "inf" ? std::numeric_limits<double>::infinity() : parse_real("--renyi", text);
    if (order < 0) refuse(fmt::format("--renyi: '{}' is negative", text));
    if (std::ranges::count(orders, order) == 0) orders.push_back(order);
  }
  return orders;
}

Request read_entropy_request(const Arguments& arguments, int qubits) {
  Request request = {.method = arguments.choice("--method", kSchmidtMethods),
                     .orders = read_orders(arguments)};
  if (arguments.has("--part")) request.part = parse_qubits("--part", arguments.text("--part"), qubits);
  return request;
}

std::vector<Cut> cuts_of(SchmidtSpectra found, const Request& request) {
  std::vector<Cut> cuts;
  for (std::size_t i = 0; i < found.parts.size(); ++i) {
    Cut& cut = cuts.emplace_back(Cut{std::move(found.parts[i]), std::move(found.spectra[i])});
    cut.entropy = von_neumann_entropy(cut.spectrum);
    for (const double order : request.orders) cut.renyi.push_back(renyi_entropy(cut.spectrum, order));
  }
  return cuts;
}

const char* method_name(const Cut& cut) {
  return cut.spectrum.method == SchmidtMethod::gram ? "gram" : "svd";
}

std::string renyi_name(double order) { return fmt::format("Renyi {}", order); }

std::size_t resolved_count(const SchmidtSpectrum& spectrum) {
  return std::ranges::count_if(spectrum.values, [&](double value) { return value > spectrum.resolution; });
}

void write_cut(JsonWriter& json, const Cut& cut, const Request& request) {
  json.key("part").open_list();
  for (const int qubit : cut.part) json.integer(qubit);
  json.close();
  json.key("entropy").number(cut.entropy);
  json.key("renyi").open_object();
  for (std::size_t i = 0; i < cut.renyi.size(); ++i)
    json.key(fmt::format("{}", request.orders[i])).number(cut.renyi[i]);
  json.close();
  json.key("method").string(method_name(cut));
  json.key("resolution").number(cut.spectrum.resolution);
}

std::string as_json(JsonWriter json, const std::vector<Cut>& cuts, const Request& request) {
  if (request.part.empty()) {
    json.key("cuts").open_list();
    for (const Cut& cut : cuts) {
      write_cut(json.open_object(), cut, request);
      json.close();
    }
  } else {
    write_cut(json, cuts.front(), request);
    json.key("schmidt").numbers(cuts.front().spectrum.values);
  }
  return json.finish();
}

std::string text_of_spectrum(const Cut& cut, const Request& request) {
  const std::vector<double>& values = cut.spectrum.values;
  const std::size_t resolved = resolved_count(cut.spectrum);
  Table summary;
  summary.add({"entropy", format_value(cut.entropy) + " bits"});
  for (std::size_t i = 0; i < cut.renyi.size(); ++i)
    summary.add({renyi_name(request.orders[i]), format_value(cut.renyi[i]) + " bits"});
  summary.add({"method", method_name(cut)});
  summary.add({"resolution", fmt::format("{:.1e}", cut.spectrum.resolution)});
  summary.add({"values above it", fmt::format("{} of {}", resolved, values.size())});
  Table table({"index", "Schmidt value"}, {0, 1});
  for (std::size_t i = 0; i < std::min(resolved, kMostListed); ++i)
    table.add({std::to_string(i), format_value(values[i]), bar(values[i] / values.front())});
  std::string text = summary.render().append("\n").append(table.render());
  if (resolved <= kMostListed) return text;
  return text + fmt::format("These are the {} largest; --json lists all.\n", kMostListed);
}

std::string text_of_cuts(const std::vector<Cut>& cuts, const Request& request) {
  std::vector<std::string> headings = {"part", "method", "resolution", "entropy in bits"};
  for (const double order : request.orders) headings.push_back(renyi_name(order));
  std::vector<std::size_t> numeric_columns(headings.size() - 2);
  std::iota(numeric_columns.begin(), numeric_columns.end(), 2);
  Table table(headings, numeric_columns);
  // A chart of rounding noise should stay empty.
  const double highest = std::max(1.0, std::ranges::max(cuts, {}, &Cut::entropy).entropy);
  for (const Cut& cut : cuts) {
    std::vector<std::string> row = {cut.part.size() == 1 ? "0" : fmt::format("0-{}", cut.part.back()),
                                    method_name(cut), fmt::format("{:.1e}", cut.spectrum.resolution),
                                    format_value(cut.entropy)};
    for (const double value : cut.renyi) row.push_back(format_value(value));
    row.push_back(bar(cut.entropy / highest));
    table.add(std::move(row));
  }
  return table.render();
}

Plot plot_of_spectrum(const Cut& cut) {
  Series values;
  const std::size_t resolved = resolved_count(cut.spectrum);
  for (std::size_t i = 0; i < resolved; ++i)
    values.points.push_back({static_cast<double>(i), cut.spectrum.values[i]});
  return {.title = fmt::format("Schmidt spectrum: {} of {} values above {:.1e}, entropy {:.4f} bits",
                               resolved, cut.spectrum.values.size(), cut.spectrum.resolution, cut.entropy),
          .x = {"index", Spacing::whole_numbers},
          .y = {"Schmidt value", Spacing::logarithmic},
          .series = {values}};
}

Plot plot_of_cuts(const std::vector<Cut>& cuts, const Request& request) {
  Plot plot = {.title = "Entanglement entropy at every cut",
               .x = {"qubits below the cut", Spacing::whole_numbers},
               .y = {"entropy in bits"},
               .series = {{.name = "von Neumann"}}};
  for (const double order : request.orders) plot.series.push_back({.name = renyi_name(order)});
  for (const Cut& cut : cuts) {
    const auto size = static_cast<double>(cut.part.size());
    plot.series[0].points.push_back({size, cut.entropy});
    for (std::size_t i = 0; i < cut.renyi.size(); ++i)
      plot.series[i + 1].points.push_back({size, cut.renyi[i]});
  }
  return plot;
}

ExitStatus run_entropy(const Arguments& arguments, Console& console) {
  const Simulation simulation(arguments, console);
  const Request request = read_entropy_request(arguments, simulation.circuit().qubits());
  const std::optional<OutputFile> plot = plot_file(arguments);
  const bool every_cut = request.part.empty();
  console.set_progress_note(every_cut ? "every cut" : "Schmidt spectrum");
  SchmidtSpectra found =
      schmidt_spectra(simulation.circuit(), simulation.parameters(),
                      std::vector(every_cut ? 0 : 1, request.part), request.method, simulation.options());
  simulation.warn(found.warnings);
  const Backend backend = found.backend;
  const std::vector<Cut> cuts = cuts_of(std::move(found), request);
  if (simulation.wants_json()) {
    console.print(as_json(simulation.start_json(backend), cuts, request));
  } else {
    simulation.print_text(every_cut ? text_of_cuts(cuts, request) : text_of_spectrum(cuts.front(), request),
                          backend);
  }
  if (plot) plot->write(to_svg(every_cut ? plot_of_cuts(cuts, request) : plot_of_spectrum(cuts.front())));
  return ExitStatus::done;
}

}  // namespace

Command entropy_command() {
  return with_simulation_options(
      {.name = "entropy",
       .summary = "Measure the entanglement of a circuit's state: entropies and Schmidt spectrum",
       .options = {circuit_argument(),
                   {"--part", "QUBITS", "One side of the cut, such as 0,2,5-7 (default: every cut)"},
                   {.name = "--renyi",
                    .value = "ORDER",
                    .help = "Also a Renyi entropy, of order 0 to inf",
                    .repeatable = true},
                   {"--method", "NAME", "auto (default), svd, or gram, which is quicker but coarser"},
                   {"--plot", "FILE.svg", "Draw the spectrum, or the entropy at every cut"}},
       .examples = "  ketwarp entropy examples/bell.qasm --part 0\n"
                   "  ketwarp entropy examples/lih.hea.qasm --params examples/lih.params.json --renyi 2\n",
       .run = run_entropy,
       .uses_ranks = false});
}

}  // namespace ketwarp::cli
