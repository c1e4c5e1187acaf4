// A formula of time is read and evaluated as the angle of a gate.
#include <array>

#include <fmt/core.h>
#include <ketwarp/error.hpp>
#include <ketwarp/evolution.hpp>

#include "simulator/lowering/lower.hpp"

namespace ketwarp {
namespace {

using namespace detail;

[[noreturn]] void refuse(std::string_view formula, std::string_view reason) {
  throw Error(ErrorKind::invalid_input, fmt::format("'{}' is no formula of t: {}", formula, reason));
}

LoweredCircuit lower_as_angle(std::string_view formula) {
  if (formula.find_first_of(R"("\)") != std::string_view::npos)
    refuse(formula, "it has a quote or a backslash");
  // The second parameter keeps the gate from becoming a constant matrix.
  const std::string text = R"({"format": 1, "qubits": 1, "parameters": ["t", "_"], )"
                           R"("operations": [{"gate": "rz", "qubits": [0], "params": ["_ + )" +
                           std::string(formula) + R"("]}]})";
  try {
    return lower(FlatCircuit(parse_circuit(text)));
  } catch (const InputError& error) {
    const std::string_view message = error.what();
    const std::size_t start = message.find(": ") + 2;
    refuse(formula, message.substr(start, message.find('\n') - start));
  }
}

}  // namespace

std::function<double(double)> parse_time_function(std::string_view formula) {
  return [lowered = lower_as_angle(formula)](double time) {
    std::vector<double> angles(lowered.angles.size());
    AngleProgram(lowered.angles).evaluate(std::array{time, 0.0}, angles);
    double value = 0;
    for (const Primitive& gate : lowered.segment) {
      const Angle angle = std::get<PauliRotation>(gate).angle;
      value += angle.factor * (angle.is_constant() ? 1 : angles[angle.slot]);
    }
    return value;
  };
}

}  // namespace ketwarp
