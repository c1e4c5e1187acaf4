#pragma once

#include <string>
#include <vector>

namespace ketwarp {

/// A built-in gate, as Circuit::gate and the readers know it.
struct GateDescription {
  std::string name;
  std::vector<std::string> aliases;
  int qubits = 0;                       ///< Its own controls included; they come first.
  std::vector<std::string> parameters;  ///< The names of its angles, in order.
  std::string definition;               ///< One line, for people.
};

[[nodiscard]] const std::vector<GateDescription>& list_gates();

}  // namespace ketwarp
