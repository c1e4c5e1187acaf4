#include "circuits/expansion/classical/budget.hpp"

#include <algorithm>
#include <string>

#include <fmt/core.h>

#include "circuits/text/characters.hpp"
#include "linalg/runtime/interruption.hpp"

namespace ketwarp::detail {

void WorkBudget::check_steps() {
  if (steps_ > kMaxExpansionSteps) refuse_size();
  next_check_ = std::min(steps_ + kStepsBetweenPolls, kMaxExpansionSteps);
  poll_progress();
}

void WorkBudget::count_while_turn(Position position) {
  if (++while_turns_ <= kMaxWhileTurns) return;
  tree_->sources.fail(
      position, fmt::format("this 'while' loop takes a shot past the limit of {} turns", kMaxWhileTurns),
      ErrorKind::unsupported);
}

void WorkBudget::foresee(std::uint64_t times, std::uint64_t calls) const {
  constexpr std::uint64_t kMaxCalls = kMaxExpansionSteps / kStepsPerCall;
  if (times > kMaxCalls || times * calls > kMaxCalls) refuse_size();
}

void WorkBudget::fail(Position position, std::string_view message, ErrorKind kind) const {
  const bool is_nested = nesting_ > 1 && origin_.is_known();
  tree_->sources.fail(
      position, message, kind,
      is_nested ? tree_->sources.locate(origin_) + ": note: reached from here" : std::string());
}

void WorkBudget::refuse_size() const {
  std::string culprit = "this statement";
  if (outermost_ != nullptr) {
    const auto& action = outermost_->action;
    if (const auto* call = std::get_if<GateCall>(&action))
      culprit = "gate " + in_quotes(tree_->name_view(call->callee));
    if (const auto* call = std::get_if<SubroutineCall>(&action))
      culprit = "subroutine " + in_quotes(tree_->subroutines[call->subroutine].name);
    if (std::holds_alternative<Loop>(action) || std::holds_alternative<WhileLoop>(action))
      culprit = "this loop";
  }
  tree_->sources.fail(
      origin_,
      fmt::format(
          "the circuit is too large: {} takes it past the limit of {} gates, or of {} steps of expansion",
          culprit, kMaxGates, kMaxExpansionSteps),
      ErrorKind::unsupported);
}

void WorkBudget::refuse_nesting(Position position) const {
  fail(position, fmt::format("calls and blocks are nested more than {} deep", kMaxExpansionDepth),
       ErrorKind::unsupported);
}

}  // namespace ketwarp::detail
