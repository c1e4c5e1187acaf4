#include "circuits/formats/writers/identifiers.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/core.h>

#include "circuits/formats/qasm/dialects.hpp"
#include "circuits/text/characters.hpp"
#include "circuits/text/limits.hpp"

namespace ketwarp::detail {
namespace {

// clang-format off
constexpr auto kWordsOfBothVersions = std::to_array<std::string_view>({
    "OPENQASM", "include", "qreg", "creg", "gate", "opaque", "measure", "reset", "barrier", "delay", "if", "U",
    "CX", "pi", "sin", "cos", "tan", "asin", "acos", "atan", "exp", "ln", "sqrt"});
constexpr auto kWordsOfVersion3 = std::to_array<std::string_view>({
    "defcalgrammar", "def", "cal", "defcal", "extern", "box", "let", "break", "continue", "else", "end", "return",
    "for", "while", "in", "switch", "case", "default", "nop", "pragma", "input", "output", "const", "readonly",
    "mutable", "qubit", "bool", "bit", "int", "uint", "float", "angle", "complex", "array", "void", "duration",
    "stretch", "gphase", "inv", "pow", "ctrl", "negctrl", "durationof", "true", "false", "im", "π", "tau", "τ",
    "euler", "arcsin", "arccos", "arctan", "log", "ceiling", "floor", "mod", "popcount", "rotl", "rotr", "sizeof",
    "real", "imag"});
// Those of Qiskit's longer qelib1.inc, which some readers know without a definition.
constexpr auto kLaterQelibGates = std::to_array<std::string_view>({
    "u0", "u", "p", "sx", "sxdg", "swap", "cswap", "crx", "cry", "cp", "csx", "cu", "rxx", "rzz", "rccx", "rc3x",
    "c3x", "c3sqrtx", "c4x"});
constexpr auto kLetters = std::to_array<std::pair<char32_t, char32_t>>({
    {0xB5, 0xB5}, {0xC0, 0xD6}, {0xD8, 0xF6}, {0xF8, 0x24F}, {0x386, 0x386}, {0x391, 0x3A1}, {0x3A3, 0x3F5},
    {0x400, 0x481}, {0x3041, 0x3096}, {0x30A1, 0x30FA}, {0x4E00, 0x9FA5}, {0xAC00, 0xD7A3}});
// clang-format on

bool is_word_character(char c) { return is_letter(c) || is_digit(c) || c == '_'; }

bool is_foreign_letter(char32_t code) {
  return std::ranges::any_of(kLetters,
                             [&](auto range) { return code >= range.first && code <= range.second; });
}

}  // namespace

bool is_identifier(std::string_view name) {
  if (name.empty() || is_digit(name[0])) return false;
  while (!name.empty()) {
    const Character next = first_character(name);
    if (next.bytes == 0 || !(is_word_character(name[0]) || is_foreign_letter(next.code))) return false;
    name.remove_prefix(next.bytes);
  }
  return true;
}

Identifiers::Identifiers(Language language)
    : language_(language), taken_(kWordsOfBothVersions.begin(), kWordsOfBothVersions.end()) {
  if (language_ != Language::openqasm2) taken_.insert(kWordsOfVersion3.begin(), kWordsOfVersion3.end());
}

bool Identifiers::is_legal(std::string_view name) const {
  if (!is_identifier(name)) return false;
  if (language_ != Language::openqasm2)
    return language_ == Language::conditions || !header_defines("stdgates.inc", name);
  return name[0] >= 'a' && name[0] <= 'z' && std::ranges::all_of(name, is_ascii) &&
         !header_defines("qelib1.inc", name);
}

std::vector<std::string> Identifiers::claim_all(std::span<const std::string> wanted) {
  std::vector<std::string> names(wanted.size());
  for (std::size_t k = 0; k < wanted.size(); ++k) {
    const bool may_be_a_gate =
        language_ == Language::openqasm2 && std::ranges::count(kLaterQelibGates, wanted[k]) > 0;
    if (!may_be_a_gate && is_legal(wanted[k]) && taken_.insert(wanted[k]).second) names[k] = wanted[k];
  }
  for (std::size_t k = 0; k < wanted.size(); ++k) {
    if (names[k].empty()) names[k] = claim(wanted[k] + (is_legal(wanted[k]) ? "_" : ""));
  }
  return names;
}

std::string Identifiers::claim(std::string_view wanted) {
  std::string stem;
  while (!wanted.empty()) {
    const Character next = first_character(wanted);
    const bool is_kept =
        is_word_character(wanted[0]) || (language_ != Language::openqasm2 && is_foreign_letter(next.code));
    stem += is_kept && next.bytes > 0 ? wanted.substr(0, next.bytes) : "_";
    wanted.remove_prefix(std::max<std::size_t>(next.bytes, 1));
  }
  if (!is_legal(stem + "_")) stem.insert(0, "v_");
  std::string name = stem;
  while (!is_legal(name) || !taken_.insert(name).second)
    name = fmt::format("{}_{}", stem, ++last_suffix_[stem]);
  return name;
}

void warn_of_renaming(std::string_view kind, std::span<const std::string> wanted,
                      std::span<const std::string> given, std::vector<std::string>& warnings) {
  const std::size_t most = warnings.size() + kMaxWarnings;
  for (std::size_t k = 0; k < wanted.size() && warnings.size() < most; ++k) {
    if (wanted[k] == given[k]) continue;
    warnings.push_back(fmt::format("{} {} is written as {}, since its name is not legal or not free there",
                                   kind, in_quotes(wanted[k]), in_quotes(given[k])));
  }
}

}  // namespace ketwarp::detail
