// Arithmetic, transforms and decompositions.
#include <algorithm>
#include <optional>

#include <fmt/core.h>

#include <ketwarp/decompositions.hpp>
#include <ketwarp/matrix_functions.hpp>
#include <ketwarp/operations.hpp>
#include <ketwarp/transforms.hpp>

#include "bindings/c/objects.hpp"

using namespace ketwarp;
using namespace ketwarp::c;
using namespace ketwarp::linalg;

namespace {

kw_status unary(Array (*operation)(const Array&), const kw_array* a, kw_array** result) {
  return made(result, [&] { return operation(copy_of(a, "a")); });
}

kw_status binary(Array (*operation)(const Array&, const Array&), const kw_array* a, const kw_array* b,
                 kw_array** result) {
  return made(result, [&] { return operation(copy_of(a, "a"), copy_of(b, "b")); });
}

kw_status measure(double (*operation)(const Array&), const kw_array* a, double* result) {
  return computed(result, "result", [&] { return operation(copy_of(a, "a")); });
}

kw_status predicate(bool (*holds)(const Array&, std::optional<double>), const kw_array* a, double tolerance,
                    int32_t* result) {
  return computed(result, "result", [&] {
    return holds(copy_of(a, "a"), tolerance < 0 ? std::nullopt : std::optional(tolerance));
  });
}

kw_status eigensystem(Eigensystem (*solver)(const Array&), const kw_array* a, kw_array** values,
                      kw_array** vectors) {
  const auto work = [&] {
    const Eigensystem found = solver(copy_of(a, "a"));
    give_arrays({{values, found.values}, {vectors, found.vectors}});
  };
  return guarded(work, values, vectors);
}

void give_complex(std::complex<double> z, double* real, double* imaginary) {
  required(real, "real") = z.real();
  required(imaginary, "imaginary") = z.imag();
}

Basis basis_of(int32_t basis) { return chosen(basis, "basis", {Basis::thin, Basis::full}); }

DctType dct_type(int32_t type) {
  if (type != 2 && type != 3) refuse("type", fmt::format("must be 2 or 3, not {}", type));
  return type == 2 ? DctType::two : DctType::three;
}

static_assert(static_cast<int>(MatrixStatus::ok) == KW_MATRIX_OK &&
              static_cast<int>(MatrixStatus::not_finite) == KW_MATRIX_NOT_FINITE &&
              static_cast<int>(MatrixStatus::singular) == KW_MATRIX_SINGULAR &&
              static_cast<int>(MatrixStatus::not_converged) == KW_MATRIX_NOT_CONVERGED);

// Runs `solver` on the matrices of `a`, and writes their outcomes.
template <class Solver>
auto batched(const kw_array* a, int32_t* outcomes, int64_t count, const Solver& solver) {
  const Array matrices = copy_of(a, "a");
  if (matrices.rank() == 3) require_count(count, "count", matrices.extent(0));
  const auto room = list(outcomes, count, "outcomes");
  auto found = solver(matrices);
  std::ranges::transform(found.status, room.begin(),
                         [](MatrixStatus status) { return static_cast<int32_t>(status); });
  return found;
}

}  // namespace

kw_status kw_add(const kw_array* a, const kw_array* b, kw_array** result) {
  return binary(add, a, b, result);
}

kw_status kw_subtract(const kw_array* a, const kw_array* b, kw_array** result) {
  return binary(subtract, a, b, result);
}

kw_status kw_hadamard_product(const kw_array* a, const kw_array* b, kw_array** result) {
  return binary(hadamard_product, a, b, result);
}

kw_status kw_divide(const kw_array* a, const kw_array* b, kw_array** result) {
  return binary(divide, a, b, result);
}

kw_status kw_matmul(const kw_array* a, const kw_array* b, kw_array** result) {
  return binary(matmul, a, b, result);
}

kw_status kw_outer_product(const kw_array* a, const kw_array* b, kw_array** result) {
  return binary(outer_product, a, b, result);
}

