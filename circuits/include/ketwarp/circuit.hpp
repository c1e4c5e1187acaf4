#pragma once

#include <complex>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <ketwarp/expression.hpp>
#include <ketwarp/gates.hpp>
#include <ketwarp/input_error.hpp>
#include <ketwarp/noise.hpp>
#include <ketwarp/pauli_string.hpp>

namespace ketwarp {

namespace detail {
struct CircuitTree;
struct CircuitAccess;
}  // namespace detail

/// Classical bits are numbered from 0 across registers, in order of declaration.
struct ClassicalRegister {
  std::string name;
  int size = 0;
};

struct Measurement {
  int qubit = 0;
  int bit = 0;

  bool operator==(const Measurement&) const = default;
};

/// Changes to a gate. It is raised to `power`, then inverted, then controlled.
struct Modifiers {
  std::vector<int> controls = {};           ///< The gate acts where these qubits are 1...
  std::vector<int> negative_controls = {};  ///< ...and these are 0.
  bool inverse = false;
  std::optional<Expression> power = {};  ///< The principal branch, if not an integer.
};

/// A quantum circuit: plain data, tied to no device. Qubit 0 is the least significant bit of a basis
/// index. A call that throws leaves the circuit as it was.
class Circuit {
 public:
  explicit Circuit(int qubits);
  Circuit(const Circuit& other);
  Circuit(Circuit&& other) noexcept;
  Circuit& operator=(const Circuit& other);
  Circuit& operator=(Circuit&& other) noexcept;
  ~Circuit();

  [[nodiscard]] int qubits() const;
  /// In order of declaration, which is the order of every list of values and every gradient.
  [[nodiscard]] const std::vector<std::string>& parameter_names() const;
  [[nodiscard]] const std::vector<ClassicalRegister>& classical_registers() const;
  /// What a reader accepted but doubts, each as `FILE:LINE:COLUMN: warning: message`.
  [[nodiscard]] const std::vector<std::string>& warnings() const;

  /// The parameter of that name, which is declared if it is new.
  Expression parameter(std::string_view name);
  /// Declares a classical register, and returns the number of its first bit.
  int add_register(std::string_view name, int size);

  /// A gate of list_gates(), by name or alias: `gate("crx", {0, 1}, {theta / 2})`.
  Circuit& gate(std::string_view name, const std::vector<int>& qubits,
                const std::vector<Expression>& angles = {}, const Modifiers& modifiers = {});
  /// A row-major unitary matrix on 1 to 6 qubits; qubits[0] is the lowest bit of its indices.
  Circuit& unitary(const std::vector<int>& qubits, std::vector<std::complex<double>> matrix,
                   const Modifiers& modifiers = {});
  /// exp(-i angle P / 2), where P is paulis[k] (one of I, X, Y and Z) on qubits[k].
  Circuit& pauli_rotation(std::string_view paulis, const std::vector<int>& qubits, const Expression& angle,
                          const Modifiers& modifiers = {});
  Circuit& pauli_rotation(const PauliString& string, const Expression& angle,
                          const Modifiers& modifiers = {});
  /// exp(angle (T - T^) / 2), where T is letters[k] on qubits[k]: + for |1><0|, - for |0><1|, or Z.
  Circuit& ladder_rotation(std::string_view letters, const std::vector<int>& qubits, const Expression& angle,
                           const Modifiers& modifiers = {});
  /// Moves fermions: exp(angle (T - T^) / 2), where for two T = a^(to[0]) a^(to[1]) a(from[1]) a(from[0]),
  /// and likewise for any number, under the Jordan-Wigner mapping of this circuit's qubits; ^ is the adjoint.
  Circuit& excitation(const std::vector<int>& from, const std::vector<int>& to, const Expression& angle,
                      const Modifiers& modifiers = {});
  /// Multiplies the state by exp(i angle).
  Circuit& global_phase(const Expression& angle, const Modifiers& modifiers = {});

  Circuit& measure(int qubit, int bit);
  /// Measures qubit k into bit k of a new register.
  Circuit& measure_all(std::string_view register_name = "meas");
  /// Returns the qubit to 0.
  Circuit& reset(int qubit);
  /// Noise that is part of the circuit. qubits[0] is the lowest bit of the Kraus matrices' indices.
  Circuit& channel(const std::vector<int>& qubits, const Channel& channel);

  /// Appends `other`, whose qubit k becomes qubits[k], or stays k if `qubits` is empty. Parameters and
  /// classical registers are matched by name, and declared if they are new.
  Circuit& append(const Circuit& other, const std::vector<int>& qubits = {});
  /// As append(), but `other` runs only in the shots where each bits[k] is then bit k of `value`.
  Circuit& append_if(const std::vector<int>& bits, std::uint64_t value, const Circuit& other,
                     const std::vector<int>& qubits = {});
  /// As append(), but each shot runs one of the two. `condition` is an OpenQASM 3 expression over this
  /// circuit's registers and parameters, such as `c == 3 && !flag[0]`.
  Circuit& if_else(std::string_view condition, const Circuit& then, const Circuit& otherwise = Circuit(1));
  /// As append(), but `body` runs for as long as such a condition holds.
  Circuit& while_loop(std::string_view condition, const Circuit& body);
  /// For a circuit that is to be the body of a loop, or a part of one. It cannot run by itself.
  Circuit& break_loop();
  Circuit& continue_loop();

  /// The circuit that undoes this one's gates, with the same parameters. It measures nothing.
  /// Throws ErrorKind::unsupported if this one is dynamic, or holds noise.
  [[nodiscard]] Circuit inverse() const;

 private:
  friend struct detail::CircuitAccess;
  std::unique_ptr<detail::CircuitTree> tree_;
};

/// The values in order of declaration. A missing or unknown name is an error that lists the names.
[[nodiscard]] std::vector<double> bind_parameters(const Circuit& circuit,
                                                  const std::map<std::string, double>& values);

/// Whether the circuit has to be run shot by shot: it uses a qubit or reads a bit after measuring it, resets
/// a used qubit, or chooses its path by a parameter.
[[nodiscard]] bool is_dynamic(const Circuit& circuit);

/// For each classical bit that ends up holding a measurement, the qubit measured, in order of bits.
/// Throws ErrorKind::unsupported if the circuit is dynamic.
[[nodiscard]] std::vector<Measurement> final_measurements(const Circuit& circuit);

/// Set fields by name: later releases add more.
struct ReadOptions {
  /// Whether `include` may read files. The standard headers are built in, and always allowed.
  bool allow_includes = true;
  /// Searched for an included file after the folder of the file that names it.
  std::vector<std::filesystem::path> include_paths = {};
};

/// Reads OpenQASM 2, OpenQASM 3 or ketwarp JSON, told apart by content. `source_name` is the FILE of
/// messages, and includes are looked for beside it. Throws InputError.
[[nodiscard]] Circuit parse_circuit(std::string_view text, std::string_view source_name = "<circuit>",
                                    const ReadOptions& options = {});
[[nodiscard]] Circuit read_circuit(const std::filesystem::path& path, const ReadOptions& options = {});

}  // namespace ketwarp
