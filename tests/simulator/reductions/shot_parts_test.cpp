// The parts of noisy and dynamic circuits, beside the whole.
#include "simulator/wide/shot_parts.hpp"

#include <algorithm>
#include <random>

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <ketwarp/plan.hpp>

#include "tests/simulator/reductions/exact_shots.hpp"
#include "tests/simulator/shots/plain_density.hpp"
#include "tests/simulator/shots/shots_fixture.hpp"
#include "tests/support/errors.hpp"

namespace ketwarp::test {
namespace {

using namespace detail;

Circuit program(int qubits, int bits, const std::string& body) {
  return parse_circuit(
      fmt::format("OPENQASM 3; include \"stdgates.inc\"; qubit[{}] q; bit[{}] c;\n{}", qubits, bits, body));
}

NoiseModel noise_with_readout() {
  return {
      .channels = {{.after = {"rx", "x"}, .channel = Channel::amplitude_damping(0.2)},
                   {.after = {"rz", "cz"}, .channel = Channel::phase_damping(0.3)},
                   {.after = {"h"}, .channel = Channel::depolarizing(0.1)},
                   {.after = {"crx"}, .channel = Channel::depolarizing(0.2, 2)},
                   {.after = {"measure", "reset"}, .channel = Channel::pauli(0.1, 0, 0.2), .qubits = {1, 2}}},
      .readout = {{0.05, 0.1, {0, 2}}}};
}

// {0} to {2} are qubits, {3} and {4} bits, and {5} is an angle. {6} makes a name unique.
constexpr auto kGates = std::to_array<const char*>(
    {"h q[{0}];", "x q[{0}];", "rx({5}) q[{0}];", "ry({5}) q[{0}];", "ry({5}) q[{0}];", "rz({5}) q[{0}];",
     "cx q[{0}], q[{1}];", "cz q[{0}], q[{1}];", "crx({5}) q[{0}], q[{1}];", "swap q[{0}], q[{1}];",
     "ccx q[{0}], q[{1}], q[{2}];", "cx q[{0}], q[{1}]; p({5}) q[{1}]; cx q[{0}], q[{1}];", "reset q[{0}];",
     "both({5}) q[{0}], q[{1}];", "n += 1; ry(n) q[n % 5];", "ry(twice(n)) q[{0}];", "turn(q[{0}], {5});"});
constexpr auto kDecisions = std::to_array<const char*>({
    "c[{3}] = measure q[{0}];",
    "c[{3}] = measure q[{0}]; reset q[{0}]; x q[{0}];",
    "measure q[{0}];",
    "if (c[{3}]) rx({5}) q[{0}];",
    "if (c[{3}] && !c[{4}]) x q[{0}]; else reset q[{1}];",
    "if (c[0:1] == 2) ry(n) q[{0}];",
    "if (c[{3}]) c[{4}] = measure q[{0}];",
    "if (c[{3}]) n += 1;",
    "if (c[{3}]) turn(q[{0}], n);",
    "ry({5} * int(c[{3}])) q[{0}];",
    "x q[int(c[{3}])];",
    "c[{3}] = c[{4}];",
    "c[{3}] = 1;",
    "c[{3}] ^= c[{4}];",
    "c[{3}] = probe(q[{0}]);",
    "for int i in [0:1] {{ if (c[i + 1]) ry({5} * i + 1) q[2 * i]; }}",
    "for int i in {{{0}, {1}}} {{ bit b = measure q[i]; if (b) h q[i]; }}",
    "for int i in [0:1] {{ if (c[{3}]) break; ry({5}) q[{0}]; }}",
    "if (c[{3}]) {{ for int i in [1:2] ry({5}) q[i]; }}",
    "int k{6} = 0; while (k{6} < 2 && c[{3}]) {{ h q[{0}]; c[{3}] = measure q[{0}]; k{6} += 1; }}",
    "let a{6} = q[{{{0}, {1}}}]; if (c[{3}]) x a{6}[1];",
    "let b{6} = c[2:3]; if (b{6}[1]) x q[{0}];",
    "if (c[{3}]) {{ let a = q[{0}]; h a; }}",
    "switch (int(c[{3}])) {{ case 0 {{ h q[{0}]; }} default {{ x q[{1}]; }} }}",
});

std::string random_body(unsigned seed, int decisions, int readings) {
  std::mt19937 random(seed);
  std::array qubits = {0, 1, 2, 3, 4};
  std::string body = R"(int n = 1; gate both(t) u, v { ry(t) u; rx(t) v; }
      def twice(int k) -> int { return 2 * k; }
      def turn(qubit u, float t) { float half = t / 2; ry(half) u; })";
  // With no measurement in the text, counts show all qubits.
  if (decisions > 0) body += "def probe(qubit u) -> bit { h u; bit b = measure u; return b; }";
  int names = 0;
  const auto add = [&](const char* text) {
    std::ranges::shuffle(qubits, random);
    const auto bit = random() % 4;
    const auto other_bit = (bit + 1 + (random() % 3)) % 4;
    const double angle = 0.3 + (static_cast<double>(random() % 100) / 40);
    body += fmt::format(fmt::runtime(text), qubits[0], qubits[1], qubits[2], bit, other_bit, angle, ++names);
    body += '\n';
  };
  for (int k = 0; k < 12; ++k) {
    add(kGates[random() % kGates.size()]);
    if (k >= 12 - decisions) add(kDecisions[random() % kDecisions.size()]);
    if (decisions > 0 && k % 4 == 3 && k < 8) add(kDecisions.front());
  }
  for (int k = 0; k < readings; ++k) add(kDecisions.front());
  return body;
}

KeyChances product_of(const ShotParts& parts, const Circuit& circuit) {
  KeyChances joint = {{parts.blank(), 1}};
  for (const ShotPart& part : parts.parts()) {
    ShotProgram own = parts.program_of(part);
    const int qubits = own.active.size();
    ShotPaths paths(circuit, {}, std::move(own), true);
    const KeyChances before = std::exchange(joint, {});
    for (const auto& [digits, chance] : exact_chances(paths, qubits)) {
      for (const auto& [start, weight] : before) {
        std::string key = start;
        for (std::size_t k = 0; k < digits.size(); ++k) key[part.digits[k].position] = digits[k];
        joint[key] += weight * chance;
      }
    }
  }
  return joint;
}

TEST(ShotParts, ChangeNoChance) {
  constexpr int kCircuits = 900;
  int narrower = 0;
  int several = 0;
  for (int seed = 0; seed < kCircuits; ++seed) {
    const std::string body = random_body(seed, seed % 6, seed % 4);
    SCOPED_TRACE(body);
    const Circuit circuit = program(5, 4, body);
    const NoiseModel noise = seed % 5 < 3 ? noise_with_readout() : NoiseModel();
    const ShotParts parts = ShotParts::of(circuit, {}, noise).value();
    narrower += parts.parts().empty() || parts.parts().front().qubits.size() < 4 ? 1 : 0;
    several += parts.parts().size() > 1 ? 1 : 0;
    ShotPaths whole(circuit, {}, noise, ActiveQubits(5), true);
    KeyChances difference = exact_chances(whole, 5);
    for (const auto& [key, chance] : product_of(parts, circuit)) difference[key] -= chance;
    for (const auto& [key, gap] : difference)
      ASSERT_NEAR(gap, 0, 1e-12) << "seed " << seed << ", key " << key;
  }
  EXPECT_GT(narrower, kCircuits / 2);
  EXPECT_GT(several, kCircuits / 3);
}

TEST(ShotParts, KeepClassicalStatementsInTheirPlace) {
  for (const auto& [body, key] :
       {std::pair("c[0] = 0; c[0] = measure q[0]; if (c[0]) x q[1]; c[1] = measure q[1];", "11"),
        {"bool b = c[0]; c[0] = measure q[0]; if (c[0] && b) x q[1]; c[1] = measure q[1];", "01"}}) {
    const Circuit circuit = program(2, 2, std::string("x q[0];") + body);
    EXPECT_THAT(product_of(ShotParts::of(circuit, {}, {}).value(), circuit),
                testing::ElementsAre(testing::Pair(key, testing::DoubleNear(1, 1e-12))));
  }
}

// Each letter on each qubit, and some products and sums.
std::vector<PauliSum> observables_for(unsigned seed) {
  std::mt19937 random(seed);
  const auto string_of = [&](int factors) {
    PauliString string;
    while (factors-- > 0) string.set({static_cast<int>(random() % 5), "XYZ"[random() % 3]});
    return string;
  };
  std::vector<PauliSum> all;
  for (int k = 0; k < 15; ++k) all.emplace_back().add(PauliString().set({k / 3, "XYZ"[k % 3]}), 1);
  for (int k = 0; k < 5; ++k)
    all.emplace_back().add(string_of(k), 2).add(string_of(2), -0.5).add(string_of(1), 3);
  return all;
}

double value_from(const ShotParts& cones, const Circuit& circuit) {
  std::vector<std::vector<double>> values;
  for (const ShotPart& part : cones.parts()) {
    ShotProgram own = cones.program_of(part);
    std::vector<PauliSum> observables = part.observables;
    for (PauliSum& observable : observables) observable = own.active.narrowed(observable);
    const int qubits = own.active.size();
    ShotPaths paths(circuit, {}, std::move(own), true);
    values.push_back(exact_values(paths, qubits, observables));
  }
  double sum = 0;
  for (auto [product, factors] : cones.sums().front()) {
    for (const ValuePlace& factor : factors) product *= values[factor.piece][factor.observable];
    sum += product;
  }
  return sum;
}

TEST(ShotParts, ChangeNoValue) {
  constexpr int kCircuits = 400;
  constexpr int kTooWideToCompete = 100;
  int compared = 0;
  for (int seed = 0; seed < kCircuits; ++seed) {
    const std::string body = random_body(seed, 1 + (seed % 5), seed % 4);
    SCOPED_TRACE(body);
    const Circuit circuit = program(5, 4, body);
    const NoiseModel noise = seed % 7 < 3 ? noise_with_readout() : NoiseModel();
    const std::vector<PauliSum> observables = observables_for(seed);
    ShotPaths whole(circuit, {}, noise, ActiveQubits(5), true);
    const std::vector<double> expected = exact_values(whole, 5, observables);
    for (std::size_t k = 0; k < observables.size(); ++k) {
      const std::optional<ShotParts> cones = ShotParts::cones_of(
          circuit, {}, {.observables = {observables[k]}, .noise = noise}, kTooWideToCompete);
      if (!cones) continue;
      ++compared;
      ASSERT_NEAR(value_from(*cones, circuit), expected[k], 1e-12) << "seed " << seed << ", observable " << k;
    }
  }
  EXPECT_GT(compared, 16 * kCircuits);
}

// The width of each part.
std::vector<std::size_t> widths_of(const std::string& body, const NoiseModel& noise = {}) {
  const Circuit circuit = program(100, 100, body);
  const ShotParts parts = ShotParts::of(circuit, {}, noise).value();
  std::vector<std::size_t> widths(parts.parts().size());
  std::ranges::transform(parts.parts(), widths.begin(), [](const auto& part) { return part.qubits.size(); });
  return widths;
}

TEST(ShotParts, JoinOnlyWhatDependsOnEachOther) {
  using testing::ElementsAre;
  const std::string start = "h q; c[0] = measure q[0];";
  EXPECT_THAT(widths_of(start + "if (c[0]) x q[1]; c[1:2] = measure q[1:2];"), ElementsAre(2, 1));
  EXPECT_THAT(widths_of(start + "if (c[0]) x q; c[1] = measure q[1];"), ElementsAre(100))
      << "a statement stays whole";
  EXPECT_THAT(widths_of(start + "if (c[0]) x q[1:99];"), ElementsAre(1)) << "nothing looks at those";
  EXPECT_THAT(widths_of(start + "if (c[0]) x q[1]; c[0] = measure q[2]; c[1] = measure q[1];"),
              ElementsAre(2, 1));
  EXPECT_THAT(widths_of(start + "x q[int(c[0])]; c[1] = measure q[1];"), ElementsAre(100));
  EXPECT_THAT(widths_of("for int i in [1:3] { reset q[0]; h q[0]; cx q[0], q[i]; c[i] = measure q[i]; }"),
              ElementsAre(2, 2, 2));
  EXPECT_THAT(widths_of("x q[0]; for int i in [1:99] cx q[i - 1], q[i]; rz(1) q; c = measure q;",
                        {.channels = {{.after = {"rz", "cx"}, .channel = Channel::phase_damping(0.3)}}}),
              ElementsAre());
  EXPECT_FALSE(ShotParts::of(program(100, 1, start + "if (c[0]) end; x q[1];"), {}, {}));
}

class WideShots : public ShotsOnEachBackend {
 protected:
  static constexpr std::uint64_t kShots = 20000;

