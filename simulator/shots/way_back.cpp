#include "simulator/shots/way_back.hpp"

#include <bit>
#include <cmath>

namespace ketwarp::detail {
namespace {

// Solves (K^ K) X = K^. That matrix is positive definite, so elimination needs no pivots.
Matrix inverse_of(const Matrix& kraus) {
  Matrix solution = adjoint(kraus);
  Matrix effect = solution * kraus;
  for (std::size_t pivot = 0; pivot < kraus.order; ++pivot) {
    for (std::size_t row = 0; row < kraus.order; ++row) {
      const HostComplex factor = (effect(row, pivot) - (row == pivot ? 1.0 : 0.0)) / effect(pivot, pivot);
      for (std::size_t k = 0; k < kraus.order; ++k) {
        solution(row, k) -= factor * solution(pivot, k);
        effect(row, k) -= factor * effect(pivot, k);
      }
    }
  }
  return solution;
}

OutcomeBack outcome_back(const Unravelling::Outcome& outcome) {
  const Matrix back = adjoint(outcome.matrix);
  if (outcome.is_unitary) return {back, back};
  // Beyond this, the inverse is itself too inexact.
  constexpr double kLeastShare = 1.0 / 64;
  if (outcome.least < kLeastShare * outcome.most) return {back, {}, HUGE_VAL};
  return {back, inverse_of(outcome.matrix), std::sqrt(outcome.most / outcome.least)};
}

}  // namespace

std::vector<StepBack> way_back(std::span<const ShotStep> variable, std::span<const ShotStep> constant) {
  std::vector<StepBack> steps(constant.size());
  for (std::size_t k = 0; k < steps.size(); ++k) {
    StepBack& step = steps[k];
    if (constant[k].kind == ShotStep::Kind::channel) {
      for (const Unravelling::Outcome& outcome : constant[k].channel->outcomes())
        step.outcomes.push_back(outcome_back(outcome));
      continue;
    }
    step.inverse = adjoint_of({constant[k].gate}).front();
    if (std::has_single_bit(constant[k].qubits))
      step.on_one_qubit = {2, std::get<FixedGate>(as_small_matrix(step.inverse)).matrix};
    if (const auto* rotation = std::get_if<PauliRotation>(&variable[k].gate)) {
      step.angle = rotation->angle;
      step.generator = pair_form(*rotation);
    }
  }
  return steps;
}

}  // namespace ketwarp::detail
