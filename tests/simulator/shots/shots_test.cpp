// How shots share work, and the cases at the edges.
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <hwy/targets.h>

#include <ketwarp/plan.hpp>

#include "simulator/shots/trajectories.hpp"
#include "tests/simulator/engine/random_inputs.hpp"
#include "tests/simulator/shots/shots_fixture.hpp"
#include "tests/support/circuits.hpp"
#include "tests/support/errors.hpp"

namespace ketwarp::test {
namespace {

using detail::Trajectories;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::string program(int qubits, const std::string& body) {
  return fmt::format("OPENQASM 3; include \"stdgates.inc\"; qubit[{}] q; {}", qubits, body);
}

class Shots : public ShotsOnEachBackend {
 protected:
  static Trajectories::Effort effort_of(const std::string& qasm, std::uint64_t shots,
                                        std::uint64_t budget = 0) {
    const Circuit circuit = parse_circuit(qasm);
    detail::ShotPaths paths(circuit, {}, {}, detail::ActiveQubits(circuit.qubits()),
                            detail::runs_unplanned(options(), circuit.qubits()));
    Trajectories trajectories(options(1), {.qubits = circuit.qubits()}, {}, budget);
    static_cast<void>(
        trajectories.run({.first = paths.first(), .paths = &paths, .counts = true}, shots, 1, nullptr));
    return trajectories.effort();
  }

