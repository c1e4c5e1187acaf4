#include "cli/parameters.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <string>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <ketwarp/input_error.hpp>

#include "cli/inputs.hpp"
#include "cli/table.hpp"

namespace ketwarp::cli {
namespace {

using Json = nlohmann::json;
using NamedValues = std::map<std::string, double>;

class ParameterFile {
 public:
  explicit ParameterFile(const std::string& path) : path_(path), text_(read_text(path)) {}

  [[nodiscard]] NamedValues values(const std::vector<std::string>& names) const {
    const Json document = parse();
    const bool from_vqe = document.contains("parameters") && document["parameters"].is_structured();
    const Json& given = from_vqe ? document["parameters"] : document;
    if (given.is_object()) return by_name(given);
    if (given.is_array()) return by_position(given, names);
    fail(0, "expected a JSON object or list of parameter values");
  }

 private:
  [[nodiscard]] Json parse() const {
    // The parser would keep the last of two values without a word.
    std::vector<std::set<std::string>> keys;
    const auto check = [&](int /*depth*/, Json::parse_event_t event, const Json& parsed) {
      if (event == Json::parse_event_t::object_start) keys.emplace_back();
      if (event == Json::parse_event_t::object_end) keys.pop_back();
      if (event == Json::parse_event_t::key && !keys.back().insert(parsed.get<std::string>()).second) {
        fail(text_.rfind(parsed.dump()), fmt::format("{} is given twice", parsed.dump()));
      }
      return true;
    };
    try {
      return Json::parse(text_, check);
    } catch (const Json::parse_error& error) {
      fail(error.byte - 1,
           error.byte > text_.size() ? "unexpected end of file in JSON" : "this is not valid JSON");
    } catch (const Json::out_of_range&) {
      fail(0, "a number is too large for double precision");
    }
  }

  [[nodiscard]] NamedValues by_name(const Json& object) const {
    NamedValues values;
    for (auto entry = object.begin(); entry != object.end(); ++entry) {
      if (!entry->is_number()) {
        fail(text_.find(Json(entry.key()).dump()),
             fmt::format("the value of '{}' is not a number", entry.key()));
      }
      values[entry.key()] = entry->get<double>();
    }
    return values;
  }

  [[nodiscard]] NamedValues by_position(const Json& list, const std::vector<std::string>& names) const {
    if (list.size() != names.size()) {
      std::string listed;
      for (const std::string& name : names) listed.append(listed.empty() ? ": " : ", ").append(name);
      fail(text_.find('['),
           fmt::format("the list has {}, but the circuit has {}{}", format_count(list.size(), "value"),
                       format_count(names.size(), "parameter"), listed));
    }
    NamedValues values;
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (!list[i].is_number()) {
        fail(text_.find('['),
             fmt::format("value {} of the list, for '{}', is not a number", i + 1, names[i]));
      }
      values[names[i]] = list[i].get<double>();
    }
    return values;
  }

  // An offset of npos, from a search that found nothing, points at the start.
  [[noreturn]] void fail(std::size_t offset, const std::string& message) const {
    constexpr std::size_t kContext = 60;  // Bytes quoted on each side: such files are often one long line.
    const std::string_view text = text_;
    const std::string_view before = text.substr(0, offset == std::string::npos ? 0 : offset);
    const std::string_view left = before.substr(before.rfind('\n') + 1);
    const std::string_view after = text.substr(before.size(), kContext);
    const std::string_view quoted = left.substr(left.size() - std::min(left.size(), kContext));
    const int line = static_cast<int>(std::ranges::count(before, '\n')) + 1;
    const int column = static_cast<int>(width_of(left)) + 1;
    std::string excerpt = std::string(quoted).append(after.substr(0, after.find_first_of("\r\n")));
    // A binary file must not send control codes to the terminal.
    std::ranges::replace_if(excerpt, [](unsigned char byte) { return byte < ' '; }, ' ');
    throw InputError(ErrorKind::invalid_input,
                     fmt::format("{}:{}:{}: {}\n{}\n{:>{}}", path_, line, column, message, excerpt, '^',
                                 width_of(quoted) + 1),
                     line, column);
  }

  std::string path_;
  std::string text_;
};

}  // namespace

bool has_parameters(const Arguments& arguments) {
  return arguments.has("--param") || arguments.has("--params");
}

std::vector<double> load_parameters(const Arguments& arguments, const Circuit& circuit) {
  NamedValues values;
  for (const std::string& assignment : arguments.all("--param")) {
    const std::size_t equals = assignment.rfind('=');
    if (equals == std::string::npos) refuse(fmt::format("--param: '{}' is not NAME=VALUE", assignment));
    const std::string name = assignment.substr(0, equals);
    if (!values.emplace(name, parse_real("--param " + name, assignment.substr(equals + 1))).second) {
      refuse(fmt::format("--param {} is given more than once", name));
    }
  }
  if (arguments.has("--params")) {
    values.merge(ParameterFile(arguments.text("--params")).values(circuit.parameter_names()));
  }
  return bind_parameters(circuit, values);
}

}  // namespace ketwarp::cli
