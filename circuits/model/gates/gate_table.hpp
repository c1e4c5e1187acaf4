// The one table of built-in gates, which drives the readers, lowering, the reference and docs/gates.md.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "circuits/model/gates/gate_matrices.hpp"

namespace ketwarp::detail {

// One step of a gate with angles, on its targets: a gate of the table that has none, or a rotation.
struct Factor {
  static constexpr int kConstant = -1;
  std::string_view fixed_gate = {};
  // A letter for each target: I, X, Y or Z for exp(-i angle P / 2), and 0 or 1 for a control.
  std::string_view rotation = {};
  // The rotation is by `weight` times the gate's angle of this index, or by `weight` alone.
  int angle = kConstant;
  double weight = 1;
};

// A gate of the table that undoes another.
struct Inverse {
  std::string_view name = {};  // Empty if there is none; the adjoint always serves.
  // Its angles: k is the k-th angle of the gate undone, counted from 1, and -k is minus that.
  std::array<int, kMaxGateAngles> angles = {};
};

// The eigenvalues of a gate with one angle t, where they make its powers gates of the same kind.
enum class Eigenvalues : std::uint8_t {
  other,
  rotation,  // exp(-i t / 2) and exp(i t / 2)
  phase,     // exp(i t), and perhaps 1
};

// Where a name means this entry. One for a version of OpenQASM hides the common entry of that name.
enum class Dialect : std::uint8_t { common, openqasm2, openqasm3 };

struct GateInfo {
  std::string_view name;
  std::vector<std::string_view> aliases = {};
  std::string_view controls = {};  // The value, 0 or 1, that each of the first operands must have.
  int targets = 1;
  std::vector<std::string_view> parameters = {};
  std::optional<double> default_last_angle = {};
  MatrixFunction* entries = nullptr;  // On the targets alone.
  std::vector<Factor> factors = {};   // In order of application; their product is the matrix.
  Eigenvalues eigenvalues = Eigenvalues::other;
  Inverse inverse = {};
  Dialect dialect = Dialect::common;
  std::string_view definition = {};

  [[nodiscard]] std::size_t qubits() const { return controls.size() + targets; }
  [[nodiscard]] Matrix matrix(std::span<const double> angles) const;
  [[nodiscard]] Matrix derivative(std::span<const double> angles, std::size_t by) const;
};

[[nodiscard]] const std::vector<GateInfo>& gate_table();

// The index in the table of the gate with that name or alias.
[[nodiscard]] std::optional<int> find_gate(std::string_view name, Dialect dialect = Dialect::common);
// For names that are known to be there.
[[nodiscard]] int gate_index(std::string_view name, Dialect dialect = Dialect::common);
// The message for a name that is neither in the table nor among `defined`.
[[nodiscard]] std::string unknown_gate_message(std::string_view name,
                                               std::vector<std::string_view> defined = {});

}  // namespace ketwarp::detail
