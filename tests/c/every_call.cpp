#include "tests/c/every_call.hpp"

#include <array>
#include <cstring>
#include <fstream>
#include <thread>
#include <utility>

#include "tests/c/calls.hpp"
#include "tests/support/scratch_folder.hpp"

namespace ketwarp::test {
namespace {

constexpr std::size_t kMostArguments = 10;
constexpr std::size_t kKinds = 10;

template <class T>
constexpr std::size_t kind_of() {
  constexpr std::array<bool, kKinds> kIs = {std::is_same_v<T, kw_scope>,      std::is_same_v<T, kw_circuit>,
                                            std::is_same_v<T, kw_observable>, std::is_same_v<T, kw_noise>,
                                            std::is_same_v<T, kw_state>,      std::is_same_v<T, kw_objective>,
                                            std::is_same_v<T, kw_batch>,      std::is_same_v<T, kw_shots>,
                                            std::is_same_v<T, kw_array>,      std::is_same_v<T, kw_result>};
  std::size_t kind = 0;
  while (kind < kKinds && !kIs[kind]) ++kind;
  return kind;
}

template <class T>
using Pointee = std::remove_const_t<std::remove_pointer_t<T>>;

template <class T>
struct Lenient {
  T value;
};

template <class Parameter, class Given>
Argument argument(Given given) {
  Argument result;
  const Parameter value = given;
  std::memcpy(&result.word, static_cast<const void*>(&value), sizeof(Parameter));
  if constexpr (std::is_same_v<Parameter, std::int32_t>) {
    result.role = Role::int32;
  } else if constexpr (std::is_same_v<Parameter, std::int64_t>) {
    result.role = Role::int64;
  } else if constexpr (!std::is_pointer_v<Parameter>) {
    result.role = Role::other;
  } else if constexpr (kind_of<Pointee<Parameter>>() < kKinds) {
    result.role = Role::handle;
    result.kind = kind_of<Pointee<Parameter>>();
  } else if constexpr (kind_of<Pointee<Pointee<Parameter>>>() < kKinds) {
    result.role = std::is_const_v<std::remove_pointer_t<Parameter>> ? Role::handle_list : Role::new_handle;
    result.kind = kind_of<Pointee<Pointee<Parameter>>>();
  } else {
    result.role = kind_of<Pointee<Given>>() < kKinds ? Role::any_handle : Role::pointer;
  }
  return result;
}

template <class Parameter, class Given>
Argument argument(Lenient<Given> given) {
  Argument result = argument<Parameter>(given.value);
  result.is_lenient = true;
  return result;
}

template <class Parameter>
Parameter from_word(Word word) {
  Parameter value = {};
  std::memcpy(static_cast<void*>(&value), &word, sizeof(Parameter));
  return value;
}

template <class... Parameters, std::size_t... kPlaces>
kw_status invoke(kw_status (*function)(Parameters...), const Word* words,
                 std::index_sequence<kPlaces...> /*places*/) {
  return function(from_word<Parameters>(words[kPlaces])...);
}

template <class... Parameters, class... Given>
Call call(const char* name, kw_status (*function)(Parameters...), Given... given) {
  static_assert(sizeof...(Parameters) <= kMostArguments);
  return {name, {argument<Parameters>(given)...}, [function](const Word* words) {
            return invoke(function, words, std::index_sequence_for<Parameters...>());
          }};
}

#define CALL(function, ...) call(#function, function, __VA_ARGS__)

// It belongs to another thread, so cancelling or closing it does not concern this one.
kw_scope* foreign_scope() {
  kw_scope* scope = nullptr;
  std::thread([&] { scope = get(kw_scope_open); }).join();
  return scope;
}

}  // namespace

struct World::Values {
  ScratchFolder folder;
  const char* noise_text =
      R"({"format": 1, "channels": [{"after": ["cx"], "kind": "depolarizing", "p": 0.1}]})";
  std::string circuit_path = folder.write("circuit.qasm", kRotation);
  std::string observable_path = folder.write("observable.txt", "Z0");
  std::string noise_path = folder.write("noise.json", noise_text);
  std::string array_path = folder.path() + "/array.npy";

