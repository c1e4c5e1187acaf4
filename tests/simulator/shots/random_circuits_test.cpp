// Random noisy and dynamic circuits beside a plain density matrix.
#include <algorithm>
#include <numeric>
#include <random>

#include "tests/simulator/shots/plain_density.hpp"
#include "tests/simulator/shots/shots_fixture.hpp"

namespace ketwarp::test {
namespace {

constexpr int kQubits = 4;
constexpr int kBits = 4;
const std::vector<std::string> kStrings = {"ziii", "iyii", "xiiz", "izzi", "yxzi"};

// Two Kraus matrices whose effects are not diagonal: a weak measurement of Y on the first qubit, and of X on
// the second if there is one, then a phase.
Channel weak_measurement(int qubits) {
  const std::complex<double> i(0, 1);
  const std::size_t order = std::size_t{1} << qubits;
  std::vector<PlainDensity::Entries> kraus(2, PlainDensity::Entries(order * order));
  for (std::size_t k = 0; k < 2; ++k) {
    for (std::size_t row = 0; row < order; ++row) {
      const std::complex<double> phase = std::polar(std::sqrt(0.5), 0.3 * static_cast<double>(row * (k + 1)));
      kraus[k][row * (order + 1)] = phase * 0.96;
      kraus[k][(row * order) + (order - 1 - row)] = phase * 0.28 * (row % 2 == k ? i : -i);
    }
  }
  return Channel(kraus);
}

NoiseModel every_kind(const std::vector<int>& places) {
  return {.channels = {{.after = {"h", "rx"}, .channel = Channel::depolarizing(0.1)},
                       {.after = {"cx", "ccx"}, .channel = Channel::amplitude_damping(0.15)},
                       {.after = {"cz"}, .channel = Channel::depolarizing(0.2, 2)},
                       {.after = {"crx"}, .channel = weak_measurement(2)},
                       {.after = {"ry"}, .channel = weak_measurement(1), .qubits = {places[0], places[2]}},
                       {.after = {"rz"}, .channel = Channel::phase_damping(0.3)},
                       {.after = {"rzz", "measure"}, .channel = Channel::thermal_relaxation(10, 8, 2, 0.2)},
                       {.after = {"reset"}, .channel = Channel::pauli(0.2, 0.05, 0)}},
          .readout = {{0.05, 0.1}, {0.2, 0, {places[1]}}}};
}

struct Recipe {
  int width = kQubits;  // the four qubits lie among so many
  bool noisy = false;
  bool measures_midway = false;
  bool reads_bits = false;
  int steps = 24;
  PlainDensity::Entries start = {};
  bool leaves_idle = false;  // The qubits beyond those that the steps use.
};

class RandomShots : public ShotsOnEachBackend {
 protected:
  // Compares the observables after the body, and then the counts with final measurements.
  static void compare(const Recipe& recipe, NoiseMethod method, std::uint64_t shots, unsigned seed) {
    std::mt19937 random(seed);
    std::vector<int> places(recipe.width);
    std::iota(places.begin(), places.end(), 0);
    if (recipe.start.empty()) std::ranges::shuffle(places, random);
    // The highest qubit is where a large state differs from a small one.
    if (recipe.width > kQubits) std::ranges::iter_swap(places.begin(), std::ranges::max_element(places));
    places.resize(kQubits);
    ShotRequest request = {.shots = shots,
                           .seed = seed,
                           .noise = recipe.noisy ? every_kind(places) : NoiseModel{},
                           .method = method};
    PlainDensity::Entries start = recipe.start;
    if (!start.empty())
      request.initial_state = Array::wrap(start.data(), {std::ssize(start)}, DType::complex128);
    PlainDensity plain(places, recipe.width, kBits, request.noise, start);
    add_body(plain, recipe, random);

    std::vector<double> exact;
    for (const std::string& paulis : kStrings) {
      exact.push_back(plain.expectation(paulis));
      request.observables.push_back(parse_pauli_sum(plain.pauli_text(paulis)));
    }
    // With trajectories, one bit keeps what was measured midway.
    for (int qubit = method == NoiseMethod::density ? 0 : 1; qubit < kQubits; ++qubit)
      plain.measure(qubit, qubit);
    std::string qasm = plain.qasm();
    for (int qubit = 0; qubit < recipe.width && !recipe.leaves_idle; ++qubit) {
      if (std::ranges::count(places, qubit) == 0) qasm += "z q[" + std::to_string(qubit) + "];";
    }
    SCOPED_TRACE(qasm);
    const ShotResults results = run(qasm, request);
    expect_drawn_from(results.counts, plain.distribution(), shots);
    for (std::size_t k = 0; k < exact.size(); ++k) {
      const Estimate estimate = results.expectations.at(k);
      EXPECT_NEAR(estimate.value, exact[k], (5 * estimate.standard_error) + tolerance()) << kStrings[k];
      EXPECT_LE(estimate.standard_error, method == NoiseMethod::density ? 0 : 1.01 / std::sqrt(shots));
    }
  }

