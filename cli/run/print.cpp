#include "cli/run/print.hpp"

#include <algorithm>
#include <functional>

#include <fmt/core.h>

#include "circuits/text/characters.hpp"
#include "cli/inputs.hpp"
#include "cli/table.hpp"

namespace ketwarp::cli {
namespace {

constexpr std::size_t kMostPrintedBars = 32;

std::string ket(std::uint64_t index, int qubits) { return fmt::format("|{:0{}b}>", index, qubits); }

// The most frequent outcomes, in the order of their keys.
std::string chart_of_counts(const Counts& counts, std::uint64_t shots) {
  using Outcome = const Counts::value_type*;
  std::vector<Outcome> shown;
  for (const Counts::value_type& outcome : counts) shown.push_back(&outcome);
  std::ranges::stable_sort(shown, std::greater(), &Counts::value_type::second);
  shown.resize(std::min(shown.size(), kMostPrintedBars));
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

std::string table_of_amplitudes(const RunRequest& request, const RunResult& results, int qubits) {
  Table table({"state", "index", "real", "imaginary"}, {1, 2, 3});
  for (std::size_t i = 0; i < request.amplitudes.size(); ++i) {
    table.add({ket(request.amplitudes[i], qubits), std::to_string(request.amplitudes[i]),
               format_value(results.amplitudes[i].real()), format_value(results.amplitudes[i].imag())});
  }
  return table.render();
}

std::string table_of_expectations(const std::vector<std::string>& arguments, const RunResult& results) {
  std::vector<std::string> headings = {"observable", "expectation"};
  if (results.is_sampled) headings.emplace_back("standard error");
  Table table(headings, {1, 2});
  for (std::size_t i = 0; i < results.expectations.size(); ++i) {
    std::vector<std::string> row = {observable_label(arguments[i]), format_value(results.expectations[i])};
    if (results.is_sampled) row.push_back(fmt::format("{:.2e}", results.standard_errors[i]));
    table.add(std::move(row));
  }
  return table.render();
}

}  // namespace

std::string as_json(JsonWriter json, const RunRequest& request, const RunResult& results) {
  if (results.shots > 0) json.key("shots").integer(results.shots);
  if (results.counts) {
    json.key("counts").open_object();
    for (const auto& [key, count] : *results.counts) json.key(key).integer(count);
    json.close();
  }
  if (results.likeliest) {
    json.key("probabilities").open_object();
    for (const auto& [index, probability] : *results.likeliest)
      json.key(std::to_string(index)).number(probability);
    json.close();
  }
  if (!request.amplitudes.empty()) {
    json.key("amplitudes").open_object();
    for (std::size_t i = 0; i < request.amplitudes.size(); ++i) {
      json.key(std::to_string(request.amplitudes[i])).open_list();
      json.number(results.amplitudes[i].real()).number(results.amplitudes[i].imag()).close();
    }
    json.close();
  }
  if (!request.observables.empty()) json.key("expectations").numbers(results.expectations);
  if (!results.standard_errors.empty()) json.key("standard_errors").numbers(results.standard_errors);
  return json.finish();
}

std::string as_text(const Arguments& arguments, const RunRequest& request, const RunResult& results,
                    int qubits) {
  std::string text;
  const auto add = [&text](const std::string& section) {
    text.append(text.empty() ? "" : "\n").append(section);
  };
  if (results.counts) add(chart_of_counts(*results.counts, results.shots));
  if (results.likeliest) add(chart_of_likeliest(*results.likeliest, qubits));
  if (!request.amplitudes.empty()) add(table_of_amplitudes(request, results, qubits));
  if (!request.observables.empty()) add(table_of_expectations(arguments.all("--observable"), results));
  if (results.is_sampled && !request.observables.empty())
    text += fmt::format("Each is a mean over {}.\n", detail::counted(results.shots, "shot"));
  return text;
}

BarChart histogram(const RunResult& results, int qubits) {
  if (results.counts) return histogram_of_counts(*results.counts);
  BarChart chart = {.title = "Likeliest states", .axis = {"probability"}};
  for (const auto& [index, probability] : *results.likeliest)
    chart.bars.push_back({ket(index, qubits), probability});
  return chart;
}

}  // namespace ketwarp::cli