  Lenient<const char*> options = {kOneThread};
  std::array<double, 8> bell = {0.6, 0, 0, 0, 0, 0, 0.8, 0};
  std::array<double, 8> identity = {1, 0, 0, 0, 0, 0, 1, 0};
  std::array<double, 2> angles = {0.3, 0.4};
  std::array<const char*, 1> names = {"t"};
  std::array<std::int32_t, 2> pair = {1, 0};
  std::array<std::int64_t, 2> square = {2, 2};
  std::array<std::int64_t, 2> strides = {1, 2};
  std::array<std::uint64_t, 2> basis = {0, 3};

  kw_scope* scope = foreign_scope();
  kw_scope* scope_to_close = foreign_scope();
  kw_circuit* circuit = circuit_of(kRotation);
  kw_circuit* draft = circuit_of(kRotation);
  kw_circuit* to_release = circuit_of(kRotation);
  kw_observable* observable = get(kw_observable_parse, "Z0 + X0 X1");
  kw_noise* noise = get(kw_noise_parse, noise_text);
  kw_state* state = get(kw_state_create, 2, kOneThread);
  kw_objective* objective = get(kw_objective_create, circuit, observable, nullptr, kOneThread);
  kw_batch* batch = get(kw_batch_create, circuit, &observable, 1, 2, nullptr, kOneThread);
  kw_shots* shots =
      get(kw_shots_run, circuit, angles.data(), 1, &observable, 1, nullptr, nullptr, kOneThread);
  kw_observable* cost = get(kw_observable_parse, "Z0");
  const char* briefly = "backend=cpu threads=1 seed=1 max_iterations=1";
  kw_result* result = get(kw_vqe, observable, circuit, nullptr, nullptr, nullptr, 0, briefly);
  kw_array* matrix = array_of({2, 2}, {2, 1, 1, 2});
  kw_array* matrices = array_of({1, 2, 2}, {2, 1, 1, 2});
  kw_array* scratch = array_of({2, 2}, {0, 0, 0, 0});
  kw_array* ket = array_of({4}, {1, 0, 0, 0});
  kw_array* reals = get(kw_array_identity, 2, KW_FLOAT64, KW_CPU);

  const std::int32_t first_qubit = 0;

  // For results.
  std::array<char, 1024> text = {};
  std::array<double, 8> first = {};
  std::array<double, 8> second = {};
  std::array<std::uint64_t, 2> indices = {};
  std::array<std::int64_t, 2> wide = {};
  std::int64_t length = 0;
  std::int32_t narrow = 0;
  void* address = nullptr;
  kw_scope* new_scope = nullptr;
  kw_circuit* new_circuit = nullptr;
  kw_observable* new_observable = nullptr;
  kw_noise* new_noise = nullptr;
  kw_state* new_state = nullptr;
  kw_objective* new_objective = nullptr;
  kw_batch* new_batch = nullptr;
  kw_shots* new_shots = nullptr;
  kw_result* new_result = nullptr;
  kw_array* x = nullptr;
  kw_array* y = nullptr;
  kw_array* z = nullptr;

  std::vector<Call> library_calls() {
    return {
        CALL(kw_device_count, &narrow),
        CALL(kw_device_name, KW_CPU, text.data(), 1024, &length),
        CALL(kw_device_memory, KW_CPU, wide.data(), &length),
        CALL(kw_device_trim, KW_CPU),
        CALL(kw_warnings, circuit, text.data(), 1024, &length),
        CALL(kw_backend, state, text.data(), 1024, &length),
        CALL(kw_release, to_release),
        CALL(kw_scope_open, &new_scope),
        CALL(kw_scope_close, scope_to_close),
        CALL(kw_scope_move_out, noise),
        CALL(kw_scope_cancel, scope),
    };
  }

