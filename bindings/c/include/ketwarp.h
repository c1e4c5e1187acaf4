/* ketwarp's C interface, for C99 and for foreign-function interfaces. These rules hold for every function.
 *
 * Status   All but the first three functions return KW_OK, or else say why not in kw_last_error().
 * Handles  A handle is a 64-bit name in the shape of a pointer, and is never used twice. One that is null,
 *          released or of another kind gives KW_INVALID_HANDLE. No object needs the handles it was made from.
 * Results  They come back through pointers, which must not be null unless the text says so. After a failure,
 *          handles among them are null, and numbers are unspecified.
 * Lists    A list is a pointer and a count, and may be null if the count is 0. Tables are row-major. A
 *          complex number is two doubles, the real part first, and counts once.
 * Text     It is UTF-8, and ends in a zero byte. A function that gives text sets `*length` to its bytes
 *          without that zero, and fills `text` unless `capacity` is 0. Too small a capacity is
 *          KW_INVALID_INPUT.
 * Options  Null, or pairs such as "backend=cpu threads=4". A value with spaces goes in double quotes, and a
 *          list has commas. An unknown name is KW_INVALID_INPUT. Every
 *          function that simulates takes these, of which the first value is the default:
 *            backend=auto|gpu|cpu|reference   precision=double|single   compile=auto|never|always
 *            space=auto|full|sector
 *            device=0 (which GPU)             threads=0 (of the CPU; 0 for all)
 * Threads  Any thread may use any handle. Calls on one object take turns; the elements of arrays are not
 *          locked. Every call returns with its work done.
 * Order    Qubit 0 is the least significant bit of a basis index. Parameters are in order of declaration.
 */
#ifndef KETWARP_H
#define KETWARP_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(modernize-use-using): this is C. */
typedef int32_t kw_status;
typedef struct kw_scope kw_scope;
typedef struct kw_circuit kw_circuit;
typedef struct kw_observable kw_observable;
typedef struct kw_noise kw_noise;
typedef struct kw_state kw_state;
typedef struct kw_objective kw_objective;
typedef struct kw_batch kw_batch;
typedef struct kw_shots kw_shots;
typedef struct kw_array kw_array;
typedef struct kw_result kw_result;
/* NOLINTEND(modernize-use-using) */

/* Later releases may add more. */
enum {
  KW_OK = 0,
  KW_INVALID_HANDLE = 1,
  KW_INVALID_INPUT = 2, /* A malformed file or text, a null pointer, or a wrong size or value. */
  KW_UNSUPPORTED = 3,   /* Valid input that ketwarp cannot run. */
  KW_OUT_OF_MEMORY = 4, /* The device stays usable. */
  KW_NO_DEVICE = 5,     /* The GPU that was asked for, or a library it needs, cannot be used. */
  KW_DEVICE_FAULT = 6,  /* CUDA reported a failure. */
  KW_CANCELLED = 7,
  KW_NUMERICAL = 8, /* The matrix has no such result, or an iteration did not converge. */
  KW_INTERNAL = 9   /* A defect in ketwarp. */
};

/* ---- The library ---- */

/* Such as "1.2.3". */
const char* kw_version(void);
/* Such as 1002003. */
int32_t kw_version_number(void);
/* Why this thread's last failed call failed; empty if none has. The next failure overwrites it. */
const char* kw_last_error(void);

/* A device is KW_CPU, or the number of a GPU from 0. */
enum { KW_CPU = -1 };

/* No GPU from this number on can be used. */
kw_status kw_device_count(int32_t* gpus);
/* Fails with KW_NO_DEVICE, and the reason, if the device cannot be used. */
kw_status kw_device_name(int32_t device, char* text, int64_t capacity, int64_t* length);
/* The bytes that ketwarp's states and arrays hold there, and how many more could be allocated. */
kw_status kw_device_memory(int32_t device, int64_t* in_use, int64_t* available);
/* Hands the memory that is kept for reuse back to the driver. */
kw_status kw_device_trim(int32_t device);

/* Trouble that did not stop a circuit, observable, state, objective, batch, result or run of shots, a line
 * each. */
kw_status kw_warnings(const void* handle, char* text, int64_t capacity, int64_t* length);
/* "gpu", "cpu" or "reference": where a state, objective, batch, result or run of shots is computed. */
kw_status kw_backend(const void* handle, char* text, int64_t capacity, int64_t* length);