  // Without noise both methods are exact, so every kind of gate can be held to rounding.
  static void expect_gates_exact(int qubits, NoiseMethod method) {
    RandomInputs random(qubits);
    Circuit circuit = random.circuit(qubits, 60);
    for (const int rank : {1, 2}) random.add_excitation(circuit, rank);
    circuit.append(random.circuit(qubits, 20));
    const std::vector<double> parameters = random.angles();
    const ShotRequest request = {.shots = 2,
                                 .observables = {random.observable(qubits, 8), random.observable(qubits, 8)},
                                 .method = method};
    const ShotResults results = run_shots(circuit, parameters, request, options());
    const Vector state = run_reference(circuit, parameters);
    for (std::size_t k = 0; k < request.observables.size(); ++k)
      EXPECT_NEAR(results.expectations.at(k).value, reference_expectation(state, request.observables[k]),
                  tolerance())
          << qubits;
  }
};

TEST_P(Shots, EveryKindOfGateRunsInBothMethods) {
  for (const int qubits : {5, 6, 7, 9, 12}) expect_gates_exact(qubits, NoiseMethod::trajectories);
  for (const int qubits : {5, 7}) expect_gates_exact(qubits, NoiseMethod::density);
}

TEST_P(Shots, EveryInstructionSetRunsEveryKindOfGate) {
  if (options().backend != Backend::cpu) GTEST_SKIP() << "only the CPU has instruction sets";
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    for (const int qubits : {6, 7}) expect_gates_exact(qubits, NoiseMethod::trajectories);
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST_P(Shots, ResultsDependOnNeitherThreadsNorMemory) {
  for (const int qubits : {7, 17}) {
    if (qubits > 7 && is_reference()) continue;
    const Circuit circuit = parse_circuit(program(qubits, R"(bit[3] c;
      for int i in [0:1] { ry(0.7) q[0:2]; cx q[0], q[6]; c[0] = measure q[6]; if (c[0]) rx(1) q[1]; reset q[6]; }
      c[1:2] = measure q[1:2];)"));
    ShotRequest request = {
        .shots = qubits > 7 ? 12U : 600U,
        .seed = 5,
        .observables = {parse_pauli_sum("X0 + Z1 Z2")},
        .noise = {.channels = {{.after = {"ry"}, .channel = Channel::amplitude_damping(0.2)},
                               {.after = {"cx"}, .channel = Channel::depolarizing(0.2, 2)}},
                  .readout = {{0.1, 0.1}}}};
    const ShotResults alone = run_shots(circuit, {}, request, options(1));
    for (const std::uint64_t budget : {0, 1, 200'000}) {
      request.memory_budget = budget;
      const ShotResults other = run_shots(circuit, {}, request, options(3));
      EXPECT_EQ(other.counts, alone.counts);
      EXPECT_EQ(other.expectations[0].value, alone.expectations[0].value);
      EXPECT_EQ(other.expectations[0].standard_error, alone.expectations[0].standard_error);
    }
    ++request.seed;
    EXPECT_NE(run_shots(circuit, {}, request, options()).expectations[0].value, alone.expectations[0].value);
  }
}

TEST_P(Shots, OnlyAnUncertainOutcomeThatMattersBranches) {
  EXPECT_EQ(
      effort_of(program(3, "bit c; h q[0]; h q[0]; c = measure q[0]; if (!c) x q[1]; reset q[1];"), 1000)
          .branches,
      1);
  EXPECT_EQ(
      effort_of(program(3, "bit[3] c; h q; c[0] = measure q[0]; cx q[0], q[1]; t q[0]; c = measure q;"), 1000)
          .branches,
      1);
  const std::string three_splits = program(3, "bit[3] c; h q; c = measure q; h q; c = measure q;");
  EXPECT_EQ(effort_of(three_splits, 1000).branches, 8);
  EXPECT_EQ(effort_of(three_splits, 1000, 1).states, 1);
}

TEST_P(Shots, ARepeatedSegmentIsPlannedOnce) {
  if (is_reference()) GTEST_SKIP() << "the reference makes no plans";
  const auto effort = effort_of(program(17, "bit c; for int i in [1:12] { h q[16]; c = measure q[16]; }"), 2);
  EXPECT_GE(effort.plans, 2);
  EXPECT_LE(effort.plans, 3);
}

TEST_P(Shots, LongShotsDoNotUnderflow) {
  const std::string rounds = program(2, R"(bit c; ry(1) q[1];
    for int i in [1:2500] { h q[0]; c = measure q[0]; reset q[0]; })");
  EXPECT_NEAR(run(rounds, {.shots = 2, .observables = {parse_pauli_sum("X1 Z0")}}).expectations[0].value,
              std::sin(1), 50 * tolerance());
  // Its likelier matrix is drawn blindly most of the time, and shortens the state of 1 each time.
  const Channel weak({{std::sqrt(0.999), 0, 0, std::sqrt(0.9)}, {std::sqrt(0.001), 0, 0, std::sqrt(0.1)}});
  const ShotResults results = run(program(1, "x q; for int i in [1:3000] z q;"),
                                  {.shots = 2,
                                   .observables = {parse_pauli_sum("Z0")},
                                   .noise = {.channels = {{.after = {"z"}, .channel = weak}}}});
  EXPECT_NEAR(results.expectations[0].value, -1, tolerance());
}

TEST_P(Shots, KeysHoldWideRegistersAndWhatTheProgramWrote) {
  const ShotResults results = run(program(2, R"(bit[70] wide; bit[2] c = "10";
    x q[0]; wide[69] = measure q[0]; if (wide[69]) x q[1]; c[0] = measure q[1];)"),
                                  {.shots = 5});
  EXPECT_EQ(results.counts, (Counts{{"11 1" + std::string(69, '0'), 5}}));
  EXPECT_EQ(run(program(3, "x q; reset q[0];"), {.shots = 5}).counts, (Counts{{"110", 5}}));
  const Circuit preset = parse_circuit(program(1, "bit[2] c = \"10\"; c[0] = measure q[0];"));
  EXPECT_EQ(sample_counts(simulate(preset, {}, options()), preset, 5, 1), (Counts{{"10", 5}}));
}

TEST_P(Shots, RepeatedMeasurementsAgreeUntilTheQubitIsMixed) {
  const std::string body = R"(bit[4] c; h q; c[0] = measure q[0]; measure q[1]; c[1] = measure q[0];
    x q; c[2] = measure q[0]; h q[0]; c[3] = measure q[0];)";
  expect_drawn_from(run(program(2, body), {.shots = 2000}).counts,
                    {{"0100", 0.25}, {"1100", 0.25}, {"0011", 0.25}, {"1011", 0.25}}, 2000);
}

TEST_P(Shots, ObservablesIgnoreOnlyFinalMeasurements) {
  const NoiseModel after_measure = {.channels = {{.after = {"measure"}, .channel = Channel::pauli(0, 0, 1)}}};
  for (const NoiseMethod method : {NoiseMethod::trajectories, NoiseMethod::density}) {
    const ShotResults results = run(program(2, "bit[2] c; h q; c = measure q; z q[1];"),
                                    {.observables = {parse_pauli_sum("X0"), parse_pauli_sum("X1")},
                                     .noise = after_measure,
                                     .method = method});
    EXPECT_NEAR(results.expectations[0].value, 1, tolerance());
    EXPECT_NEAR(results.expectations[1].value, 0, tolerance());
  }
}

TEST_P(Shots, TheCircuitsOwnChannelsNeedNoModel) {
  const std::string qasm =
      "OPENQASM 3;\nqubit[2] q;\nx q[1];\n#pragma braket noise amplitude_damping(0.3) q[1]\n";
  for (const NoiseMethod method : {NoiseMethod::trajectories, NoiseMethod::density})
    expect_drawn_from(run(qasm, {.shots = 5000, .method = method}).counts, {{"00", 0.3}, {"10", 0.7}}, 5000);
}

TEST_P(Shots, ParameterShiftsUnderNoiseMatchFiniteDifferences) {
  Circuit circuit = parse_circuit(program(3, R"(input float a; input float b;
    h q[0]; ry(a) q[1]; cx q[0], q[1]; crx(2 * b) q[1], q[2]; rz(a * b) q[0]; cp(a) q[0], q[2]; gphase(b);)"));
  circuit.excitation({0}, {2}, circuit.parameter("b"));
  const PauliSum observable = parse_pauli_sum("X0 X1 + 0.5 Z2 - Y0 Z1");
  const NoiseModel noise = {
      .channels = {{.after = {"h", "ry"}, .channel = Channel::depolarizing(0.1)},
                   {.after = {"cx", "crx"}, .channel = Channel::amplitude_damping(0.2)}}};
  const auto by_density = [&](const std::vector<double>& point) {
    const ShotRequest request = {
        .counts = false, .observables = {observable}, .noise = noise, .method = NoiseMethod::density};
    return run_shots(circuit, point, request, {.backend = Backend::reference}).expectations[0].value;
  };
  const std::vector<double> point = {0.7, -0.4};
  std::vector<double> exact(2);
  std::vector<double> sampled(2);
  Objective density(circuit, observable, options(), {.noise = noise, .noise_method = NoiseMethod::density});
  Objective trajectories(circuit, observable, options(), {.shots = 20000, .seed = 3, .noise = noise});
  EXPECT_FALSE(density.is_sampled());
  EXPECT_TRUE(trajectories.is_sampled());
  EXPECT_NEAR(density.value_and_gradient(point, exact), by_density(point), tolerance());
  trajectories.value_and_gradient(point, sampled);
  const Estimate estimate = trajectories.estimate(point);
  EXPECT_NEAR(estimate.value, by_density(point), 5 * estimate.standard_error);
  for (std::size_t k = 0; k < point.size(); ++k) {
    constexpr double kStep = 1e-5;
    std::vector<double> up = point;
    std::vector<double> down = point;
    up[k] += kStep;
    down[k] -= kStep;
    EXPECT_NEAR(exact[k], (by_density(up) - by_density(down)) / (2 * kStep), 1e-8 + tolerance());
    EXPECT_NEAR(sampled[k], exact[k], 10 * estimate.standard_error);
  }
}

INSTANTIATE_TEST_SUITE_P(Shots, Shots, testing::ValuesIn(kShotPlaces), testing::PrintToStringParamName());

TEST(ShotRequests, WhatCannotBeRunIsRefused) {
  const auto attempt = [](const std::string& body, const ShotRequest& request) {
    return [=] { return run_shots(parse_circuit(program(2, body)), {}, request, {.backend = Backend::cpu}); };
  };
  const ShotRequest density = {.method = NoiseMethod::density};
  EXPECT_TRUE(fails_with(ErrorKind::unsupported, "reads one",
                         attempt("bit c; c = measure q[0]; if (c) x q;", density)));
  EXPECT_TRUE(
      fails_with(ErrorKind::unsupported, "qubit 1", attempt("bit c; c = measure q[1]; h q;", density)));
  EXPECT_TRUE(fails_with(ErrorKind::invalid_input, "shots", attempt("", {.shots = 0})));
  EXPECT_TRUE(fails_with(ErrorKind::invalid_input, "norm 0",
                         attempt("", {.initial_state = Array::zeros({4}, DType::complex64)})));
  EXPECT_TRUE(fails_with(ErrorKind::invalid_input, "shape (8)",
                         attempt("", {.initial_state = Array::zeros({8}, DType::float64)})));
  EXPECT_TRUE(fails_with(ErrorKind::out_of_memory, "density matrix of 40",
                         [&] { return run_shots(joining_all(40), {}, density, {.backend = Backend::cpu}); }));
}

TEST(ShotRequests, AFaultInOneBranchEndsTheRun) {
  const Circuit circuit = parse_circuit(program(7, "bit[3] c; h q; c = measure q[0:2]; x q[int[8](c) + 1];"));
  EXPECT_THROW(static_cast<void>(run_shots(circuit, {}, {}, {.backend = Backend::cpu, .threads = 3})),
               InputError);
}

TEST(ShotRequests, ALongRunCanBeCancelled) {
  const Options stop = {
      .backend = Backend::cpu, .threads = 2, .progress = [](double /*done*/) { return false; }};
  const Circuit circuit = parse_circuit(program(8, "for int i in [1:100] { h q; reset q; }"));
  EXPECT_TRUE(fails_with(ErrorKind::cancelled, "cancelled",
                         [&] { return run_shots(circuit, {}, {.shots = 100'000}, stop); }));
}

TEST(ShotRequests, AGateNameThatMatchesNothingWarns) {
  const NoiseModel noise = {.channels = {{.after = {"cnot", "rx"}, .channel = Channel::depolarizing(0.1)}}};
  EXPECT_THAT(run_shots(parse_circuit(program(2, "cx q[0], q[1];")), {}, {.noise = noise}).warnings,
              ElementsAre(HasSubstr("names 'rx', but")));
}

TEST(ShotRequests, APlanDescribesOneShot) {
  const PlanSummary summary =
      summarize(parse_circuit(program(2, "bit c; h q; reset q[0]; h q[0]; c = measure q[0]; if (c) x q;")));
  EXPECT_TRUE(summary.is_one_shot && summary.is_partial);
  EXPECT_EQ(summary.gates, 3);
  EXPECT_EQ(summary.passes, 3);
}

}  // namespace
}  // namespace ketwarp::test
