#include <string>
#include <utility>

#include <ketwarp/circuit.hpp>

#include "circuits/expansion/expand.hpp"
#include "circuits/formats/json/json_circuit.hpp"
#include "circuits/formats/qasm/parser.hpp"

namespace ketwarp {
namespace {

bool is_json(std::string_view text) {
  constexpr std::string_view kSpaces = " \t\r\n";
  std::size_t first = text.find_first_not_of(kSpaces);
  // JSON has no comments, but it is the JSON reader that should say so.
  while (first != std::string_view::npos && text.substr(first).starts_with("//")) {
    first = text.find_first_not_of(kSpaces, text.find_first_of("\r\n", first));
  }
  return first != std::string_view::npos && (text[first] == '{' || text[first] == '[');
}

Circuit parse_text(std::string text, std::string_view source_name, const ReadOptions& options) {
  Circuit circuit(1);
  detail::CircuitTree& tree = detail::CircuitAccess::tree(circuit);
  tree.qubits = 0;
  tree.sources.add(source_name, std::move(text));
  if (is_json(tree.sources.text(0))) {
    parse_json_circuit(tree);
  } else {
    detail::QasmParser::parse(tree, options);
  }
  // Some faults show only once loops and definitions are expanded. This finds them before any memory is
  // spent on the gates.
  for (const detail::Position truncation : check(tree).truncations)
    tree.warn(truncation, detail::kTruncationWarning);
  return circuit;
}

}  // namespace

Circuit parse_circuit(std::string_view text, std::string_view source_name, const ReadOptions& options) {
  return parse_text(std::string(text), source_name, options);
}

Circuit read_circuit(const std::filesystem::path& path, const ReadOptions& options) {
  return parse_text(detail::read_file(path), path.string(), options);
}

}  // namespace ketwarp
