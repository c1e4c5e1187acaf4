#include <string>
#include <utility>
#include <vector>

#include <gmock/gmock.h>

#include <ketwarp/noise.hpp>

#include "circuits/noise/noise_rules.hpp"
#include "tests/support/errors.hpp"

namespace ketwarp::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using Attached = std::pair<std::size_t, std::vector<int>>;

std::vector<Attached> following(detail::NoiseRules& rules, std::string_view name,
                                const std::vector<int>& qubits, bool controlled = false) {
  std::vector<Attached> attached;
  rules.follow({.name = name, .qubits = qubits, .controlled = controlled},
               [&](std::size_t channel, std::span<const int> on) {
                 attached.emplace_back(channel, std::vector(on.begin(), on.end()));
               });
  return attached;
}

// Entry `index` of what the channel makes of |+><+|.
double image_of_plus(const Channel& channel, std::size_t index) {
  std::complex<double> sum = 0;
  const std::size_t row = 2 * (index / 2);
  const std::size_t column = 2 * (index % 2);
  for (const auto& k : channel.kraus())
    sum += (k[row] + k[row + 1]) * std::conj(k[column] + k[column + 1]) / 2.0;
  return sum.real();
}

TEST(NoiseModel, ChannelsMeanWhatTheManualSays) {
  EXPECT_NEAR(image_of_plus(Channel::depolarizing(0.2), 1), 0.4, 1e-15);
  EXPECT_NEAR(image_of_plus(Channel::pauli(0.3, 0.1, 0.05), 1), 0.35, 1e-15);
  EXPECT_NEAR(image_of_plus(Channel::amplitude_damping(0.36), 3), 0.32, 1e-15);
  EXPECT_NEAR(image_of_plus(Channel::amplitude_damping(0.36), 1), 0.4, 1e-15);
  EXPECT_NEAR(image_of_plus(Channel::phase_damping(0.36), 1), 0.4, 1e-15);
  for (const double t2 : {10.0, 70.0, 100.0}) {
    const Channel thermal = Channel::thermal_relaxation(50, t2, 20, 0.1);
    EXPECT_NEAR(image_of_plus(thermal, 1), std::exp(-20 / t2) / 2, 1e-15);
    EXPECT_NEAR(image_of_plus(thermal, 3), 0.1 + (0.4 * std::exp(-0.4)), 1e-15);
  }
}

TEST(NoiseModel, FormatOneAttachesByGateAndQubit) {
  detail::NoiseRules rules(read_noise_model("tests/fixtures/noise_format_1.json"), 3);
  const auto after_cx = ElementsAre(Attached{1, {1, 0}}, Attached{3, {1}}, Attached{3, {0}});
  EXPECT_THAT(following(rules, "CX", {1, 0}), after_cx);
  EXPECT_THAT(following(rules, "x", {1, 0}, true), after_cx);
  EXPECT_THAT(following(rules, "cx", {1, 2}), ElementsAre(Attached{3, {1}}, Attached{3, {2}}));
  EXPECT_THAT(following(rules, "h", {0, 1}, true), IsEmpty());
  EXPECT_THAT(following(rules, "rz", {1}), IsEmpty());
  EXPECT_EQ(rules.misreading(0, true), 0.03);
  EXPECT_EQ(rules.misreading(1, false), 0.2);
  EXPECT_THAT(rules.warnings(), ElementsAre(HasSubstr("'h', 'measure', 'reset', 'rx', 'ry', but")));
}

std::vector<std::string> warnings_for(const std::vector<std::string>& after, const std::string& calls = {}) {
  const Circuit circuit = parse_circuit("qubit[2] q; gate flip a { x a; } gate outer a { flip a; } " + calls);
  return detail::NoiseRules({.channels = {{.after = after, .channel = Channel::depolarizing(0.1)}}},
                            detail::CircuitAccess::tree(circuit))
      .warnings();
}

TEST(NoiseModel, RefusesANameThatIsNoGate) {
  for (const auto& [name, words] : std::map<std::string, std::string>{{"hadamrd", "did you mean 'h'"},
                                                                      {"CNOT", "did you mean 'cnot'"},
                                                                      {"flipp", "did you mean 'flip'"},
                                                                      {"measur", "did you mean 'measure'"},
                                                                      {"delay", "put an 'id'"},
                                                                      {"cc", "no built-in gate"},
                                                                      {"", "no built-in gate"}})
    EXPECT_TRUE(
        fails_with(ErrorKind::invalid_input, words, [&, &named = name] { return warnings_for({named}); }));
  EXPECT_THAT(warnings_for({"flip", "cflip", "cccx", "U", "unitary", "reset"}),
              ElementsAre(HasSubstr("no such gate was run")));
}

TEST(NoiseModel, WarnsOfABodyThatEscapesItsNoise) {
  const auto escapes = ::testing::Contains(HasSubstr("inside 'outer' get no noise"));
  EXPECT_THAT(warnings_for({"x"}, "pow(2) @ outer q[0];"), escapes);
  EXPECT_THAT(warnings_for({"flip"}, "gate g a, b { ctrl @ outer a, b; } g q[0], q[1];"), escapes);
  EXPECT_THAT(warnings_for({"x"}, "inv @ outer q[0];"), ::testing::Not(escapes));
  EXPECT_THAT(warnings_for({"x", "outer"}, "pow(2) @ outer q[0];"), ::testing::Not(escapes));
  EXPECT_THAT(warnings_for({"h"}, "pow(2) @ outer q[0];"), ::testing::Not(escapes));
}

TEST(NoiseModel, AJointChannelNeedsAGateOnTwoQubits) {
  detail::NoiseRules rules({.channels = {{.after = {"h"}, .channel = Channel::depolarizing(0.1, 2)}}}, 2);
  EXPECT_TRUE(fails_with(ErrorKind::invalid_input, "after 'h'", [&] { return following(rules, "h", {0}); }));
}

TEST(NoiseModel, RefusesWhatIsNoChannel) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {R"("kind": "kraus", "matrices": [[[1, 0], [0, 0.9]]])", "n.json:2:1: the channel does not preserve"},
      {R"("kind": "kraus", "matrices": [[[1]]])", "2 x 2"},
      {R"("kind": "kraus", "matrices": [[[1e308, 1e308], [-1e308, 1e308]]])", "preserve"},
      {R"("kind": "amplitude_damping", "p": 1.5)", "cannot be 1.5"},
      {R"("kind": "pauli", "px": 0.6, "pz": 0.6)", "more than 1"},
      {R"("kind": "pauli", "p": 0.1)", "'p'"},
      {R"("kind": "thermal_relaxation", "t1": 1, "t2": 3, "time": 1)", "twice t1"},
      {R"("kind": "depolarising", "p": 0.1)", "no kind of channel"},
      {R"("kind": "depolarizing", "p": 0.1, "qubits": [])", "no qubit"}};
  for (const auto& [fields, words] : cases) {
    const std::string text = "{\"format\": 1, \"channels\": [\n{\"after\": \"h\", " + fields + "}]}";
    EXPECT_TRUE(
        fails_with(ErrorKind::invalid_input, words, [&] { return parse_noise_model(text, "n.json"); }));
  }
  EXPECT_TRUE(
      fails_with(ErrorKind::unsupported, "format 2", [] { return parse_noise_model(R"({"format": 2})"); }));
  EXPECT_TRUE(fails_with(ErrorKind::invalid_input, "probability",
                         [] { return parse_noise_model(R"({"format": 1, "readout": [0.1, -1]})"); }));
}

}  // namespace
}  // namespace ketwarp::test
