// Times the linear algebra beside the bare library calls, and the physics that stands on it.
// Run it from the repository's root. docs/performance.md describes the method.
#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdio>
#include <exception>
#include <numeric>
#include <random>
#include <string_view>
#include <vector>

#include <ketwarp/decompositions.hpp>
#include <ketwarp/entanglement.hpp>
#include <ketwarp/lanczos.hpp>
#include <ketwarp/operations.hpp>
#include <ketwarp/transforms.hpp>

#include "bench/circuits/workloads.hpp"
#include "bench/linalg/cuda/bare_calls.hpp"
#include "bench/timing.hpp"

namespace ketwarp::bench {
namespace {

Array random_on_gpu(const std::vector<std::int64_t>& shape) {
  static std::mt19937_64 engine(7);
  const Array array = Array::empty(shape, DType::complex128);
  for (double& part : std::span(static_cast<double*>(array.data()), 2 * array.size())) {
    part = std::uniform_real_distribution(-1.0, 1.0)(engine);
  }
  return array.to(Device::gpu());
}

// The two take turns, since a GPU under sustained load lowers its clock. Says whether their results agree.
bool compare(std::string_view name, int rounds, const std::function<Timed()>& time_bare,
             const std::function<Array()>& ours) {
  std::vector<double> bare_seconds;
  std::vector<double> our_seconds;
  double difference = 0;
  for (int round = 0; round < rounds; ++round) {
    const Timed bare = time_bare();
    bare_seconds.push_back(bare.seconds);
    Array result;
    our_seconds.push_back(median_seconds(kRuns, [&] { result = {}; }, [&] { result = ours(); }));
    difference += linalg::norm(linalg::subtract(result, bare.result)) / linalg::norm(bare.result);
  }
  fmt::print("{:<34}{:>11}{:>11}{:>8.3f}{:>12.1e}\n", name, format_time(median(our_seconds)),
             format_time(median(bare_seconds)), median(our_seconds) / median(bare_seconds), difference);
  return difference < 1e-12;
}

bool compare_with_libraries() {
  fmt::print("{:<34}{:>11}{:>11}{:>8}{:>12}\n", "operation", "ketwarp", "bare", "ratio", "difference");
  const Array a = random_on_gpu({4096, 4096});
  const Array b = random_on_gpu({4096, 4096});
  const Array hermitian = linalg::add(a, linalg::adjoint(a));
  const Array corner = a.slice(0, 0, 2048).slice(1, 0, 2048).copy();
  const Array signal = random_on_gpu({1 << 26});
  constexpr int kRoundsIfShort = 15;
  const std::vector<bool> agree = {
      compare(
          "product, order 4096", kRoundsIfShort, [&] { return bare_product(a, b); },
          [&] { return linalg::matmul(a, b); }),
      compare(
          "eigh, order 4096", 1, [&] { return bare_eigh(hermitian, true); },
          [&] { return linalg::eigh(hermitian).values; }),
      compare(
          "eigvalsh, order 4096", 1, [&] { return bare_eigh(hermitian, false); },
          [&] { return linalg::eigvalsh(hermitian); }),
      compare(
          "SVD, order 2048", 1, [&] { return bare_svd(corner, true); },
          [&] { return linalg::svd(corner).s; }),
      compare(
          "singular values, order 2048", 1, [&] { return bare_svd(corner, false); },
          [&] { return linalg::singular_values(corner); }),
      compare(
          "FFT, 2^26 points", kRoundsIfShort, [&] { return bare_fft(signal); },
          [&] { return linalg::fft(signal); })};
  return std::ranges::count(agree, false) == 0;
}

// The state is made anew each time, so that moving its qubits into place is counted.
void time_entropy(int qubits, int part_size) {
  const Circuit circuit = quantum_volume(qubits);
  std::vector<int> part(part_size);
  std::iota(part.begin(), part.end(), 0);
  State state(qubits, {.backend = Backend::gpu, .compilation = Compilation::never});
  const auto prepare = [&] {
    state.reset();
    state.apply(circuit);
  };
  double entropy = 0;
  const double seconds =
      median_seconds(kRuns, prepare, [&] { entropy = von_neumann_entropy(schmidt_spectrum(state, part)); });
  fmt::print("{:<34}{:>11}   {:.9f} bits\n", fmt::format("entropy of {} qubits in {}", part_size, qubits),
             format_time(seconds), entropy);
}

void time_nitrogen() {
  Eigenstate found{.state = State(0)};
  const auto search = [&] {
    found = std::move(
        lowest_eigenstates(read_pauli_sum("bench/n2.pauli"), {.electrons = 10}, {.backend = Backend::gpu})
            .front());
  };
  const double seconds = median_seconds(kRuns, [] {}, search);
  fmt::print("{:<34}{:>11}   {:.10f} hartree, residual {:.1e}, {} products\n", "N2 ground state, 16 qubits",
             format_time(seconds), found.energy, found.residual, found.products);
}

}  // namespace
}  // namespace ketwarp::bench

int main() {
  using namespace ketwarp;
  try {
    fmt::print("{}, complex128\n", describe(Device::gpu()).name);
    const bool agree = bench::compare_with_libraries();
    bench::time_entropy(24, 12);
    bench::time_entropy(28, 4);
    bench::time_nitrogen();
    return agree ? 0 : 1;
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 3;
  }
}
