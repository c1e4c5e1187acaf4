// Circuits, observables and noise models.
#include <array>

#include <ketwarp/convert.hpp>
#include <ketwarp/hamiltonian.hpp>

#include "bindings/c/objects.hpp"
#include "bindings/c/settings.hpp"
#include "circuits/text/limits.hpp"

using namespace ketwarp;
using namespace ketwarp::c;

namespace {

ReadOptions read_options(const char* options) {
  Settings settings(options);
  const bool allow_includes = settings.is_wanted("includes");
  settings.finish();
  return {.allow_includes = allow_includes};
}

HamiltonianConventions read_conventions(const char* options) {
  Settings settings(options);
  const HamiltonianConventions conventions = {
      .first_qubit = settings.choice<std::optional<FirstQubit>>(
          "first_qubit", {{"auto", std::nullopt}, {"left", FirstQubit::left}, {"right", FirstQubit::right}}),
      .spin_order = settings.choice("spin_order", kSpinOrders)};
  settings.finish();
  return conventions;
}

std::vector<int> qubit_list(const int32_t* qubits, int64_t count) {
  const auto given = list(qubits, count, "qubits", detail::kMaxQubits);
  return {given.begin(), given.end()};
}

// A parameter is known by its name, so the real circuit need not declare it until the gate is accepted.
Expression angle_of(double angle, const char* parameter) {
  if (parameter == nullptr) return angle;
  const Expression named = Circuit(1).parameter(parameter);
  return angle == 1 ? named : angle * named;
}

}  // namespace

kw_status kw_circuit_create(int32_t qubits, kw_circuit** circuit) {
  return made(circuit, [&] { return Circuit(qubits); });
}

kw_status kw_circuit_parse(const char* text, const char* options, kw_circuit** circuit) {
  return made(circuit,
              [&] { return parse_circuit(text_in(text, "text"), "<circuit>", read_options(options)); });
}

kw_status kw_circuit_read(const char* path, const char* options, kw_circuit** circuit) {
  return made(circuit, [&] { return read_circuit(text_in(path, "path"), read_options(options)); });
}

kw_status kw_circuit_write(const kw_circuit* circuit, const char* format, char* text, int64_t capacity,
                           int64_t* length) {
  return guarded([&] {
    constexpr std::array<std::string_view, 3> kNames = {"json", "qasm2", "qasm3"};
    constexpr std::array kFormats = {CircuitFormat::json, CircuitFormat::openqasm2, CircuitFormat::openqasm3};
    const CircuitFormat wanted = kFormats[place_among(kNames, text_in(format, "format"), "format")];
    give_text(write_circuit(*Held(circuit, "circuit"), wanted).text, text, capacity, length);
  });
}

kw_status kw_circuit_inverse(const kw_circuit* circuit, kw_circuit** inverse) {
  return made(inverse, [&] { return Held(circuit, "circuit")->inverse(); });
}

kw_status kw_circuit_qubits(const kw_circuit* circuit, int32_t* qubits) {
  return computed(qubits, "qubits", [&] { return Held(circuit, "circuit")->qubits(); });
}

kw_status kw_circuit_parameter_count(const kw_circuit* circuit, int64_t* count) {
  return computed(count, "count", [&] { return Held(circuit, "circuit")->parameter_names().size(); });
}

kw_status kw_circuit_parameter_name(const kw_circuit* circuit, int64_t index, char* text, int64_t capacity,
                                    int64_t* length) {
  return guarded([&] {
    const Held held(circuit, "circuit");
    const std::vector<std::string>& names = held->parameter_names();
    give_text(names[checked_index(index, names.size(), "parameters")], text, capacity, length);
  });
}

kw_status kw_circuit_add_gate(kw_circuit* circuit, const char* name, const int32_t* qubits,
                              int64_t qubit_count, const double* angles, const char* const* parameters,
                              int64_t angle_count) {
  return guarded([&] {
    constexpr int64_t kMostAngles = 16;
    std::vector<Expression> expressions;
    for (const double angle : list(angles, angle_count, "angles", kMostAngles))
      expressions.push_back(
          angle_of(angle, parameters == nullptr ? nullptr : parameters[expressions.size()]));
    Held(circuit, "circuit")->gate(text_in(name, "name"), qubit_list(qubits, qubit_count), expressions);
  });
}

