// The compiled tier: that its source compiles, which needs no GPU, and that it rounds as the interpreter
// does.
#include <chrono>
#include <cstring>
#include <set>
#include <tuple>

#include <ketwarp/objective.hpp>
#include <ketwarp/state.hpp>

#include "kernels/cuda/compile_job.hpp"
#include "kernels/cuda/nvrtc.hpp"
#include "simulator/spaces/full/adjoint_evaluator.hpp"
#include "tests/simulator/engine/engines.hpp"
#include "tests/simulator/engine/random_inputs.hpp"
#include "tests/support/gpu.hpp"

namespace ketwarp::test {
namespace {

using namespace detail;

std::shared_ptr<const Program> program_for(const Circuit& circuit, TileShape shape, DType dtype) {
  const LoweredCircuit lowered = lower(FlatCircuit(circuit));
  return plan_segment(lowered.segment, {.entry = Layout::natural(circuit.qubits()),
                                        .tile_shape = [=](int) { return shape; },
                                        .dtype = dtype,
                                        .angle_count = lowered.angles.size(),
                                        .backward = true})
      .program;
}

// Between them, its passes use every opcode.
Circuit with_every_opcode() {
  Circuit circuit = RandomInputs::blank_circuit(34);
  const Expression angle = circuit.parameter("p0");
  for (const char* name : {"rx", "ry", "rz"})
    circuit.gate(name, {4}, {angle}).gate(name, {5}, {angle}, {.controls = {33}});
  for (const int other : {20, 21, 22, 33}) circuit.gate("cp", {other, 4}, {angle});
  circuit.gate("ccx", {33, 5, 4}).gate("iswap", {4, 5}).gate("cu3", {33, 6}, {0.1, 0.2, 0.3});
  circuit.unitary({7, 8}, {0.6, 0.8, 0, 0, -0.8, 0.6, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1});
  circuit.gate("rxx", {9, 10}, {0.3})
      .gate("ryy", {9, 10}, {0.4})
      .gate("iswap", {7, 9}, {}, {.controls = {33}});
  for (const int qubit : {11, 12})
    circuit.gate("ry", {qubit}, {angle}).gate("rz", {qubit}, {angle}).gate("ry", {qubit}, {2 * angle});
  Vector cycle(64);
  for (int i = 0; i < 8; ++i) cycle[(8 * i) + ((i + 1) % 8)] = 1;
  return circuit.unitary({4, 5, 6}, cycle);
}

TEST(Nvrtc, CompilesEveryOpcodeForOldAndNewCards) {
  for (const auto& [shape, dtype, card] : {std::tuple(TileShape{12, 4, 3}, DType::complex128, 90),
                                           std::tuple(TileShape{10, 3, 1}, DType::complex64, 75)}) {
    const auto program = program_for(with_every_opcode(), shape, dtype);
    std::set<Opcode> used;
    for (const Step& step : program->steps) {
      for (const Instruction& in : std::get<Pass>(step.work).instructions) used.insert(in.opcode);
    }
    EXPECT_EQ(used.size(), static_cast<std::size_t>(Opcode::overlap_z) + 1);

    CompileJob job(program, dtype, card);
    job.wait();
    const std::vector<CompileJob::Binary> binaries = job.take_ready();
    ASSERT_EQ(binaries.size(), program->steps.size());
    for (const auto& binary : binaries) EXPECT_EQ(std::string_view(binary.code.data(), 4), "\177ELF");
  }
}

TEST(Nvrtc, ReportsFailureAndCancellation) {
  CompileJob job(program_for(with_every_opcode(), {12, 4, 3}, DType::complex128), DType::complex128, 1);
  job.wait();
  EXPECT_THROW(static_cast<void>(job.take_ready()), Error);
  try {
    static_cast<void>(compile_with_nvrtc("__global__ void nothing() {}", 90, true));
    FAIL() << "it was not cancelled";
  } catch (const Error& error) {
    EXPECT_EQ(error.kind(), ErrorKind::cancelled) << error.what();
  }
}

class Tiers : public OnEveryEngine {};

INSTANTIATE_TEST_SUITE_P(, Tiers, testing::ValuesIn(engines_of(Engine::Kind::compiled)),
                         testing::PrintToStringParamName());

TEST_P(Tiers, AgreeBitForBit) {
  Engine interpreted = engine();
  interpreted.kind = Engine::Kind::interpreted;
  RandomInputs random(21);
  const int qubits = engine().tile_bits() + 3;
  const Circuit circuit = random.circuit(qubits, 150).append(random.runs_on_pairs(6, 30));
  const Vector start = random.state(qubits);
  const std::vector<double> angles = random.angles();
  const Vector a = run(engine().placement(), circuit, angles, start);
  const Vector b = run(interpreted.placement(), circuit, angles, start);
  EXPECT_EQ(std::memcmp(a.data(), b.data(), a.size() * sizeof(a[0])), 0) << distance(a, b);

  const PauliSum observable = random.observable(qubits, 20);
  AdjointEvaluator one(engine().placement(), lower(FlatCircuit(circuit)), {&observable, 1},
                       {.runs = 1000, .backward = true});
  AdjointEvaluator other(interpreted.placement(), lower(FlatCircuit(circuit)), {&observable, 1},
                         {.runs = 1000, .backward = true});
  for (const auto& parameters : {angles, random.special_angles()}) {
    EXPECT_EQ(derivatives_of(one, parameters), derivatives_of(other, parameters));
  }
}

TEST(Gpu, AReusedPlanChangesTierUnnoticed) {
  KETWARP_NEEDS_GPU();
  RandomInputs random(22);
  const Placement placement{make_gpu_backend(0, DType::complex128), {.backend = Backend::gpu}};
  AdjointEvaluator objective(placement, lower(FlatCircuit(random.circuit(14, 40))),
                             std::vector{random.observable(14, 10)}, {.runs = 1000, .backward = true});
  const std::vector<double> parameters = random.angles();
  const std::vector<double> first = derivatives_of(objective, parameters);
  EXPECT_FALSE(objective.runner().is_compiled());
  const auto give_up = std::chrono::steady_clock::now() + std::chrono::minutes(5);
  while (!objective.runner().is_compiled() && std::chrono::steady_clock::now() < give_up) {
    ASSERT_EQ(derivatives_of(objective, parameters), first);
    ASSERT_TRUE(objective.runner().warnings().empty()) << objective.runner().warnings().front();
  }
  EXPECT_TRUE(objective.runner().is_compiled());
  EXPECT_EQ(derivatives_of(objective, parameters), first);
}

}  // namespace
}  // namespace ketwarp::test
