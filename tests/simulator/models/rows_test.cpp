#include <algorithm>
#include <barrier>
#include <cmath>
#include <numeric>
#include <thread>

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <hwy/targets.h>
#include <ketwarp/batch.hpp>
#include <ketwarp/model.hpp>

#include "kernels/rows/row_job.hpp"
#include "simulator/models/tiny_pieces.hpp"
#include "simulator/prepare/prepare.hpp"
#include "simulator/reductions/reduction.hpp"
#include "simulator/rows/row_planner.hpp"
#include "simulator/rows/row_runner.hpp"
#include "tests/simulator/engine/random_inputs.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/gpu.hpp"

namespace ketwarp::test {
namespace {

using namespace detail;
using testing::DoubleNear;
using testing::Pointwise;
using Numbers = std::vector<double>;

Numbers numbers_in(std::initializer_list<Array> arrays) {
  Numbers all;
  for (const Array& array : arrays) {
    if (array.size() == 0) continue;
    const bool has_parts = is_complex(array.dtype());
    Numbers own(array.size() * (has_parts ? 2 : 1));
    array.as(has_parts ? DType::complex128 : DType::float64)
        .copy_to_host(std::as_writable_bytes(std::span(own)));
    all.insert(all.end(), own.begin(), own.end());
  }
  return all;
}

// A model with the inputs p7 and p2, and arguments for it, with gaps between their columns.
struct Case {
  Circuit circuit;
  ModelSignature signature;
  RowArrays arrays;

  Case(RandomInputs& random, Circuit gates, int kind, std::int64_t groups, std::int64_t rows,
       Device device = {})
      : circuit(std::move(gates)), signature{.inputs = {"p7", "p2"}, .takes_amplitudes = kind % 2 == 1} {
    const int qubits = circuit.qubits();
    std::int64_t outputs = std::int64_t{1} << qubits;
    if (kind % 3 == 0) {
      signature.observables = {random.observable(qubits, 5), random.observable(qubits, 1)};
      outputs = 2;
    } else if (kind % 3 == 1) {
      signature.probabilities.resize(qubits);
      std::iota(signature.probabilities.rbegin(), signature.probabilities.rend(), 0);
      signature.probabilities.resize(random.between(1, qubits));
      outputs = std::int64_t{1} << signature.probabilities.size();
    } else {
      signature.gives_state = true;
    }
    const auto table = [&](std::int64_t height, std::int64_t width, double scale, bool is_complex = false) {
      Numbers numbers = random.angles(4 * height * width);
      for (double& number : numbers) number *= scale / 7;
      return Array::wrap(numbers.data(), {height, 2 * width}, is_complex ? DType::complex128 : DType::float64)
          .copy()
          .to(device)
          .slice(1, 0, 2 * width, 2);
    };
    const auto arguments = [&] {
      const std::int64_t size = std::int64_t{1} << qubits;
      return ModelArguments{
          table(rows, 2, 2), table(groups, RandomInputs::kParameters - 2, 2),
          signature.takes_amplitudes ? table(rows, size, 1 / std::sqrt(size), true) : Array()};
    };
    const double small = 1 / std::sqrt(outputs * rows);
    arrays = {static_cast<std::size_t>(rows), arguments(), table(rows, outputs, 1, signature.gives_state),
              table(rows, outputs, small, signature.gives_state), arguments()};
  }

  [[nodiscard]] std::shared_ptr<const RowProgram> program() const {
    const ReducedCircuit reduced = reduce(
        circuit, {.observables = signature.observables, .needs_all_qubits = true}, {.backend = Backend::cpu});
    const std::vector<std::size_t> inputs = {7, 2};
    return std::make_shared<const RowProgram>(
        plan_rows(reduced.lowered,
                  {inputs, signature.takes_amplitudes, reduced.observables, signature.probabilities})
            .value());
  }

