// Reads a call's keywords, as bindings/workflows/settings.hpp asks. None counts as absent.
#pragma once

#include <filesystem>
#include <string>
#include <type_traits>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>

#include "bindings/python/core/module.hpp"

namespace ketwarp::python {

template <class Value>
std::string kind_of(const Value& /*value*/) {
  if constexpr (std::is_same_v<Value, bool>) return "True or False";
  if constexpr (std::is_integral_v<Value>) return std::is_signed_v<Value> ? "an int" : "an int from 0";
  if constexpr (std::is_floating_point_v<Value>) return "a number";
  if constexpr (std::is_same_v<Value, std::filesystem::path>) return "a path";
  if constexpr (std::is_same_v<Value, std::string>) return "a str";
  return "a mapping from names to numbers";
}
template <class Value>
std::string kind_of(const std::vector<Value>& /*values*/) {
  return "a list, each item " + kind_of(Value());
}

class Keywords {
 public:
  explicit Keywords(const nb::dict& given) : left_(nb::cast<nb::dict>(given.attr("copy")())) {}

  template <class Value>
  void read(const char* name, Value& field) {
    const nb::object value = left_.attr("pop")(name, nb::none());
    if (!value.is_none() && !nb::try_cast(value, field))
      throw nb::type_error(
          fmt::format("{} must be {}, not {}", name, kind_of(field), nb::repr(value).c_str()).c_str());
  }
  template <class Value>
  void read(const char* name, std::optional<Value>& field) {
    Value value = {};
    const bool is_given = !left_.attr("get")(name).is_none();
    read(name, value);
    if (is_given) field = std::move(value);
  }

  void choose(const char* name, const auto& choices, auto& field) {
    std::optional<std::string> word;
    read(name, word);
    if (!word) return;
    std::vector<std::string_view> words;
    for (const auto& each : choices) {
      if (each.name == *word) return void(field = each.value);
      words.push_back(each.name);
    }
    throw nb::value_error(
        fmt::format("{} must be one of '{}', not '{}'", name, fmt::join(words, "', '"), *word).c_str());
  }

  bool is_any(const char* name) {
    if (!left_.attr("get")(name).equal(nb::str("any"))) return false;
    nb::del(left_[name]);
    return true;
  }

  // Refuses those that nothing has read.
  void finish() const {
    if (!left_.empty())
      throw nb::type_error(
          fmt::format("unexpected keyword argument {}", nb::repr(left_.keys()[0]).c_str()).c_str());
  }

 private:
  nb::dict left_;
};

}  // namespace ketwarp::python
