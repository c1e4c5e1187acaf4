// Circuits and noise. Only the GIL guards them, so work without it is on a copy.
#include <complex>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <string>

#include <nanobind/operators.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <ketwarp/circuit.hpp>
#include <ketwarp/convert.hpp>
#include <ketwarp/noise.hpp>
#include <ketwarp/shots.hpp>

#include "bindings/python/core/module.hpp"
#include "bindings/python/core/threads.hpp"
#include "circuits/model/snapshot.hpp"
#include "circuits/model/tree.hpp"

namespace ketwarp::python {
namespace {

using Qubits = std::vector<int>;
using Strings = std::vector<std::string>;
using Paths = std::vector<std::filesystem::path>;

constexpr const char* kExpressionDoc =
    "A real function of named parameters, which come from `Circuit.parameter`.\n\n"
    "It takes + - * / ** and abs(), and NumPy's sin, cos, tan, arcsin, arccos, arctan, exp, log and sqrt.\n"
    "A parameter is known by its name alone, so an expression may be used in any circuit.";

// NumPy's functions call the methods of the same names.
void bind_expression(nb::module_& module) {
  using E = const Expression&;
  nb::class_<Expression>(module, "Expression", kExpressionDoc)
      .def(nb::init_implicit<double>())
      .def(-nb::self)
      .def(
          "__add__", [](E x, E y) { return x + y; }, nb::is_operator())
      .def(
          "__radd__", [](E x, E y) { return y + x; }, nb::is_operator())
      .def(
          "__sub__", [](E x, E y) { return x - y; }, nb::is_operator())
      .def(
          "__rsub__", [](E x, E y) { return y - x; }, nb::is_operator())
      .def(
          "__mul__", [](E x, E y) { return x * y; }, nb::is_operator())
      .def(
          "__rmul__", [](E x, E y) { return y * x; }, nb::is_operator())
      .def(
          "__truediv__", [](E x, E y) { return x / y; }, nb::is_operator())
      .def(
          "__rtruediv__", [](E x, E y) { return y / x; }, nb::is_operator())
      .def(
          "__pow__", [](E x, E y) { return pow(x, y); }, nb::is_operator())
      .def(
          "__rpow__", [](E x, E y) { return pow(y, x); }, nb::is_operator())
      .def("__abs__", [](E x) { return abs(x); })
      .def("sin", [](E x) { return sin(x); })
      .def("cos", [](E x) { return cos(x); })
      .def("tan", [](E x) { return tan(x); })
      .def("arcsin", [](E x) { return asin(x); })
      .def("arccos", [](E x) { return acos(x); })
      .def("arctan", [](E x) { return atan(x); })
      .def("exp", [](E x) { return exp(x); })
      .def("log", [](E x) { return log(x); })
      .def("sqrt", [](E x) { return sqrt(x); });
}

// A method that returns the circuit, as one that returns nothing.
template <class... Arguments>
auto adding(Circuit& (Circuit::*method)(Arguments...)) {
  return [method](Circuit& circuit, Arguments... arguments) { (circuit.*method)(std::move(arguments)...); };
}

// Returns work(a copy of the circuit), without the GIL.
template <class Work>
auto on_copy(const Circuit& circuit, const Work& work) {
  return watched([&work, copy = circuit] { return work(copy); });
}

Circuit warned(Circuit read) {
  emit_warnings(read.warnings());
  return read;
}

void bind_circuit(nb::module_& module) {
  nb::enum_<CircuitFormat>(module, "CircuitFormat")
      .value("openqasm3", CircuitFormat::openqasm3)
      .value("openqasm2", CircuitFormat::openqasm2)
      .value("json", CircuitFormat::json);
  nb::class_<Modifiers>(module, "Modifiers").def(nb::init<Qubits, Qubits, bool, std::optional<Expression>>());

  nb::class_<Circuit>(module, "Circuit")
      .def(nb::init<int>())
      .def("copy", [](const Circuit& circuit) { return circuit; })
      .def("qubits", &Circuit::qubits)
      .def("parameter_names", &Circuit::parameter_names)
      .def("duration_inputs",
           [](const Circuit& circuit) { return detail::CircuitAccess::tree(circuit).duration_inputs; })
      .def("snapshot",
           [](const Circuit& circuit) {
             const std::string bytes = detail::snapshot_of(circuit);
             return nb::bytes(bytes.data(), bytes.size());
           })
      .def("classical_registers",
           [](const Circuit& circuit) {
             std::vector<std::pair<std::string, int>> registers;
             for (const auto& [name, size] : circuit.classical_registers())
               registers.emplace_back(name, size);
             return registers;
           })
      .def("is_dynamic", [](const Circuit& circuit) { return on_copy(circuit, is_dynamic); })
      .def("final_measurements",
           [](const Circuit& circuit) {
             std::vector<std::pair<int, int>> bits;
             for (const auto& [qubit, bit] : on_copy(circuit, final_measurements))
               bits.emplace_back(bit, qubit);
             return bits;
           })
      .def("parameter", &Circuit::parameter)
      .def("add_register", &Circuit::add_register)
      .def("gate", adding(&Circuit::gate))
      .def("unitary", adding(&Circuit::unitary))
      .def("pauli_rotation", adding<std::string_view, const Qubits&, const Expression&, const Modifiers&>(
                                 &Circuit::pauli_rotation))
      .def("ladder_rotation", adding(&Circuit::ladder_rotation))
      .def("excitation", adding(&Circuit::excitation))
      .def("global_phase", adding(&Circuit::global_phase))
      .def("measure", adding(&Circuit::measure))
      .def("measure_all", adding(&Circuit::measure_all))
      .def("reset", adding(&Circuit::reset))
      .def("append", adding(&Circuit::append))
      .def("append_if", adding(&Circuit::append_if))
      .def("channel", adding(&Circuit::channel))
      .def("if_else", adding(&Circuit::if_else))
      .def("while_loop", adding(&Circuit::while_loop))
      .def("break_loop", adding(&Circuit::break_loop))
      .def("continue_loop", adding(&Circuit::continue_loop))
      .def("inverse", [](const Circuit& circuit) { return on_copy(circuit, std::mem_fn(&Circuit::inverse)); })
      .def(
          "write",
          [](const Circuit& circuit, CircuitFormat format, const std::optional<std::vector<double>>& values) {
            auto [text, warnings] =
                on_copy(circuit, [&](const Circuit& copy) { return write_circuit(copy, format, {values}); });
            emit_warnings(warnings);
            return std::string(std::move(text));
          })
      .def("cx_count", [](const Circuit& circuit) { return on_copy(circuit, count_cx); })
      .def("draw", [](const Circuit& circuit, int width) {
        return on_copy(circuit, [&](const Circuit& copy) { return draw_circuit(copy, {.width = width}); });
      });

  module.def("has_final_state", [](const Circuit& circuit, const NoiseModel& noise) {
    const ShotRequest request{.noise = noise};
    return on_copy(circuit, [&](const Circuit& copy) { return has_final_state(copy, request); });
  });
  module.def("parse_circuit", [](std::string_view text, bool allow_includes, const Paths& folders) {
    return warned(watched([&] { return parse_circuit(text, "<circuit>", {allow_includes, folders}); }));
  });
  module.def("read_circuit",
             [](const std::filesystem::path& path, bool allow_includes, const Paths& folders) {
               return warned(watched([&] { return read_circuit(path, {allow_includes, folders}); }));
             });
  module.def("circuit_of_snapshot", [](const nb::bytes& bytes) {
    return detail::circuit_of_snapshot({bytes.c_str(), bytes.size()});
  });
  module.def("bind_parameters",
             [](const Strings& names, const Strings& durations, const std::map<std::string, double>& values) {
               Circuit declared(1);
               for (const std::string& name : names) declared.parameter(name);
               detail::CircuitAccess::tree(declared).duration_inputs = durations;
               return bind_parameters(declared, values);
             });
  module.def("list_gates", [] {
    std::vector<std::tuple<std::string, Strings, int, Strings, std::string>> gates;
    for (const GateDescription& gate : list_gates())
      gates.emplace_back(gate.name, gate.aliases, gate.qubits, gate.parameters, gate.definition);
    return gates;
  });
}

void bind_noise(nb::module_& module) {
  bind_choices(module, "NoiseMethod", kNoiseMethods);
  nb::class_<Channel>(module, "Channel")
      .def(nb::init<std::vector<std::vector<std::complex<double>>>>())
      .def_static("depolarizing", &Channel::depolarizing)
      .def_static("pauli", &Channel::pauli)
      .def_static("amplitude_damping", &Channel::amplitude_damping)
      .def_static("phase_damping", &Channel::phase_damping)
      .def_static("thermal_relaxation", &Channel::thermal_relaxation)
      .def("qubits", &Channel::qubits)
      .def("kraus", &Channel::kraus);
  nb::class_<NoiseModel>(module, "NoiseModel")
      .def(nb::init<>())
      .def("channels",
           [](const NoiseModel& model) {
             std::vector<std::tuple<Channel, Strings, Qubits>> rules;
             rules.reserve(model.channels.size());
             for (const auto& [after, channel, qubits] : model.channels)
               rules.emplace_back(channel, after, qubits);
             return rules;
           })
      .def("readout",
           [](const NoiseModel& model) {
             std::vector<std::tuple<double, double, Qubits>> rules;
             rules.reserve(model.readout.size());
             for (const auto& [one, zero, qubits] : model.readout) rules.emplace_back(one, zero, qubits);
             return rules;
           })
      .def("add", [](NoiseModel& model, const Channel& channel, const Strings& after,
                     const Qubits& qubits) { model.channels.push_back({after, channel, qubits}); })
      .def("add_readout",
           [](NoiseModel& model, double one_given_zero, double zero_given_one, const Qubits& qubits) {
             model.readout.push_back({one_given_zero, zero_given_one, qubits});
           });
  module.def("parse_noise_model", [](std::string_view text) { return parse_noise_model(text); });
  module.def("read_noise_model", [](const std::filesystem::path& path) {
    return released([&] { return read_noise_model(path); });
  });
}

}  // namespace

void bind_circuits(nb::module_& module) {
  bind_expression(module);
  bind_circuit(module);
  bind_noise(module);
}

}  // namespace ketwarp::python
