#include "tests/stress/programs.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>
#include <tuple>
#include <utility>

#include "tests/simulator/engine/random_inputs.hpp"

namespace ketwarp::test {
namespace {

using std::numbers::pi;

// Each family adds a few gates to the circuit, and returns about how many.
class Writer {
 public:
  Writer(RandomInputs& random, Circuit& circuit)
      : random_(random), circuit_(circuit), crowd_(some_of(circuit.qubits(), random.between(2, 5))) {}

  int anything() {
    switch (random_.between(0, 15)) {
      case 0:
      case 1: add_power(); break;
      case 2: circuit_.global_phase(angle(), {.controls = qubits(random_.between(0, 2))}); break;
      case 3:
        if (size() >= 4) random_.add_excitation(circuit_, random_.between(1, 2));
        break;
      case 4: add_with_many_controls(); break;
      default: circuit_.append(random_.circuit(size(), 1));
    }
    return 2;
  }

  int pairs() {
    if (one_in(2)) {
      circuit_.append(random_.runs_on_pairs(size(), 2));
    } else {
      circuit_.append(random_.runs_on_pairs(static_cast<int>(crowd_.size()), 2), crowd_);
    }
    return 13;
  }

  // Two-qubit unitaries at and beside those whose Givens rotations are degenerate or steep.
  int blocks() {
    const int style = random_.between(0, 4);
    const auto local = [&] {
      return style == 0 ? random_.between(0, 7) * pi / 4 : style <= 2 ? hard_angle() : random_.angle();
    };
    // A real matrix has no phases that rounding could spoil, so even its steepest factors are accurate.
    const bool real = one_in(3);
    Circuit block(2);
    const auto add_locals = [&] {
      for (const int qubit : {0, 1}) {
        if (!one_in(4)) block.gate("u", {qubit}, {local(), real ? 0 : local(), real ? 0 : local()});
      }
    };
    add_locals();
    for (const char* paulis : real ? std::array{"XY", "YX", "ZY"} : std::array{"XX", "YY", "ZZ"})
      block.pauli_rotation(paulis, {0, 1}, style == 3 ? hard_angle() : local());
    add_locals();
    const std::vector<int> pair = one_in(4) ? qubits(2) : of_crowd(2);
    switch (random_.between(0, 3)) {
      case 0: circuit_.append(block, pair); break;
      case 1: circuit_.unitary(pair, givens_chain(real)); break;
      default: circuit_.unitary(pair, matrix_of(block), {.inverse = one_in(4)});
    }
    if (one_in(8)) circuit_.gate(one_in(2) ? "rx" : "ry", qubits(1), {parameter()});
    if (one_in(16)) anything();
    return 4;
  }

  // Leaves many tiles empty for long, if nothing came before.
  int spreading() {
    circuit_.append(random_.spreading(size(), 6));
    return 8 * size();
  }

  // A cx may only rename slots, which everything around it must follow, even across a split pass.
  int flips() {
    const std::vector<int> pair = one_in(4) ? of_crowd(2) : qubits(2);
    circuit_.gate("cx", pair);
    switch (random_.between(0, 23)) {
      case 0: circuit_.gate("rz", {pair[1]}, {angle()}).gate("cx", pair); break;
      case 1: circuit_.gate("x", {pair[0]}, {}, {.negative_controls = {pair[1]}}); break;
      case 2: circuit_.gate("swap", qubits(2)); break;
      case 3: circuit_.gate("rz", qubits(1), {angle()}); break;
      case 4: circuit_.gate("cp", qubits(2), {angle()}); break;
      case 5: circuit_.gate("ry", qubits(1), {angle()}); break;
      case 6: random_.add_unitary(circuit_, std::min(size(), 3)); break;
      case 7: random_.add_pauli_rotation(circuit_, random_.between(1, size())); break;
      case 8: anything(); break;
      default: break;
    }
    return 1;
  }

  // Diagonal gates wait, merge and become tables.
  int phases() {
    const std::vector<int> on = qubits(random_.between(1, one_in(4) ? 6 : 2));
    if (one_in(12)) {
      circuit_.gate("h", qubits(1));
    } else if (one_in(2)) {
      circuit_.pauli_rotation(std::string(on.size(), 'Z'), on, angle());
    } else {
      const auto negative = on.begin() + random_.between(1, static_cast<int>(on.size()));
      circuit_.gate("p", {on[0]}, {angle()},
                    {.controls = {on.begin() + 1, negative}, .negative_controls = {negative, on.end()}});
    }
    return 1;
  }

