#include <ketwarp/batch.hpp>

#include <malloc.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "simulator/spaces/reference/reference.hpp"
#include "tests/simulator/batches/batch_fixture.hpp"
#include "tests/support/errors.hpp"

namespace ketwarp::test {

INSTANTIATE_TEST_SUITE_P(, OnTiledBackends,
                         testing::Values(Where{Backend::cpu, Precision::complex128},
                                         Where{Backend::cpu, Precision::complex64},
                                         Where{Backend::gpu, Precision::complex128},
                                         Where{Backend::gpu, Precision::complex64}),
                         testing::PrintToStringParamName());

namespace {

using testing::DoubleNear;
using testing::Pointwise;

struct Problem {
  static constexpr std::size_t kParameters = 6;

  Problem(int qubits, std::size_t row_count) : circuit(awkward_circuit(qubits)), rows(row_count) {
    RandomInputs random(31);
    observables = {parse_pauli_sum("0.5 Z0 Z1 - 0.25 X2 + 0.125"), parse_pauli_sum("Y1"),
                   random.observable(qubits, 9)};
    points = random.angles(rows * kParameters);
    for (double& parameter : points) parameter /= 4;
  }

  [[nodiscard]] std::span<const double> point(std::size_t row) const {
    return std::span(points).subspan(row * kParameters, kParameters);
  }

  [[nodiscard]] std::vector<double> values() const {
    std::vector<double> all;
    for (std::size_t row = 0; row < rows; ++row) {
      const Eigen::VectorXcd state = reference::simulate(circuit, point(row));
      for (const PauliSum& observable : observables) all.push_back(reference::expectation(state, observable));
    }
    return all;
  }

  [[nodiscard]] std::vector<double> jacobians() const {
    std::vector<double> all;
    for (std::size_t row = 0; row < rows; ++row) {
      for (const PauliSum& observable : observables) {
        const auto value = [&](std::span<const double> at) {
          return reference::expectation(reference::simulate(circuit, at), observable);
        };
        for (std::size_t by = 0; by < kParameters; ++by)
          all.push_back(finite_difference(value, point(row), by));
      }
    }
    return all;
  }