/* ---- Lifetimes and cancelling ---- */

/* Takes any handle but a scope. A call that is using the object still finishes, and then frees it. */
kw_status kw_release(const void* handle);

/* Until it is closed, the scope owns every handle that this thread makes, scopes included. */
kw_status kw_scope_open(kw_scope** scope);
/* Releases all that the scope owns. From another thread, it also cancels the call that is running in it. */
kw_status kw_scope_close(kw_scope* scope);
/* Gives any handle but a scope to the scope around its owner or, if there is none, to the caller. */
kw_status kw_scope_move_out(const void* handle);
/* Meant for other threads. The call that is running inside the scope ends with KW_CANCELLED, and so does each
 * later one until the scope is closed, except those that release, close, move out or cancel. A function of
 * linear algebra that has begun runs to its end. */
kw_status kw_scope_cancel(kw_scope* scope);

/* ---- Circuits. A call that fails leaves the circuit as it was. ---- */

kw_status kw_circuit_create(int32_t qubits, kw_circuit** circuit);
/* OpenQASM 2 or 3, ketwarp's JSON or QClojure's. Options: includes=yes|no (whether files may be included). */
kw_status kw_circuit_parse(const char* text, const char* options, kw_circuit** circuit);
kw_status kw_circuit_read(const char* path, const char* options, kw_circuit** circuit);
/* `format` is "json", "qasm2" or "qasm3". */
kw_status kw_circuit_write(const kw_circuit* circuit, const char* format, char* text, int64_t capacity,
                           int64_t* length);
/* Options: width=100 max_operations=1000 max_qubits=64 ascii=no|yes */
kw_status kw_circuit_draw(const kw_circuit* circuit, const char* options, char* text, int64_t capacity,
                          int64_t* length);
/* Once each gate is broken into cx and gates on one qubit. */
kw_status kw_circuit_cx_count(const kw_circuit* circuit, int64_t* count);
kw_status kw_circuit_inverse(const kw_circuit* circuit, kw_circuit** inverse);

kw_status kw_circuit_qubits(const kw_circuit* circuit, int32_t* qubits);
kw_status kw_circuit_parameter_count(const kw_circuit* circuit, int64_t* count);
kw_status kw_circuit_parameter_name(const kw_circuit* circuit, int64_t index, char* text, int64_t capacity,
                                    int64_t* length);

/* Angle k is angles[k], times the parameter named parameters[k] unless that or `parameters` is null. A new
 * name is declared. For formulas, modifiers and conditions, parse a text and append it. */
kw_status kw_circuit_add_gate(kw_circuit* circuit, const char* name, const int32_t* qubits,
                              int64_t qubit_count, const double* angles, const char* const* parameters,
                              int64_t angle_count);
/* exp(-i t P / 2), where P is paulis[k] (I, X, Y or Z) on qubits[k]. t is `angle`, times `parameter` unless
 * that is null. */
kw_status kw_circuit_add_pauli_rotation(kw_circuit* circuit, const char* paulis, const int32_t* qubits,
                                        int64_t qubit_count, double angle, const char* parameter);
/* A unitary matrix of 4^qubit_count complex numbers, on 1 to 6 qubits. qubits[0] is its lowest bit. */
kw_status kw_circuit_add_unitary(kw_circuit* circuit, const int32_t* qubits, int64_t qubit_count,
                                 const double* matrix, int64_t matrix_count);
/* Measures qubits[k] into bit k of the register, which is declared if it is new. */
kw_status kw_circuit_add_measurement(kw_circuit* circuit, const int32_t* qubits, int64_t qubit_count,
                                     const char* register_name);
/* Qubit k of `other` becomes qubits[k], or stays k if there are none. Parameters and registers are matched by
 * name. */
kw_status kw_circuit_append(kw_circuit* circuit, const kw_circuit* other, const int32_t* qubits,
                            int64_t qubit_count);

/* ---- Observables and noise models ---- */

/* With no terms. */
kw_status kw_observable_create(kw_observable** observable);
/* Pauli text such as "0.5 Z0 Z1 - X2", OpenFermion's printed form, a Qiskit list or an FCIDUMP. */
kw_status kw_observable_parse(const char* text, kw_observable** observable);
kw_status kw_observable_read(const char* path, kw_observable** observable);
/* The same, with options for what a text may leave unsaid. See kw_warnings for what was assumed.
 *   first_qubit=auto|left|right       the end of a label such as XZI that is qubit 0
 *   spin_order=interleaved|blocked    the qubits of an FCIDUMP's spin orbitals */
