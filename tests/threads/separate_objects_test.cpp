// Separate objects on separate threads give, bit for bit, what they give alone. scripts/sanitize runs this
// under ThreadSanitizer too.
#include <array>
#include <complex>
#include <cstdlib>
#include <future>
#include <latch>
#include <span>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include <ketwarp/ketwarp.hpp>

#include "tests/linalg/on_each_device.hpp"
#include "tests/support/scratch_folder.hpp"

namespace ketwarp {
namespace {

constexpr int kThreads = 4;
// Enough for the CPU back end to share out its loops.
constexpr int kLargeQubits = 14;

using Numbers = std::vector<double>;

void append(Numbers& numbers, const Array& array) {
  std::vector<std::complex<double>> elements(array.size());
  array.as(DType::complex128).copy_to_host(std::as_writable_bytes(std::span(elements)));
  for (const std::complex<double> z : elements) numbers.insert(numbers.end(), {z.real(), z.imag()});
}

Numbers angles_for(const Circuit& circuit, int seed) {
  return random_angles(circuit.parameter_names().size(), seed);
}

PauliSum ising_chain(int qubits) {
  PauliSum sum;
  for (int qubit = 0; qubit + 1 < qubits; ++qubit) {
    sum.add({.z = std::uint64_t{3} << qubit, .coefficient = 1});
    sum.add({.x = std::uint64_t{1} << qubit, .coefficient = 0.7});
  }
  return sum;
}

class SeparateObjects : public test::OnEachDevice {
 protected:
  static Options options() {
    return {.backend = device().is_gpu() ? Backend::gpu : Backend::cpu, .threads = 2};
  }

