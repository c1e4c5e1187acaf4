#include "circuits/formats/tables/graph_formats.hpp"

#include <algorithm>
#include <cstdint>
#include <string>

#include <fmt/core.h>

#include "circuits/formats/tables/cell_splitter.hpp"
#include "circuits/text/words.hpp"

namespace ketwarp::detail {
namespace {

constexpr std::size_t kBytesSearched = 4096;

std::string_view first_line(std::string_view text) { return trimmed(text.substr(0, text.find('\n'))); }

std::string_view without_first_line(std::string_view text) {
  return trimmed(text.substr(std::min(text.find('\n'), text.size())));
}

std::string_view without_comments(std::string_view text) {
  for (text = trimmed(text); is_comment_line(text);) text = without_first_line(text);
  return text;
}

// Without its header, graph6 is a word: a byte for the vertices, and one for each six pairs of them.
bool is_graph6(std::string_view word) {
  const bool is_sparse = word.starts_with(':');
  if (is_sparse) word.remove_prefix(1);
  if (word.size() < 2 || !std::ranges::all_of(word, [](char c) { return c >= '?' && c <= '~'; }))
    return false;
  const auto vertices = static_cast<std::size_t>(word[0] - '?');
  return is_sparse || word.size() == 1 + (((vertices * (vertices - 1) / 2) + 5) / 6);
}

// `graph [` in GML, and `strict digraph name {` in DOT.
char bracket_after_graph(std::string_view text) {
  while (text.starts_with("creator ") || text.starts_with("version ")) text = without_first_line(text);
  if (text.starts_with("/*")) text = trimmed(text.substr(std::min(text.find("*/"), text.size() - 2) + 2));
  if (text.starts_with("strict ")) text = trimmed(text.substr(7));
  if (!text.starts_with("graph") && !text.starts_with("digraph")) return '\0';
  const std::string_view line = first_line(text);
  if (const std::size_t at = line.find_first_of("[{"); at != std::string_view::npos) {
    // "Graph of towns [km]" is a title.
    return line[at] == '{' || trimmed(line.substr(0, at)) == "graph" ? line[at] : '\0';
  }
  const std::string_view next = without_first_line(text);
  return next.empty() ? '\0' : next[0];
}

bool starts_with_vertex_and_colon(std::string_view line) {
  const std::size_t colon = line.find(':');
  return colon != std::string_view::npos &&
         trimmed(line.substr(0, colon)).find_first_of(" \t,;") == std::string_view::npos &&
         (colon + 1 == line.size() || is_space(line[colon + 1]));
}

bool all_start_with_colons(std::string_view text) {
  for (; !text.empty(); text = without_comments(without_first_line(text))) {
    if (!starts_with_vertex_and_colon(first_line(text))) return false;
  }
  return true;
}

std::string_view format_of(std::string_view all, std::string_view content) {
  const std::string start = lower_case(content.substr(0, kBytesSearched));
  const auto has = [&](std::string_view part) { return start.find(part) != std::string::npos; };
  if (const std::string banner = lower_case(first_line(trimmed(all)));
      banner.starts_with("%%matrixmarket") && banner.find("array") != std::string::npos)
    return "Matrix Market's dense array";
  if (start.starts_with('<') && has("<graphml")) return "GraphML";
  if (start.starts_with('<') && has("<gexf")) return "GEXF";
  if (start.starts_with('<')) return "XML";
  if (start.starts_with('{')) return has("\"nodes\"") ? "node-link JSON" : "JSON, or a printed dictionary,";
  if (start.starts_with("[[") || start.starts_with("[(") || start.starts_with("array(") ||
      first_line(start) == "[")
    return "JSON, or a printed list or adjacency matrix in brackets,";
  if (bracket_after_graph(start) == '[') return "GML";
  if (bracket_after_graph(start) == '{') return "Graphviz's DOT";
  if (start.starts_with("*vertices") || start.starts_with("*network")) return "Pajek";
  if (start.starts_with("leda.graph")) return "LEDA";
  if (start.starts_with("dl") && has("data:")) return "UCINET's DL";
  if (has("node_coord_section") || has("edge_weight_section") || has("edge_data_section")) return "TSPLIB";
  if (start.starts_with(">>") ||
      (is_graph6(first_line(content)) && is_graph6(content.substr(content.rfind('\n') + 1))))
    return "graph6 or sparse6";
  if (!content.empty() && all_start_with_colons(content)) return "an adjacency list with colons";
  return {};
}

}  // namespace

void refuse_other_graph_formats(const SourceSet& sources) {
  const std::string_view all = sources.text(0);
  const std::string_view content = without_comments(all);
  const std::string_view format = format_of(all, content);
  if (format.empty()) return;
  sources.fail(
      {.source = 0, .offset = static_cast<std::uint32_t>(content.data() - all.data())},
      fmt::format("{} is not supported; save the graph as an edge list, with 'u v' or 'u v weight' a "
                  "line, as NetworkX's write_edgelist does",
                  format),
      ErrorKind::unsupported);
}

}  // namespace ketwarp::detail