  // And spoils them, so that the next run must write them all.
  [[nodiscard]] Numbers take_results() const {
    const auto results = {arrays.outputs, arrays.derivatives.inputs, arrays.derivatives.weights,
                          arrays.derivatives.amplitudes};
    Numbers found = numbers_in(results);
    for (const Array& array : results) {
      if (array.size() != 0) array.assign(Array::zeros(array.shape(), array.dtype()));
    }
    return found;
  }

  [[nodiscard]] Numbers by_model(const Options& options) const {
    Model model(circuit, signature, arrays.rows, options);
    model.forward(arrays.at, arrays.outputs);
    model.backward(arrays.at, arrays.cotangents, arrays.derivatives);
    return take_results();
  }

  [[nodiscard]] Numbers by_rows(const Options& options) const {
    EXPECT_TRUE(RowRunner::load(program(), options).value().run(arrays, nullptr));
    return take_results();
  }
};

Circuit any_circuit(RandomInputs& random, int qubits) {
  Circuit circuit = random.circuit(qubits, 30);
  if (qubits >= 4) random.add_excitation(circuit, random.between(1, 2));
  circuit.gate("gphase", {}, {circuit.parameter("p0") * circuit.parameter("p2")});
  return circuit;
}

// Permutations and signs, which only change the lists, between rotations.
Circuit layered_circuit(RandomInputs& random, int qubits) {
  Circuit circuit = RandomInputs::blank_circuit(qubits);
  const auto any_angle = [&] { return circuit.parameter(numbered(random.between(0, 11))); };
  for (int round = 0; round < 4 * qubits; ++round) {
    const int a = random.between(0, qubits - 1);
    const int b = (a + random.between(1, qubits - 1)) % qubits;
    circuit.gate(std::array{"rx", "ry", "rz"}[random.between(0, 2)], {a}, {any_angle()});
    circuit.gate(std::array{"h", "x", "z", "t"}[random.between(0, 3)], {random.between(0, qubits - 1)});
    circuit.gate(std::array{"cx", "cz", "swap", "cy"}[random.between(0, 3)], {a, b});
    if (round % 5 == 0) circuit.gate(round % 2 == 0 ? "rzz" : "crx", {b, a}, {any_angle()});
  }
  return circuit;
}

class Rows : public testing::TestWithParam<Backend> {
 protected:
  void SetUp() override {
    if (GetParam() == Backend::gpu) KETWARP_NEEDS_GPU();
  }
  static Device device() { return GetParam() == Backend::gpu ? Device::gpu() : Device::cpu(); }
};

TEST_P(Rows, AgreeWithTheReference) {
  for (int seed = 0; seed < 150; ++seed) {
    const int qubits = seed < 126 ? 1 + (seed % 7) : 8 + (seed % 5);
    SCOPED_TRACE(seed);
    RandomInputs random(seed);
    const bool is_layered = qubits > 1 && seed / 6 % 2 == 0;
    const std::int64_t groups = 1 + (seed % 4);
    const Case each(random, (is_layered ? layered_circuit : any_circuit)(random, qubits), seed, groups,
                    groups * (qubits < 8 ? 11 : 1), seed % 5 == 0 ? Device::cpu() : device());
    if (u64{32} << qubits > describe(device()).shared_memory_per_block && device().is_gpu()) continue;
    const Numbers expected = each.by_model({.backend = Backend::reference});
    ASSERT_THAT(each.by_rows({.backend = GetParam()}), Pointwise(DoubleNear(1e-12), expected));
    ASSERT_THAT(each.by_rows({.backend = GetParam(), .precision = Precision::complex64}),
                Pointwise(DoubleNear(2e-5), expected));
  }
}

TEST_P(Rows, SumManyRowsAlikeOnAnyThreads) {
  RandomInputs random(1);
  const Case each(random, layered_circuit(random, 3), 0, 1, 40001, device());
  const Numbers found = each.by_rows({.backend = GetParam(), .threads = 1});
  EXPECT_EQ(each.by_model({.backend = GetParam(), .threads = 3}), found);
  EXPECT_THAT(found, Pointwise(DoubleNear(1e-11), each.by_model({.backend = Backend::reference})));
}

TEST_P(Rows, GoBackFromKeptStatesOnlyAtTheSamePoint) {
  for (const int qubits : {2, 5, 8, 10}) {
    RandomInputs random(qubits);
    const Case each(random, layered_circuit(random, qubits), qubits % 2 == 0 ? 0 : 4, 1, 21, device());
    const auto& [rows, at, outputs, cotangents, derivatives] = each.arrays;
    const Numbers expected = each.by_rows({.backend = GetParam()});
    RowRunner runner = RowRunner::load(each.program(), {.backend = GetParam()}).value();
    const Array other = at.inputs.copy();
    other.at(0, 17).assign(other.at(0, 3));
    for (const Array& before : {at.inputs, at.inputs, other, other.slice(0, 0, 5)}) {
      const std::int64_t count = before.extent(0);
      EXPECT_TRUE(runner.run(
          {static_cast<std::size_t>(count), {before, at.weights}, outputs.slice(0, 0, count)}, nullptr));
      EXPECT_TRUE(runner.run({rows, at, {}, cotangents, derivatives}, nullptr));
      EXPECT_TRUE(runner.run({rows, at, outputs}, nullptr));
      EXPECT_EQ(each.take_results(), expected) << qubits << " qubits";
    }
  }
}

// Two chains, with expressions and constants among their angles.
Circuit shallow_chains(int qubits) {
  Circuit circuit = RandomInputs::blank_circuit(qubits);
  const auto angle = [&](int k) { return circuit.parameter(numbered(k % RandomInputs::kParameters)); };
  for (int layer = 0; layer < 2; ++layer) {
    for (int qubit = 0; qubit < qubits; ++qubit) {
      circuit.gate("ry", {qubit}, {qubit % 5 == 0 ? Expression(0.4) : angle(qubit + layer) * angle(7) + 0.5});
      circuit.gate("rx", {qubit}, {-2 * angle(3 * qubit)});
    }
    for (int qubit = layer; qubit + 1 < qubits; qubit += 2) {
      if (qubit != 5) circuit.gate("cx", {qubit, qubit + 1});
    }
  }
  return circuit;
}

TEST_P(Rows, ChainThePiecesOfAWideModel) {
  for (const char* second : {"-3 X14", "2 + Z1 X9 + 0.5 Y3 Z12 Z15 - Z4", "0 Z3"}) {
    SCOPED_TRACE(second);
    RandomInputs random(6);
    Case each(random, shallow_chains(16), 0, 2, 6, device());
    each.signature.observables = {parse_pauli_sum("Z2 + 0.3 Z8 Z9 - X10 + Z12"), parse_pauli_sum(second)};
    const Numbers expected = each.by_model({.backend = Backend::cpu, .space = Space::full});
    const Options options = {.backend = GetParam()};
    EXPECT_THAT(each.by_model(options), Pointwise(DoubleNear(1e-12), expected));

    const auto reduction = Reduction::of(each.circuit, {.backward = true, .runs = 1e6, .rows = 100}, options);
    const auto pieces = reduction.value().for_observables(each.signature.observables);
    TinyPieces chain = TinyPieces::of(pieces.value(), std::vector<std::size_t>{7, 2}, options).value();
    const auto& [rows, at, outputs, cotangents, derivatives] = each.arrays;
    const double not_finite = NAN;
    const Array spoilt = at.inputs.copy();
    spoilt.at(0, 1).assign(Array::wrap(const_cast<double*>(&not_finite), {2}, DType::float64, {}, {0}));
    EXPECT_FALSE(chain.run({rows, {spoilt, at.weights}, outputs}, nullptr));
    EXPECT_TRUE(chain.run({rows, at, {}, cotangents, derivatives}, nullptr));
    EXPECT_TRUE(chain.run({rows, at, outputs}, nullptr));
    EXPECT_THAT(each.take_results(), Pointwise(DoubleNear(1e-12), expected));
  }
}

TEST_P(Rows, ServeABatch) {
  RandomInputs random(2);
  const Circuit circuit = any_circuit(random, 5);
  const std::vector observables = {random.observable(5, 6), random.observable(5, 2)};
  constexpr std::size_t kRows = 35;
  Numbers points = random.angles(kRows * RandomInputs::kParameters);
  const auto jacobians = [&](Backend backend) {
    Numbers found(2 * (kRows + points.size()));
    Batch(circuit, observables, kRows, {.backend = backend})
        .jacobians(points, std::span(found).first(2 * kRows), std::span(found).subspan(2 * kRows));
    return found;
  };
  EXPECT_THAT(jacobians(GetParam()), Pointwise(DoubleNear(1e-12), jacobians(Backend::reference)));
  points.back() = NAN;
  EXPECT_TRUE(fails_with(ErrorKind::invalid_input, "p11", [&] { jacobians(GetParam()); }));
}

TEST_P(Rows, LeaveABadAngleToBeNamed) {
  const Circuit circuit = parse_circuit(
      R"(OPENQASM 3; include "stdgates.inc"; input float x; qubit q; ry(1 / (x - 2) + sqrt(x)) q;)");
  Model model(circuit, {.inputs = {"x"}, .probabilities = {0}}, 2, {.backend = GetParam()});
  const auto at = [](Numbers values) {
    return ModelArguments{Array::wrap(values.data(), {2, 1}, DType::float64).copy().to(device())};
  };
  const Array outputs = Array::zeros({2, 2}, DType::float64, device());
  EXPECT_TRUE(
      fails_with(ErrorKind::invalid_input, "divides by zero", [&] { model.forward(at({1, 2}), outputs); }));
  model.forward(at({1, 0}), outputs);
  EXPECT_TRUE(fails_with(ErrorKind::invalid_input, "derivative by parameter",
                         [&] { model.backward(at({1, 0}), outputs, at({0, 0})); }));
}

INSTANTIATE_TEST_SUITE_P(, Rows, testing::Values(Backend::cpu, Backend::gpu),
                         [](const auto& each) { return std::string(to_string(each.param)); });

TEST(RowLanes, AgreeInEveryInstructionSet) {
  RandomInputs random(3);
  const Case each(random, any_circuit(random, 8), 3, 1, 19);
  const Numbers expected = each.by_model({.backend = Backend::reference});
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    EXPECT_THAT(each.by_rows({.backend = Backend::cpu}), Pointwise(DoubleNear(1e-12), expected))
        << hwy::TargetName(target);
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(RowPlanner, SpendsNoStepOnPermutationsAndSigns) {
  RandomInputs random(4);
  Circuit circuit = RandomInputs::blank_circuit(4);
  for (int layer = 0; layer < 2; ++layer) {
    for (int qubit = 0; qubit < 4; ++qubit)
      circuit.gate("ry", {qubit}, {circuit.parameter("p2")}).gate("h", {qubit}).gate("rz", {qubit}, {0.3});
    circuit.gate("cz", {0, 1}).gate("cx", {2, 3}).gate("ccx", {3, 1, 0}).gate("swap", {1, 2}).gate("x", {0});
  }
  const auto program = Case(random, circuit, 0, 1, 1).program();
  ASSERT_EQ(program->steps.size(), 8);
  EXPECT_EQ(program->trips.front().end, 1);
  EXPECT_EQ(program->angles.size(), 1);
}

TEST(RowPlanner, TakesThreeQubitsOfALayerInOneTrip) {
  RandomInputs random(5);
  Circuit circuit = RandomInputs::blank_circuit(9);
  for (int layer = 0; layer < 2; ++layer) {
    for (int qubit = 0; qubit < 9; ++qubit) circuit.gate("ry", {qubit}, {circuit.parameter("p2")});
    for (int qubit = 0; qubit < 9; ++qubit) circuit.gate("cx", {qubit, (qubit + 1) % 9});
  }
  EXPECT_EQ(Case(random, circuit, 0, 1, 1).program()->trips.size(), 6);
}

// Threads that share a row as a GPU's do, with two of them for a warp.
struct HostTeam {
  using Real = double;
  using Number = double;
  static constexpr int kLanes = 1;
  static constexpr u32 size = 4;
  static constexpr u32 parts = 2;
  u32 rank;
  std::barrier<>* everyone;
  std::barrier<>* warp;
  double* lent;

  void sync() const { everyone->arrive_and_wait(); }
  static bool all(bool /*holds*/) { return false; }  // No state is kept here.
  void deposit(double part, double* sums) const {
    if (rank % 2 == 1) *lent = part;
    warp->arrive_and_wait();
    if (rank % 2 == 0) sums[rank / 2] = part + *lent;
    warp->arrive_and_wait();
  }
  void deposit(const Overlaps<double>& part, double* sums) const {
    deposit(part.x, sums);
    deposit(part.y, sums + parts);
    deposit(part.z, sums + parts + parts);
  }
};

TEST(RowTeam, SharesARowAmongThreads) {
  for (int kind = 0; kind < 12; ++kind) {
    RandomInputs random(kind);
    const Case each(random, any_circuit(random, kind < 6 ? 4 : 8), kind, 1, 3);
    const auto table = [](const Array& array) {
      const long reals = is_complex(array.dtype()) ? 2 : 1;
      return array.size() == 0
                 ? RowTable()
                 : RowTable{array.data(), reals * array.strides()[0], reals * array.strides()[1]};
    };
    const auto tables = [&](const ModelArguments& given) {
      return RowArguments{table(given.inputs), table(given.weights), table(given.amplitudes), 3};
    };
    const auto program = each.program();
    const RowView view = view_of(*program, [](const auto& list) { return list.data(); });
    const RowArrays& arrays = each.arrays;
    Numbers by_weight(std::size_t{3} * view.weights);
    const RowWork work = {view, RowWorkspace(view, sizeof(double), 1, HostTeam::parts),
                          RowCall{3, tables(arrays.at), table(arrays.outputs), true, table(arrays.cotangents),
                                  tables(arrays.derivatives)},
                          by_weight.data()};
    const Buffer workspace(Device::cpu(), work.layout.bytes);
    std::vector<Amplitude<double>> vectors(std::size_t{2} * view.size());
    std::barrier<> all(HostTeam::size);
    std::array warps = {std::barrier<>(2), std::barrier<>(2)};
    std::array<double, 2> lent = {};
    std::vector<std::jthread> threads;
    while (threads.size() < HostTeam::size) {
      threads.emplace_back([&, rank = static_cast<u32>(threads.size())] {
        const HostTeam team = {rank, &all, &warps[rank / 2], &lent[rank / 2]};
        for (u64 row = 0; row < 4; ++row)
          EXPECT_TRUE(RowJob(team, work, static_cast<u8*>(workspace.data()), vectors.data(), row).run());
      });
    }
    threads.clear();
    for (u32 k = 0; k < view.weights; ++k) {
      work.call.derivatives.weights.set(0, k, 0,
                                        by_weight[3 * k] + by_weight[(3 * k) + 1] + by_weight[(3 * k) + 2]);
    }
    const Numbers found = each.take_results();
    EXPECT_THAT(found, Pointwise(DoubleNear(1e-12), each.by_model({.backend = Backend::reference}))) << kind;
  }
}

}  // namespace
}  // namespace ketwarp::test
