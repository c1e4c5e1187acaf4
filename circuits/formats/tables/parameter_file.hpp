// Values of parameters in JSON: an object, a list in order of declaration, or a result that holds either.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>

namespace ketwarp::detail {

// `names` are the circuit's, for a list. Those in an object are not checked against them.
[[nodiscard]] std::map<std::string, double> parse_parameter_file(std::string text,
                                                                 std::string_view source_name,
                                                                 std::span<const std::string> names);
// The elements of the array `name`, from a list such as [0.1, 0.2].
[[nodiscard]] std::map<std::string, double> parse_parameter_list(std::string text,
                                                                 std::string_view source_name,
                                                                 const std::string& name);

}  // namespace ketwarp::detail