kw_status kw_circuit_add_pauli_rotation(kw_circuit* circuit, const char* paulis, const int32_t* qubits,
                                        int64_t qubit_count, double angle, const char* parameter) {
  return guarded([&] {
    const Held held(circuit, "circuit");
    held->pauli_rotation(text_in(paulis, "paulis"), qubit_list(qubits, qubit_count),
                         angle_of(angle, parameter));
  });
}

kw_status kw_circuit_add_unitary(kw_circuit* circuit, const int32_t* qubits, int64_t qubit_count,
                                 const double* matrix, int64_t matrix_count) {
  return guarded([&] {
    const auto entries = complex_list(matrix, matrix_count, "matrix", 1 << (2 * detail::kMaxDenseQubits));
    Held(circuit, "circuit")->unitary(qubit_list(qubits, qubit_count), {entries.begin(), entries.end()});
  });
}

kw_status kw_circuit_add_measurement(kw_circuit* circuit, const int32_t* qubits, int64_t qubit_count,
                                     const char* register_name) {
  return guarded([&] {
    const std::vector<int> measured = qubit_list(qubits, qubit_count);
    const Held held(circuit, "circuit");
    // Apart, so that a wrong qubit leaves neither a register nor some of the measurements.
    Circuit piece(held->qubits());
    int bit = piece.add_register(text_in(register_name, "register_name"), static_cast<int>(measured.size()));
    for (const int qubit : measured) piece.measure(qubit, bit++);
    held->append(piece);
  });
}

kw_status kw_circuit_append(kw_circuit* circuit, const kw_circuit* other, const int32_t* qubits,
                            int64_t qubit_count) {
  return guarded([&] {
    const Circuit appended = copy_of(other, "other");
    Held(circuit, "circuit")->append(appended, qubit_list(qubits, qubit_count));
  });
}

kw_status kw_observable_create(kw_observable** observable) {
  return made(observable, [] { return Hamiltonian(); });
}

kw_status kw_observable_parse(const char* text, kw_observable** observable) {
  return kw_observable_parse_with(text, nullptr, observable);
}

kw_status kw_observable_read(const char* path, kw_observable** observable) {
  return kw_observable_read_with(path, nullptr, observable);
}

kw_status kw_observable_parse_with(const char* text, const char* options, kw_observable** observable) {
  return made(observable, [&] {
    return parse_hamiltonian(text_in(text, "text"), "<observable>", read_conventions(options));
  });
}

kw_status kw_observable_read_with(const char* path, const char* options, kw_observable** observable) {
  return made(observable, [&] { return read_hamiltonian(text_in(path, "path"), read_conventions(options)); });
}

kw_status kw_observable_add_term(kw_observable* observable, double coefficient, const char* factors) {
  return guarded([&] {
    const Held held(observable, "observable");
    held->sum.add(coefficient, text_in(factors, "factors"));
    held->qubits = std::max(held->qubits, PauliSum().add(1, factors).qubits());
  });
}

kw_status kw_observable_qubits(const kw_observable* observable, int32_t* qubits) {
  return computed(qubits, "qubits", [&] { return Held(observable, "observable")->sum.qubits(); });
}

kw_status kw_noise_parse(const char* text, kw_noise** noise) {
  return made(noise, [&] { return parse_noise_model(text_in(text, "text")); });
}

kw_status kw_noise_read(const char* path, kw_noise** noise) {
  return made(noise, [&] { return read_noise_model(text_in(path, "path")); });
}

kw_status kw_circuit_draw(const kw_circuit* circuit, const char* options, char* text, int64_t capacity,
                          int64_t* length) {
  return guarded([&] {
    Settings settings(options);
    DrawOptions how;
    settings.read("width", how.width);
    settings.read("max_operations", how.max_operations);
    settings.read("max_qubits", how.max_qubits);
    settings.read("ascii", how.ascii);
    settings.finish();
    give_text(draw_circuit(copy_of(circuit, "circuit"), how), text, capacity, length);
  });
}

kw_status kw_circuit_cx_count(const kw_circuit* circuit, int64_t* count) {
  return computed(count, "count", [&] { return count_cx(copy_of(circuit, "circuit")); });
}

kw_status kw_observable_of_cut(const char* edges, const char* options, kw_observable** observable) {
  return made(observable, [&] {
    Settings settings(options);
    GraphOptions how;
    settings.read("first_vertex", how.first_vertex);
    settings.finish();
    const Graph graph = parse_graph(text_in(edges, "edges"), "<graph>", how);
    return Hamiltonian{.sum = max_cut(graph).cost, .qubits = graph.vertices, .warnings = graph.warnings};
  });
}
