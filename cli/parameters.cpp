#include "cli/parameters.hpp"

#include <fmt/core.h>

#include "circuits/formats/tables/parameter_file.hpp"
#include "circuits/text/encoding.hpp"
#include "circuits/text/words.hpp"
#include "cli/inputs.hpp"

namespace ketwarp::cli {

bool has_parameters(const Arguments& arguments) {
  return arguments.has("--param") || arguments.has("--params");
}

std::map<std::string, double> typed_parameters(const Arguments& arguments) {
  std::map<std::string, double> values;
  for (const std::string& typed : arguments.all("--param")) {
    const std::string assignment = detail::plain_text(typed);
    const std::size_t equals = assignment.rfind('=');
    if (equals == std::string::npos) refuse(fmt::format("--param: '{}' is not NAME=VALUE", assignment));
    const std::string name(detail::trimmed(assignment.substr(0, equals)));
    const std::string text(detail::trimmed(assignment.substr(equals + 1)));
    const std::string option = "--param " + name;
    std::map<std::string, double> added = text.starts_with('[')
                                              ? detail::parse_parameter_list(text, option, name)
                                              : std::map{std::pair(name, parse_real(option, text))};
    values.merge(added);
    if (!added.empty()) refuse(fmt::format("--param {} is given more than once", added.begin()->first));
  }
  return values;
}

std::map<std::string, double> given_parameters(const Arguments& arguments,
                                               const std::vector<std::string>& names) {
  std::map<std::string, double> values = typed_parameters(arguments);
  if (arguments.has("--params")) {
    const std::string& path = arguments.text("--params");
    values.merge(detail::parse_parameter_file(read_text(path), path, names));
  }
  return values;
}

std::vector<double> load_parameters(const Arguments& arguments, const Circuit& circuit) {
  return bind_parameters(circuit, given_parameters(arguments, circuit.parameter_names()));
}

}  // namespace ketwarp::cli
