#include <algorithm>
#include <map>

#include <fmt/core.h>
#include <hwy/targets.h>

#include "kernels/cpu/cpu_backend.hpp"
#include "simulator/spaces/full/adjoint_evaluator.hpp"
#include "tests/stress/checks.hpp"
#include "tests/stress/programs.hpp"
#include "tests/stress/seeds.hpp"

namespace ketwarp::test {
namespace {

using namespace detail;
using Kind = Engine::Kind;

std::vector<Engine> engines_for(Backend backend, const RandomProgram& program, std::uint64_t seed) {
  if (backend == Backend::cpu) {
    const auto cpu_shape = program.largest_cpu_tile ? std::optional(cpu_tile_shape(30)) : std::nullopt;
    return {{Kind::cpu, program.precision, cpu_shape},
            {Kind::body_on_host, program.precision, program.gpu_shape}};
  }
  std::vector<Engine> engines = {{Kind::interpreted, program.precision, program.gpu_shape}};
  // Compiling takes seconds a pass.
  constexpr int kSeedsForOneCompiled = 64;
  constexpr int kLongestCompiled = 60;
  if (seed % kSeedsForOneCompiled == 0 && program.length <= kLongestCompiled)
    engines.push_back({Kind::compiled, program.precision, program.gpu_shape});
  return engines;
}

Placement placement_of(const Engine& engine) {
  Placement placement = engine.placement();
  if (engine.kind == Kind::cpu && engine.shape) {
    const auto choose = [shape = *engine.shape](int qubits) {
      return qubits >= shape.tile_bits ? shape : cpu_tile_shape(qubits);
    };
    placement.backend = engine.precision == Precision::complex64 ? make_host_backend<float>(choose, nullptr)
                                                                 : make_host_backend<double>(choose, nullptr);
  }
  return placement;
}

// The amplitudes, or else the values of all points and then their gradients.
Vector expected_of(const RandomProgram& program) {
  if (!program.observable) {
    Vector once = run_reference(program.circuit, program.points[0], program.amplitudes);
    if (program.start != RandomProgram::Start::own_result) return once;
    return run_reference(program.circuit, program.points[0], once);
  }
  Vector results(program.points.size());
  for (std::size_t row = 0; row < program.points.size(); ++row) {
    const auto derivatives = reference_derivatives(program.circuit, *program.observable, program.points[row]);
    results[row] = derivatives[0];
    results.insert(results.end(), derivatives.begin() + 1, derivatives.end());
  }
  return results;
}

Vector state_on(const Placement& placement, const RandomProgram& program, const LoweredCircuit& lowered) {
  ResidentState state(make_space(placement, lowered.qubits));
  PlanRequest request = request_for(placement, lowered, lowered.qubits, {.runs = program.runs});
  request.only_from_zero = program.amplitudes.empty();
  if (!request.only_from_zero) state.assign(program.amplitudes);
  PlannedRunner runner(placement, plan_segment(lowered.segment, request), lowered);
  state.apply(runner, program.points[0]);
  if (program.start == RandomProgram::Start::own_result) state.apply(lowered, program.points[0]);
  return contents(state);
}

Vector derivatives_on(const Placement& placement, const RandomProgram& program,
                      const LoweredCircuit& lowered) {
  const std::size_t rows = program.points.size();
  AdjointEvaluator objective(placement, lowered, {&*program.observable, 1},
                             {.runs = program.runs, .backward = true, .rows = rows});
  std::vector<double> points;
  for (const std::vector<double>& row : program.points) points.insert(points.end(), row.begin(), row.end());
  std::vector<double> results(rows + points.size());
  objective.evaluate({.rows = rows,
                      .points = points,
                      .values = std::span(results).first(rows),
                      .wanted = Evaluation::Derivatives::jacobians,
                      .derivatives = std::span(results).subspan(rows)});
  return {results.begin(), results.end()};
}

class Trials {
 public:
  explicit Trials(Backend backend) : backend_(backend) {
    std::erase(instruction_sets_, HWY_SSSE3);  // it has no kernels of its own
  }

  // Throws at the first engine that is wrong.
  void run(std::uint64_t seed, Tallies& tallies) {
    const RandomProgram program = random_program(seed);
    const Vector expected = expected_of(program);
    const LoweredCircuit lowered = lower(FlatCircuit(program.circuit));
    const std::int64_t target = instruction_sets_[seed % instruction_sets_.size()];
    hwy::SetSupportedTargetsForTest(target);
    for (const Engine& engine : engines_for(backend_, program, seed)) {
      if (!placements_.contains(engine.name())) placements_.emplace(engine.name(), placement_of(engine));
      const Placement& placement = placements_.at(engine.name());
      if (engine.needs_gpu() && !fits_gpu(engine)) continue;
      tallies.compare(engine.name() + (program.observable ? " gradient" : " state"),
                      (program.observable ? derivatives_on : state_on)(placement, program, lowered), expected,
                      engine.precision, seed,
                      fmt::format("{}, {} qubits, about {} gates, {}", program.family, lowered.qubits,
                                  program.length, hwy::TargetName(target)));
    }
  }

 private:
  static bool fits_gpu(const Engine& engine) {
    static const std::size_t shared_bytes = describe(Device::gpu()).shared_memory_per_block;
    const DType dtype = engine.precision == Precision::complex64 ? DType::complex64 : DType::complex128;
    return engine.tile_bits() <= gpu_tile_shape(30, dtype, shared_bytes).tile_bits;
  }

  Backend backend_;
  std::vector<std::int64_t> instruction_sets_ = hwy::SupportedAndGeneratedTargets();
  std::map<std::string, Placement> placements_;
};

}  // namespace

bool check_random_programs(Backend backend, std::uint64_t first_seed, std::uint64_t count) {
  Trials trials(backend);
  return try_seeds(first_seed, count,
                   [&](std::uint64_t seed, Tallies& tallies) { trials.run(seed, tallies); });
}

}  // namespace ketwarp::test
