#include "circuits/model/gates/excitation.hpp"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include <fmt/core.h>

#include <ketwarp/error.hpp>

namespace ketwarp::detail {
namespace {

// Whether T changes the sign of the state in which only `from` is occupied.
bool changes_sign(std::span<const int> from, std::span<const int> to) {
  std::set<int> occupied(from.begin(), from.end());
  std::ptrdiff_t passed = 0;
  for (const int mode : from) {
    passed += std::distance(occupied.begin(), occupied.find(mode));
    occupied.erase(mode);
  }
  for (const int mode : std::views::reverse(to)) {
    const auto place = occupied.insert(mode).first;
    passed += std::distance(occupied.begin(), place);
  }
  return passed % 2 != 0;
}

}  // namespace

void LadderString::fix_parity_qubit(int qubit, bool value) {
  const auto place = std::ranges::find(qubits, qubit) - qubits.begin();
  if (place == std::ssize(qubits) || letters[place] != 'Z') return;
  qubits.erase(qubits.begin() + place);
  letters.erase(letters.begin() + place);
  for (char& letter : letters) {
    if (value && letter != 'Z') letter = letter == '+' ? '-' : '+';
  }
}

LadderString excitation_string(std::span<const int> from, std::span<const int> to) {
  if (from.size() != to.size() || from.empty()) {
    throw Error(ErrorKind::invalid_input,
                fmt::format("an excitation goes from one mode or more to as many, not from {} to {}",
                            from.size(), to.size()));
  }
  // Exchanging T and its adjoint changes the sign of their difference.
  const bool exchanged = changes_sign(from, to);
  std::map<int, char> ladders;
  for (const int mode : from) ladders[mode] = exchanged ? '+' : '-';
  for (const int mode : to) ladders[mode] = exchanged ? '-' : '+';

  LadderString string;
  bool inside = false;  // between the first and second mode, the third and fourth, and so on
  for (int qubit = ladders.begin()->first; qubit <= ladders.rbegin()->first; ++qubit) {
    const auto ladder = ladders.find(qubit);
    if (ladder == ladders.end() && !inside) continue;
    string.qubits.push_back(qubit);
    string.letters += ladder == ladders.end() ? 'Z' : ladder->second;
    if (ladder != ladders.end()) inside = !inside;
  }
  return string;
}

}  // namespace ketwarp::detail