kw_status kw_kronecker_product(const kw_array* a, const kw_array* b, kw_array** result) {
  return binary(kronecker_product, a, b, result);
}

kw_status kw_solve(const kw_array* a, const kw_array* b, kw_array** x) { return binary(solve, a, b, x); }

kw_status kw_negate(const kw_array* a, kw_array** result) { return unary(negate, a, result); }
kw_status kw_conjugate(const kw_array* a, kw_array** result) { return unary(conjugate, a, result); }
kw_status kw_adjoint(const kw_array* a, kw_array** result) { return unary(adjoint, a, result); }
kw_status kw_gram(const kw_array* a, kw_array** result) { return unary(gram, a, result); }
kw_status kw_inverse(const kw_array* a, kw_array** result) { return unary(inverse, a, result); }
kw_status kw_expm(const kw_array* a, kw_array** result) { return unary(expm, a, result); }
kw_status kw_logm(const kw_array* a, kw_array** result) { return unary(logm, a, result); }
kw_status kw_sqrtm(const kw_array* a, kw_array** result) { return unary(sqrtm, a, result); }
kw_status kw_cholesky(const kw_array* a, kw_array** l) { return unary(cholesky, a, l); }
kw_status kw_eigvalsh(const kw_array* a, kw_array** values) { return unary(eigvalsh, a, values); }
kw_status kw_eigvals(const kw_array* a, kw_array** values) { return unary(eigvals, a, values); }
kw_status kw_singular_values(const kw_array* a, kw_array** s) { return unary(singular_values, a, s); }

kw_status kw_norm(const kw_array* a, double* result) { return measure(norm, a, result); }
kw_status kw_sum_norm(const kw_array* a, double* result) { return measure(sum_norm, a, result); }
kw_status kw_max_norm(const kw_array* a, double* result) { return measure(max_norm, a, result); }
kw_status kw_spectral_norm(const kw_array* a, double* result) { return measure(spectral_norm, a, result); }
kw_status kw_condition_number(const kw_array* a, double* result) {
  return measure(condition_number, a, result);
}

kw_status kw_is_hermitian(const kw_array* a, double tolerance, int32_t* result) {
  return predicate(is_hermitian, a, tolerance, result);
}

kw_status kw_is_diagonal(const kw_array* a, double tolerance, int32_t* result) {
  return predicate(is_diagonal, a, tolerance, result);
}

kw_status kw_is_unitary(const kw_array* a, double tolerance, int32_t* result) {
  return predicate(is_unitary, a, tolerance, result);
}

kw_status kw_is_positive_semidefinite(const kw_array* a, double tolerance, int32_t* result) {
  return predicate(is_positive_semidefinite, a, tolerance, result);
}

kw_status kw_scale(const kw_array* a, double real, double imaginary, kw_array** result) {
  return made(result, [&] { return scale(copy_of(a, "a"), {real, imaginary}); });
}

kw_status kw_add_scaled(const kw_array* y, double real, double imaginary, const kw_array* x) {
  return guarded([&] { add_scaled(copy_of(y, "y"), {real, imaginary}, copy_of(x, "x")); });
}

kw_status kw_scale_in_place(const kw_array* y, double real, double imaginary) {
  return guarded([&] { scale_in_place(copy_of(y, "y"), {real, imaginary}); });
}

kw_status kw_matmul_into(const kw_array* a, const kw_array* b, const kw_array* destination) {
  return guarded([&] { matmul(copy_of(a, "a"), copy_of(b, "b"), copy_of(destination, "destination")); });
}

kw_status kw_inner_product(const kw_array* a, const kw_array* b, double* real, double* imaginary) {
  return guarded([&] { give_complex(inner_product(copy_of(a, "a"), copy_of(b, "b")), real, imaginary); });
}

kw_status kw_trace(const kw_array* a, double* real, double* imaginary) {
  return guarded([&] { give_complex(trace(copy_of(a, "a")), real, imaginary); });
}

kw_status kw_fft(const kw_array* a, int32_t axis, kw_array** result) {
  return made(result, [&] { return fft(copy_of(a, "a"), axis); });
}