  std::vector<Call> circuit_calls() {
    return {
        CALL(kw_circuit_create, 2, &new_circuit),
        CALL(kw_circuit_parse, kRotation, Lenient{"includes=no"}, &new_circuit),
        CALL(kw_circuit_read, circuit_path.c_str(), Lenient{"includes=no"}, &new_circuit),
        CALL(kw_circuit_write, circuit, "qasm3", text.data(), 1024, &length),
        CALL(kw_circuit_draw, circuit, Lenient{"width=40"}, text.data(), 1024, &length),
        CALL(kw_circuit_cx_count, circuit, &length),
        CALL(kw_observable_of_cut, "0 1", Lenient{"first_vertex=0"}, &new_observable),
        CALL(kw_circuit_inverse, circuit, &new_circuit),
        CALL(kw_circuit_qubits, circuit, &narrow),
        CALL(kw_circuit_parameter_count, circuit, &length),
        CALL(kw_circuit_parameter_name, circuit, 0, text.data(), 1024, &length),
        CALL(kw_circuit_add_gate, draft, "crx", pair.data(), 2, angles.data(), Lenient{names.data()}, 1),
        CALL(kw_circuit_add_pauli_rotation, draft, "XY", pair.data(), 2, 0.5, Lenient{"s"}),
        CALL(kw_circuit_add_unitary, draft, pair.data(), 1, identity.data(), 4),
        CALL(kw_circuit_add_measurement, draft, pair.data(), 2, "c"),
        CALL(kw_circuit_append, draft, circuit, pair.data(), 2),
        CALL(kw_observable_create, &new_observable),
        CALL(kw_observable_parse, "Z0", &new_observable),
        CALL(kw_observable_read, observable_path.c_str(), &new_observable),
        CALL(kw_observable_parse_with, "Z0", Lenient{"first_qubit=left"}, &new_observable),
        CALL(kw_observable_read_with, observable_path.c_str(), Lenient{"spin_order=blocked"},
             &new_observable),
        CALL(kw_observable_add_term, observable, 0.5, "Y0 Y1"),
        CALL(kw_observable_qubits, observable, &narrow),
        CALL(kw_noise_parse, noise_text, &new_noise),
        CALL(kw_noise_read, noise_path.c_str(), &new_noise),
    };
  }

  std::vector<Call> simulation_calls() {
    const double* at = angles.data();
    return {
        CALL(kw_state_create, 2, options, &new_state),
        CALL(kw_state_simulate, circuit, at, 1, options, &new_state),
        CALL(kw_state_qubits, state, &narrow),
        CALL(kw_state_reset, state),
        CALL(kw_state_assign, state, bell.data(), 4),
        CALL(kw_state_apply, state, circuit, at, 1),
        CALL(kw_state_expectation, state, observable, first.data()),
        CALL(kw_state_expectations, state, &observable, first.data(), 1),
        CALL(kw_state_probabilities, state, &first_qubit, 1, first.data(), 2),
        CALL(kw_state_amplitudes, state, basis.data(), first.data(), 2),
        CALL(kw_state_likeliest, state, indices.data(), first.data(), 2),
        CALL(kw_state_sample, state, 7U, indices.data(), 2),
        CALL(kw_state_view, state, &x),
        CALL(kw_objective_create, circuit, observable, Lenient{noise}, options, &new_objective),
        CALL(kw_objective_value, objective, at, 1, first.data(), Lenient{second.data()}),
        CALL(kw_objective_gradient, objective, at, 1, first.data(), second.data()),
        CALL(kw_objective_reseed, objective, 7U),
        CALL(kw_batch_create, circuit, &observable, 1, 2, Lenient{noise}, options, &new_batch),
        CALL(kw_batch_values, batch, at, 2, 1, 1, first.data(), Lenient{second.data()}),
        CALL(kw_batch_jacobians, batch, at, 2, 1, 1, first.data(), second.data()),
        CALL(kw_batch_vector_jacobian_products, batch, at, 2, 1, 1, at, first.data(), second.data()),
        CALL(kw_batch_reseed, batch, 7U),
        CALL(kw_shots_run, circuit, at, 1, &observable, 1, Lenient{noise}, Lenient{ket}, options, &new_shots),
        CALL(kw_shots_outcome_count, shots, &length),
        CALL(kw_shots_outcome, shots, 0, wide.data(), text.data(), 1024, &length),
        CALL(kw_shots_expectations, shots, first.data(), Lenient{second.data()}, 1),
    };
  }

