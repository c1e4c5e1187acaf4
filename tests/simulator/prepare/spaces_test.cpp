#include <gtest/gtest.h>
#include <ketwarp/operations.hpp>

#include "simulator/prepare/prepare.hpp"
#include "tests/simulator/engine/random_inputs.hpp"
#include "tests/support/errors.hpp"

namespace ketwarp::test {
namespace {

using namespace detail;

// The state that a circuit makes in a space, with what it takes to read it.
struct Made {
  Made(const Circuit& circuit, std::span<const double> angles, Backend backend, bool is_density)
      : prepared(
            prepare(circuit, {.is_density = is_density, .needs_all_qubits = true}, {.backend = backend})),
        runner(prepared.space->load_circuit(prepared.lowered, {.from_zero = true})),
        vector(prepared.space->allocate({})) {
    runner->set_parameters(angles, 0);
    runner->run(amplitudes_of(vector), true);
  }
  [[nodiscard]] auto load(const PauliSum& sum) const {
    return prepared.space->load_operator(sum, runner->exit());
  }

  PreparedCircuit prepared;
  std::unique_ptr<CircuitRunner> runner;
  Array vector;
};

TEST(StateSpaces, AgreeThroughTheirOneInterface) {
  RandomInputs random(5);
  const Circuit circuit = random.circuit(5, 40);
  const std::vector<double> angles = random.angles();
  const PauliSum sum = random.observable(5, 20);
  const double expected = Made(circuit, angles, Backend::reference, false)
                              .load(sum)
                              ->expectation(Made(circuit, angles, Backend::reference, false).vector);
  ASSERT_GT(std::abs(expected), 1e-4);
  for (const Backend backend : {Backend::cpu, Backend::reference}) {
    const Made mixed(circuit, angles, backend, true);
    EXPECT_NEAR(mixed.load(sum)->expectation(mixed.vector), expected, 1e-12);
    EXPECT_TRUE(fails_with(ErrorKind::unsupported, "pure state",
                           [&] { return mixed.load(sum)->apply(mixed.vector, mixed.vector); }));

    const Made pure(circuit, angles, backend, false);
    const Array product = pure.prepared.space->allocate({2}).at(0, 1);
    EXPECT_NEAR(pure.load(sum)->apply(pure.vector, product), expected, 1e-12);
    EXPECT_NEAR(linalg::inner_product(pure.vector, product).real(), expected, 1e-12);
  }
}

}  // namespace
}  // namespace ketwarp::test
