// A circuit as simple steps on numbered qubits, for the writers and the drawing. Loops and subroutines are
// unrolled and variables replaced by their values, so only the choices that rest on measurements remain.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "circuits/formats/writers/listed_gate.hpp"
#include "circuits/model/tree.hpp"

namespace ketwarp::detail {

// One call of a gate, neither expanded nor raised to its powers.
struct ListedCall {
  const GateCall* call = nullptr;
  std::vector<WrittenAngle> angles = {};
  std::vector<WrittenAngle> exponents = {};  // Of its `pow` modifiers, outermost first.
  std::vector<int> qubits = {};
};

// Conditions name only registers and parameters.
class Listener {
 public:
  virtual ~Listener() = default;

  // Whether it wants call() in place of gate(), wherever that can be done.
  [[nodiscard]] virtual bool wants_calls() const { return false; }
  virtual void call(const ListedCall& /*call*/) {}
  // Whether the listing may stop.
  [[nodiscard]] virtual bool has_enough() const { return false; }

  virtual void gate(const ListedGate& gate) = 0;
  virtual void measure(int qubit, std::optional<int> bit, Position position) = 0;
  virtual void reset(int qubit) = 0;
  virtual void channel(const ChannelCall& channel, Position position) = 0;
  virtual void open_if(const Formula& condition, Position position) = 0;
  virtual void open_else() = 0;
  virtual void open_while(const Formula& condition, Position position) = 0;
  virtual void close() = 0;
  // "break", "continue" or "end".
  virtual void jump(std::string_view keyword, Position position) = 0;
  // A statement that has no simple form. `construct` is such as "a measurement into a variable".
  virtual void other(std::string_view construct, Position position) = 0;
};

void list_circuit(const CircuitTree& tree, const FormulaWriter& formulas, BoundParameters bound,
                  Listener& listener);

}  // namespace ketwarp::detail
