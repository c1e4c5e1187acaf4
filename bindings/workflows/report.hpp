// A workflow's result as named fields, which C and Python pass on.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "bindings/workflows/settings.hpp"

namespace ketwarp::bindings {

// Row-major.
struct Table {
  std::vector<double> values;
  std::vector<std::size_t> shape;
};

using Field = std::variant<bool, std::uint64_t, double, std::string, Table, std::vector<std::uint64_t>,
                           std::vector<std::string>>;

struct Report {
  Report(Backend where, Space space, std::vector<std::string> warned);

  void set(const std::string& name, Field value) { fields[name] = std::move(value); }
  void set(const std::string& name, std::string_view text) { set(name, Field(std::string(text))); }
  void set(const std::string& name, const std::vector<double>& values) {
    set(name, Table{values, {values.size()}});
  }
  template <class Value>
  void set_if_known(const std::string& name, const std::optional<Value>& value) {
    if (value) set(name, *value);
  }

  Backend backend;
  std::vector<std::string> warnings;
  std::map<std::string, Field, std::less<>> fields;
};

[[nodiscard]] Report report_of(const VqeResult& found, const VqeProblem& problem);
[[nodiscard]] Report report_of(const QaoaResult& found, const QaoaRequest& request);
[[nodiscard]] Report report_of(const ExactResult& found, const ExactRequest& request);
[[nodiscard]] Report report_of(const TimeSeries& found, const TimeSeriesOptions& settings);
[[nodiscard]] Report report_of(const RunResult& found);
[[nodiscard]] Report report_of(const SchmidtSpectra& found, const EntropyRequest& request);
[[nodiscard]] Report report_of(const Verification& found, std::optional<double> tolerance);
[[nodiscard]] Report report_of(const PlanSummary& found);

}  // namespace ketwarp::bindings
