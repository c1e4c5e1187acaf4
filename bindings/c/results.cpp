// The fields of a command's result.
#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "bindings/c/objects.hpp"

using namespace ketwarp;
using namespace ketwarp::bindings;
using namespace ketwarp::c;

namespace {

const Field& field_of(const Result& result, const char* name) {
  const auto found = result.report.fields.find(text_in(name, "name"));
  if (found != result.report.fields.end()) return found->second;
  std::vector<std::string_view> names;
  names.reserve(result.report.fields.size());
  for (const auto& [known, field] : result.report.fields) names.push_back(known);
  refuse(name, fmt::format("is no field of this result; those are {}", fmt::join(names, ", ")));
}

std::vector<double> numbers_in(const Result& result, const char* name) {
  const auto convert = [name]<class Value>(const Value& value) -> std::vector<double> {
    if constexpr (std::is_arithmetic_v<Value>) {
      return {static_cast<double>(value)};
    } else if constexpr (std::is_same_v<Value, Table>) {
      return value.values;
    } else if constexpr (std::is_same_v<Value, std::vector<std::uint64_t>>) {
      return {value.begin(), value.end()};
    } else {
      refuse(name, "is text");
    }
  };
  return std::visit(convert, field_of(result, name));
}

std::string text_of(const Field& field) {
  const auto convert = []<class Value>(const Value& value) {
    if constexpr (std::is_same_v<Value, Table>) {
      return fmt::format("{}", fmt::join(value.values, "\n"));
    } else if constexpr (std::is_arithmetic_v<Value> || std::is_same_v<Value, std::string>) {
      return fmt::format("{}", value);
    } else {
      return fmt::format("{}", fmt::join(value, "\n"));
    }
  };
  return std::visit(convert, field);
}

}  // namespace

kw_status kw_result_number(const kw_result* result, const char* name, double* value) {
  return computed(value, "value", [&] {
    const std::vector<double> numbers = numbers_in(*Held(result, "result"), name);
    if (numbers.size() != 1) refuse(name, fmt::format("has {} numbers", numbers.size()));
    return numbers.front();
  });
}

kw_status kw_result_count(const kw_result* result, const char* name, int64_t* count) {
  return computed(count, "count", [&] { return numbers_in(*Held(result, "result"), name).size(); });
}

kw_status kw_result_numbers(const kw_result* result, const char* name, double* values, int64_t count) {
  return guarded([&] {
    const std::vector<double> numbers = numbers_in(*Held(result, "result"), name);
    require_count(count, "count", numbers.size());
    std::ranges::copy(numbers, list(values, count, "values").begin());
  });
}

kw_status kw_result_text(const kw_result* result, const char* name, char* text, int64_t capacity,
                         int64_t* length) {
  return guarded(
      [&] { give_text(text_of(field_of(*Held(result, "result"), name)), text, capacity, length); });
}

kw_status kw_result_circuit(const kw_result* result, kw_circuit** circuit) {
  return made(circuit, [&] {
    const Held held(result, "result");
    if (!held->circuit) refuse("result", "is of no search, and has no circuit");
    return *held->circuit;
  });
}

kw_status kw_result_state(const kw_result* result, int64_t index, kw_state** state) {
  return made(state, [&] {
    const Held held(result, "result");
    const std::size_t which = checked_index(index, held->circuit ? 1 : held->states.size(), "states");
    if (!held->circuit) return held->states[which].copy();
    Options options = held->options;
    options.backend = held->report.backend;
    return simulate(*held->circuit, numbers_in(*held, "parameters"), options);
  });
}