  // `work(seed)` differs by seed. The threads go first, so that they meet in whatever is set up on first use.
  template <class Work>
  static void expect_as_alone(const Work& work) {
    using Result = decltype(work(0));
    std::latch start(kThreads);
    std::vector<std::future<Result>> futures(kThreads);
    for (int seed = 0; seed < kThreads; ++seed) {
      futures[seed] = std::async(std::launch::async, [&, seed] {
        start.arrive_and_wait();
        return work(seed);
      });
    }
    std::vector<Result> results(kThreads);
    for (int seed = 0; seed < kThreads; ++seed) results[seed] = futures[seed].get();
    for (int seed = 0; seed < kThreads; ++seed) EXPECT_EQ(results[seed], work(seed)) << "seed " << seed;
    EXPECT_NE(results[0], results[1]);
  }
};
KETWARP_ON_EACH_DEVICE(SeparateObjects);

TEST_P(SeparateObjects, ReadAndWriteCircuits) {
  expect_as_alone([](int seed) {
    Circuit circuit = read_circuit("examples/teleport.qasm");
    circuit.gate("rz", {0}, {seed + circuit.parameter("theta")});
    const std::string text = write_circuit(circuit, CircuitFormat::openqasm3).text;
    return text + write_circuit(parse_circuit(text), CircuitFormat::json).text + draw_circuit(circuit) +
           list_gates().at(seed).name;
  });
}

TEST_P(SeparateObjects, RunStatesOfOneCircuit) {
  const Circuit circuit = hardware_efficient(kLargeQubits, 1);
  const PauliSum observable = ising_chain(kLargeQubits);
  expect_as_alone([&](int seed) {
    Options chosen = options();
    if (seed % 2 == 1) chosen.precision = Precision::complex64;
    if (seed >= 2) chosen.compilation = Compilation::always;
    Plan plan(circuit, chosen);
    State state(plan);
    state.apply(plan, angles_for(circuit, seed));
    Numbers numbers = {state.expectation(observable), state.likeliest(2).back().probability};
    for (const std::uint64_t index : state.sample(5000, seed)) numbers.push_back(static_cast<double>(index));
    append(numbers, reduced_density_matrix(state, std::array{0, kLargeQubits - 1}));
    return numbers;
  });
}

TEST_P(SeparateObjects, TakeGradientsOfBatches) {
  constexpr int kQubits = 10;
  constexpr std::size_t kRows = 16;
  const Circuit circuit = hardware_efficient(kQubits, 1);
  expect_as_alone([&](int seed) {
    Batch batch(circuit, {ising_chain(kQubits)}, kRows, options());
    const Numbers points = random_angles(kRows * batch.parameter_count(), seed);
    Numbers values(kRows);
    Numbers gradients(points.size());
    batch.jacobians(points, values, gradients);
    return gradients;
  });
}

TEST_P(SeparateObjects, SearchWithEachOptimizer) {
  expect_as_alone([](int seed) {
    const Hamiltonian molecule = read_hamiltonian("examples/h2.fcidump");
    const Circuit circuit = uccsd(molecule.qubits, 2);
    Numbers energies;
    for (const Optimizer optimizer :
         {Optimizer::lbfgs, Optimizer::cobyla, Optimizer::bobyqa, Optimizer::nelder_mead, Optimizer::adam,
          Optimizer::spsa, Optimizer::natural_gradient}) {
      Objective objective(circuit, molecule.sum, options());
      const MinimizeOptions search = {.optimizer = optimizer, .max_evaluations = 10};
      energies.push_back(minimize(objective, angles_for(circuit, seed), search).energy);
    }
    Batch batch(circuit, {molecule.sum}, 3, options());
    const auto starts = random_starts(3, batch.parameter_count(), seed);
    energies.push_back(minimize(batch, starts, {.max_iterations = 2}).energy);
    return energies;
  });
}

TEST_P(SeparateObjects, RunNoisyShots) {
  const Circuit dynamic = read_circuit("examples/teleport.qasm");
  const Circuit fixed = read_circuit("examples/bell.qasm");
  const NoiseModel noise = read_noise_model("examples/noise.json");
  expect_as_alone([&](int seed) {
    ShotRequest request = {.shots = 2000, .seed = static_cast<std::uint64_t>(seed), .noise = noise};
    const Counts trajectories = run_shots(dynamic, {}, request, options()).counts;
    request.method = NoiseMethod::density;
    return std::array{trajectories, run_shots(fixed, {}, request, options()).counts};
  });
}

TEST_P(SeparateObjects, FindAndEvolveEigenstates) {
  expect_as_alone([](int seed) {
    State state = std::move(lowest_eigenstates(ising_chain(3), {}, options()).front().state);
    evolve(state, parse_pauli_sum("Y0 X2 + Z1"), 0.1 * (seed + 1));
    Numbers numbers;
    append(numbers, state.view());
    return numbers;
  });
}

TEST_P(SeparateObjects, DoLinearAlgebra) {
  const test::ScratchFolder folder;
  expect_as_alone([&](int seed) {
    constexpr std::int64_t kOrder = 12;
    constexpr std::int64_t kSide = 256;
    Numbers elements = random_angles(kSide * kSide, seed);
    const Array large = Array::wrap(elements.data(), {kSide, kSide}, DType::float64).to(device());
    const Array small = large.slice(0, 0, kOrder).slice(1, 0, kOrder).as(DType::complex128);
    const std::string file = folder.path() + "/" + std::to_string(seed) + ".npy";
    write_npy(file, linalg::matmul(small, linalg::inverse(small)));
    trim_pool(device());

    Numbers numbers = {linalg::norm(linalg::add(large, large)),
                       linalg::norm(linalg::fft(large.slice(0, 0, 64)))};
    for (const Array& result : {read_npy(file), linalg::singular_values(small), linalg::eigvals(small),
                                linalg::eigvalsh(linalg::gram(small)), linalg::dct(small)}) {
      append(numbers, result);
    }
    return numbers;
  });
}

// On a GPU, an objective records a graph while other threads plan transforms and hand memory back.
TEST_P(SeparateObjects, MakeObjectivesBesideLinearAlgebra) {
  const Circuit circuit = hardware_efficient(3, 1);
  const int turns = device().is_gpu() ? 100 : 3;
  expect_as_alone([&](int seed) {
    Numbers numbers;
    for (int turn = 0; turn < turns; ++turn) {
      if (seed % 2 == 0) {
        numbers.push_back(
            Objective(circuit, ising_chain(3), options()).value(angles_for(circuit, seed + turn)));
      } else {
        const Array identity = Array::identity(seed + turn + 2, DType::complex128, device());
        numbers.push_back(linalg::norm(linalg::singular_values(linalg::fft(identity))));
        trim_pool(device());
      }
    }
    return numbers;
  });
}

void use_every_table() {
  const Circuit circuit = read_circuit("examples/teleport.qasm");
  const bool worked = !run_shots(circuit, {}, {}, {.backend = Backend::cpu}).counts.empty() &&
                      !write_circuit(circuit, CircuitFormat::openqasm3).text.empty() &&
                      !list_gates().back().name.empty();
  if (!worked) std::abort();
}

// The handler runs after the destructors of all statics that are made after it, as a host's other threads
// may.
[[noreturn]] void use_before_and_during_exit() {
  if (std::atexit(use_every_table) != 0) std::abort();
  use_every_table();
  std::exit(0);
}

TEST(Exit, LeavesTheLibraryUsable) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");  // A new process, in which no table exists yet.
  EXPECT_EXIT(use_before_and_during_exit(), ::testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace ketwarp
