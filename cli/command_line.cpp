#include "cli/command_line.hpp"

#include <algorithm>
#include <filesystem>

#include <fmt/core.h>
#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <ketwarp/error.hpp>

#include "circuits/text/characters.hpp"
#include "cli/table.hpp"

namespace ketwarp::cli {
namespace {

bool is_positional(const OptionSpec& option) { return !option.name.starts_with("--"); }

std::string synopsis(const OptionSpec& option) {
  if (is_positional(option)) return option.value;
  return option.value.empty() ? option.name : fmt::format("{} {}", option.name, option.value);
}

std::string overview(std::span<const Command> commands) {
  Table table;
  for (const Command& command : commands) table.add({command.name, command.summary});
  return fmt::format(
      "ketwarp simulates quantum circuits on an NVIDIA GPU or on the CPU.\n\n"
      "Usage: ketwarp COMMAND [OPTION...]\n       ketwarp COMMAND --help\n       ketwarp --version\n\n"
      "Commands:\n{}\nExample:\n  ketwarp run examples/bell.qasm --shots 1000\n",
      table.render(2));
}

std::string help(const Command& command) {
  std::string required;
  Table table;
  for (const OptionSpec& option : command.options) {
    if (option.required) required.append(" ").append(synopsis(option));
    table.add({synopsis(option), option.help + (option.repeatable ? " (repeatable)" : "")});
  }
  return fmt::format("{}.\n\nUsage: ketwarp {}{} [OPTION...]\n\n{}\nExamples:\n{}", command.summary,
                     command.name, required, table.render(2), command.examples);
}

const Command& find_command(std::span<const Command> commands, std::string_view name) {
  const auto found = std::ranges::find(commands, name, &Command::name);
  if (found != commands.end()) return *found;
  std::vector<std::string_view> names = {"--help", "--version"};
  for (const Command& command : commands) names.push_back(command.name);
  std::string advice = detail::suggestion(name, names);
  if (std::error_code ignored; std::filesystem::is_regular_file(name, ignored)) {
    advice = fmt::format("; did you mean 'ketwarp run {}'?", name);
  } else if (advice.empty()) {
    advice = name.starts_with('-') ? "; options come after the command" : "; 'ketwarp --help' lists them";
  }
  refuse(fmt::format("'{}' is not a command{}", name, advice));
}

[[noreturn]] void refuse_usage(const Command& command, std::string_view problem) {
  refuse(fmt::format("{}; see 'ketwarp {} --help'", problem, command.name));
}

[[noreturn]] void refuse_missing_value(const Command& command, const OptionSpec& spec) {
  refuse_usage(command, fmt::format("{} needs a value: {}", spec.name, synopsis(spec)));
}

[[noreturn]] void refuse_unknown_option(const Command& command, std::string_view name) {
  const std::string typed =
      fmt::format("--{}", name.substr(std::min(name.find_first_not_of('-'), name.size())));
  std::vector<std::string_view> options = {"--help"};
  for (const OptionSpec& spec : command.options) {
    if (!is_positional(spec)) options.push_back(spec.name);
  }
  const auto continues = [&](std::string_view option) { return option.starts_with(typed); };
  const std::string guess =
      std::ranges::count_if(options, continues) == 1
          ? fmt::format("; did you mean '{}'?", *std::ranges::find_if(options, continues))
          : detail::suggestion(typed, options);
  const std::string problem = fmt::format("unknown option '{}'", name);
  if (guess.empty()) refuse_usage(command, problem);
  refuse(problem + guess);
}

// Most often it is the value of a required option, as in `ketwarp exact h2.fcidump`.
[[noreturn]] void refuse_stray_argument(const Invocation& invocation, std::string_view argument) {
  const std::string problem = fmt::format("unexpected argument '{}'", argument);
  for (const OptionSpec& spec : invocation.command->options) {
    if (spec.required && !invocation.arguments.has(spec.name))
      refuse(fmt::format("{}; does it belong after {}?", problem, spec.name));
  }
  refuse_usage(*invocation.command, problem);
}

// Every value stays text: CLI11's own conversions wrap negative and long integers, and split at commas.
void declare(CLI::App& parser, const OptionSpec& spec) {
  if (spec.value.empty()) {
    parser.add_flag(spec.name)->disable_flag_override();
    return;
  }
  CLI::Option* option = parser.add_option(spec.name)->expected(1)->allow_extra_args(false);
  if (!is_positional(spec)) option->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

void check_values(const Command& command, const OptionSpec& spec, const std::vector<std::string>& values) {
  if (spec.value.empty()) return;
  if (values.size() > 1 && !spec.repeatable) refuse_usage(command, spec.name + " is given more than once");
  // CLI11 takes the next option as the value when the value was forgotten.
  if (!is_positional(spec) &&
      std::ranges::any_of(values, [](auto& value) { return value.starts_with("--"); })) {
    refuse_missing_value(command, spec);
  }
}

Invocation parse_options(const Command& command, int argc, const char* const* argv) {
  CLI::App parser;
  parser.allow_extras();
  for (const OptionSpec& spec : command.options) declare(parser, spec);
  try {
    parser.parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    return {.text = help(command)};
  } catch (const CLI::ParseError& error) {
    const auto last = std::ranges::find(command.options, argv[argc - 1], &OptionSpec::name);
    if (last != command.options.end() && !last->value.empty()) refuse_missing_value(command, *last);
    refuse_usage(command, error.what());
  }

  Invocation invocation = {.command = &command};
  for (const OptionSpec& spec : command.options) {
    const std::vector<std::string>& values = parser.get_option(spec.name)->results();
    check_values(command, spec, values);
    if (!values.empty()) invocation.arguments.set(spec.name, values);
  }
  for (const std::string& extra : parser.remaining()) {
    if (extra == "--") continue;
    const std::string name = extra.substr(0, extra.find('='));
    if (std::ranges::count(command.unsupported, name) > 0) {
      throw Error(ErrorKind::unsupported, fmt::format("{} is not supported by '{}'", name, command.name));
    }
    if (extra.starts_with('-')) refuse_unknown_option(command, name);
    refuse_stray_argument(invocation, extra);
  }
  for (const OptionSpec& spec : command.options) {
    if (spec.required && !invocation.arguments.has(spec.name))
      refuse_usage(command, synopsis(spec) + " is missing");
  }
  return invocation;
}

}  // namespace

Invocation parse_command_line(std::span<const Command> commands, int argc, const char* const* argv) {
  if (argc < 2) {
    std::string usage = overview(commands);
    usage.pop_back();
    refuse(fmt::format("a command is missing\n\n{}", usage));
  }
  const std::string_view first = argv[1];
  if (first == "--version" || first == "version") return {.text = "ketwarp " KETWARP_VERSION "\n"};
  if (first == "--help" || first == "-h" || first == "help") {
    return {.text = argc > 2 ? help(find_command(commands, argv[2])) : overview(commands)};
  }
  return parse_options(find_command(commands, first), argc - 1, argv + 1);
}

}  // namespace ketwarp::cli
