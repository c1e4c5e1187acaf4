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

}  // namespace ketwarp::detail