  // Scaled rotations grow the amplitudes most near a half turn.
  int half_turns() {
    const Expression turn = one_in(2) ? parameter() : pi - std::pow(2.0, -random_.between(0, 60));
    circuit_.gate(one_in(2) ? "rx" : "ry", qubits(1), {turn});
    if (one_in(3)) circuit_.gate("cz", qubits(2));
    return 1 + (one_in(8) ? blocks() : 0);
  }

 private:
  [[nodiscard]] int size() const { return circuit_.qubits(); }
  bool one_in(int chances) { return random_.between(1, chances) == 1; }

  // Different numbers below `total`: `count` of them, if there are so many.
  std::vector<int> some_of(int total, int count) {
    std::vector<int> chosen(total);
    std::iota(chosen.begin(), chosen.end(), 0);
    count = std::min(count, total);
    for (int i = 0; i < count; ++i) std::swap(chosen[i], chosen[random_.between(i, total - 1)]);
    chosen.resize(count);
    return chosen;
  }
  std::vector<int> qubits(int count) { return some_of(size(), count); }
  std::vector<int> of_crowd(int count) {
    std::vector<int> chosen = some_of(static_cast<int>(crowd_.size()), count);
    for (int& qubit : chosen) qubit = crowd_[qubit];
    return chosen;
  }

  double hard_angle() {
    const double special = random_.special_angles(1)[0];
    if (one_in(3)) return special;
    // The steepest Givens rotation is 1/128 from a quarter turn.
    const double distance = one_in(2) ? 0x1p-8 : std::pow(10.0, -random_.between(1, 16));
    return special + (distance * random_.angle());
  }
  Expression parameter() {
    return circuit_.parameter(numbered(random_.between(0, RandomInputs::kParameters - 1)));
  }
  Expression angle() {
    if (one_in(2)) return parameter();
    return one_in(4) ? hard_angle() : random_.angle();
  }

  // Not every gate with variable angles has powers other than whole ones.
  void add_power() {
    const GateDescription& gate = list_gates()[random_.between(0, std::ssize(list_gates()) - 1)];
    if (gate.qubits > size()) return;
    const bool whole = one_in(2);
    std::vector<Expression> arguments(gate.parameters.size());
    for (Expression& argument : arguments) argument = whole ? angle() : Expression(random_.angle());
    std::vector<int> on = qubits(gate.qubits + random_.between(0, 1));
    const Modifiers modifiers{.controls = {on.begin() + gate.qubits, on.end()},
                              .inverse = one_in(4),
                              .power = whole ? Expression(random_.between(-3, 3)) : angle()};
    on.resize(gate.qubits);
    circuit_.gate(gate.name, on, arguments, modifiers);
  }

  void add_with_many_controls() {
    if (size() < 3) return;
    const int low = random_.between(0, size() - 2);
    Modifiers modifiers;
    for (const int qubit : qubits(size() - random_.between(0, 2))) {
      if (qubit != low && qubit != low + 1)
        (one_in(2) ? modifiers.controls : modifiers.negative_controls).push_back(qubit);
    }
    switch (random_.between(0, 2)) {
      case 0: circuit_.excitation({low}, {low + 1}, angle(), modifiers); break;
      case 1: circuit_.gate("u", {low}, {angle(), angle(), angle()}, modifiers); break;
      default: circuit_.gate("iswap", {low, low + 1}, {}, modifiers);
    }
  }

  // Already in the form that the planner looks for.
  Vector givens_chain(bool real) {
    Vector matrix = matrix_of(Circuit(2));
    for (int rotation = 0; rotation < detail::kGivensRotations; ++rotation) {
      const double half = (one_in(2) ? pi + hard_angle() : random_.angle()) / 2;
      const std::complex<double> sine = std::sin(half) * std::polar(1.0, real ? 0 : random_.angle());
      for (int column = 0; column < 4; ++column) {
        auto& upper = matrix[(4 * detail::givens_pair(rotation)) + column];
        auto& lower = matrix[(4 * detail::givens_pair(rotation)) + 4 + column];
        std::tie(upper, lower) = std::pair((std::cos(half) * upper) + (sine * lower),
                                           (std::cos(half) * lower) - (std::conj(sine) * upper));
      }
    }
    return matrix;
  }

