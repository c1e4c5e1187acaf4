#include <utility>

#include <ketwarp/hamiltonian.hpp>

#include "circuits/formats/hamiltonians/fermions.hpp"
#include "circuits/formats/hamiltonians/readers.hpp"
#include "circuits/formats/hamiltonians/titles.hpp"

namespace ketwarp {
namespace {

// OpenFermion's `[X0 Y1]` and CUDA-Q's `[-1+0j] XY` open with a bracket too.
bool starts_qiskit_list(detail::Scanner ahead) {
  if (ahead.at_coefficient() || !ahead.take("[")) return false;
  ahead.skip_blank_lines();
  if (!ahead.take("]")) return ahead.word().empty();
  ahead.skip_blank_lines();
  return ahead.at_end();
}

detail::WrittenSum read_written_sum(detail::Scanner& scanner) {
  if (starts_qiskit_list(scanner)) return detail::read_qiskit_list(scanner);
  if (scanner.peek() == '{') return detail::read_dictionary(scanner);
  if (scanner.word() == "SparsePauliOp") {
    scanner.fail(scanner.offset(),
                 "a printed SparsePauliOp has rounded coefficients; print its to_list() instead",
                 ErrorKind::unsupported);
  }
  if (std::string_view("/`%").find(scanner.peek()) != std::string_view::npos) {
    scanner.fail_expecting(
        "Pauli or OpenFermion text, a Qiskit list or an FCIDUMP; only '#' starts a comment");
  }
  return detail::read_pauli_text(scanner);
}

Hamiltonian read_any_format(detail::Scanner scanner, const HamiltonianConventions& conventions,
                            bool can_warn) {
  scanner.skip_blank_lines();
  if (std::optional found = detail::read_fermions(scanner, conventions.spin_order)) return std::move(*found);
  const std::optional<detail::Doubt> title = detail::skip_titles(scanner);
  detail::WrittenSum written = read_written_sum(scanner);
  Hamiltonian hamiltonian = detail::settle(written, scanner, conventions.first_qubit);
  if (title && hamiltonian.qubits == 0) scanner.fail(title->offset, "no Pauli factor follows this title");
  if (title) written.doubts.insert(written.doubts.begin(), *title);
  for (const detail::Doubt& doubt : written.doubts) {
    if (doubt.is_grave && !can_warn) scanner.fail(doubt.offset, doubt.message);
    hamiltonian.warnings.push_back(scanner.warning(doubt.offset, doubt.message));
  }
  return hamiltonian;
}

}  // namespace

Hamiltonian parse_hamiltonian(std::string_view text, std::string_view source_name,
                              const HamiltonianConventions& conventions) {
  return read_any_format({std::string(text), source_name}, conventions, /*can_warn=*/true);
}

Hamiltonian read_hamiltonian(const std::filesystem::path& path, const HamiltonianConventions& conventions) {
  return read_any_format({detail::read_file(path), path.string()}, conventions, /*can_warn=*/true);
}

PauliSum parse_pauli_sum(std::string_view text, std::string_view source_name) {
  return read_any_format({std::string(text), source_name}, {}, /*can_warn=*/false).sum;
}

PauliSum read_pauli_sum(const std::filesystem::path& path) {
  return read_any_format({detail::read_file(path), path.string()}, {}, /*can_warn=*/false).sum;
}

}  // namespace ketwarp