kw_status kw_observable_parse_with(const char* text, const char* options, kw_observable** observable);
kw_status kw_observable_read_with(const char* path, const char* options, kw_observable** observable);
/* The size of the cut, from the text of an edge list. Options: first_vertex=0|1 */
kw_status kw_observable_of_cut(const char* edges, const char* options, kw_observable** observable);
/* `factors` is like "X0 Z3", or empty for a constant. */
kw_status kw_observable_add_term(kw_observable* observable, double coefficient, const char* factors);
/* The highest qubit that it acts on, plus 1. */
kw_status kw_observable_qubits(const kw_observable* observable, int32_t* qubits);

/* JSON, such as {"format": 1, "channels": [{"after": ["cx"], "kind": "depolarizing", "p": 0.02}]}. */
kw_status kw_noise_parse(const char* text, kw_noise** noise);
kw_status kw_noise_read(const char* path, kw_noise** noise);

/* ---- States, which stay on their device ---- */

/* |0...0> */
kw_status kw_state_create(int32_t qubits, const char* options, kw_state** state);
/* The circuit on |0...0>. Final measurements are ignored. */
kw_status kw_state_simulate(const kw_circuit* circuit, const double* parameters, int64_t parameter_count,
                            const char* options, kw_state** state);
kw_status kw_state_qubits(const kw_state* state, int32_t* qubits);

kw_status kw_state_reset(kw_state* state);
/* All 2^qubits complex amplitudes. Their norm must be 1, but for rounding. */
kw_status kw_state_assign(kw_state* state, const double* amplitudes, int64_t count);
/* Wrong input leaves the state as it was. Cancelling does too, or else leaves |0...0>. */
kw_status kw_state_apply(kw_state* state, const kw_circuit* circuit, const double* parameters,
                         int64_t parameter_count);

kw_status kw_state_expectation(const kw_state* state, const kw_observable* observable, double* value);
/* One value for each observable. The terms that have only Z share their reads of the state. */
kw_status kw_state_expectations(const kw_state* state, const kw_observable* const* observables,
                                double* values, int64_t count);
/* The probability of each outcome of these distinct qubits, of which the first is the lowest bit. `count` is
 * 2^qubit_count. */
kw_status kw_state_probabilities(const kw_state* state, const int32_t* qubits, int64_t qubit_count,
                                 double* probabilities, int64_t count);
/* The complex amplitude of each index. */
kw_status kw_state_amplitudes(const kw_state* state, const uint64_t* indices, double* amplitudes,
                              int64_t count);
/* The `count` likeliest basis states, most likely first. `count` is at most 2^qubits. */
kw_status kw_state_likeliest(const kw_state* state, uint64_t* indices, double* probabilities, int64_t count);
/* One basis index a shot. The state is unchanged. */
kw_status kw_state_sample(const kw_state* state, uint64_t seed, uint64_t* indices, int64_t shots);
/* The amplitudes in index order, without a copy. The view keeps the memory alive, and shows the state until
 * that is next changed. */
kw_status kw_state_view(kw_state* state, kw_array** view);

/* Multiplies the state by exp(-i time H). H is the sum of the terms, each times its formula of t, such as
 * "sin(0.8 * t)". A formula may be null, which is 1, and so may `formulas`. Cancelling leaves the state at
 * some time on the way. Options: tolerance= imaginary=no|yes start_time=0 */
kw_status kw_state_evolve(kw_state* state, const kw_observable* const* terms, const char* const* formulas,
                          int64_t term_count, double time, const char* options);
/* Of one and two electrons, in PySCF's conventions. `bra` may be null, which is `ket`.
 * Options: spin_order=interleaved|blocked by_spin=no|yes two_body=yes|no */
kw_status kw_state_density_matrices(const kw_state* bra, const kw_state* ket, const char* options,
                                    kw_array** one, kw_array** two);