 private:
  static void add_body(PlainDensity& plain, const Recipe& recipe, std::mt19937& random) {
    const std::vector<std::pair<std::string, int>> gates = {{"h", 1},   {"rx", 1}, {"ry", 1},   {"rz", 1},
                                                            {"cx", 2},  {"cz", 2}, {"swap", 2}, {"rzz", 2},
                                                            {"crx", 2}, {"ccx", 3}};
    const auto angle = [&] { return 0.3 + (static_cast<double>(random() % 100) / 40); };
    std::vector<int> qubits = {0, 1, 2, 3};
    for (const int qubit : qubits) plain.gate("ry", {qubit}, angle());
    for (int step = 0; step < recipe.steps; ++step) {
      std::ranges::shuffle(qubits, random);
      if (recipe.measures_midway && step % 5 == 1) plain.measure(qubits[0], static_cast<int>(random() % 2));
      if (recipe.measures_midway && step % 9 == 3) plain.reset(qubits[1]);
      const auto& [name, count] = gates[random() % gates.size()];
      const int condition = recipe.reads_bits && step % 4 == 2 ? static_cast<int>(random() % 2) : -1;
      plain.gate(name, {qubits.begin(), qubits.begin() + count}, angle(), condition);
    }
    // No measurement so far is final.
    for (const int qubit : qubits) plain.gate("rz", {qubit}, angle());
  }
};

TEST_P(RandomShots, DynamicCircuitsGiveThePlainResults) {
  for (const int width : {4, 7, 10}) {
    for (unsigned seed = 0; seed < 3; ++seed)
      compare({.width = width, .measures_midway = true, .reads_bits = true}, NoiseMethod::trajectories, 20000,
              seed + width);
  }
}

TEST_P(RandomShots, TrajectoriesGiveThePlainResults) {
  for (const int width : {4, 8}) {
    for (const bool dynamic : {false, true}) {
      compare({.width = width, .noisy = true, .measures_midway = dynamic, .reads_bits = dynamic},
              NoiseMethod::trajectories, is_reference() ? 400 : 5000, width + (dynamic ? 1 : 0));
    }
  }
}

TEST_P(RandomShots, PlannedStatesGiveThePlainResults) {
  if (is_reference()) GTEST_SKIP() << "the reference treats all sizes alike";
  compare({.width = 17, .measures_midway = true, .reads_bits = true, .steps = 12}, NoiseMethod::trajectories,
          20000, 1);
  compare({.width = 17, .noisy = true, .steps = 8}, NoiseMethod::trajectories, 100, 2);
}

TEST_P(RandomShots, IdleQubitsChangeNothing) {
  if (is_reference()) GTEST_SKIP() << "the reference drops none";
  compare({.width = 90, .noisy = true, .measures_midway = true, .reads_bits = true, .leaves_idle = true},
          NoiseMethod::trajectories, 5000, 5);
  compare({.width = 90, .noisy = true, .measures_midway = true, .leaves_idle = true}, NoiseMethod::density,
          5000, 6);
}

TEST_P(RandomShots, TheDensityMethodIsExact) {
  for (const int width : {4, 6, 7}) {
    for (const bool midway : {false, true})
      compare({.width = width, .noisy = true, .measures_midway = midway, .steps = 40}, NoiseMethod::density,
              20000, width);
  }
}

TEST_P(RandomShots, BothMethodsTakeAnInitialState) {
  PlainDensity::Entries start(16);
  for (std::size_t k = 0; k < start.size(); ++k)
    start[k] = std::polar(std::sqrt(static_cast<double>(k) / 120), static_cast<double>(k * k));
  compare({.noisy = true, .measures_midway = true, .steps = 5, .start = start}, NoiseMethod::density, 5000,
          3);
  compare({.measures_midway = true, .reads_bits = true, .steps = 8, .start = start},
          NoiseMethod::trajectories, 20000, 4);
}

INSTANTIATE_TEST_SUITE_P(Shots, RandomShots, testing::ValuesIn(kShotPlaces),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace ketwarp::test
