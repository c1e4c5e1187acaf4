#include <cmath>
#include <utility>

#include <ketwarp/hamiltonian.hpp>

#include "circuits/hamiltonians/fermions.hpp"
#include "circuits/hamiltonians/readers.hpp"

namespace ketwarp {
namespace {

// OpenFermion's `[X0 Y1]` opens with a bracket too, but a factor follows it.
bool starts_qiskit_list(detail::Scanner ahead) {
  if (!ahead.take("[")) return false;
  ahead.skip_blank_lines();
  if (!ahead.take("]")) return ahead.word().empty();
  ahead.skip_blank_lines();
  return ahead.at_end();
}

Hamiltonian read_any_format(detail::Scanner scanner, const HamiltonianConventions& conventions) {
  scanner.skip_blank_lines();
  if (std::optional found = detail::read_fermions(scanner, conventions.spin_order)) return std::move(*found);
  if (starts_qiskit_list(scanner)) return detail::read_qiskit_list(scanner);
  if (scanner.word() == "SparsePauliOp") {
    scanner.fail(scanner.offset(),
                 "a printed SparsePauliOp has rounded coefficients; print its to_list() instead",
                 ErrorKind::unsupported);
  }
  if (std::string_view("/`{").find(scanner.peek()) != std::string_view::npos) {
    scanner.fail_expecting(
        "Pauli or OpenFermion text, a Qiskit list or an FCIDUMP; only '#' starts a comment");
  }
  return detail::read_pauli_text(scanner);
}

}  // namespace

Hamiltonian parse_hamiltonian(std::string_view text, std::string_view source_name,
                              const HamiltonianConventions& conventions) {
  return read_any_format({std::string(text), source_name}, conventions);
}

Hamiltonian read_hamiltonian(const std::filesystem::path& path, const HamiltonianConventions& conventions) {
  return read_any_format({detail::read_file(path), path.string()}, conventions);
}

PauliSum parse_pauli_sum(std::string_view text, std::string_view source_name) {
  return parse_hamiltonian(text, source_name).sum;
}

PauliSum read_pauli_sum(const std::filesystem::path& path) { return read_hamiltonian(path).sum; }

double expectation_sensitivity(const PauliSum& observable) {
  // Twice a bound on the norm. The constant term has the same value in every unit vector.
  double bound = 0;
  for (const PauliTerm& term : observable.terms()) {
    if ((term.x | term.z) != 0) bound += 2 * std::abs(term.coefficient);
  }
  return bound;
}

}  // namespace ketwarp