/* ---- The commands, each in one call ----
 *
 * An option has the name that the command gives it, with _ for -, and the same default. A flag is =yes or
 * =no. `noise` may be null. Results have the fields of the command's JSON, but for these:
 *
 *   kw_run       outcomes and counts, indices and probabilities, amplitudes (also its option), expectations
 *   kw_qaoa      expected, best, best_bits, optimal, parameters, landscape
 *   kw_exact     energy, energies, residuals, converged
 *   kw_evolve    times from 0, expectations; it takes the option `parameters`
 *   kw_entropy   entropies, renyi, schmidt
 *
 * kw_gradient, kw_sweep and kw_vqe take the options of an objective. kw_vqe also takes `start`, `lower` and
 * `upper` for bounds, and `excitations`. A message for an unknown option lists the known ones.
 */

kw_status kw_run(const kw_circuit* circuit, const double* parameters, int64_t parameter_count,
                 const kw_observable* const* observables, int64_t observable_count, const kw_noise* noise,
                 const char* options, kw_result** result);
kw_status kw_verify(const kw_circuit* circuit, const double* parameters, int64_t parameter_count,
                    const kw_observable* const* observables, int64_t observable_count, const char* options,
                    kw_result** result);
kw_status kw_gradient(const kw_circuit* circuit, const double* parameters, int64_t parameter_count,
                      const kw_observable* observable, const kw_noise* noise, const char* options,
                      kw_result** result);
/* `points`, `data` and `against` are [row][parameter]. With no rows `against`, the data are taken against
 * themselves. */
kw_status kw_sweep(const kw_circuit* circuit, const double* points, int64_t rows,
                   const kw_observable* const* observables, int64_t observable_count, const kw_noise* noise,
                   const char* options, kw_result** result);
kw_status kw_kernel(const kw_circuit* circuit, const double* data, int64_t rows, const double* against,
                    int64_t against_rows, const char* options, kw_result** result);
/* `circuit` is null if the options name an ansatz. `start`, an earlier result, may be null. */
kw_status kw_vqe(const kw_observable* hamiltonian, const kw_circuit* circuit, const kw_noise* noise,
                 const kw_result* start, const kw_state* const* orthogonal_to, int64_t state_count,
                 const char* options, kw_result** result);
/* For the cut of kw_observable_of_cut, give maximize=yes. */
kw_status kw_qaoa(const kw_observable* cost, const char* options, kw_result** result);
kw_status kw_exact(const kw_observable* hamiltonian, const char* options, kw_result** result);
/* The terms are as in kw_state_evolve. A null `circuit` starts from |0...0>. */
kw_status kw_evolve(const kw_circuit* circuit, const kw_observable* const* terms, const char* const* formulas,
                    int64_t term_count, double time, const kw_observable* const* observables,
                    int64_t observable_count, const char* options, kw_result** result);
kw_status kw_entropy(const kw_circuit* circuit, const double* parameters, int64_t parameter_count,
                     const char* options, kw_result** result);
kw_status kw_plan(const kw_circuit* circuit, const kw_observable* const* observables,
                  int64_t observable_count, const char* options, kw_result** result);

/* A field that is one number. True is 1. An unknown name is KW_INVALID_INPUT, whose message lists the fields.
 */
kw_status kw_result_number(const kw_result* result, const char* name, double* value);
/* How many numbers a field has, and all of them. */
kw_status kw_result_count(const kw_result* result, const char* name, int64_t* count);
kw_status kw_result_numbers(const kw_result* result, const char* name, double* values, int64_t count);
/* Any field, with a line for each item of a list. This keeps all digits of a seed or an index. */
kw_status kw_result_text(const kw_result* result, const char* name, char* text, int64_t capacity,
                         int64_t* length);
/* Of kw_vqe or kw_qaoa. At the field "parameters", it makes the state that was found. */
kw_status kw_result_circuit(const kw_result* result, kw_circuit** circuit);
/* A new state: that one, for index 0, or a level of kw_exact. */
kw_status kw_result_state(const kw_result* result, int64_t index, kw_state** state);

/* ---- Expectation values as functions of the parameters. Creating one plans and allocates. ----
 *
 * `noise` may be null. Further options:
 *   gradient=yes|no              no saves a state vector
 *   differentiation=auto|shift   auto is the adjoint method, unless shots sample bits
 *   shots=0 seed=0               with shots, values are sampled means
 *   method=trajectories|density  for noise
 *   evaluations=1000             a guess at the number of calls, which decides how much planning pays
 */

