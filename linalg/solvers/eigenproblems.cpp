#include <ketwarp/decompositions.hpp>

#include "linalg/solvers/batch.hpp"

namespace ketwarp::linalg {
namespace {

using detail::WorkingCopy;

BatchedEigensystem hermitian(WorkingCopy work, bool vectors) {
  const Array& a = work.matrices();
  const Array values = detail::new_values(a, a.extent(1));
  if (a.size() > 0) work.report(detail::routines_for(a).eigh(a, values, vectors));
  work.finish_scaled(values);
  if (vectors) work.finish(a);
  return {values, a, work.status()};
}

Eigensystem one_hermitian(const Array& a, bool vectors, std::string_view operation) {
  detail::require_square(a, 2, operation);
  const BatchedEigensystem system = hermitian(detail::finite_copy(a, operation), vectors);
  detail::require_ok(system.status.front(), operation);
  return {system.values.at(0, 0), system.vectors.at(0, 0)};
}

Eigensystem one_general(const Array& a, bool with_vectors, std::string_view operation) {
  detail::require_square(a, 2, operation);
  const WorkingCopy work = detail::finite_copy(a.as(detail::complex_type(a.dtype())), operation);
  const Array& matrix = work.matrices();
  const std::int64_t order = a.extent(0);
  const Array values = Array::empty({1, order}, matrix.dtype(), matrix.device());
  const Array vectors = detail::new_batch(matrix, order, with_vectors ? order : 0);
  if (order > 0) detail::require_ok(detail::routines_for(a).eig(matrix, values, vectors), operation);
  work.finish_scaled(values);
  return {values.at(0, 0), vectors.at(0, 0)};
}

}  // namespace

Eigensystem eigh(const Array& a) { return one_hermitian(a, /*vectors=*/true, "eigh"); }

Array eigvalsh(const Array& a) { return one_hermitian(a, /*vectors=*/false, "eigvalsh").values; }

BatchedEigensystem eigh_batched(const Array& a) {
  detail::require_square(a, 3, "eigh_batched");
  return hermitian(WorkingCopy(a), /*vectors=*/true);
}

Eigensystem eig(const Array& a) { return one_general(a, /*with_vectors=*/true, "eig"); }

Array eigvals(const Array& a) { return one_general(a, /*with_vectors=*/false, "eigvals").values; }

}  // namespace ketwarp::linalg