  std::vector<Call> command_calls() {
    const double* at = angles.data();
    const Lenient formulas = {names.data()};
    return {
        CALL(kw_state_evolve, state, &cost, formulas, 1, 1e-3, Lenient{"tolerance=1e-3"}),
        CALL(kw_state_density_matrices, Lenient{state}, state, Lenient{"spin_order=blocked"}, &x, &y),
        CALL(kw_run, circuit, at, 1, &observable, 1, Lenient{noise}, options, &new_result),
        CALL(kw_verify, circuit, at, 1, &cost, 1, options, &new_result),
        CALL(kw_gradient, circuit, at, 1, cost, Lenient<kw_noise*>{nullptr}, options, &new_result),
        CALL(kw_sweep, circuit, at, 2, &cost, 1, Lenient<kw_noise*>{nullptr}, options, &new_result),
        CALL(kw_kernel, circuit, at, 2, at, 1, options, &new_result),
        CALL(kw_vqe, cost, Lenient{circuit}, Lenient<kw_noise*>{nullptr}, Lenient{result}, &state, 1,
             Lenient{briefly}, &new_result),
        CALL(kw_qaoa, cost, Lenient{briefly}, &new_result),
        CALL(kw_exact, cost, options, &new_result),
        CALL(kw_evolve, Lenient<kw_circuit*>{nullptr}, &cost, Lenient<const char* const*>{nullptr}, 1, 0.1,
             &cost, 1, options, &new_result),
        CALL(kw_entropy, circuit, at, 1, options, &new_result),
        CALL(kw_plan, circuit, &cost, 1, options, &new_result),
        CALL(kw_result_number, result, "energy", first.data()),
        CALL(kw_result_count, result, "parameters", &length),
        CALL(kw_result_numbers, result, "parameters", first.data(), 1),
        CALL(kw_result_text, result, "stop_reason", text.data(), 1024, &length),
        CALL(kw_result_circuit, result, &new_circuit),
        CALL(kw_result_state, result, 0, &new_state),
    };
  }

  std::vector<Call> array_calls() {
    return {
        CALL(kw_array_zeros, square.data(), 2, KW_FLOAT32, KW_CPU, &x),
        CALL(kw_array_identity, 2, KW_COMPLEX64, KW_CPU, &x),
        CALL(kw_array_wrap, identity.data(), square.data(), Lenient{strides.data()}, 2, KW_COMPLEX128, KW_CPU,
             &x),
        CALL(kw_array_copy, matrix, KW_FLOAT64, KW_CPU, &x),
        CALL(kw_array_write_npy, matrix, array_path.c_str()),
        CALL(kw_array_read_npy, array_path.c_str(), KW_CPU, &x),
        CALL(kw_array_rank, matrix, &length),
        CALL(kw_array_shape, matrix, wide.data(), 2),
        CALL(kw_array_strides, matrix, wide.data(), 2),
        CALL(kw_array_dtype, matrix, &narrow),
        CALL(kw_array_device, matrix, &narrow),
        CALL(kw_array_data, matrix, &address),
        CALL(kw_array_copy_to_host, matrix, first.data(), 64),
        CALL(kw_array_copy_from_host, scratch, identity.data(), 64),
        CALL(kw_array_assign, scratch, matrix),
        CALL(kw_array_slice, matrix, 0, 0, 2, Lenient{-1}, &x),
        CALL(kw_array_at, matrix, 0, 1, &x),
        CALL(kw_array_transpose, matrix, &x),
        CALL(kw_array_permute, matrix, pair.data(), 2, &x),
        CALL(kw_array_diagonal, matrix, &x),
        CALL(kw_array_reshape, ket, square.data(), 2, &x),
        CALL(kw_array_as_complex, reals, &x),
    };
  }

