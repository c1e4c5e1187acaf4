#include "tests/circuits/dynamic/outcomes.hpp"

#include <algorithm>
#include <utility>

#include <gmock/gmock.h>

#include "circuits/expansion/dynamic/machine.hpp"

namespace ketwarp::test {
namespace {

using detail::HostComplex;
using detail::Matrix;

constexpr double kNegligible = 1e-15;

// Its norm squared is the probability of the branch.
struct Path {
  detail::Machine machine;
  std::vector<HostComplex> state;
  std::vector<bool> measured = {};
};

struct Step {
  std::vector<Matrix> choices;  // More than one makes the path branch.
  std::vector<int> targets;
  std::vector<detail::Control> controls = {};
  bool is_measurement = false;
};

class Recorder final : public detail::MachineSink {
 public:
  void gate(const detail::Operation& operation) override {
    steps.push_back({.choices = {operation.constant_matrix()},
                     .targets = {operation.targets.begin(), operation.targets.end()},
                     .controls = {operation.controls.begin(), operation.controls.end()}});
  }
  void after_call(const detail::FinishedCall& /*call*/) override {}
  void channel(const detail::ChannelCall& channel) override {
    steps.push_back({.choices = {channel.kraus.begin(), channel.kraus.end()},
                     .targets = {channel.qubits.begin(), channel.qubits.end()}});
  }
  void measure(int qubit, detail::MeasurementId /*id*/) override {
    steps.push_back(
        {.choices = {{2, {1, 0, 0, 0}}, {2, {0, 0, 0, 1}}}, .targets = {qubit}, .is_measurement = true});
  }
  void reset(int qubit) override {
    steps.push_back({.choices = {{2, {1, 0, 0, 0}}, {2, {0, 1, 0, 0}}}, .targets = {qubit}});
  }

  std::vector<Step> steps;
};

std::vector<HostComplex> image(const std::vector<HostComplex>& state, const Step& step,
                               const Matrix& matrix) {
  std::vector<HostComplex> result(state.size());
  for (std::size_t index = 0; index < state.size(); ++index) {
    const auto holds = [&](const detail::Control& control) {
      return ((index >> control.qubit) & 1U) == control.value;
    };
    if (!std::ranges::all_of(step.controls, holds)) {
      result[index] = state[index];
      continue;
    }
    for (std::size_t row = 0; row < matrix.order; ++row) {
      std::size_t column = 0;
      std::size_t to = index;
      for (std::size_t k = 0; k < step.targets.size(); ++k) {
        column |= ((index >> step.targets[k]) & 1U) << k;
        to ^= (((row ^ column) >> k) & 1U) << step.targets[k];
      }
      result[to] += matrix(row, column) * state[index];
    }
  }
  return result;
}

double weight_of(const Path& path) {
  double sum = 0;
  for (const HostComplex amplitude : path.state) sum += std::norm(amplitude);
  return sum;
}

std::vector<Path> follow(const std::vector<Path>& paths, const Step& step) {
  std::vector<Path> next;
  for (const Path& path : paths) {
    for (std::size_t choice = 0; choice < step.choices.size(); ++choice) {
      Path child = {path.machine, image(path.state, step, step.choices[choice]), path.measured};
      if (step.is_measurement) child.measured.push_back(choice == 1);
      if (weight_of(child) > kNegligible) next.push_back(std::move(child));
    }
  }
  return next;
}

std::string key_of(const Circuit& circuit, const Path& path) {
  std::string key;
  int index = 0;
  for (const ClassicalRegister& named : circuit.classical_registers()) {
    if (!key.empty()) key += ' ';
    for (int k = 0; k < named.size; ++k) {
      const detail::LazyBit bit = path.machine.bit(index++);
      key += bit.value != (bit.measurement && path.measured.at(*bit.measurement)) ? '1' : '0';
    }
  }
  std::ranges::reverse(key);
  return key;
}

}  // namespace

Outcomes outcomes_of(const Circuit& circuit, const std::vector<double>& parameters) {
  std::vector<Path> pending = {{.machine = detail::Machine(detail::CircuitAccess::tree(circuit), parameters),
                                .state = std::vector<HostComplex>(std::size_t{1} << circuit.qubits())}};
  pending[0].state[0] = 1;
  Outcomes outcomes;
  while (!pending.empty()) {
    std::vector<Path> paths = {std::move(pending.back())};
    pending.pop_back();
    Recorder recorder;
    const std::optional<detail::MeasurementId> awaited = paths[0].machine.run(recorder);
    for (const Step& step : recorder.steps) paths = follow(paths, step);
    for (Path& path : paths) {
      if (awaited) {
        path.machine.resolve(*awaited, path.measured.at(*awaited));
        pending.push_back(std::move(path));
      } else {
        outcomes[key_of(circuit, path)] += weight_of(path);
      }
    }
  }
  return outcomes;
}

void expect_outcomes(const Circuit& circuit, const Outcomes& wanted, const std::vector<double>& parameters) {
  Outcomes got = outcomes_of(circuit, parameters);
  for (const auto& [key, probability] : wanted) got[key] -= probability;
  for (const auto& [key, excess] : got) EXPECT_NEAR(excess, 0, 1e-10) << "for the key " << key;
}

void expect_outcomes(std::string_view program, const Outcomes& wanted,
                     const std::vector<double>& parameters) {
  SCOPED_TRACE(program.substr(0, 300));
  try {
    expect_outcomes(parse_circuit(program), wanted, parameters);
  } catch (const Error& error) {
    ADD_FAILURE() << error.what();
  }
}

void expect_fault(ErrorKind kind, const std::string& program, std::string_view words) {
  SCOPED_TRACE(program.substr(0, 300));
  try {
    static_cast<void>(outcomes_of(parse_circuit(program, "f")));
    ADD_FAILURE() << "it was accepted";
  } catch (const InputError& error) {
    const std::string message = error.what();
    EXPECT_EQ(error.kind(), kind) << message;
    EXPECT_THAT(message.substr(0, message.find('\n')), ::testing::HasSubstr(std::string(words)));
  }
}

}  // namespace ketwarp::test
