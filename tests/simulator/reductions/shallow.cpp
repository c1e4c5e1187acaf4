#include "tests/simulator/reductions/shallow.hpp"

#include <algorithm>
#include <array>
#include <numbers>

#include "simulator/batches/choose_evaluator.hpp"
#include "simulator/reductions/known_bits.hpp"
#include "simulator/reductions/parity_rotations.hpp"

namespace ketwarp::test {
namespace {

using namespace detail;

constexpr std::size_t kRows = 2;
constexpr std::size_t kValues = kRows * 2;
constexpr std::size_t kNumbers = kValues * (1 + RandomInputs::kParameters);

PauliSum local_observable(RandomInputs& random, int qubits, int terms) {
  PauliSum sum;
  for (int k = 0; k < terms; ++k) {
    PauliString string;
    for (int factors = random.between(1, 3); factors > 0; --factors)
      string.set({random.between(0, qubits - 1), "XYZZ"[random.between(0, 3)]});
    sum.add(string, random.angle() / 7 / terms);
  }
  return sum;
}

}  // namespace

Circuit shallow_circuit(RandomInputs& random, int qubits, int gates) {
  Circuit circuit = RandomInputs::blank_circuit(qubits);
  const auto one_of = [&](const auto& names) {
    return names[random.between(0, static_cast<int>(names.size()) - 1)];
  };
  for (int k = 0; k < gates; ++k) {
    const int first = random.between(0, qubits - 3);
    std::vector<int> on = {first, first + 1, first + 2};
    std::ranges::rotate(on, on.begin() + random.between(0, 2));
    const Expression angle = one_of(std::array<Expression, 4>{
        circuit.parameter(numbered(random.between(0, 3))), random.angle(), std::numbers::pi,
        circuit.parameter("p4") * circuit.parameter(numbered(random.between(5, 11)))});
    switch (random.between(0, 9)) {
      case 0:
      case 1: circuit.gate(one_of(std::array{"x", "y", "h", "s", "sx"}), {on[0]}); break;
      case 2:
      case 3: circuit.gate(one_of(std::array{"rx", "ry", "rz", "p"}), {on[0]}, {angle}); break;
      case 4:
        circuit.gate(one_of(std::array{"cx", "cy", "cz", "swap", "iswap", "ecr"}), {on[0], on[1]});
        break;
      case 5:
        circuit.gate(one_of(std::array{"rxx", "ryy", "rzz", "rzx", "crx", "crz", "cp"}), {on[0], on[1]},
                     {angle});
        break;
      case 6: circuit.gate("x", {on[0]}, {}, {.controls = {on[1]}, .negative_controls = {on[2]}}); break;
      case 7: circuit.ladder_rotation("+Z-", on, angle); break;
      case 8:
        circuit.gate("cx", {on[0], on[1]})
            .gate(one_of(std::array{"rz", "p"}), {on[1]}, {angle})
            .gate("cx", {on[0], on[1]});
        break;
      default: circuit.pauli_rotation(one_of(std::array{"XYZ", "ZZZ", "YIY"}), on, angle);
    }
  }
  return circuit;
}

NoiseModel mixed_noise() {
  return parse_noise_model(R"({"format": 1, "channels": [
      {"after": ["rx", "s", "swap"], "kind": "amplitude_damping", "p": 0.2},
      {"after": ["rz", "h", "cz"], "kind": "phase_damping", "p": 0.3},
      {"after": ["y"], "kind": "depolarizing", "p": 0.1},
      {"after": ["rzz", "cy"], "kind": "two_qubit_depolarizing", "p": 0.2}]})");
}

Comparison::Comparison(std::uint64_t seed, int qubits, int gates, const NoiseModel& noise)
    : use_{.noise = noise, .noise_method = NoiseMethod::density} {
  RandomInputs random(seed);
  circuit_ = shallow_circuit(random, qubits, gates);
  observables_ = {local_observable(random, qubits, 1 + static_cast<int>(seed % 7)),
                  local_observable(random, qubits, 1)};
  points_ = random.angles(kRows * RandomInputs::kParameters);
  for (double& angle : points_) angle /= 4;
}

std::vector<double> Comparison::by_reference() const {
  std::vector<double> all(kNumbers);
  Batch(circuit_, observables_, kRows, {.backend = Backend::reference}, use_)
      .jacobians(points_, std::span(all).first(kValues), std::span(all).subspan(kValues));
  return all;
}

std::vector<double> Comparison::in_pieces(Backend backend, int most_bits, std::size_t& cones) const {
  const WideCircuit wide =
      join_parity_rotations(decide_known_bits(widen(FlatCircuit(circuit_, &use_.noise)).value()));
  PlacedPieces pieces = {split_observables(wide, observables_, {1, !use_.noise.empty(), most_bits}),
                         {{.backend = backend}}};
  cones += pieces.cones;
  std::vector<double> all(kNumbers);
  evaluator_of(std::move(pieces), circuit_, kRows, use_)
      .evaluator->evaluate({.rows = kRows,
                            .points = points_,
                            .values = std::span(all).first(kValues),
                            .wanted = Evaluation::Derivatives::jacobians,
                            .derivatives = std::span(all).subspan(kValues)});
  return all;
}

}  // namespace ketwarp::test
