// One run of a command that simulates: its circuit and settings, and the frame of its output.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <ketwarp/circuit.hpp>
#include <ketwarp/hamiltonian.hpp>
#include <ketwarp/options.hpp>
#include <ketwarp/pauli_sum.hpp>

#include "cli/command.hpp"
#include "cli/json_writer.hpp"

namespace ketwarp::cli {

// The fields that every JSON result starts with.
[[nodiscard]] JsonWriter start_json(int qubits, Backend backend, double seconds);

class Stopwatch {
 public:
  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

class Simulation {
 public:
  // Reads the common options, and the circuit that `circuit_option` names. If that is not given, the
  // circuit is empty.
  Simulation(const Arguments& arguments, Console& console, const std::string& circuit_option = "circuit");

  // For a command that was given no circuit, and learns its width from other inputs.
  void widen_empty_circuit(int qubits);
  // For a command that builds its own circuit.
  void replace_circuit(const Circuit& circuit) { circuit_ = circuit; }
  // For a run that resumes with the seed it had, or for which the library drew one.
  void keep_seed(std::optional<std::uint64_t> seed) { seed_ = seed ? seed : seed_; }

  [[nodiscard]] const Circuit& circuit() const { return circuit_; }
  // Its progress callback draws the bar.
  [[nodiscard]] const Options& options() const { return options_; }
  [[nodiscard]] bool is_single_precision() const { return options_.precision == Precision::complex64; }
  [[nodiscard]] bool wants_json() const { return arguments_.has("--json"); }
  [[nodiscard]] std::vector<double> parameters() const;
  // Must fit the circuit. `role` names it in messages.
  [[nodiscard]] Hamiltonian operator_on_circuit(const std::string& argument, std::string_view role) const;
  // These also warn if the circuit orders its spins differently.
  [[nodiscard]] PauliSum observable(const std::string& argument) const;
  [[nodiscard]] std::vector<PauliSum> observables(const std::string& option) const;
  // Once asked for, the seed is reported with the result.
  [[nodiscard]] std::uint64_t seed();
  [[nodiscard]] std::optional<std::uint64_t> seed_so_far() const { return seed_; }

  void warn(const std::vector<std::string>& warnings) const;

  [[nodiscard]] JsonWriter start_json(Backend backend, Space space = Space::full) const;
  // Writes an object that maps each parameter's name to its entry in `values`.
  void write_by_name(JsonWriter& json, std::span<const double> values) const;
  // Prints `body`, then a line that says what ran where.
  void print_text(const std::string& body, Backend backend, Space space = Space::full) const;

 private:
  Stopwatch stopwatch_;
  const Arguments& arguments_;
  Console& console_;
  Options options_;
  std::optional<std::uint64_t> seed_;
  Circuit circuit_;
};

}  // namespace ketwarp::cli
