// The gates of a listing: expands calls, and hands them to the listener.
#pragma once

#include "circuits/formats/writers/listing.hpp"

namespace ketwarp::detail {

class GateLister {
 public:
  GateLister(const CircuitTree& tree, const FormulaWriter& formulas, BoundParameters bound,
             Listener& listener);
  GateLister(const GateLister&) = delete;
  GateLister& operator=(const GateLister&) = delete;
  ~GateLister() = default;

  // Its operands are single qubits of the circuit, and its formulas name only parameters. It may wait.
  void add(GateCall call, Position position);
  // Lists all that waits. The global phases among it become one.
  void flush();
  // Lists a whole circuit that has a single final state.
  void list_expansion();

 private:
  void expand_waiting();
  void list(const Operation& operation);
  void list_phase(const WrittenAngle& angle, std::span<const Control> controls);

  const CircuitTree* tree_;
  Listener* listener_;
  CircuitTree waiting_;  // The calls, and what they refer to.
  AngleGraph graph_;
  AngleWriter angles_;
  double phase_ = 0;
};

}  // namespace ketwarp::detail
