// Every way in which ketwarp can run a plan, as a test parameter.
#pragma once

#include <complex>
#include <optional>
#include <ostream>
#include <span>
#include <string>
#include <vector>

#include <gtest/gtest.h>
#include <ketwarp/circuit.hpp>
#include <ketwarp/pauli_sum.hpp>

#include "simulator/prepare/prepare.hpp"
#include "simulator/spaces/evaluator.hpp"
#include "simulator/spaces/full/full_space.hpp"
#include "simulator/spaces/full/planned_runner.hpp"
#include "simulator/states/resident_state.hpp"

namespace ketwarp::test {

using Vector = std::vector<std::complex<double>>;

struct Engine {
  enum class Kind { cpu, body_on_host, interpreted, compiled };

  Kind kind = Kind::cpu;
  Precision precision = Precision::complex128;
  std::optional<detail::TileShape> shape;  // in place of the back end's own choice

  [[nodiscard]] bool needs_gpu() const { return kind == Kind::interpreted || kind == Kind::compiled; }
  [[nodiscard]] double tolerance() const { return precision == Precision::complex128 ? 1e-12 : 1e-5; }
  [[nodiscard]] int tile_bits() const { return shape ? shape->tile_bits : 10; }
  // Compiling takes a second a circuit, so that tier gets fewer.
  [[nodiscard]] int repeats(int usual) const { return kind == Kind::compiled ? (usual + 9) / 10 : usual; }
  [[nodiscard]] std::string name() const;
  [[nodiscard]] detail::Placement placement() const;
};

inline std::ostream& operator<<(std::ostream& stream, const Engine& engine) {
  return stream << engine.name();
}

// With each tile shape that a GPU uses.
[[nodiscard]] std::vector<Engine> engines_of(Engine::Kind kind);

class OnEveryEngine : public testing::TestWithParam<Engine> {
 protected:
  void SetUp() override;
  [[nodiscard]] static const Engine& engine() { return GetParam(); }
};

// An empty `start` is |0...0>.
[[nodiscard]] Vector run(const detail::Placement& placement, const Circuit& circuit,
                         std::span<const double> parameters, const Vector& start = {});
[[nodiscard]] Vector contents(detail::ResidentState& state);

// The value, then the gradient.
[[nodiscard]] std::vector<double> derivatives_of(detail::Evaluator& objective,
                                                 std::span<const double> parameters);

[[nodiscard]] Vector run_reference(const Circuit& circuit, std::span<const double> parameters,
                                   const Vector& start = {});
[[nodiscard]] double reference_expectation(const Vector& state, const PauliSum& observable);
// The value, then the gradient.
[[nodiscard]] std::vector<double> reference_derivatives(const Circuit& circuit, const PauliSum& observable,
                                                        std::span<const double> parameters);

// The Euclidean distance; NaN, which passes no comparison, if any entry is.
[[nodiscard]] double distance(const Vector& a, const Vector& b);

}  // namespace ketwarp::test