kw_status kw_objective_create(const kw_circuit* circuit, const kw_observable* observable,
                              const kw_noise* noise, const char* options, kw_objective** objective);
/* `standard_error` may be null. It is 0 for an exact value. */
kw_status kw_objective_value(kw_objective* objective, const double* parameters, int64_t parameter_count,
                             double* value, double* standard_error);
/* `gradient` has a number for each parameter. */
kw_status kw_objective_gradient(kw_objective* objective, const double* parameters, int64_t parameter_count,
                                double* value, double* gradient);
/* Later shots are those of a new objective with this seed. */
kw_status kw_objective_reseed(kw_objective* objective, uint64_t seed);

/* Several observables, at many points in a call. `usual_rows` is a guess; a call may have any number. */
kw_status kw_batch_create(const kw_circuit* circuit, const kw_observable* const* observables,
                          int64_t observable_count, int64_t usual_rows, const kw_noise* noise,
                          const char* options, kw_batch** batch);
/* `points` is [row][parameter]. `values` and `standard_errors`, which may be null, are [row][observable]. */
kw_status kw_batch_values(kw_batch* batch, const double* points, int64_t rows, int64_t parameter_count,
                          int64_t observable_count, double* values, double* standard_errors);
/* `jacobians` is [row][observable][parameter]. */
kw_status kw_batch_jacobians(kw_batch* batch, const double* points, int64_t rows, int64_t parameter_count,
                             int64_t observable_count, double* values, double* jacobians);
/* `products`, [row][parameter], gets the gradient of the sum of each row's values times its `weights`. */
kw_status kw_batch_vector_jacobian_products(kw_batch* batch, const double* points, int64_t rows,
                                            int64_t parameter_count, int64_t observable_count,
                                            const double* weights, double* values, double* products);
kw_status kw_batch_reseed(kw_batch* batch, uint64_t seed);

/* ---- Shots of any circuit, dynamic and noisy ones included ---- */

/* `noise` may be null, and so may `initial_state`, a vector of norm 1 in place of |0...0>. Further options:
 *   shots=1024 seed=0   method=trajectories|density   counts=yes|no
 */
kw_status kw_shots_run(const kw_circuit* circuit, const double* parameters, int64_t parameter_count,
                       const kw_observable* const* observables, int64_t observable_count,
                       const kw_noise* noise, const kw_array* initial_state, const char* options,
                       kw_shots** shots);
/* How many different outcomes were seen. */
kw_status kw_shots_outcome_count(const kw_shots* shots, int64_t* count);
/* How often one was seen, and its key: highest bit left, a space between registers, the last register first.
 * Outcomes are in the order of their keys, which all have one length. */
kw_status kw_shots_outcome(const kw_shots* shots, int64_t index, int64_t* times, char* text, int64_t capacity,
                           int64_t* length);
/* The means of the observables. `standard_errors` may be null. */
kw_status kw_shots_expectations(const kw_shots* shots, double* values, double* standard_errors,
                                int64_t observable_count);

/* ---- Arrays ----
 *
 * Views share their elements, which live until the last handle goes. `const` is about the handle, not the
 * elements. Axes count from 0, or from -1 for the last. Strides are in elements, and may be negative.
 */

enum { KW_COMPLEX128 = 0, KW_COMPLEX64 = 1, KW_FLOAT64 = 2, KW_FLOAT32 = 3 };
enum { KW_MAX_RANK = 64 };

kw_status kw_array_zeros(const int64_t* shape, int64_t rank, int32_t dtype, int32_t device, kw_array** array);
kw_status kw_array_identity(int64_t order, int32_t dtype, int32_t device, kw_array** array);
/* A view of the caller's memory, which must stay in place until all its views are released. Null `strides`
 * mean row-major. On a GPU, `data` must be that GPU's memory, and the caller's work on it must be over. */
kw_status kw_array_wrap(void* data, const int64_t* shape, const int64_t* strides, int64_t rank, int32_t dtype,
                        int32_t device, kw_array** array);
/* Always a new row-major array. From complex to real, the imaginary parts are dropped. */
kw_status kw_array_copy(const kw_array* array, int32_t dtype, int32_t device, kw_array** copy);
kw_status kw_array_read_npy(const char* path, int32_t device, kw_array** array);
kw_status kw_array_write_npy(const kw_array* array, const char* path);

