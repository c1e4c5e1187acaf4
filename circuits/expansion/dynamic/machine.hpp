// The classical side of one shot: runs a circuit's tree, and hands its quantum operations to a sink.
//
// Measurements are lazy. The machine goes on past one, carrying "the outcome of measurement k" in its bit,
// and stops only when it needs that value. So a simulator may put a measurement off until a later operation
// mixes its qubit or its bit is read, and draw all that are left at the end from one state.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "circuits/expansion/expand.hpp"

namespace ketwarp::detail {

// A shot's measurements are numbered from 0, in the order in which the sink hears of them.
using MeasurementId = std::uint64_t;

class OperationListener {
 public:
  virtual ~OperationListener() = default;

  // All its angles are constants.
  virtual void gate(const Operation& operation) = 0;
  // Follows the operations of each call of a gate, built in or defined, at any depth: see CallSink.
  virtual void after_call(const FinishedCall& call) = 0;
  virtual void channel(const ChannelCall& channel) = 0;
  virtual void reset(int qubit) = 0;
};

class MachineSink : public OperationListener {
 public:
  virtual void measure(int qubit, MeasurementId id) = 0;
  // It comes again if the statement has had to wait for an outcome.
  virtual void before(const Statement& /*statement*/) {}
};

// A classical bit: `value`, XOR the outcome of `measurement` if that is still open.
struct LazyBit {
  bool value = false;
  std::optional<MeasurementId> measurement = {};
};

// Copies are cheap and independent, so that shots can branch.
class Machine {
 public:
  // `tree` must outlive it. Throws if `parameters` do not suit the circuit.
  Machine(const CircuitTree& tree, std::span<const double> parameters);
  // With `body`, which must outlive it too, in place of the tree's own.
  Machine(const CircuitTree& tree, std::span<const double> parameters, const Block& body);
  Machine(const Machine& other);
  Machine(Machine&& other) noexcept;
  Machine& operator=(const Machine& other);
  Machine& operator=(Machine&& other) noexcept;
  ~Machine();

  // Runs until it needs the outcome of a measurement, which it returns, or to the end. Throws at a fault,
  // such as an index out of range, and past a limit.
  [[nodiscard]] std::optional<MeasurementId> run(MachineSink& sink);
  // It must not be called from the sink, during run(). For any measurement that the sink has heard of,
  // whether or not run() asked for it.
  void resolve(MeasurementId id, bool outcome);

  // One of the circuit's classical registers.
  [[nodiscard]] LazyBit bit(int index) const;

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

// Throws unless they suit the circuit.
void check_parameters(const CircuitTree& tree, std::span<const double> parameters);

// Whether expand() takes the circuit. Channels do not count: see CircuitTree::has_channels. It costs an
// expansion, as far as the first thing that is dynamic.
[[nodiscard]] bool is_static(const CircuitTree& tree);

}  // namespace ketwarp::detail