  static ShotResults run_wide(const Circuit& circuit, const NoiseModel& noise = {},
                              NoiseMethod method = NoiseMethod::trajectories, std::uint64_t seed = 1) {
    return run_shots(circuit, {}, {.shots = kShots, .seed = seed, .noise = noise, .method = method},
                     options());
  }

  // Of some bits, the first of them last.
  static Counts marginal(const Counts& counts, const std::vector<int>& bits) {
    Counts some;
    for (const auto& [key, count] : counts) {
      std::string digits;
      for (const int bit : bits) digits.insert(digits.begin(), key[key.size() - 1 - bit]);
      some[digits] += count;
    }
    return some;
  }
};

// Four random blocks of four qubits, each with two bits, and the 256 joint outcomes.
TEST_P(WideShots, AreThoseOfAPlainDensityMatrix) {
  for (unsigned seed = 0; seed < 6; ++seed) {
    const bool is_dynamic = seed % 3 != 0;
    const NoiseModel noise = seed == 1 ? NoiseModel() : noise_with_readout();
    std::string body;
    KeyChances joint = {{std::string(8, '0'), 1}};
    for (int block = 0; block < 4; ++block) {
      // Two blocks are alike, which would show if they shared random numbers.
      std::mt19937 random((4 * seed) + std::max(block, 1));
      PlainDensity plain({block, block + 4, block + 8, block + 12}, 16, 8, noise);
      std::array qubits = {0, 1, 2, 3};
      for (const int qubit : qubits) plain.gate("ry", {qubit}, 1 + (0.3 * qubit));
      for (int step = 0; step < 8; ++step) {
        std::ranges::shuffle(qubits, random);
        if (is_dynamic && step == 2) plain.measure(qubits[2], 2 * block);
        if (is_dynamic && step == 4) plain.reset(qubits[2]);
        plain.gate(std::array{"cx", "crx", "cz"}[random() % 3], {qubits[0], qubits[1]}, 1.1);
        plain.gate("rx", {qubits[1]}, 0.7, is_dynamic && step > 4 ? 2 * block : -1);
      }
      for (const int k : {0, 1}) plain.measure(qubits[k], (2 * block) + k);
      body += plain.qasm().substr(plain.qasm().find('\n'));
      for (const auto& [start, weight] : std::exchange(joint, {})) {
        for (const auto& [own, chance] : plain.distribution())
          joint[std::string(start).replace(6 - (2 * block), 2, own, 6 - (2 * block), 2)] += weight * chance;
      }
    }
    const Circuit circuit = program(16, 8, body);
    EXPECT_GE(summarize(circuit, options(), {}, {}, noise).parts, 4);
    expect_drawn_from(run_wide(circuit, noise).counts, joint, kShots);
    if (!is_dynamic) expect_drawn_from(run_wide(circuit, noise, NoiseMethod::density).counts, joint, kShots);
  }
}

TEST_P(WideShots, JoinNoisyPairs) {
  const Circuit circuit =
      program(100, 100, "for int i in [0:49] { h q[i]; cx q[i], q[i + 50]; } c = measure q;");
  const NoiseModel noise = {.channels = {{.after = {"cx", "sx"}, .channel = Channel::depolarizing(0.2, 2)}},
                            .readout = {{0.5, 0.5, {57}}}};
  const ShotResults found = run_wide(circuit, noise);
  expect_drawn_from(marginal(found.counts, {3, 53}), {{"00", 0.45}, {"01", 0.05}, {"10", 0.05}, {"11", 0.45}},
                    kShots);
  for (const std::vector<int>& bits : {std::vector{7, 57}, {0, 1}, {0, 99}})
    expect_drawn_from(marginal(found.counts, bits), {{"00", 0.25}, {"01", 0.25}, {"10", 0.25}, {"11", 0.25}},
                      kShots);
  EXPECT_EQ(found.counts.size(), kShots);
  EXPECT_THAT(found.warnings, testing::ElementsAre("the noise model names 'sx', but no such gate was run"));
  EXPECT_EQ(run_wide(circuit, noise).counts, found.counts);
  EXPECT_NE(run_wide(circuit, noise, NoiseMethod::trajectories, 2).counts, found.counts);
}

std::string brickwork(int qubits, int layers) {
  return fmt::format(R"(for int layer in [1:{1}] {{ ry(0.9) q; rx(0.4) q;
      for int i in [layer % 2:2:{0} - 2] cz q[i], q[i + 1]; }} h q;)",
                     qubits, layers);
}