kw_status kw_inverse_fft(const kw_array* a, int32_t axis, kw_array** result) {
  return made(result, [&] { return inverse_fft(copy_of(a, "a"), axis); });
}

kw_status kw_dct(const kw_array* a, int32_t type, int32_t axis, kw_array** result) {
  return made(result, [&] { return dct(copy_of(a, "a"), dct_type(type), axis); });
}

kw_status kw_inverse_dct(const kw_array* a, int32_t type, int32_t axis, kw_array** result) {
  return made(result, [&] { return inverse_dct(copy_of(a, "a"), dct_type(type), axis); });
}

kw_status kw_eigh(const kw_array* a, kw_array** values, kw_array** vectors) {
  return eigensystem(eigh, a, values, vectors);
}

kw_status kw_eig(const kw_array* a, kw_array** values, kw_array** vectors) {
  return eigensystem(eig, a, values, vectors);
}

kw_status kw_lu(const kw_array* a, kw_array** p, kw_array** l, kw_array** u) {
  const auto work = [&] {
    const Lu found = lu(copy_of(a, "a"));
    give_arrays({{p, found.p}, {l, found.l}, {u, found.u}});
  };
  return guarded(work, p, l, u);
}

kw_status kw_qr(const kw_array* a, int32_t basis, kw_array** q, kw_array** r) {
  const auto work = [&] {
    const Qr found = qr(copy_of(a, "a"), basis_of(basis));
    give_arrays({{q, found.q}, {r, found.r}});
  };
  return guarded(work, q, r);
}

kw_status kw_svd(const kw_array* a, int32_t basis, kw_array** u, kw_array** s, kw_array** vh) {
  const auto work = [&] {
    const Svd found = svd(copy_of(a, "a"), basis_of(basis));
    give_arrays({{u, found.u}, {s, found.s}, {vh, found.vh}});
  };
  return guarded(work, u, s, vh);
}

kw_status kw_svd_jacobi(const kw_array* a, int32_t basis, double tolerance, int32_t max_sweeps, kw_array** u,
                        kw_array** s, kw_array** vh, int32_t* converged) {
  const auto work = [&] {
    int32_t& has_converged = required(converged, "converged");
    const JacobiSvd found = svd_jacobi(
        copy_of(a, "a"), {.tolerance = tolerance, .max_sweeps = max_sweeps, .basis = basis_of(basis)});
    has_converged = found.converged ? 1 : 0;
    give_arrays({{u, found.factors.u}, {s, found.factors.s}, {vh, found.factors.vh}});
  };
  return guarded(work, u, s, vh);
}

kw_status kw_solve_batched(const kw_array* a, const kw_array* b, kw_array** x, int32_t* outcomes,
                           int64_t count) {
  const auto solver = [&](const Array& matrices) { return solve_batched(matrices, copy_of(b, "b")); };
  return made(x, [&] { return batched(a, outcomes, count, solver).x; });
}

kw_status kw_inverse_batched(const kw_array* a, kw_array** result, int32_t* outcomes, int64_t count) {
  return made(result, [&] { return batched(a, outcomes, count, inverse_batched).x; });
}

kw_status kw_eigh_batched(const kw_array* a, kw_array** values, kw_array** vectors, int32_t* outcomes,
                          int64_t count) {
  const auto work = [&] {
    const BatchedEigensystem found = batched(a, outcomes, count, eigh_batched);
    give_arrays({{values, found.values}, {vectors, found.vectors}});
  };
  return guarded(work, values, vectors);
}

kw_status kw_svd_batched(const kw_array* a, int32_t basis, kw_array** u, kw_array** s, kw_array** vh,
                         int32_t* outcomes, int64_t count) {
  const auto solver = [&](const Array& matrices) { return svd_batched(matrices, basis_of(basis)); };
  const auto work = [&] {
    const BatchedSvd found = batched(a, outcomes, count, solver);
    give_arrays({{u, found.u}, {s, found.s}, {vh, found.vh}});
  };
  return guarded(work, u, s, vh);
}
