#include "tests/simulator/engine/engines.hpp"

#include <array>
#include <cmath>
#include <cstdlib>
#include <limits>

#include "simulator/placement/placement.hpp"
#include "simulator/spaces/reference/reference.hpp"
#include "tests/simulator/engine/body_on_host.hpp"
#include "tests/support/gpu.hpp"

namespace ketwarp::test {
namespace {

using Kind = Engine::Kind;

// Tests must neither depend on the user's cache of compiled passes nor fill it.
const int kCacheIsOff = setenv("KETWARP_CACHE_DIR", "", /*overwrite=*/0);

std::vector<Engine> all_engines() {
  std::vector<Engine> engines = {{Kind::cpu}, {Kind::cpu, Precision::complex64}};
  for (const Kind kind : {Kind::body_on_host, Kind::interpreted, Kind::compiled}) {
    for (const Engine& engine : engines_of(kind)) engines.push_back(engine);
  }
  return engines;
}

Eigen::VectorXcd to_eigen(const Vector& vector) {
  return Eigen::Map<const Eigen::VectorXcd>(vector.data(), std::ssize(vector));
}

}  // namespace

std::vector<Engine> engines_of(Kind kind) {
  return {{kind, Precision::complex128, detail::TileShape{10, 3, 1}},
          {kind, Precision::complex128, detail::TileShape{11, 4, 3}},
          {kind, Precision::complex128, detail::TileShape{12, 4, 3}},
          {kind, Precision::complex64, detail::TileShape{12, 4, 4}}};
}

INSTANTIATE_TEST_SUITE_P(, OnEveryEngine, testing::ValuesIn(all_engines()),
                         testing::PrintToStringParamName());

void OnEveryEngine::SetUp() {
  ASSERT_EQ(kCacheIsOff, 0);
  if (!engine().needs_gpu()) return;
  KETWARP_NEEDS_GPU();
  const auto tile_bytes = size_of(engine().placement().backend->dtype()) << engine().tile_bits();
  if (tile_bytes >= describe(Device::gpu()).shared_memory_per_block)
    GTEST_SKIP() << "the tile does not fit this GPU";
}

std::string Engine::name() const {
  const std::array names = {"cpu", "body_on_host", "gpu_interpreted", "gpu_compiled"};
  return std::string(names.at(static_cast<std::size_t>(kind))) +
         (shape ? "_tile" + std::to_string(tile_bits()) : "") +
         (precision == Precision::complex64 ? "_single" : "");
}

detail::Placement Engine::placement() const {
  const Options options{.backend = needs_gpu() ? Backend::gpu : Backend::cpu,
                        .precision = precision,
                        .compilation = kind == Kind::compiled ? Compilation::always : Compilation::never};
  const DType dtype = detail::dtype_of(options);
  if (kind == Kind::cpu) return {detail::make_cpu_backend(dtype, 1), options};
  if (kind == Kind::body_on_host) return {make_body_on_host(dtype, shape.value()), options};
  return {detail::make_gpu_backend(0, dtype, shape), options};
}

Vector contents(detail::ResidentState& state) {
  Vector amplitudes(std::size_t{1} << state.qubits());
  state.copy_to(amplitudes);
  return amplitudes;
}

Vector run(const detail::Placement& placement, const Circuit& circuit, std::span<const double> parameters,
           const Vector& start) {
  detail::ResidentState state(detail::make_space(placement, circuit.qubits()));
  if (!start.empty()) state.assign(start);
  state.apply(detail::lower(detail::FlatCircuit(circuit)), parameters);
  return contents(state);
}

std::vector<double> derivatives_of(detail::Evaluator& objective, std::span<const double> parameters) {
  std::vector<double> results(parameters.size() + 1);
  objective.evaluate({.rows = 1,
                      .points = parameters,
                      .values = std::span(results).first(1),
                      .wanted = detail::Evaluation::Derivatives::jacobians,
                      .derivatives = std::span(results).subspan(1)});
  return results;
}

Vector run_reference(const Circuit& circuit, std::span<const double> parameters, const Vector& start) {
  Eigen::VectorXcd state = start.empty() ? reference::simulate(Circuit(circuit.qubits())) : to_eigen(start);
  reference::apply(circuit, parameters, state);
  return {state.begin(), state.end()};
}

double reference_expectation(const Vector& state, const PauliSum& observable) {
  return reference::expectation(to_eigen(state), observable);
}

std::vector<double> reference_derivatives(const Circuit& circuit, const PauliSum& observable,
                                          std::span<const double> parameters) {
  std::vector<double> results(parameters.size() + 1);
  results[0] = reference::value_and_gradient(circuit, observable, parameters, std::span(results).subspan(1));
  return results;
}

double distance(const Vector& a, const Vector& b) {
  if (a.size() != b.size()) return std::numeric_limits<double>::quiet_NaN();
  double square = 0;
  for (std::size_t i = 0; i < a.size(); ++i) square += std::norm(a[i] - b[i]);
  return std::sqrt(square);
}

}  // namespace ketwarp::test
