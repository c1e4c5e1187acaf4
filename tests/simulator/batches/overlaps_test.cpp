// The geometric tensor and the fidelity kernel: overlaps among the states of a batch.
#include <ketwarp/eigen.hpp>
#include <ketwarp/fidelity_kernel.hpp>
#include <ketwarp/objective.hpp>

#include "algorithms/fidelity/fidelity_blocks.hpp"
#include "simulator/spaces/reference/reference.hpp"
#include "tests/simulator/batches/batch_fixture.hpp"
#include "tests/support/circuits.hpp"
#include "tests/support/errors.hpp"

namespace ketwarp::test {
namespace {

TEST_P(OnTiledBackends, TheGeometricTensorMatchesFiniteDifferences) {
  RandomInputs random(41);
  for (const int qubits : {4, 12}) {
    const Circuit circuit = awkward_circuit(qubits);
    Objective objective(circuit, PauliSum(), options());
    for (int round = 0; round < 2; ++round) {
      std::vector<double> point = random.angles(circuit.parameter_names().size());
      for (double& parameter : point) parameter /= 4;
      const auto state_at = [&](std::span<const double> at) { return reference::simulate(circuit, at); };
      const Eigen::VectorXcd state = state_at(point);
      Eigen::MatrixXcd slopes(state.size(), std::ssize(point));
      for (Eigen::Index by = 0; by < slopes.cols(); ++by)
        slopes.col(by) = finite_difference(state_at, point, by);
      const Eigen::VectorXcd along = slopes.adjoint() * state;
      const Eigen::MatrixXcd wanted = (slopes.adjoint() * slopes) - (along * along.adjoint());
      ASSERT_GT(wanted.imag().norm(), 0.01);
      const Array tensor = objective.geometric_tensor(point);
      EXPECT_LT((eigen_map<std::complex<double>>(tensor) - wanted).norm() / wanted.norm(),
                single() ? tolerance() : 1e-9);
    }
  }
}

TEST(GeometricTensor, IsEmptyWithoutParametersAndRefusedWhereItCannotFit) {
  const Options cpu{.backend = Backend::cpu};
  EXPECT_EQ(Objective(Circuit(2).gate("h", {0}), PauliSum(), cpu).geometric_tensor({}).shape(),
            (std::vector<std::int64_t>{0, 0}));
  Circuit wide = using_all(24);
  for (int k = 0; k < 100000; ++k) static_cast<void>(wide.parameter(numbered(k)));
  Objective objective(wide, PauliSum(), cpu, {.gradient = false});
  EXPECT_TRUE(fails_with(ErrorKind::out_of_memory, "vectors of a geometric tensor",
                         [&] { return objective.geometric_tensor(std::vector(100000, 0.0)); }));
}

void expect_fidelities(const Array& matrix, const Circuit& circuit, std::span<const double> rows,
                       std::span<const double> columns, double tolerance) {
  const std::size_t width = circuit.parameter_names().size();
  const auto states = [&](std::span<const double> points) {
    Eigen::MatrixXcd all(Eigen::Index{1} << circuit.qubits(), points.size() / width);
    for (Eigen::Index k = 0; k < all.cols(); ++k)
      all.col(k) = reference::simulate(circuit, points.subspan(k * width, width));
    return all;
  };
  const Eigen::MatrixXd wanted = (states(rows).adjoint() * states(columns)).cwiseAbs2();
  ASSERT_EQ(matrix.shape(), (std::vector<std::int64_t>{wanted.rows(), wanted.cols()}));
  EXPECT_LT((eigen_map<double>(matrix) - wanted).cwiseAbs().maxCoeff<Eigen::PropagateNaN>(), tolerance);
}

TEST_P(Physics, TheFidelityKernelMatchesTheReference) {
  RandomInputs random(42);
  for (const int qubits : {4, 11}) {
    Circuit circuit = awkward_circuit(qubits);
    circuit.gate("swap", {0, 3});
    std::vector<double> training = random.angles(42);
    std::vector<double> test = random.angles(18);
    for (double& parameter : training) parameter /= 20;
    for (double& parameter : test) parameter /= 20;
    expect_fidelities(fidelity_kernel(circuit, training, {}, options()).matrix, circuit, training, training,
                      tolerance());
    expect_fidelities(fidelity_kernel(circuit, test, training, options()).matrix, circuit, test, training,
                      tolerance());
    expect_fidelities(detail::fidelity_in_blocks(circuit, training, {}, options(), 3).matrix, circuit,
                      training, training, tolerance());
    expect_fidelities(detail::fidelity_in_blocks(circuit, test, training, options(), 2).matrix, circuit, test,
                      training, tolerance());
  }
}

TEST(FidelityKernel, RefusesWhatIsNotATable) {
  const std::vector points(7, 0.0);
  EXPECT_TRUE(fails_with(ErrorKind::invalid_input, "whole rows of 6 numbers, not 7",
                         [&] { return fidelity_kernel(awkward_circuit(4), points); }));
  EXPECT_TRUE(fails_with(ErrorKind::invalid_input, "at least one parameter",
                         [&] { return fidelity_kernel(Circuit(2), points); }));
  EXPECT_EQ(fidelity_kernel(awkward_circuit(4), {}).matrix.size(), 0);
}

}  // namespace
}  // namespace ketwarp::test
