// Matrix products by cuBLAS. It is column-major, and so sees a row-major matrix as its transpose: out = a b
// is asked for as out^T = b^T a^T.
#include "linalg/arrays/routines.hpp"
#include "linalg/runtime/cuda/context.hpp"

namespace ketwarp::detail {
namespace {

template <class Scalar, class Real, class Gemm, class BatchedGemm, class Herk>
void multiply(cublasHandle_t handle, const BlasProduct& product, Gemm gemm, BatchedGemm batched_gemm,
              Herk herk) {
  const BlasMatrices& a = product.a;
  const BlasMatrices& b = product.b;
  const BlasMatrices& out = product.out;
  const auto data = [](const BlasMatrices& matrices) { return static_cast<Scalar*>(matrices.data); };
  // In a Gram product just one operand is column-major. Conjugating that one is right if it is b, and
  // gives the conjugate if it is a.
  const cublasOperation_t flip = product.is_gram && is_complex(product.dtype) ? CUBLAS_OP_C : CUBLAS_OP_T;
  const cublasOperation_t on_a = a.order == Order::row_major ? CUBLAS_OP_N : flip;
  const cublasOperation_t on_b = b.order == Order::row_major ? CUBLAS_OP_N : flip;
  const Scalar one{1};
  const Scalar zero{0};
  const char* what = "multiplying matrices";
  if (product.batch > 1) {
    check_cublas(batched_gemm(handle, on_b, on_a, out.columns, out.rows, a.columns, &one, data(b), b.leading,
                              b.batch_stride, data(a), a.leading, a.batch_stride, &zero, data(out),
                              out.leading, out.batch_stride, product.batch),
                 what);
  } else if (product.is_gram) {
    const Real real_one = 1;
    const Real real_zero = 0;
    check_cublas(herk(handle, CUBLAS_FILL_MODE_UPPER, on_b, out.rows, a.columns, &real_one, data(a),
                      a.leading, &real_zero, data(out), out.leading),
                 what);
  } else {
    check_cublas(gemm(handle, on_b, on_a, out.columns, out.rows, a.columns, &one, data(b), b.leading, data(a),
                      a.leading, &zero, data(out), out.leading),
                 what);
  }
}

}  // namespace

void gpu_multiply(int index, const BlasProduct& product) {
  const GpuContext context(index);
  cublasHandle_t handle = context.cublas();
#define KW_CUBLAS(function) KETWARP_SYMBOL(cublas_library(), function)
  switch (product.dtype) {
    case DType::complex128:
      multiply<cuDoubleComplex, double>(handle, product, KW_CUBLAS(cublasZgemm_64),
                                        KW_CUBLAS(cublasZgemmStridedBatched_64), KW_CUBLAS(cublasZherk_64));
      break;
    case DType::complex64:
      multiply<cuComplex, float>(handle, product, KW_CUBLAS(cublasCgemm_64),
                                 KW_CUBLAS(cublasCgemmStridedBatched_64), KW_CUBLAS(cublasCherk_64));
      break;
    case DType::float64:
      multiply<double, double>(handle, product, KW_CUBLAS(cublasDgemm_64),
                               KW_CUBLAS(cublasDgemmStridedBatched_64), KW_CUBLAS(cublasDsyrk_64));
      break;
    case DType::float32:
      multiply<float, float>(handle, product, KW_CUBLAS(cublasSgemm_64),
                             KW_CUBLAS(cublasSgemmStridedBatched_64), KW_CUBLAS(cublasSsyrk_64));
      break;
  }
#undef KW_CUBLAS
  context.synchronize();
}

}  // namespace ketwarp::detail