TEST_P(WideShots, NeedOnlyTheirLightCone) {
  const NoiseModel noise = {.channels = {{.after = {"cz"}, .channel = Channel::amplitude_damping(0.1)}}};
  const Circuit wide = program(100, 2, brickwork(100, 2) + "c = measure q[50:51];");
  const Circuit narrow = program(6, 2, brickwork(6, 2) + "c = measure q[2:3];");
  ShotPaths paths(narrow, {}, noise, ActiveQubits(6), true);
  expect_drawn_from(run_wide(wide, noise).counts, exact_chances(paths, 6), kShots);
  EXPECT_EQ(summarize(wide, options(), {}, {}, noise).widest_qubits, 4);
}

TEST_P(WideShots, GiveTheValuesOfTheWhole) {
  for (unsigned seed = 0; seed < 30; ++seed) {
    const std::string body = random_body(seed, 1 + (seed % 5), seed % 4);
    SCOPED_TRACE(body);
    const NoiseModel noise = seed % 2 == 0 ? noise_with_readout() : NoiseModel();
    ShotRequest request = {.shots = kShots, .seed = 1, .counts = false, .noise = noise};
    const Circuit narrow = program(5, 4, body);
    for (const PauliSum& observable : observables_for(seed)) {
      if (ShotParts::cones_of(narrow, {}, {.observables = {observable}, .noise = noise}, 100))
        request.observables.push_back(observable);
    }
    const ShotResults whole = run_shots(narrow, {}, request, options());
    const Circuit wide = program(5, 4, body + "qubit[95] r; h r; for int i in [1:94] cz r[i - 1], r[i];");
    const ShotResults apart = run_shots(wide, {}, request, options());
    for (std::size_t k = 0; k < request.observables.size(); ++k) {
      const auto [value, error] = whole.expectations[k];
      EXPECT_NEAR(apart.expectations[k].value, value,
                  1e-12 + (5 * (error + apart.expectations[k].standard_error)))
          << "seed " << seed << ", observable " << k;
    }
  }
}

