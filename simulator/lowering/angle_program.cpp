#include "simulator/lowering/angle_program.hpp"

#include <algorithm>
#include <cmath>
#include <string>

#include <fmt/core.h>

#include "circuits/model/angles/angle_graph.hpp"
#include "circuits/text/characters.hpp"
#include "simulator/lowering/angle_tape.hpp"

namespace ketwarp::detail {
namespace {

// An argument that a gate ignores is never computed, so it cannot fail.
std::vector<bool> needed_nodes(const AngleGraph& graph, std::span<const AngleProgram::Output> outputs) {
  std::vector<bool> needed(graph.nodes().size());
  for (const AngleProgram::Output& output : outputs) needed[output.node] = true;
  for (std::size_t k = needed.size(); k-- > 0;) {
    const AngleGraph::Node& node = graph.nodes()[k];
    if (needed[k] && arity(node.op) > 0) needed[node.x] = needed[node.y] = true;
  }
  return needed;
}

// The expression behind a value, to `depth` levels. Adds the parameters that it shows to `shown`.
// NOLINTNEXTLINE(misc-no-recursion)
std::string spell(const AngleTape& tape, std::span<const double> values, std::size_t place, int depth,
                  std::vector<std::string>& shown) {
  if (place < tape.parameter_names.size()) {
    const std::string binding = fmt::format("{} = {}", tape.parameter_names[place], values[place]);
    if (std::ranges::find(shown, binding) == shown.end()) shown.push_back(binding);
    return printable(tape.parameter_names[place]);
  }
  if (place < tape.first_result || depth == 0) return fmt::format("{}", values[place]);
  const AngleTape::Step& step = tape.steps[place - tape.first_result];
  const std::string x = spell(tape, values, step.x, depth - 1, shown);
  if (arity(step.op) == 1) return fmt::format("{}({})", spelling(step.op), x);
  return fmt::format("({} {} {})", x, spelling(step.op), spell(tape, values, step.y, depth - 1, shown));
}

[[noreturn]] void refuse_value(const AngleTape& tape, std::span<const double> values, std::size_t place,
                               std::string_view fault) {
  std::vector<std::string> shown;
  const std::string expression = spell(tape, values, place, 4, shown);
  tape.sources.fail(
      place < tape.first_result ? Position() : tape.step_positions[place - tape.first_result],
      fmt::format("the angle {} {}{}", expression, fault, shown.empty() ? "" : " at " + listed(shown)));
}

void check_count(const AngleTape& tape, std::size_t given, std::string_view what) {
  if (given == tape.parameter_names.size()) return;
  throw Error(ErrorKind::invalid_input, fmt::format("the circuit has {} ({}), but {} has {}",
                                                    counted(tape.parameter_names.size(), "parameter"),
                                                    listed(tape.parameter_names), what, given));
}

}  // namespace

AngleProgram::AngleProgram() : tape_(std::make_shared<const AngleTape>()) {}

AngleProgram::AngleProgram(const AngleGraph& graph, std::span<const Output> outputs)
    : values_(graph.parameter_names().size()) {
  auto tape = std::make_shared<AngleTape>();
  tape->parameter_names = graph.parameter_names();
  const std::vector<AngleGraph::Node>& nodes = graph.nodes();
  const std::vector<bool> needed = needed_nodes(graph, outputs);
  std::vector<int> places(nodes.size());
  for (std::size_t k = 0; k < nodes.size(); ++k) {
    if (nodes[k].op == Op::parameter) places[k] = nodes[k].x;
    if (nodes[k].op != Op::real || !needed[k]) continue;
    places[k] = static_cast<int>(values_.size());
    values_.push_back(nodes[k].real);
  }
  tape->first_result = values_.size();
  for (std::size_t k = 0; k < nodes.size(); ++k) {
    if (arity(nodes[k].op) == 0 || !needed[k]) continue;
    places[k] = static_cast<int>(tape->first_result + tape->steps.size());
    tape->steps.push_back({.op = nodes[k].op, .x = places[nodes[k].x], .y = places[nodes[k].y]});
    tape->step_positions.push_back(nodes[k].position);
  }
  for (const Output& output : outputs) {
    tape->outputs.push_back({.node = places[output.node], .largest_factor = output.largest_factor});
  }
  if (!tape->steps.empty()) tape->sources = graph.sources();
  values_.resize(tape->first_result + tape->steps.size());
  adjoints_.resize(values_.size());
  tape_ = std::move(tape);
}

AngleProgram AngleProgram::identity(std::size_t size) {
  auto tape = std::make_shared<AngleTape>(
      AngleTape{.parameter_names = std::vector<std::string>(size, "angle"), .first_result = size});
  for (std::size_t slot = 0; slot < size; ++slot) tape->outputs.push_back({.node = static_cast<int>(slot)});
  AngleProgram program;
  program.tape_ = std::move(tape);
  program.values_.resize(size);
  program.adjoints_.resize(size);
  return program;
}

AngleProgram AngleProgram::with_slots(std::span<const int> slots) const {
  auto tape = std::make_shared<AngleTape>(*tape_);
  tape->outputs.clear();
  for (const int slot : slots) tape->outputs.push_back(tape_->outputs[slot]);
  AngleProgram program = *this;
  program.tape_ = std::move(tape);
  return program;
}

std::size_t AngleProgram::size() const { return tape_->outputs.size(); }

std::size_t AngleProgram::parameter_count() const { return tape_->parameter_names.size(); }

std::span<const double> AngleProgram::constants() const {
  return std::span(values_).first(tape_->first_result).subspan(parameter_count());
}

void AngleProgram::evaluate(std::span<const double> parameters, std::span<double> angles) {
  const AngleTape& tape = *tape_;
  check_count(tape, parameters.size(), "the list of values");
  if (angles.size() < size()) throw Error(ErrorKind::internal, "there is no room for the circuit's angles");
  for (std::size_t k = 0; k < parameters.size(); ++k) {
    if (!std::isfinite(parameters[k])) {
      throw Error(ErrorKind::invalid_input, fmt::format("parameter {} must be finite, not {}",
                                                        in_quotes(tape.parameter_names[k]), parameters[k]));
    }
    values_[k] = parameters[k];
  }
  std::size_t place = tape.first_result;
  for (const AngleTape::Step& step : tape.steps) {
    values_[place] = compute(step.op, values_[step.x], values_[step.y]);
    if (!std::isfinite(values_[place])) {
      const bool divides = step.op == Op::divide || step.op == Op::remainder;
      refuse_value(tape, values_, place,
                   divides && values_[step.y] == 0 ? "divides by zero" : "is not finite");
    }
    ++place;
  }
  for (std::size_t slot = 0; slot < tape.outputs.size(); ++slot) {
    const Output& output = tape.outputs[slot];
    angles[slot] = values_[output.node];
    if (!std::isfinite(angles[slot] * output.largest_factor)) {
      refuse_value(tape, values_, output.node, fmt::format("times {} is not finite", output.largest_factor));
    }
  }
}

void AngleProgram::pull_back(std::span<const double> angle_derivatives, std::span<double> gradient) {
  const AngleTape& tape = *tape_;
  check_count(tape, gradient.size(), "the gradient");
  if (angle_derivatives.size() < size()) throw Error(ErrorKind::internal, "an angle lacks its derivative");
  std::ranges::fill(adjoints_, 0.0);
  for (std::size_t slot = 0; slot < tape.outputs.size(); ++slot)
    adjoints_[tape.outputs[slot].node] += angle_derivatives[slot];
  for (std::size_t k = tape.steps.size(); k-- > 0;) {
    const AngleTape::Step& step = tape.steps[k];
    const double adjoint = adjoints_[tape.first_result + k];
    const Slopes by = slopes(step.op, values_[step.x], values_[step.y], values_[tape.first_result + k]);
    adjoints_[step.x] += adjoint * by.by_x;
    adjoints_[step.y] += adjoint * by.by_y;
  }
  for (std::size_t k = 0; k < gradient.size(); ++k) {
    if (!std::isfinite(adjoints_[k])) {
      throw Error(ErrorKind::invalid_input, fmt::format("the derivative by parameter {} is not finite at {}",
                                                        in_quotes(tape.parameter_names[k]), values_[k]));
    }
    gradient[k] = adjoints_[k];
  }
}

void AngleProgram::push_forward(std::span<const double> first, std::span<const double> second,
                                std::span<double> angle_derivatives) const {
  const AngleTape& tape = *tape_;
  struct Jet {
    double first = 0;
    double second = 0;
    double both = 0;
  };
  std::vector<Jet> jets(values_.size());
  for (std::size_t k = 0; k < first.size(); ++k) jets[k] = {first[k], second.empty() ? 0 : second[k]};
  // An operand that stays as it is may have no finite slope, as the exponent of a negative base has not.
  const auto times = [](double slope, double change) { return change == 0 ? 0 : slope * change; };
  std::size_t place = tape.first_result;
  for (const AngleTape::Step& step : tape.steps) {
    const Slopes by = slopes(step.op, values_[step.x], values_[step.y], values_[place]);
    const Curvatures twice = curvatures(step.op, values_[step.x], values_[step.y], values_[place]);
    const Jet x = jets[step.x];
    const Jet y = jets[step.y];
    jets[place++] = {times(by.by_x, x.first) + times(by.by_y, y.first),
                     times(by.by_x, x.second) + times(by.by_y, y.second),
                     times(by.by_x, x.both) + times(by.by_y, y.both) +
                         times(twice.by_xx, x.first * x.second) +
                         times(twice.by_xy, (x.first * y.second) + (y.first * x.second)) +
                         times(twice.by_yy, y.first * y.second)};
  }
  for (std::size_t slot = 0; slot < tape.outputs.size(); ++slot) {
    const int node = tape.outputs[slot].node;
    angle_derivatives[slot] = second.empty() ? jets[node].first : jets[node].both;
    if (!std::isfinite(angle_derivatives[slot]))
      refuse_value(tape, values_, node, "has no finite derivative");
  }
}

bool AngleProgram::is_linear() const {
  const auto is_constant = [&](std::size_t place) {
    return place >= parameter_count() && place < tape_->first_result;
  };
  return std::ranges::all_of(tape_->steps, [&](const AngleTape::Step& step) {
    // No curvature vanishes at these operands by chance.
    constexpr double kX = 0.3;
    constexpr double kY = 0.7;
    const Curvatures twice = curvatures(step.op, kX, kY, compute(step.op, kX, kY));
    const bool x = !is_constant(step.x);
    const bool y = !is_constant(step.y);
    return !(x && twice.by_xx != 0) && !(x && y && twice.by_xy != 0) && !(y && twice.by_yy != 0);
  });
}

}  // namespace ketwarp::detail
