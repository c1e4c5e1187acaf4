// Counts the work of one run of a tree against the limits, and knows which statement to blame.
#pragma once

#include <cstdint>
#include <string_view>

#include "circuits/model/tree.hpp"
#include "circuits/text/limits.hpp"

namespace ketwarp::detail {

class WorkBudget {
 public:
  static constexpr std::uint64_t kStepsPerCall = 8;

  explicit WorkBudget(const CircuitTree& tree) : tree_(&tree) {}

  // The statement of the circuit's body that is running, or else the place that is being read.
  void blame(const Statement& statement) {
    outermost_ = &statement;
    origin_ = statement.position;
  }
  void blame(Position position) { origin_ = position; }

  void enter(Position position) {
    if (++nesting_ > kMaxExpansionDepth) refuse_nesting(position);
  }
  void leave() { --nesting_; }

  void spend(std::uint64_t steps) {
    steps_ += steps;
    if (steps_ > next_check_) check_steps();
  }
  void count_gates(std::uint64_t gates) {
    gates_ += gates;
    if (gates_ > kMaxGates) refuse_size();
  }
  void count_while_turn(Position position);
  // Refuses at once what is sure to pass the limit later.
  void foresee(std::uint64_t times, std::uint64_t calls) const;

  // Inside a call or a block, a note says how the place was reached.
  [[noreturn]] void fail(Position position, std::string_view message,
                         ErrorKind kind = ErrorKind::invalid_input) const;

 private:
  static constexpr std::uint64_t kStepsBetweenPolls = 1 << 16;

  void check_steps();
  [[noreturn]] void refuse_size() const;
  [[noreturn]] void refuse_nesting(Position position) const;

  const CircuitTree* tree_;
  const Statement* outermost_ = nullptr;
  Position origin_;
  int nesting_ = 0;
  std::uint64_t steps_ = 0;
  std::uint64_t next_check_ = kStepsBetweenPolls;
  std::uint64_t gates_ = 0;
  std::uint64_t while_turns_ = 0;
};

}  // namespace ketwarp::detail