kw_status kw_array_rank(const kw_array* array, int64_t* rank);
/* Each fills `rank` numbers, and needs a capacity of at least that. */
kw_status kw_array_shape(const kw_array* array, int64_t* shape, int64_t capacity);
kw_status kw_array_strides(const kw_array* array, int64_t* strides, int64_t capacity);
kw_status kw_array_dtype(const kw_array* array, int32_t* dtype);
kw_status kw_array_device(const kw_array* array, int32_t* device);
/* The first element, in the memory of its device. */
kw_status kw_array_data(const kw_array* array, void** data);

/* These move the elements of the view in row-major order. `bytes` must be exactly their size. */
kw_status kw_array_copy_to_host(const kw_array* array, void* destination, int64_t bytes);
kw_status kw_array_copy_from_host(const kw_array* array, const void* source, int64_t bytes);
/* `source` has the same shape, any type and any device, and may overlap `array`. */
kw_status kw_array_assign(const kw_array* array, const kw_array* source);

/* The indices `begin` to `end - 1` of an axis, `step` apart. A negative step starts at `end - 1`. */
kw_status kw_array_slice(const kw_array* array, int32_t axis, int64_t begin, int64_t end, int64_t step,
                         kw_array** view);
/* One index of an axis, without that axis. */
kw_status kw_array_at(const kw_array* array, int32_t axis, int64_t index, kw_array** view);
/* Swaps the last two axes. */
kw_status kw_array_transpose(const kw_array* array, kw_array** view);
/* Axis k of the view is axes[k]. */
kw_status kw_array_permute(const kw_array* array, const int32_t* axes, int64_t rank, kw_array** view);
kw_status kw_array_diagonal(const kw_array* array, kw_array** view);
/* Of a row-major array without gaps. */
kw_status kw_array_reshape(const kw_array* array, const int64_t* shape, int64_t rank, kw_array** view);
/* Adjacent pairs of reals as complex numbers, which halves the last axis. */
kw_status kw_array_as_complex(const kw_array* array, kw_array** view);

/* ---- Arithmetic ----
 *
 * Operands are any views on one device. A matrix is the last two axes, and those before are a batch. Results
 * are new arrays, of the narrowest type that holds both operands.
 */

/* Element by element, on equal shapes. */
kw_status kw_add(const kw_array* a, const kw_array* b, kw_array** result);
kw_status kw_subtract(const kw_array* a, const kw_array* b, kw_array** result);
kw_status kw_hadamard_product(const kw_array* a, const kw_array* b, kw_array** result);
kw_status kw_divide(const kw_array* a, const kw_array* b, kw_array** result);
kw_status kw_scale(const kw_array* a, double real, double imaginary, kw_array** result);
kw_status kw_negate(const kw_array* a, kw_array** result);
kw_status kw_conjugate(const kw_array* a, kw_array** result);
/* The conjugate transpose. */
kw_status kw_adjoint(const kw_array* a, kw_array** result);
/* y += (real + i imaginary) x, and y *= real + i imaginary. */
kw_status kw_add_scaled(const kw_array* y, double real, double imaginary, const kw_array* x);
kw_status kw_scale_in_place(const kw_array* y, double real, double imaginary);

/* A vector counts as a row on the left, and as a column on the right. */
kw_status kw_matmul(const kw_array* a, const kw_array* b, kw_array** result);
/* `destination` has the result's shape, type and device, and may overlap the operands. */
kw_status kw_matmul_into(const kw_array* a, const kw_array* b, const kw_array* destination);
/* A A^H */
kw_status kw_gram(const kw_array* a, kw_array** result);
/* The sum of conj(a) b. */
kw_status kw_inner_product(const kw_array* a, const kw_array* b, double* real, double* imaginary);
/* The matrix a[i] conj(b[j]). */
kw_status kw_outer_product(const kw_array* a, const kw_array* b, kw_array** result);
/* The index of `a` is the more significant. */
kw_status kw_kronecker_product(const kw_array* a, const kw_array* b, kw_array** result);
kw_status kw_trace(const kw_array* a, double* real, double* imaginary);

/* Of all elements: the Euclidean norm, and the sum and the largest of the magnitudes. */
kw_status kw_norm(const kw_array* a, double* result);
kw_status kw_sum_norm(const kw_array* a, double* result);
kw_status kw_max_norm(const kw_array* a, double* result);
/* The largest singular value, and that over the smallest. */
kw_status kw_spectral_norm(const kw_array* a, double* result);
kw_status kw_condition_number(const kw_array* a, double* result);

