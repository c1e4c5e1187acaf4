// The `pow` modifier. A power keeps a gate's eigenvectors and multiplies the phases of its eigenvalues, each
// taken in (-pi, pi]. Controls commute with that, so they stay on the expander's stack.
#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

#include <fmt/core.h>

#include "circuits/expansion/expander.hpp"
#include "circuits/text/characters.hpp"
#include "circuits/text/limits.hpp"

namespace ketwarp::detail {
namespace {

// A defined gate with more calls than this, all repetitions together, is cheaper as one matrix.
constexpr std::uint64_t kMostCallsRepeated = 32;

bool is_zero(const Value& value) { return value.is_constant() && value.real == 0; }

bool is_one_integer(std::span<const Value> exponents) {
  return exponents.size() == 1 && exponents[0].is_whole();
}

std::uint64_t magnitude(std::int64_t n) { return n < 0 ? 0 - static_cast<std::uint64_t>(n) : n; }

// The phases of most named gates are simple fractions of a turn, whose multiples are exact in integers.
// So pow(1000000000001) @ x is x, whatever rounding did to its eigenvalue.
std::optional<double> exact_multiple(double phase, std::int64_t times) {
  constexpr std::int64_t kParts = std::int64_t{1024} * 3 * 5;
  constexpr double kPart = 2 * std::numbers::pi / kParts;
  const double parts = std::round(phase / kPart);
  const bool is_tiny =
      parts == 0 && phase != 0 && std::abs(phase) * static_cast<double>(magnitude(times)) < 1e-13;
  if (is_tiny || std::abs(parts) > 2 * kParts || std::abs(phase - (parts * kPart)) > 4e-15) return {};
  const std::int64_t product = static_cast<std::int64_t>(parts) * (times % kParts) % kParts;
  return 2 * std::numbers::pi * (static_cast<double>(product) / kParts);
}

Value raise(AngleGraph& graph, Value phase, std::span<const Value> exponents, Position position) {
  for (const Value& exponent : exponents) {
    if (is_zero(phase)) break;
    if (!exponent.is_whole()) {
      phase = graph.combine(Op::principal, phase, {}, position);
    } else if (const auto exact =
                   phase.is_constant() ? exact_multiple(phase.real, exponent.whole()) : std::nullopt) {
      phase = Value::of_real(*exact);
      continue;
    }
    phase = graph.combine(Op::multiply, phase, exponent, position);
  }
  return phase;
}

// Left-multiplies `product`, a matrix on qubits 0, 1, ..., by a constant operation on some of them.
void multiply_into(Matrix& product, const Operation& operation) {
  const Matrix gate = operation.constant_matrix();
  const auto bit = [](std::size_t index, std::size_t place) { return (index >> place) & 1U; };
  std::size_t target_mask = 0;
  for (const int target : operation.targets) target_mask |= std::size_t{1} << static_cast<unsigned>(target);
  const auto on_targets = [&](std::size_t index) {
    std::size_t gathered = 0;
    for (std::size_t k = 0; k < operation.targets.size(); ++k)
      gathered |= bit(index, operation.targets[k]) << k;
    return gathered;
  };
  Matrix embedded = Matrix::identity(product.order);
  for (std::size_t row = 0; row < product.order; ++row) {
    const auto holds = [&](const Control& control) {
      return (bit(row, control.qubit) == 1) == control.value;
    };
    if (!std::ranges::all_of(operation.controls, holds)) continue;
    for (std::size_t column = 0; column < product.order; ++column) {
      if (((row ^ column) & ~target_mask) == 0)
        embedded(row, column) = gate(on_targets(row), on_targets(column));
    }
  }
  product = embedded * product;
}

}  // namespace

// NOLINTBEGIN(misc-no-recursion): the budget bounds it.
void Expander::apply_power(const Call& call, std::span<const Value> exponents) {
  // An integer power of a power is one power. The reverse is false: the root of z squared is not z.
  budget_->spend(2 * kStepsPerCall * (1 + exponents.size()));
  std::vector<Value> merged;
  for (const Value& exponent : exponents) {
    if (is_zero(exponent)) return;
    if (!merged.empty() && exponent.is_whole()) {
      merged.back() =
          angles_->combine(Op::multiply, merged.back(), Value::of_integer(exponent.whole()), call.position);
    } else {
      merged.push_back(exponent.is_whole() ? Value::of_integer(exponent.whole()) : exponent);
    }
    if (merged.back().is_constant() && !merged.back().is_integer && std::abs(merged.back().real) >= 0x1p53) {
      budget_->fail(
          call.position,
          fmt::format("the exponent of pow, about {:.3g}, is too large to be exact", merged.back().real),
          ErrorKind::unsupported);
    }
  }
  if (is_one_integer(merged) && magnitude(merged[0].whole()) == 1) {
    apply(call, merged[0].whole() < 0);
    return;
  }
  if (call.callee.kind == Callee::Kind::definition) {
    apply_defined_power(call, merged);
    return;
  }

  Operation operation = operation_of(call);
  const Eigenvalues eigenvalues =
      operation.gate != nullptr ? operation.gate->eigenvalues : Eigenvalues::other;
  if (operation.is_pauli_rotation() || eigenvalues == Eigenvalues::rotation) {
    apply_rotation_power(call, merged);
  } else if (eigenvalues == Eigenvalues::phase) {
    const std::array angle = {raise(*angles_, operation.angles[0], merged, call.position)};
    operation.angles = angle;
    emit(operation, call.position);
  } else if (operation.is_constant()) {
    apply_matrix_power(call, operation.constant_matrix(), merged);
  } else {
    repeat(call, merged, "its angles depend on parameters");
  }
}

void Expander::apply_defined_power(const Call& call, std::span<const Value> exponents) {
  const GateDefinition& definition = tree_->definitions[call.callee.index];
  if (definition.body.empty()) return;
  const Statement& first = definition.body.front();
  if (const auto* only = std::get_if<GateCall>(&first.action);
      only != nullptr && definition.body.size() == 1) {
    run_call(*only, first.position, call.depth, false, exponents);
    return;
  }
  if (definition.qubits > kMaxDenseQubits) {
    repeat(call, exponents, fmt::format("it has more than {} qubits", kMaxDenseQubits));
    return;
  }
  const bool is_short = is_one_integer(exponents) &&
                        magnitude(exponents[0].whole()) <= kMostCallsRepeated / definition.least_calls;
  if (const std::optional<Matrix> matrix = is_short ? std::nullopt : matrix_of_definition(call)) {
    apply_matrix_power(call, *matrix, exponents);
  } else {
    repeat(call, exponents, "its body depends on parameters");
  }
}

void Expander::repeat(const Call& call, std::span<const Value> exponents, std::string_view obstacle) {
  if (!is_one_integer(exponents)) {
    budget_->fail(call.position,
                  fmt::format("pow of gate {} is supported only with a constant integer exponent, because {}",
                              in_quotes(tree_->name_of(call.callee)), obstacle),
                  ErrorKind::unsupported);
  }
  const std::uint64_t times = magnitude(exponents[0].whole());
  budget_->foresee(times, call.callee.kind == Callee::Kind::definition
                              ? tree_->definitions[call.callee.index].least_calls
                              : 1);
  for (std::uint64_t k = 0; k < times; ++k) {
    budget_->spend(kStepsPerCall);
    apply(call, exponents[0].whole() < 0);
  }
}

// Nothing if the gate depends on parameters.
std::optional<Matrix> Expander::matrix_of_definition(const Call& call) {
  Frame& frame = frames_[call.depth];
  std::vector<int> own_qubits(frame.qubits.size());
  std::iota(own_qubits.begin(), own_qubits.end(), 0);
  std::optional<Matrix> product = Matrix::identity(std::size_t{1} << own_qubits.size());
  const OperationSink multiply = [&](const Operation& operation) {
    if (!operation.is_constant() || operation.is_pauli_rotation()) product.reset();
    if (!product) return;
    budget_->spend((8 * kStepsPerCall) + (2 * product->entries.size()));
    multiply_into(*product, operation);
  };

  std::vector<int> qubits = std::exchange(frame.qubits, std::move(own_qubits));
  std::vector<Control> controls = std::exchange(controls_, {});
  const OperationSink* outer_sink = std::exchange(matrix_sink_, &multiply);
  apply(call, false);
  matrix_sink_ = outer_sink;
  controls_ = std::move(controls);
  frame.qubits = std::move(qubits);
  return product;
}
// NOLINTEND(misc-no-recursion)

void Expander::apply_rotation_power(const Call& call, std::span<const Value> exponents) {
  const auto combine = [&](Op op, const Value& x, const Value& y) {
    return angles_->combine(op, x, y, call.position);
  };
  Operation operation = operation_of(call);
  const Value half = combine(Op::multiply, operation.angles[0], Value::of_real(0.5));
  const Value upper = raise(*angles_, half, exponents, call.position);
  std::array angle = {combine(Op::multiply, upper, Value::of_real(2))};
  operation.angles = angle;
  if (!is_one_integer(exponents)) {
    // The two phases stay opposite, except that both are +pi where the rotation is -1.
    const Value lower = raise(*angles_, combine(Op::negate, half, {}), exponents, call.position);
    angle[0] = combine(Op::subtract, upper, lower);
    emit_phase(combine(Op::multiply, combine(Op::add, upper, lower), Value::of_real(0.5)), call.position);
  }
  emit(operation, call.position);
}

void Expander::apply_matrix_power(const Call& call, const Matrix& matrix, std::span<const Value> exponents) {
  budget_->spend((32 * kStepsPerCall) + (4 * matrix.order * matrix.entries.size()) +
                 (kStepsPerCall * matrix.order * exponents.size()));
  const std::span<const int> targets = frames_[call.depth].qubits;
  Spectrum spectrum = decompose(matrix);
  std::vector<Value> phases;
  for (double& phase : spectrum.phases) {
    phases.push_back(raise(*angles_, Value::of_real(phase), exponents, call.position));
    phase = phases.back().real;
  }
  // A gate on no qubit stays a phase, since JSON has no matrix for it.
  if (!targets.empty() && std::ranges::all_of(phases, &Value::is_constant)) {
    const Matrix power = compose(spectrum);
    emit({.matrix = &power, .targets = targets}, call.position);
    return;
  }

  // In the basis of its eigenvectors, the gate is one phase for each value of the targets.
  const bool changes_basis = !is_diagonal(matrix);
  if (changes_basis) emit({.matrix = &spectrum.basis, .targets = targets, .inverse = true}, call.position);
  for (std::size_t value = 0; value < phases.size(); ++value) {
    for (std::size_t k = 0; k < targets.size(); ++k)
      controls_.push_back({.qubit = targets[k], .value = ((value >> k) & 1U) == 1});
    emit_phase(phases[value], call.position);
    controls_.resize(controls_.size() - targets.size());
  }
  if (changes_basis) emit({.matrix = &spectrum.basis, .targets = targets}, call.position);
}

void Expander::emit_phase(const Value& phase, Position position) {
  if (!is_zero(phase)) emit({.gate = &gate_table()[gate_index("gphase")], .angles = {&phase, 1}}, position);
}

}  // namespace ketwarp::detail