  std::vector<Call> linear_algebra_calls() {
    return {
        CALL(kw_add, matrix, matrix, &x),
        CALL(kw_subtract, matrix, matrix, &x),
        CALL(kw_hadamard_product, matrix, matrix, &x),
        CALL(kw_divide, matrix, matrix, &x),
        CALL(kw_matmul, matrix, matrix, &x),
        CALL(kw_kronecker_product, matrix, matrix, &x),
        CALL(kw_solve, matrix, matrix, &x),
        CALL(kw_outer_product, ket, ket, &x),
        CALL(kw_negate, matrix, &x),
        CALL(kw_conjugate, matrix, &x),
        CALL(kw_adjoint, matrix, &x),
        CALL(kw_gram, matrix, &x),
        CALL(kw_inverse, matrix, &x),
        CALL(kw_cholesky, matrix, &x),
        CALL(kw_eigvalsh, matrix, &x),
        CALL(kw_eigvals, matrix, &x),
        CALL(kw_singular_values, matrix, &x),
        CALL(kw_expm, matrix, &x),
        CALL(kw_logm, matrix, &x),
        CALL(kw_sqrtm, matrix, &x),
        CALL(kw_norm, matrix, first.data()),
        CALL(kw_sum_norm, matrix, first.data()),
        CALL(kw_max_norm, matrix, first.data()),
        CALL(kw_spectral_norm, matrix, first.data()),
        CALL(kw_condition_number, matrix, first.data()),
        CALL(kw_is_hermitian, matrix, -1.0, &narrow),
        CALL(kw_is_diagonal, matrix, -1.0, &narrow),
        CALL(kw_is_unitary, matrix, -1.0, &narrow),
        CALL(kw_is_positive_semidefinite, matrix, -1.0, &narrow),
        CALL(kw_scale, matrix, 1.0, 2.0, &x),
        CALL(kw_add_scaled, scratch, 1.0, 2.0, matrix),
        CALL(kw_scale_in_place, scratch, 1.0, 2.0),
        CALL(kw_matmul_into, matrix, matrix, scratch),
        CALL(kw_inner_product, ket, ket, first.data(), second.data()),
        CALL(kw_trace, matrix, first.data(), second.data()),
        CALL(kw_fft, ket, 0, &x),
        CALL(kw_inverse_fft, ket, 0, &x),
        CALL(kw_dct, ket, 2, 0, &x),
        CALL(kw_inverse_dct, ket, 3, 0, &x),
        CALL(kw_lu, matrix, &x, &y, &z),
        CALL(kw_qr, matrix, KW_THIN, &x, &y),
        CALL(kw_eigh, matrix, &x, &y),
        CALL(kw_eig, matrix, &x, &y),
        CALL(kw_svd, matrix, KW_FULL, &x, &y, &z),
        CALL(kw_svd_jacobi, matrix, KW_THIN, 0.0, Lenient{10}, &x, &y, &z, &narrow),
        CALL(kw_solve_batched, matrices, matrices, &x, &narrow, 1),
        CALL(kw_inverse_batched, matrices, &x, &narrow, 1),
        CALL(kw_eigh_batched, matrices, &x, &y, &narrow, 1),
        CALL(kw_svd_batched, matrices, KW_THIN, &x, &y, &z, &narrow, 1),
    };
  }
};

World::World() : values_(std::make_unique<Values>()) {
  Values& v = *values_;
  of_each_kind = {v.scope,     v.circuit, v.observable, v.noise,  v.state,
                  v.objective, v.batch,   v.shots,      v.matrix, v.result};
  for (const auto& more : {v.library_calls(), v.circuit_calls(), v.simulation_calls(), v.command_calls(),
                           v.array_calls(), v.linear_algebra_calls()})
    calls.insert(calls.end(), more.begin(), more.end());
}

// What the test's scope does not own, or may no longer.
World::~World() {
  kw_scope_close(values_->scope);
  kw_scope_close(values_->scope_to_close);
  kw_release(values_->noise);
}

kw_status Call::with(std::size_t place, Word word) const {
  std::array<Word, kMostArguments> words = {};
  for (std::size_t k = 0; k < arguments.size(); ++k) words[k] = k == place ? word : arguments[k].word;
  return function(words.data());
}

// Any kw_ name before a bracket, but in a comment on its own line.
std::set<std::string> declared_functions() {
  std::set<std::string> names;
  std::ifstream header("bindings/c/include/ketwarp.h");
  for (std::string line; std::getline(header, line);) {
    const std::size_t bracket = line.find('(');
    const std::size_t start = line.rfind("kw_", bracket);
    if (bracket != std::string::npos && start != std::string::npos && !line.starts_with(" *"))
      names.insert(line.substr(start, bracket - start));
  }
  return names;
}

}  // namespace ketwarp::test