/* `*result` is 1 or 0. A negative tolerance asks for the default, which suits the array's precision. */
kw_status kw_is_hermitian(const kw_array* a, double tolerance, int32_t* result);
kw_status kw_is_diagonal(const kw_array* a, double tolerance, int32_t* result);
kw_status kw_is_unitary(const kw_array* a, double tolerance, int32_t* result);
kw_status kw_is_positive_semidefinite(const kw_array* a, double tolerance, int32_t* result);

/* Along one axis, with the default conventions of NumPy and SciPy. `type` is 2 or 3. */
kw_status kw_fft(const kw_array* a, int32_t axis, kw_array** result);
kw_status kw_inverse_fft(const kw_array* a, int32_t axis, kw_array** result);
kw_status kw_dct(const kw_array* a, int32_t type, int32_t axis, kw_array** result);
kw_status kw_inverse_dct(const kw_array* a, int32_t type, int32_t axis, kw_array** result);

/* ---- Systems, decompositions and functions of one matrix. Results may have any strides. ---- */

/* How many orthonormal vectors a factor holds: as many as the smaller side of the matrix, or all. */
enum { KW_THIN = 0, KW_FULL = 1 };

/* A X = B. A singular matrix is KW_NUMERICAL. */
kw_status kw_solve(const kw_array* a, const kw_array* b, kw_array** x);
kw_status kw_inverse(const kw_array* a, kw_array** result);
/* A = P L U */
kw_status kw_lu(const kw_array* a, kw_array** p, kw_array** l, kw_array** u);
kw_status kw_qr(const kw_array* a, int32_t basis, kw_array** q, kw_array** r);
/* A = L L^H */
kw_status kw_cholesky(const kw_array* a, kw_array** l);
/* Of a Hermitian matrix: real values, ascending, and their vectors as columns. */
kw_status kw_eigh(const kw_array* a, kw_array** values, kw_array** vectors);
kw_status kw_eigvalsh(const kw_array* a, kw_array** values);
/* Of any square matrix: complex values in no particular order, and their right vectors as columns. */
kw_status kw_eig(const kw_array* a, kw_array** values, kw_array** vectors);
kw_status kw_eigvals(const kw_array* a, kw_array** values);
/* A = U diag(s) V^H, with `s` real and descending. */
kw_status kw_svd(const kw_array* a, int32_t basis, kw_array** u, kw_array** s, kw_array** vh);
kw_status kw_singular_values(const kw_array* a, kw_array** s);
/* By Jacobi sweeps, to a relative tolerance (0 for the type's precision). Reaching `max_sweeps` is no error,
 * but leaves `*converged` 0. */
kw_status kw_svd_jacobi(const kw_array* a, int32_t basis, double tolerance, int32_t max_sweeps, kw_array** u,
                        kw_array** s, kw_array** vh, int32_t* converged);
/* The logarithm and the root are the principal ones, and always complex. */
kw_status kw_expm(const kw_array* a, kw_array** result);
kw_status kw_logm(const kw_array* a, kw_array** result);
kw_status kw_sqrtm(const kw_array* a, kw_array** result);

/* These take `count` matrices along the first axis, and give each an outcome. Unless that is KW_MATRIX_OK,
 * the matrix's results are NaN. */
enum { KW_MATRIX_OK = 0, KW_MATRIX_NOT_FINITE = 1, KW_MATRIX_SINGULAR = 2, KW_MATRIX_NOT_CONVERGED = 3 };

kw_status kw_solve_batched(const kw_array* a, const kw_array* b, kw_array** x, int32_t* outcomes,
                           int64_t count);
kw_status kw_inverse_batched(const kw_array* a, kw_array** result, int32_t* outcomes, int64_t count);
kw_status kw_eigh_batched(const kw_array* a, kw_array** values, kw_array** vectors, int32_t* outcomes,
                          int64_t count);
kw_status kw_svd_batched(const kw_array* a, int32_t basis, kw_array** u, kw_array** s, kw_array** vh,
                         int32_t* outcomes, int64_t count);

#ifdef __cplusplus
}
#endif

#endif /* KETWARP_H */
