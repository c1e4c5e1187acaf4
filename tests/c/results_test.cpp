// Each function against values known in closed form.
#include <array>
#include <cmath>
#include <map>
#include <numbers>

#include <gmock/gmock.h>

#include "tests/c/calls.hpp"
#include "tests/support/scratch_folder.hpp"

namespace ketwarp::test {
namespace {

using namespace std::complex_literals;
using std::cos;
using std::sin;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

auto are_near(const std::vector<double>& expected) {
  return ::testing::Pointwise(::testing::DoubleNear(1e-12), expected);
}

std::map<std::string, std::int64_t> counts_of(const kw_shots* shots) {
  std::map<std::string, std::int64_t> counts;
  for (std::int64_t k = 0; k < get(kw_shots_outcome_count, shots); ++k) {
    std::int64_t times = 0;
    const std::string key = text_of(kw_shots_outcome, shots, k, &times);
    counts[key] = times;
  }
  return counts;
}

class Simulation : public OnDevice {
 protected:
  // Valid until the next call.
  const char* options(const std::string& more = "") {
    options_ = (GetParam() == KW_CPU ? "backend=cpu threads=1 " : "backend=gpu\tdevice=0\n") + more;
    return options_.c_str();
  }

  kw_array* final_state(const kw_circuit* circuit, const std::vector<double>& parameters = {}) {
    return get(kw_state_view,
               get(kw_state_simulate, circuit, parameters.data(), std::ssize(parameters), options()));
  }

  const double t = 0.7;
  kw_circuit* rotation = circuit_of(kRotation);
  // cos t and sin t
  std::array<kw_observable*, 2> observables = {get(kw_observable_parse, "Z0"),
                                               get(kw_observable_parse, "X0 X1")};
  // Qubit 0 decays with probability 0.25.
  kw_noise* decay =
      get(kw_noise_parse,
          R"({"format": 1, "channels": [{"after": ["ry"], "kind": "amplitude_damping", "p": 0.25}]})");
  const double decayed_z = 1 - (1.5 * sin(t / 2) * sin(t / 2));