TEST_P(WideShots, GiveValuesWithTheirErrorsOrNameTheTerm) {
  const auto request_for = [](const char* observable) {
    return ShotRequest{
        .shots = 10000, .seed = 1, .counts = false, .observables = {parse_pauli_sum(observable)}};
  };
  const Circuit coins = program(100, 50, R"(for int i in [0:49] {
      h q[2 * i]; c[i] = measure q[2 * i]; if (c[i]) ry(pi / 2) q[2 * i + 1]; })");
  // Z and X of a turned qubit always add up to 1, and each has a mean and a spread of 0.5.
  const Estimate found =
      run_shots(coins, {}, request_for("Z1 + X1 + Z3 + Z5 X99"), options()).expectations[0];
  const double error = std::sqrt(0.25 + (2 * 0.25 * 0.25)) / 100;
  EXPECT_NEAR(found.value, 1.75, 5 * error);
  EXPECT_NEAR(found.standard_error, error, 0.02 * error);
  EXPECT_EQ(summarize(coins, options(), {}, request_for("Z1 + Z5 X99").observables, {}).cones, 3);

  const Circuit chain = program(100, 1, R"(h q; c[0] = measure q[0]; if (c[0]) x q[1];
      for int i in [1:98] { h q[i]; ch q[i], q[i + 1]; })");
  for (const auto& [term, words] : {std::pair("Z0 + Z48", "the light cone of Z48 has 49 qubits"),
                                    {"Z0 + Z98", "the light cone of Z98 has 99 qubits"}}) {
    const ShotRequest request = request_for(term);
    EXPECT_TRUE(fails_with(ErrorKind::out_of_memory, words,
                           [&] { return run_shots(chain, {}, request, options()); }));
  }
}

