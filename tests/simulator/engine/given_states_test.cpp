// Whatever takes a state from its caller holds it to a norm of 1, but for rounding.
#include <cmath>
#include <complex>
#include <vector>

#include <ketwarp/npy.hpp>
#include <ketwarp/shots.hpp>
#include <ketwarp/state.hpp>

#include "tests/support/errors.hpp"
#include "tests/support/scratch_folder.hpp"

namespace ketwarp::test {
namespace {

using Vector = std::vector<std::complex<double>>;

Array array_of(Vector& amplitudes) {
  return Array::wrap(amplitudes.data(), {std::ssize(amplitudes)}, DType::complex128);
}

TEST(GivenState, OfAnotherNormIsRefusedAndChangesNothing) {
  State state = simulate(Circuit(1).gate("x", {0}));
  for (const Vector& wrong : {Vector{1, 1}, Vector{0, 0}, Vector{0.5, 0.5}, Vector{0.707, 0.707}})
    EXPECT_TRUE(fails_with(kInvalid, "divide it by its norm", [&] { state.assign(wrong); }));
  EXPECT_EQ(state.to_vector(), Vector({0, 1}));
}

TEST(GivenState, LosesTheDriftOfSinglePrecision) {
  const ScratchFolder folder;
  const std::string path = folder.path() + "/state.npy";
  const PauliSum z = parse_pauli_sum("Z0");
  Vector drifted = {0.6F * 1.03F, 0.8F * 1.03F};
  State state(1);
  state.assign(drifted);
  EXPECT_NEAR(state.expectation(z), -0.28, 1e-6);
  for (const DType dtype : {DType::complex64, DType::complex128, DType::float32}) {
    write_npy(path, array_of(drifted).as(dtype));
    state.load(path);
    EXPECT_NEAR(state.expectation(z), -0.28, 1e-6);
    for (const NoiseMethod method : {NoiseMethod::trajectories, NoiseMethod::density}) {
      ShotRequest request;
      request.observables = {z};
      request.method = method;
      request.initial_state = read_npy(path);
      EXPECT_NEAR(run_shots(Circuit(1), {}, request).expectations.at(0).value, -0.28, 1e-6);
    }
  }
}

TEST(GivenState, LosesASmallErrorInDoublePrecision) {
  State state(1);
  state.assign(Vector{0.6 * (1 + 9e-7), 0.8 * (1 + 9e-7)});
  EXPECT_NEAR(state.expectation(parse_pauli_sum("Z0")), -0.28, 1e-15);
}

TEST(GivenState, MayBeOfIntegers) {
  using namespace std::string_literals;
  const ScratchFolder folder;
  const std::string header = "{'descr': '>i2', 'fortran_order': False, 'shape': (2,)}";
  State state(1);
  state.load(folder.write(
      "state.npy", "\x93NUMPY\1\0"s + static_cast<char>(header.size()) + '\0' + header + "\0\0\xff\xff"s));
  EXPECT_EQ(state.to_vector(), Vector({0, -1}));
}

TEST(SavedState, ReplacesNoFileOfAnotherKind) {
  const ScratchFolder folder;
  const std::string path = folder.write("b.qasm", "qubit q;");
  EXPECT_TRUE(fails_with(kInvalid, "is not a .npy file", [&] { State(1).save(path); }));
  EXPECT_EQ(std::filesystem::file_size(path), 8);
}

}  // namespace
}  // namespace ketwarp::test
