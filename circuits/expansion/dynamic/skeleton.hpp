// Runs what all shots of a circuit have in common, and sets aside the statements that outcomes decide.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "circuits/expansion/dynamic/machine.hpp"

namespace ketwarp::detail {

// A measurement, or a statement that depends on one. The classical values that may differ between shots are
// numbered from 0, as they first appear. A bit or a variable that is set afresh has a new one.
struct Deferred {
  Statement statement;  // It needs no loop around it.
  std::vector<int> qubits;
  std::vector<int> changed_values = {};
  std::vector<int> read_values = {};  // and not changed
  bool measures = false;
  bool is_one_measurement = false;  // of one qubit, and into at most a bit of a register
};

// It hears of no measurement but through defer().
class SkeletonSink : public OperationListener {
 public:
  virtual void defer(Deferred deferred) = 0;
  // A classical statement that does the same in all shots. Later deferred ones may read what it writes.
  virtual void keep(Statement statement) = 0;
  [[nodiscard]] virtual bool wants_more() const = 0;
};

// What a shot leaves in a bit.
struct FinalBit {
  std::optional<int> value = {};  // as in Deferred
  bool constant = false;          // otherwise
};

// Gives the bits of the registers; or nothing, if the sink has had enough, or if an outcome decides whether
// the shot ends or what an alias stands for.
[[nodiscard]] std::optional<std::vector<FinalBit>> run_skeleton(const CircuitTree& tree,
                                                                std::span<const double> parameters,
                                                                SkeletonSink& sink);

}  // namespace ketwarp::detail