 private:
  std::string options_;
};

TEST_P(Simulation, BuildsACircuitGateByGate) {
  kw_circuit* circuit = get(kw_circuit_create, 2);
  const std::int32_t qubits[] = {1, 0};
  const std::int32_t beyond[] = {0, 2};
  const double angles[] = {2, 0, 0};
  const char* const names[] = {"a", nullptr, nullptr};
  const Numbers raise = {0, 1, 1i, 0};
  EXPECT_TRUE(is_refused(kw_circuit_add_gate(circuit, "rx", beyond + 1, 1, angles, names, 1),
                         KW_INVALID_INPUT, "range"));
  EXPECT_TRUE(is_refused(kw_circuit_add_measurement(circuit, beyond, 2, "c"), KW_INVALID_INPUT, "range"));
  EXPECT_EQ(text_of(kw_circuit_write, circuit, "json"),
            text_of(kw_circuit_write, get(kw_circuit_create, 2), "json"));

  ok(kw_circuit_add_unitary(circuit, qubits, 1, reinterpret_cast<const double*>(raise.data()), 4));
  ok(kw_circuit_add_gate(circuit, "u", qubits + 1, 1, angles, names, 3));
  ok(kw_circuit_add_pauli_rotation(circuit, "ZI", qubits, 2, -4, "b"));
  EXPECT_EQ(get(kw_circuit_qubits, circuit), 2);
  EXPECT_EQ(get(kw_circuit_parameter_count, circuit), 2);
  EXPECT_EQ(text_of(kw_circuit_parameter_name, circuit, 1), "b");
  const Complex phase = 1i * std::exp(-0.2i);
  const Numbers expected = {0, 0, phase * cos(t), phase * sin(t)};
  EXPECT_TRUE(holds(final_state(circuit, {t, 0.1}), expected));
  for (const char* format : {"json", "qasm3"})
    EXPECT_TRUE(
        holds(final_state(circuit_of(text_of(kw_circuit_write, circuit, format)), {t, 0.1}), expected));

  kw_circuit* mirrored = get(kw_circuit_create, 2);
  ok(kw_circuit_append(mirrored, circuit, qubits, 2));
  EXPECT_TRUE(holds(final_state(mirrored, {t, 0.1}), {0, expected[2], 0, expected[3]}));
  ok(kw_circuit_append(circuit, get(kw_circuit_inverse, circuit), nullptr, 0));
  EXPECT_TRUE(holds(final_state(circuit, {t, 0.1}), {1, 0, 0, 0}));
  ok(kw_circuit_append(rotation, rotation, nullptr, 0));
  EXPECT_NEAR(numbers_of(final_state(rotation, {t}))[0].real(), cos(t / 2) * cos(t / 2), 1e-12);
}

TEST_P(Simulation, ReadsFilesAndSaysWhatIsWrongWithThem) {
  const Numbers example = numbers_of(final_state(get(kw_circuit_read, "examples/qclojure.json", nullptr)));
  EXPECT_NEAR(example.at(4).real(), cos(0.5), 1e-12);
  EXPECT_EQ(get(kw_observable_qubits, get(kw_observable_read, "examples/h2.fcidump")), 4);
  EXPECT_THAT(text_of(kw_warnings, circuit_of("OPENQASM 3; qubit q; U(1 / 2, 0, 0) q;")),
              HasSubstr("<circuit>:1:"));
  EXPECT_THAT(text_of(kw_warnings, get(kw_observable_parse, "Ising model\n2 Z0")),
              HasSubstr("<observable>:1:"));
  kw_observable* from_left = get(kw_observable_parse_with, "2 XZI", "first_qubit=left");
  EXPECT_EQ(get(kw_observable_qubits, from_left), 2);
  EXPECT_EQ(text_of(kw_warnings, from_left), "");

  const ScratchFolder folder;
  folder.write("gates.inc", "gate g a { U(1, 0, 0) a; }");
  const std::string path = folder.write("main.qasm", R"(OPENQASM 3; include "gates.inc"; qubit q; g q;)");
  kw_circuit* circuit = nullptr;
  EXPECT_EQ(kw_circuit_read(path.c_str(), "includes=yes", &circuit), KW_OK);
  EXPECT_NE(kw_circuit_read(path.c_str(), "includes=no", &circuit), KW_OK);
  EXPECT_TRUE(is_refused(kw_circuit_read("absent.qasm", nullptr, &circuit), KW_INVALID_INPUT, "absent.qasm"));
  EXPECT_TRUE(is_refused(kw_circuit_parse("qubit q;\nU(1, 0, 0) r;", nullptr, &circuit), KW_INVALID_INPUT,
                         "<circuit>:2:12"));
  kw_state* state = nullptr;
  const kw_circuit* dynamic = get(kw_circuit_read, "examples/teleport.qasm", nullptr);
  EXPECT_EQ(kw_state_simulate(dynamic, nullptr, 0, options(), &state), KW_UNSUPPORTED);
}

TEST_P(Simulation, ReadsResultsOffAState) {
  kw_state* state = get(kw_state_create, 2, options());
  EXPECT_EQ(text_of(kw_backend, state), GetParam() == KW_CPU ? "cpu" : "gpu");
  EXPECT_EQ(get(kw_state_qubits, state), 2);
  ok(kw_state_apply(state, rotation, &t, 1));
  kw_observable* sum = get(kw_observable_create);
  ok(kw_observable_add_term(sum, 2, "X0 X1"));
  ok(kw_observable_add_term(sum, 0.5, ""));
  EXPECT_NEAR(get(kw_state_expectation, state, sum), (2 * sin(t)) + 0.5, 1e-12);

  std::array<std::uint64_t, 2> indices = {};
  std::vector<double> numbers(2);
  ok(kw_state_likeliest(state, indices.data(), numbers.data(), 2));
  EXPECT_THAT(indices, ElementsAre(0, 3));
  EXPECT_THAT(numbers, are_near({(1 + cos(t)) / 2, (1 - cos(t)) / 2}));

  const std::array<const kw_observable*, 2> sums = {sum, get(kw_observable_create)};
  ok(kw_state_expectations(state, sums.data(), numbers.data(), 2));
  EXPECT_THAT(numbers, are_near({(2 * sin(t)) + 0.5, 0}));

  const std::array<double, 8> amplitudes = {0, 0, 0, 0.6, 0.8, 0, 0, 0};
  ok(kw_state_assign(state, amplitudes.data(), 4));
  indices = {1, 2};
  numbers.resize(4);
  ok(kw_state_amplitudes(state, indices.data(), numbers.data(), 2));
  EXPECT_THAT(numbers, are_near({0, 0.6, 0.8, 0}));
  const std::array<std::int32_t, 2> qubits = {1, 0};
  ok(kw_state_probabilities(state, qubits.data(), 2, numbers.data(), 4));
  EXPECT_THAT(numbers, are_near({0, 0.64, 0.36, 0}));
  std::vector<std::uint64_t> shots(10'000);
  ok(kw_state_sample(state, 1, shots.data(), std::ssize(shots)));
  EXPECT_NEAR(std::ranges::count(shots, 1), 3600, 5 * 48);
  std::vector<std::uint64_t> others(shots.size());
  ok(kw_state_sample(state, 2, others.data(), std::ssize(others)));
  EXPECT_NE(shots, others);

  ok(kw_state_reset(state));
  const kw_array* view = get(kw_state_view, state);
  ok(kw_release(state));
  EXPECT_EQ(get(kw_array_device, view), GetParam());
  EXPECT_TRUE(holds(view, {1, 0, 0, 0}));
  EXPECT_EQ(get(kw_array_dtype, get(kw_state_view, get(kw_state_create, 1, options("precision=single")))),
            KW_COMPLEX64);
}

TEST_P(Simulation, AnObjectiveGivesValuesAndGradients) {
  const auto value_and_derivative = [&](const kw_noise* noise, const char* more) {
    kw_objective* objective = get(kw_objective_create, rotation, observables[0], noise, options(more));
    std::vector<double> results(2);
    ok(kw_objective_gradient(objective, &t, 1, results.data(), &results[1]));
    return results;
  };
  EXPECT_THAT(value_and_derivative(nullptr, "evaluations=1"), are_near({cos(t), -sin(t)}));
  EXPECT_THAT(value_and_derivative(nullptr, "differentiation=shift"), are_near({cos(t), -sin(t)}));
  EXPECT_THAT(value_and_derivative(decay, "method=density"), are_near({decayed_z, -0.75 * sin(t)}));
  EXPECT_THROW(value_and_derivative(nullptr, "gradient=no"), std::runtime_error);

  kw_objective* sampled =
      get(kw_objective_create, rotation, observables[0], nullptr, options("shots=10000 seed=5"));
  ok(kw_release(rotation));
  ok(kw_release(observables[0]));
  double value = 0;
  double error = 0;
  double again = 0;
  ok(kw_objective_value(sampled, &t, 1, &value, &error));
  EXPECT_NEAR(error, sin(t) / 100, 5e-4);
  EXPECT_NEAR(value, cos(t), 5 * error);
  ok(kw_objective_reseed(sampled, 5));
  ok(kw_objective_value(sampled, &t, 1, &again, nullptr));
  EXPECT_EQ(again, value);
}

TEST_P(Simulation, ABatchFillsItsTablesRowByRow) {
  kw_batch* batch = get(kw_batch_create, rotation, observables.data(), 2, 2, nullptr, options());
  const double points[] = {1, 2, 3};
  const std::vector<double> expected = {cos(1), sin(1), cos(2), sin(2), cos(3), sin(3)};
  std::vector<double> values(6);
  std::vector<double> more(6, 9);
  ok(kw_batch_values(batch, points, 3, 1, 2, values.data(), more.data()));
  EXPECT_THAT(values, are_near(expected));
  EXPECT_THAT(more, ::testing::Each(0));
  ok(kw_batch_jacobians(batch, points, 3, 1, 2, values.data(), more.data()));
  EXPECT_THAT(more, are_near({-sin(1), cos(1), -sin(2), cos(2), -sin(3), cos(3)}));
  const double weights[] = {1, 0, 0, 2, 1, 1};
  more.resize(3);
  ok(kw_batch_vector_jacobian_products(batch, points, 3, 1, 2, weights, values.data(), more.data()));
  EXPECT_THAT(more, are_near({-sin(1), 2 * cos(2), cos(3) - sin(3)}));
  EXPECT_EQ(kw_batch_values(batch, nullptr, 0, 1, 2, nullptr, nullptr), KW_OK);

  batch = get(kw_batch_create, rotation, observables.data(), 2, 3, nullptr, options("shots=1000 seed=3"));
  std::vector<double> again(6);
  ok(kw_batch_values(batch, points, 3, 1, 2, values.data(), nullptr));
  ok(kw_batch_reseed(batch, 3));
  ok(kw_batch_values(batch, points, 3, 1, 2, again.data(), nullptr));
  EXPECT_EQ(again, values);
}

TEST_P(Simulation, RunsShotsWithNoiseOrFromAGivenState) {
  const std::int32_t second = 1;
  ok(kw_circuit_add_measurement(rotation, &second, 1, "c"));
  const kw_shots* shots = get(kw_shots_run, rotation, &t, 1, observables.data(), 1, decay, nullptr,
                              options("shots=20000 seed=1"));
  const auto counts = counts_of(shots);
  EXPECT_EQ(counts.at("0") + counts.at("1"), 20000);
  EXPECT_NEAR(counts.at("1"), 10000 * (1 - decayed_z), 5 * 41);
  double value = 0;
  double error = 0;
  ok(kw_shots_expectations(shots, &value, &error, 1));
  EXPECT_NEAR(value, decayed_z, 5 * error);
  EXPECT_LT(error, 0.01);

  shots = get(kw_shots_run, rotation, &t, 1, observables.data(), 1, decay, nullptr,
              options("method=density counts=no"));
  ok(kw_shots_expectations(shots, &value, nullptr, 1));
  EXPECT_NEAR(value, decayed_z, 1e-12);
  EXPECT_EQ(get(kw_shots_outcome_count, shots), 0);

  shots = get(kw_shots_run, get(kw_circuit_create, 2), nullptr, 0, nullptr, 0, nullptr,
              array_of({4}, {0, 0, 1i, 0}), options());
  EXPECT_THAT(counts_of(shots), ElementsAre(::testing::Pair("10", 1024)));
}

INSTANTIATE_TEST_SUITE_P(, Simulation, ::testing::Values(KW_CPU, 0), device_name);

class Arrays : public OnDevice {
 protected:
  static kw_array* matrix(const Numbers& numbers) { return array_of({2, 2}, numbers, GetParam()); }
  static kw_array* vector(const Numbers& numbers) {
    return array_of({std::ssize(numbers)}, numbers, GetParam());
  }
  static kw_array* times(const kw_array* left, const kw_array* right) { return get(kw_matmul, left, right); }
  static kw_array* diagonal(const kw_array* values) {
    const Numbers numbers = numbers_of(values);
    return matrix({numbers.at(0), 0, 0, numbers.at(1)});
  }

  void SetUp() override {
    OnDevice::SetUp();
    if (IsSkipped() || HasFailure()) return;
    a = matrix(general);
    h = matrix({2, 1i, -1i, 2});
  }

  const Numbers general = {1, 2i, 3, 4};
  kw_array* a = nullptr;
  kw_array* h = nullptr;  // with the eigenvalues 1 and 3
  kw_array* x = nullptr;
  kw_array* y = nullptr;
  kw_array* z = nullptr;
};

TEST_P(Arrays, WrapTheCallersMemoryWithAnyStrides) {
  std::array<float, 6> memory = {0, 1, 2, 3, 4, 5};
  const std::int64_t shape[] = {2, 3};
  const std::int64_t strides[] = {-1, 2};
  const kw_array* view = get(kw_array_wrap, &memory[1], shape, strides, 2, KW_FLOAT32, KW_CPU);
  std::array<std::int64_t, 3> found = {};
  ok(kw_array_strides(view, found.data(), 3));
  EXPECT_THAT(found, ElementsAre(-1, 2, 0));
  EXPECT_THAT(shape_of(view), ElementsAre(2, 3));
  EXPECT_EQ(get(kw_array_data, view), &memory[1]);
  EXPECT_EQ(get(kw_array_dtype, view), KW_FLOAT32);
  memory[0] = 9;
  const kw_array* copy = get(kw_array_copy, view, KW_FLOAT64, GetParam());
  EXPECT_EQ(get(kw_array_device, copy), GetParam());
  EXPECT_TRUE(holds(copy, {1, 3, 5, 9, 2, 4}));
  ok(kw_array_assign(view, get(kw_negate, copy)));
  EXPECT_THAT(memory, ElementsAre(-9, -1, -2, -3, -4, -5));
  EXPECT_TRUE(holds(get(kw_array_wrap, get(kw_array_data, a), shape, nullptr, 1, KW_COMPLEX128, GetParam()),
                    {1, 2i}));
}

TEST_P(Arrays, HaveViewsAndFiles) {
  const std::int32_t axes[] = {1, 0};
  const std::int64_t four = 4;
  EXPECT_TRUE(holds(get(kw_array_slice, a, -1, 0, 2, -1), {2i, 1, 4, 3}));
  EXPECT_TRUE(holds(get(kw_array_at, a, 1, 0), {1, 3}));
  EXPECT_TRUE(holds(get(kw_array_transpose, a), {1, 3, 2i, 4}));
  EXPECT_TRUE(holds(get(kw_array_permute, a, axes, 2), {1, 3, 2i, 4}));
  EXPECT_TRUE(holds(get(kw_array_diagonal, a), {1, 4}));
  EXPECT_THAT(shape_of(get(kw_array_reshape, a, &four, 1)), ElementsAre(4));
  EXPECT_TRUE(holds(get(kw_array_as_complex, get(kw_array_identity, 2, KW_FLOAT64, GetParam())), {1, 1i}));
  const ScratchFolder folder;
  const std::string path = folder.path() + "/a.npy";
  ok(kw_array_write_npy(a, path.c_str()));
  EXPECT_TRUE(holds(get(kw_array_read_npy, path.c_str(), GetParam()), general));
}

TEST_P(Arrays, DoArithmetic) {
  EXPECT_TRUE(holds(get(kw_add, a, h), {3, 3i, 3. - 1i, 6}));
  EXPECT_TRUE(holds(get(kw_subtract, a, h), {-1, 1i, 3. + 1i, 2}));
  EXPECT_TRUE(holds(get(kw_hadamard_product, a, h), {2, -2, -3i, 8}));
  EXPECT_TRUE(holds(get(kw_divide, a, h), {0.5, 2, 3i, 2}));
  EXPECT_TRUE(holds(get(kw_scale, a, 0, 1), {1i, -2, 3i, 4i}));
  EXPECT_TRUE(holds(get(kw_conjugate, a), {1, -2i, 3, 4}));
  EXPECT_TRUE(holds(get(kw_adjoint, a), {1, 3, -2i, 4}));
  EXPECT_TRUE(holds(times(a, h), {4, 5i, 6. - 4i, 8. + 3i}));
  EXPECT_TRUE(holds(times(a, vector({1, 1i})), {-1, 3. + 4i}));
  EXPECT_TRUE(holds(get(kw_gram, a), {5, 3. + 8i, 3. - 8i, 25}));
  EXPECT_TRUE(holds(get(kw_outer_product, vector({1, 2}), vector({1i, 3})), {-1i, 3, -2i, 6}));
  EXPECT_TRUE(holds(get(kw_kronecker_product, vector({1, 2}), vector({1i, 3})), {1i, 3, 2i, 6}));
  std::vector<double> parts(2);
  ok(kw_inner_product(a, h, parts.data(), &parts[1]));
  EXPECT_THAT(parts, are_near({12, -3}));
  ok(kw_trace(times(a, h), parts.data(), &parts[1]));
  EXPECT_THAT(parts, are_near({12, 3}));
  const kw_array* d = matrix({3, 0, 0, 4i});
  EXPECT_THAT((std::vector{get(kw_norm, d), get(kw_sum_norm, d), get(kw_max_norm, h),
                           get(kw_spectral_norm, h), get(kw_condition_number, d)}),
              are_near({5, 7, 2, 3, 4.0 / 3}));

  ok(kw_matmul_into(a, h, a));
  ok(kw_add_scaled(a, 0, 1, h));
  ok(kw_scale_in_place(a, 2, 0));
  EXPECT_TRUE(holds(a, {8. + 4i, -2. + 10i, 14. - 8i, 16. + 10i}));
}

TEST_P(Arrays, AnswerPredicatesAndTransform) {
  const auto answers = [](const kw_array* m, double tolerance) {
    return std::array{get(kw_is_hermitian, m, tolerance), get(kw_is_diagonal, m, tolerance),
                      get(kw_is_unitary, m, tolerance), get(kw_is_positive_semidefinite, m, tolerance)};
  };
  EXPECT_THAT(answers(h, -1), ElementsAre(1, 0, 0, 1));
  EXPECT_THAT(answers(matrix({0, 1, 1, 0}), -1), ElementsAre(1, 0, 1, 0));
  EXPECT_THAT(answers(matrix({1, 1e-6, 0, 2}), -1), ElementsAre(0, 0, 0, 0));
  EXPECT_THAT(answers(matrix({1, 1e-6, 0, 2}), 1e-3), ElementsAre(1, 1, 0, 1));

  using std::numbers::sqrt2;
  EXPECT_TRUE(holds(get(kw_fft, vector({0, 1, 0, 0}), -1), {1, -1i, -1, 1i}));
  EXPECT_TRUE(holds(get(kw_inverse_fft, a, 0), {2, 2. + 1i, -1, -2. + 1i}));
  EXPECT_TRUE(holds(get(kw_dct, vector({1, 0}), 2, 0), {2, sqrt2}));
  EXPECT_TRUE(holds(get(kw_dct, vector({0, 1}), 3, 0), {sqrt2, -sqrt2}));
  EXPECT_TRUE(holds(get(kw_inverse_dct, vector({2, sqrt2}), 2, 0), {1, 0}));
}

TEST_P(Arrays, AreRebuiltFromTheirFactors) {
  EXPECT_TRUE(holds(get(kw_solve, a, vector({-1, 3. + 4i})), {1, 1i}));
  EXPECT_TRUE(holds(times(a, get(kw_inverse, a)), {1, 0, 0, 1}));
  EXPECT_TRUE(is_refused(kw_inverse(matrix({1, 2, 2, 4}), &x), KW_NUMERICAL, "singular"));
  ok(kw_lu(a, &x, &y, &z));
  EXPECT_TRUE(holds(times(x, times(y, z)), general));
  ok(kw_qr(a, KW_THIN, &x, &y));
  EXPECT_TRUE(holds(times(x, y), general));
  ok(kw_qr(get(kw_array_slice, a, 1, 0, 1, 1), KW_FULL, &x, &y));
  EXPECT_THAT(shape_of(x), ElementsAre(2, 2));
  EXPECT_TRUE(holds(get(kw_gram, get(kw_cholesky, h)), numbers_of(h)));

  ok(kw_eigh(h, &x, &y));
  EXPECT_TRUE(holds(x, {1, 3}));
  EXPECT_TRUE(holds(times(h, y), numbers_of(times(y, diagonal(x)))));
  EXPECT_TRUE(holds(get(kw_eigvalsh, h), {1, 3}));
  ok(kw_eig(a, &x, &y));
  EXPECT_TRUE(holds(times(times(y, diagonal(x)), get(kw_inverse, y)), general));
  const Numbers values = numbers_of(get(kw_eigvals, a));
  EXPECT_LT(std::abs((values.at(0) * values.at(1)) - (4. - 6i)), 1e-12);

  ok(kw_svd(a, KW_THIN, &x, &y, &z));
  EXPECT_TRUE(holds(times(times(x, diagonal(y)), z), general));
  EXPECT_TRUE(holds(get(kw_singular_values, h), {3, 1}));
  EXPECT_EQ(get(kw_svd_jacobi, a, KW_THIN, 0, 100, &x, &y, &z), 1);
  EXPECT_TRUE(holds(times(times(x, diagonal(y)), z), general));

  EXPECT_TRUE(holds(get(kw_expm, matrix({0, 1i, 1i, 0})), {cos(1), 1i * sin(1), 1i * sin(1), cos(1)}));
  EXPECT_TRUE(holds(get(kw_logm, matrix({1, 2, 0, 1})), {0, 2, 0, 0}));
  EXPECT_TRUE(holds(get(kw_sqrtm, matrix({4, 5, 0, 9})), {2, 1, 0, 3}));
}

TEST_P(Arrays, ReportOnEachMatrixOfABatch) {
  const kw_array* batch = array_of({3, 1, 1}, {-2, 0, NAN}, GetParam());
  const auto first = [](const kw_array* results) { return get(kw_array_at, results, 0, 0); };
  std::array<std::int32_t, 3> outcomes = {};
  ok(kw_inverse_batched(batch, &x, outcomes.data(), 3));
  EXPECT_THAT(outcomes, ElementsAre(KW_MATRIX_OK, KW_MATRIX_SINGULAR, KW_MATRIX_NOT_FINITE));
  EXPECT_TRUE(holds(first(x), {-0.5}));
  ok(kw_solve_batched(batch, array_of({3, 1}, {6, 1, 1}, GetParam()), &x, outcomes.data(), 3));
  EXPECT_TRUE(holds(first(x), {-3}));
  ok(kw_eigh_batched(batch, &x, &y, outcomes.data(), 3));
  EXPECT_THAT(outcomes, ElementsAre(KW_MATRIX_OK, KW_MATRIX_OK, KW_MATRIX_NOT_FINITE));
  EXPECT_TRUE(holds(first(x), {-2}));
  ok(kw_svd_batched(batch, KW_THIN, &x, &y, &z, outcomes.data(), 3));
  EXPECT_TRUE(holds(first(y), {2}));
  EXPECT_TRUE(holds(times(first(x), first(z)), {-1}));
}

INSTANTIATE_TEST_SUITE_P(, Arrays, ::testing::Values(KW_CPU, 0), device_name);

}  // namespace
}  // namespace ketwarp::test
