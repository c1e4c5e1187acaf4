// What exact and vqe make of a molecule's spin, symmetry and order of orbitals.
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "tests/cli/program.hpp"
#include "tests/support/molecules.hpp"

namespace ketwarp::test {
namespace {

using Json = nlohmann::json;
using ::testing::HasSubstr;

Outcome attempt(Words arguments, const std::string& hamiltonian) {
  arguments.insert(arguments.end(), {"--hamiltonian", "-", "--json", "--backend", "cpu"});
  return run_ketwarp(arguments, hamiltonian);
}

Json solve(const Words& arguments, const std::string& hamiltonian) {
  const Outcome outcome = attempt(arguments, hamiltonian);
  EXPECT_EQ(outcome.err, "");
  return Json::parse(outcome.out);
}

TEST(Molecules, ExactShowsEachLevelsSpin) {
  const Json found = solve({"exact", "--count", "2"}, diradical("MS2=0"));
  EXPECT_EQ(found.at("spin"), 0);
  EXPECT_NEAR(found.at("levels")[0].at("spin_squared"), 2, 1e-9);
  EXPECT_NEAR(found.at("levels")[1].at("energy"), kClosedSinglet, 1e-9);
  EXPECT_NEAR(
      solve({"exact", "--spin", "any", "--count", "3"}, diradical("MS2=0")).at("levels")[2].at("energy"),
      kTriplet, 1e-9);
  EXPECT_NEAR(solve({"exact", "--spin-squared", "0"}, diradical("MS2=0, ORBSYM=1,2, ISYM=2")).at("energy"),
              kOpenSinglet, 1e-9);
}

// The seed decides the mixture, and about one in fifty comes near enough to a pure spin.
TEST(Molecules, ExactWarnsWhereASingletAndATripletShareALevel) {
  const std::string distant_atoms = "&FCI NORB=2, NELEC=2, MS2=0 /\n1 1 1 1 1\n1 2 2 2 2\n0 0 0 0 0";
  EXPECT_THAT(attempt({"exact", "--seed", "1"}, distant_atoms).err, HasSubstr("mixed spin"));
}

TEST(Molecules, AnAnsatzKeepsToTheFilesSpinAndIsComparedWithItsLike) {
  for (const char* ansatz : {"uccsd", "adapt"}) {
    for (const char* order : {"interleaved", "blocked"}) {
      const Words search = {"vqe", "--ansatz", ansatz, "--spin-order", order, "--compare-exact"};
      const Json singlet = solve(search, diradical("MS2=0"));
      EXPECT_NEAR(singlet.at("reference_energy"), -1.3, 1e-12);
      EXPECT_NEAR(singlet.at("energy"), kClosedSinglet, 1e-9);
      EXPECT_NEAR(singlet.at("exact_energy"), kClosedSinglet, 1e-9);
      const Json triplet = solve(search, diradical("MS2=2"));
      EXPECT_NEAR(triplet.at("energy"), kTriplet, 1e-9);
      EXPECT_NEAR(triplet.at("spin_z"), 1, 1e-9);
    }
  }
}

TEST(Molecules, AnOpenShellIsCorrelated) {
  const Outcome outcome = run_ketwarp({"vqe", "--hamiltonian", "examples/lih.fcidump", "--ansatz", "uccsd",
                                       "--spin", "2", "--compare-exact", "--json", "--backend", "cpu"});
  const Json found = Json::parse(outcome.out);
  EXPECT_EQ(found.at("reference"), Json({0, 1, 2, 4}));
  EXPECT_NEAR(found.at("exact_energy"), -7.7664134, 1e-6);
  EXPECT_NEAR(found.at("energy_error"), 0, 1e-5);
}

TEST(Molecules, AStateOfMixedSpinGetsAWarning) {
  const Outcome outcome = attempt({"vqe", "--ansatz", "uccsd", "--reference", "0,3", "--max-iterations", "0"},
                                  diradical("MS2=0"));
  EXPECT_THAT(outcome.err, HasSubstr("mixed spin: its S^2 is 1.000"));
}

TEST(Molecules, ACircuitInTheOtherSpinOrderGetsAWarning) {
  const ScratchFolder folder;
  const std::string circuit =
      folder.write("blocked.qasm", "qubit[4] q; ry(1) q[0]; x q[1]; cx q[0], q[1]; x q[2];");
  const std::string molecule = folder.write("FCIDUMP", diradical("MS2=0"));
  EXPECT_THAT(run_ketwarp({"run", circuit, "--observable", molecule}).err, HasSubstr("--spin-order blocked"));
  EXPECT_EQ(run_ketwarp({"run", circuit, "--observable", molecule, "--spin-order", "blocked"}).err, "");
}

TEST(Molecules, ElectronsThatAreNotOnesAreRefused) {
  for (const Words& command :
       {Words{"exact", "--electrons", "1"}, {"vqe", "--ansatz", "uccsd", "--electrons", "1"}}) {
    const Outcome outcome = attempt(command, "Z0 + 0.2 X0 Z1");
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr("does not conserve"));
  }
}

}  // namespace
}  // namespace ketwarp::test