  static Vector matrix_of(const Circuit& block) {
    Vector matrix(16);
    for (std::size_t column = 0; column < 4; ++column) {
      Vector basis(4);
      basis[column] = 1;
      basis = run_reference(block, {}, basis);
      for (std::size_t row = 0; row < 4; ++row) matrix[(4 * row) + column] = basis[row];
    }
    return matrix;
  }

  RandomInputs& random_;
  Circuit& circuit_;
  std::vector<int> crowd_;  // a few qubits, on which gates meet often
};

struct Family {
  std::string_view name;
  int (Writer::*add)();
};

// The first is listed twice to be drawn more often, and alone suits a single qubit.
constexpr std::array<Family, 8> kFamilies = {{{"anything", &Writer::anything},
                                              {"anything", &Writer::anything},
                                              {"pairs", &Writer::pairs},
                                              {"blocks", &Writer::blocks},
                                              {"spreading", &Writer::spreading},
                                              {"flips", &Writer::flips},
                                              {"phases", &Writer::phases},
                                              {"half turns", &Writer::half_turns}}};

int choose_qubits(RandomInputs& random, int tile_bits) {
  const int draw = random.between(0, 99);
  if (draw < 45) return random.between(1, 9);
  if (draw < 85) return tile_bits + random.between(0, 1);
  return tile_bits + (draw < 99 ? 2 : 4);
}

// The reference sets the pace, so larger states get fewer gates. A few get enough to overfill a pass.
int choose_length(RandomInputs& random, int qubits, bool gradient) {
  const int usual = std::clamp((1 << 18) >> (qubits + (gradient ? 1 : 0)), 24, 100);
  return random.between(1, random.between(0, 49) == 0 ? 12 * usual : usual);
}

}  // namespace

RandomProgram random_program(std::uint64_t seed) {
  RandomInputs random(seed);
  const auto pick = [&](const auto& choices) { return choices[random.between(0, std::ssize(choices) - 1)]; };
  RandomProgram program;
  const bool single = random.between(0, 1) == 0;
  program.precision = single ? Precision::complex64 : Precision::complex128;
  program.gpu_shape =
      detail::gpu_tile_shape(pick(std::array{17, 18, 20}), single ? DType::complex64 : DType::complex128,
                             std::numeric_limits<std::size_t>::max());
  program.largest_cpu_tile = random.between(0, 3) == 0;
  program.runs = pick(std::array{1.0, 1.0, 1e3, 1e5});

  // The way back of a gradient has one more qubit.
  const bool gradient = random.between(0, 3) == 0;
  int qubits = choose_qubits(random, program.gpu_shape.tile_bits - (gradient ? 1 : 0));
  const Family family = qubits == 1 ? kFamilies[0] : pick(kFamilies);
  const bool spreads = family.add == &Writer::spreading;
  if (spreads && qubits >= program.gpu_shape.tile_bits - 1) qubits += 2;
  program.family = family.name;
  program.start = gradient ? RandomProgram::Start::zero : RandomProgram::Start(random.between(0, 2));
  program.circuit = RandomInputs::blank_circuit(qubits);
  if (program.start == RandomProgram::Start::dense) {
    program.amplitudes = random.state(qubits);
  } else if (!spreads && random.between(0, 3) != 0) {
    // Most gates would do little to |0...0>.
    for (int qubit = 0; qubit < qubits; ++qubit) {
      program.circuit.gate(pick(std::array{"rx", "ry"}), {qubit},
                           {program.circuit.parameter(numbered(0)) + random.angle()});
    }
  }
  Writer writer(random, program.circuit);
  for (const int wanted = choose_length(random, qubits, gradient); program.length < wanted;)
    program.length += (writer.*family.add)();

  for (int rows = gradient && random.between(0, 3) == 0 ? 2 : 1; rows > 0; --rows)
    program.points.push_back(random.between(0, 2) == 0 ? random.special_angles() : random.angles());
  if (gradient) program.observable = random.observable(qubits, random.between(1, 8));
  return program;
}

}  // namespace ketwarp::test