TEST_P(WideShots, TeleportSideBySide) {
  const Circuit circuit = program(90, 90, R"(for int i in [0:3:87] {
      ry(0.1 * i) q[i]; h q[i + 1]; cx q[i + 1], q[i + 2]; cx q[i], q[i + 1]; h q[i];
      c[i:i + 1] = measure q[i:i + 1];
      if (c[i + 1]) x q[i + 2];
      if (c[i]) z q[i + 2];
      ry(-0.1 * i) q[i + 2]; c[i + 2] = measure q[i + 2]; })");
  const Counts counts = run_wide(circuit).counts;
  for (int first = 0; first < 90; first += 3) {
    expect_drawn_from(marginal(counts, {first, (first + 3) % 90, first + 2}),
                      {{"000", 0.25}, {"001", 0.25}, {"010", 0.25}, {"011", 0.25}}, kShots);
  }
  const PlanSummary summary = summarize(circuit, options());
  EXPECT_EQ(summary.parts, 30);
  EXPECT_EQ(summary.widest_qubits, 3);
}

TEST_P(WideShots, ReadKnownBitsAndWarnOfNothingThatIsLeftOut) {
  const Circuit circuit = program(100, 2, R"(x q[0]; for int i in [1:99] cx q[i - 1], q[i];
      c[0] = measure q[99]; if (c[0]) h q[5]; c[1] = measure q[7];)");
  NoiseModel noise = {.channels = {{.after = {"h", "measure"}, .channel = Channel::depolarizing(0.1)}}};
  const ShotResults found = run_wide(circuit, noise);
  EXPECT_EQ(found.counts, (Counts{{"11", kShots}}));
  EXPECT_THAT(found.warnings, testing::IsEmpty());
  noise.readout = {{0, 0.3, {7}}};
  expect_drawn_from(run_wide(circuit, noise).counts, {{"11", 0.7}, {"01", 0.3}}, kShots);
}

TEST_P(WideShots, NameThePartThatIsTooWide) {
  for (const int qubits : {50, 90}) {
    const Circuit circuit = program(100, 100,
                                    fmt::format(R"(h q; c[0] = measure q[0]; if (c[0]) x q[1];
        for int i in [11:{}] ch q[i - 1], q[i]; c = measure q;)",
                                                qubits + 9));
    EXPECT_TRUE(fails_with(ErrorKind::out_of_memory,
                           fmt::format("the part around qubit 10 has {} qubits", qubits),
                           [&] { return run_wide(circuit); }));
  }
}

TEST_P(WideShots, CanBeCancelled) {
  Options cancelling = options();
  cancelling.progress = [](double done) { return done < 0.5; };
  const Circuit circuit = program(100, 100, "h q; c = measure q; h q; c = measure q;");
  EXPECT_TRUE(fails_with(ErrorKind::cancelled, "", [&] { return run_shots(circuit, {}, {}, cancelling); }));
}

INSTANTIATE_TEST_SUITE_P(Shots, WideShots,
                         testing::Values(ShotPlace{Backend::cpu, Precision::complex128},
                                         ShotPlace{Backend::gpu, Precision::complex128}),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace ketwarp::test