  Circuit circuit;
  std::size_t rows;
  std::vector<PauliSum> observables;
  std::vector<double> points;
};

void expect_derivatives(Batch batch, const Problem& problem, double tolerance) {
  const std::vector<double> wanted = problem.jacobians();
  std::vector<double> values(problem.rows * problem.observables.size());
  std::vector<double> jacobians(wanted.size(), 7);
  batch.jacobians(problem.points, values, jacobians);
  EXPECT_THAT(values, Pointwise(DoubleNear(tolerance), problem.values()));
  EXPECT_THAT(jacobians, Pointwise(DoubleNear(tolerance), wanted));

  std::vector<double> weights(values.size());
  std::vector<double> wanted_products(problem.points.size());
  for (std::size_t i = 0; i < weights.size(); ++i) {
    weights[i] = i % 4 == 0 ? 0 : std::cos(static_cast<double>(i));
    for (std::size_t by = 0; by < Problem::kParameters; ++by) {
      wanted_products[(i / problem.observables.size() * Problem::kParameters) + by] +=
          weights[i] * wanted[(i * Problem::kParameters) + by];
    }
  }
  std::ranges::fill(values, 7);
  std::vector<double> products(wanted_products.size(), 7);
  batch.vector_jacobian_products(problem.points, weights, values, products);
  EXPECT_THAT(values, Pointwise(DoubleNear(tolerance), problem.values()));
  EXPECT_THAT(products, Pointwise(DoubleNear(tolerance), wanted_products));
}

constexpr double kDifferenceError = 1e-9;

TEST_P(OnTiledBackends, JacobiansAndTheirProductsMatchFiniteDifferences) {
  for (const int qubits : {4, 11}) {
    const Problem problem(qubits, 5);
    for (const Differentiation method : {Differentiation::automatic, Differentiation::parameter_shift}) {
      // Planned for two rows, five take three turns, of which the last is not full.
      expect_derivatives(
          Batch(problem.circuit, problem.observables, 2, options(), {.differentiation = method}), problem,
          std::max(tolerance(), kDifferenceError));
    }
  }
}

TEST(Batch, TheReferenceMatchesFiniteDifferences) {
  const Problem problem(5, 3);
  expect_derivatives(Batch(problem.circuit, problem.observables, 3, {.backend = Backend::reference}), problem,
                     kDifferenceError);
}

TEST_P(OnTiledBackends, ProductsAreTheSameWhateverCameBefore) {
  const Problem problem(5, 3);
  Batch batch(problem.circuit, problem.observables, 3, options());
  const std::vector<double> weights = RandomInputs(1).angles(9);
  std::vector<double> values(weights.size());
  const auto products = [&] {
    std::vector<double> found(problem.points.size());
    batch.vector_jacobian_products(problem.points, weights, values, found);
    return found;
  };
  const std::vector<double> expected = products();
  std::vector<double> others = problem.points;
  others.back() += 1;
  for (const std::vector<double>& before : {problem.points, others}) {
    batch.values(before, values);
    EXPECT_EQ(products(), expected);
    EXPECT_EQ(products(), expected);
  }
}

TEST_P(OnTiledBackends, ManySmallObservablesShareOneProduct) {
  constexpr int kQubits = 14;
  // On a GPU, the larger batch takes its sums in trips.
  for (const auto& [rows, capacity] : {std::pair<std::size_t, std::size_t>{5, 2}, {64, 64}}) {
    for (const char* letters : {"ZZZ", "XYZ"}) {
      Problem problem(kQubits, rows);
      problem.observables.assign(kQubits, {});
      for (int qubit = 0; qubit < kQubits; ++qubit) {
        problem.observables[qubit].add(0.5, fmt::format("{}{}", letters[qubit % 3], qubit));
        problem.observables[qubit].add(-0.25,
                                       fmt::format("Z{} {}{}", qubit, letters[1], (qubit + 5) % kQubits));
      }
      Options full = options();
      full.space = Space::full;
      Batch batch(problem.circuit, problem.observables, capacity, full);
      std::vector<double> weights = RandomInputs(rows).angles(rows * kQubits);
      for (double& weight : weights) weight /= 7 * kQubits;
      std::vector<double> alone(weights.size());
      std::vector<double> values(weights.size());
      std::vector<double> products(problem.points.size());
      batch.vector_jacobian_products(problem.points, weights, values, products);
      batch.values(problem.points, alone);
      EXPECT_THAT(values, Pointwise(DoubleNear(tolerance()), alone));
      // These follow the values, and so reuse their states.
      std::vector<double> again(products.size());
      batch.vector_jacobian_products(problem.points, weights, values, again);
      EXPECT_EQ(values, alone);
      EXPECT_EQ(again, products);

      for (const std::size_t row : {std::size_t{1}, rows - 1}) {
        PauliSum sum;
        for (int k = 0; k < kQubits; ++k) sum.add(problem.observables[k], weights[(row * kQubits) + k]);
        std::vector<double> wanted = reference_derivatives(problem.circuit, sum, problem.point(row));
        wanted.erase(wanted.begin());
        EXPECT_THAT(std::span(products).subspan(row * wanted.size(), wanted.size()),
                    Pointwise(DoubleNear(tolerance()), wanted));
      }
    }
  }
}

TEST_P(OnTiledBackends, EachRowOfALargeBatchIsItsOwn) {
  // More rows than a GPU's grid is high, and enough of 13 qubits for the tiles of a large state.
  const bool on_gpu = GetParam().backend == Backend::gpu;
  for (const auto& [qubits, rows] :
       {std::pair<int, std::size_t>{4, on_gpu ? 70000 : 700}, {13, on_gpu ? 300 : 20}}) {
    const Problem problem(qubits, rows);
    Batch batch(problem.circuit, {problem.observables.back()}, rows, options());
    std::vector<double> values(rows);
    std::vector<double> gradients(problem.points.size());
    batch.jacobians(problem.points, values, gradients);
    for (std::size_t row = rows - 1; row < rows; row -= (rows / 9) + 1) {
      std::vector<double> results = {values[row]};
      for (std::size_t by = 0; by < Problem::kParameters; ++by)
        results.push_back(gradients[(row * Problem::kParameters) + by]);
      EXPECT_THAT(results, Pointwise(DoubleNear(tolerance()),
                                     reference_derivatives(problem.circuit, problem.observables.back(),
                                                           problem.point(row))));
    }
  }
}

TEST(Gpu, SumsOfManyTripsAgreeWithTheCpu) {
  KETWARP_NEEDS_GPU();
  for (const auto& [qubits, rows] : {std::pair<int, std::size_t>{21, 1}, {15, 40}}) {
    Problem problem(qubits, rows);
    RandomInputs random(32);
    for (int term = 0; term < 150; ++term) {
      const auto some_qubits = [&] {
        return (1U << random.between(0, problem.circuit.qubits() - 1)) |
               (1U << random.between(0, problem.circuit.qubits() - 1));
      };
      problem.observables.at(term % 2).add({some_qubits(), some_qubits(), random.angle() / 200});
    }
    const std::vector<double> weights = random.angles(3 * rows);
    const auto results = [&](const Options& options) {
      Batch batch(problem.circuit, problem.observables, problem.rows, options);
      std::vector<double> all((2 * weights.size()) + problem.points.size());
      const std::span<double> values = std::span(all).first(2 * weights.size());
      batch.values(problem.points, values.first(weights.size()));
      batch.vector_jacobian_products(problem.points, weights, values.last(weights.size()),
                                     std::span(all).subspan(values.size()));
      return all;
    };
    const std::vector<double> wanted = results({.backend = Backend::cpu});
    EXPECT_THAT(results({.backend = Backend::gpu}), Pointwise(DoubleNear(1e-12), wanted));
    EXPECT_THAT(results({.backend = Backend::gpu, .precision = Precision::complex64}),
                Pointwise(DoubleNear(1e-5), wanted));
  }
}

TEST(Batch, ResultsDoNotDependOnTheThreads) {
  const Problem problem(10, 150);
  const auto results = [&](int threads) {
    Batch batch(problem.circuit, problem.observables, problem.rows,
                {.backend = Backend::cpu, .threads = threads});
    std::vector<double> values(problem.rows * 3);
    std::vector<double> jacobians(problem.points.size() * 3);
    batch.jacobians(problem.points, values, jacobians);
    return std::pair(values, jacobians);
  };
  EXPECT_EQ(results(1), results(3));
}

TEST(Batch, ReportsProgressOverItsTurnsAndCanBeCancelled) {
  const Problem problem(4, 8);
  std::vector<double> reports;
  bool go_on = true;
  Batch batch(problem.circuit, problem.observables, 2,
              {.backend = Backend::cpu, .progress = [&](double done) {
                 reports.push_back(done);
                 return std::exchange(go_on, true);
               }});
  std::vector<double> values(problem.rows * 3);
  go_on = false;
  EXPECT_TRUE(fails_with(ErrorKind::cancelled, "cancelled", [&] { batch.values(problem.points, values); }));
  batch.values(problem.points, values);
  EXPECT_THAT(reports, testing::ElementsAre(0.25, 0.25, 0.5, 0.75));
  EXPECT_THAT(values, Pointwise(DoubleNear(1e-12), problem.values()));
}

TEST(Batch, RefusesTablesOfTheWrongShape) {
  const Problem problem(4, 2);
  const Options cpu{.backend = Backend::cpu};
  Batch batch(problem.circuit, problem.observables, 2, cpu);
  std::vector<double> values(6);
  std::vector<double> odd(5);
  std::vector<double> products(12);
  const auto refused = [](std::string_view words, const auto& call) {
    return fails_with(ErrorKind::invalid_input, words, call);
  };
  EXPECT_TRUE(refused("whole rows of 3 numbers, not 5", [&] { batch.values(problem.points, odd); }));
  EXPECT_TRUE(refused("the points must hold 2 x 6 numbers, not 5", [&] { batch.values(odd, values); }));
  EXPECT_TRUE(
      refused("the standard errors must hold 2 x 3", [&] { batch.values(problem.points, values, odd); }));
  EXPECT_TRUE(
      refused("the Jacobians must hold 2 x 18", [&] { batch.jacobians(problem.points, values, products); }));
  EXPECT_TRUE(refused("the weights must hold 2 x 3",
                      [&] { batch.vector_jacobian_products(problem.points, odd, values, products); }));
  const std::vector weights(6, std::numeric_limits<double>::infinity());
  EXPECT_TRUE(refused("weight 0 must be finite",
                      [&] { batch.vector_jacobian_products(problem.points, weights, values, products); }));
  EXPECT_TRUE(refused("at least one observable", [&] { return Batch(problem.circuit, {}, 1, cpu); }));
  for (const Backend backend : {Backend::cpu, Backend::reference}) {
    Batch one(problem.circuit, {problem.observables[0]}, 1, {.backend = backend});
    EXPECT_TRUE(refused("has 6 parameters", [&] {
      one.jacobians(odd, std::span(values).first(1), std::span(products).first(6));
    }));
  }
  EXPECT_NO_THROW(batch.values({}, {}));
}

TEST_P(OnTiledBackends, MemoryIsFlatOverAHundredThousandEvaluations) {
  if (single()) GTEST_SKIP() << "allocates as double precision does";
  Circuit circuit(3);
  circuit.gate("ry", {0}, {circuit.parameter("a")}).excitation({0}, {2}, circuit.parameter("b"));
  Options interpreted = options();
  interpreted.compilation = Compilation::never;  // the compiler's memory comes once, at a time of its own
  Objective objective(circuit, parse_pauli_sum("Z0 + X0 X2"), interpreted);
  const Device device = GetParam().backend == Backend::gpu ? Device::gpu() : Device::cpu();
  std::vector<double> point = {0, 1};
  std::vector<double> gradient(2);
  const auto evaluate = [&](int times) {
    for (int i = 0; i < times; ++i) point[0] = i % 8 == 0 ? objective(point, gradient) : objective(point);
  };
  evaluate(100);
  const std::size_t host_bytes = mallinfo2().uordblks + mallinfo2().hblkhd;
  const PoolStatistics pool = pool_statistics(device);
  evaluate(100000);
  constexpr std::size_t kUnderAByteEach = 65536;
  EXPECT_LT(mallinfo2().uordblks + mallinfo2().hblkhd, host_bytes + kUnderAByteEach);
  EXPECT_EQ(pool_statistics(device).allocations, pool.allocations);
}

}  // namespace
}  // namespace ketwarp::test
