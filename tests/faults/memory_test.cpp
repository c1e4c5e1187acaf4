// Each allocation fails in turn. The answer is right or refused, nothing leaks, and the next try succeeds.
#include <cerrno>
#include <new>
#include <optional>

#include <gmock/gmock.h>

#include <ketwarp/ketwarp.hpp>

#include "tests/faults/shortage.hpp"
#include "tests/linalg/on_each_device.hpp"
#include "tests/support/errors.hpp"

using ketwarp::test::Shortage;

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the linker's names.
extern "C" {
void* __real__Znwm(std::size_t bytes);
void* __real_malloc(std::size_t bytes);
int __real_posix_memalign(void** data, std::size_t alignment, std::size_t bytes);

void* __wrap__Znwm(std::size_t bytes) {
  if (Shortage::refuses(Shortage::Of::host)) throw std::bad_alloc();
  return __real__Znwm(bytes);
}
void* __wrap_malloc(std::size_t bytes) {
  return Shortage::refuses(Shortage::Of::host) ? nullptr : __real_malloc(bytes);
}
int __wrap_posix_memalign(void** data, std::size_t alignment, std::size_t bytes) {
  return Shortage::refuses(Shortage::Of::host) ? ENOMEM : __real_posix_memalign(data, alignment, bytes);
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace ketwarp::test {
namespace {

using Numbers = std::vector<double>;

Numbers numbers_of(const Array& array) {
  Numbers numbers(2 * array.size());
  array.as(DType::complex128).copy_to_host(std::as_writable_bytes(std::span(numbers)));
  return numbers;
}

class EachAllocation : public OnEachDevice {
 protected:
  // `prepare` runs before each shortage, and `work` during it and again after it.
  static void expect_right_or_refused(
      const std::function<Numbers()>& work, const std::function<void()>& prepare = [] {}) {
    prepare();
    const auto is_right = ::testing::Pointwise(::testing::DoubleNear(1e-12), work());
    const std::uint64_t held = pool_statistics(device()).bytes_in_use;
    std::int64_t refusals = 0;
    for (const bool lasts : {false, true}) {
      bool has_struck = true;
      for (std::int64_t allowed = 0; has_struck; ++allowed) {
        SCOPED_TRACE(std::to_string(allowed) +
                     (lasts ? " allowed, and no more" : " allowed, and one refused"));
        prepare();
        std::optional<Numbers> answer;
        try {
          const Shortage shortage(device().is_gpu() ? Shortage::Of::gpu : Shortage::Of::host, allowed, lasts);
          answer = work();
          has_struck = shortage.has_struck();
        } catch (const Error& error) {
          ASSERT_EQ(error.kind(), ErrorKind::out_of_memory) << error.what();
          ++refusals;
        } catch (const std::bad_alloc&) {
          ++refusals;
        }
        ASSERT_THAT(answer ? *answer : work(), is_right);
        ASSERT_LE(pool_statistics(device()).bytes_in_use, held);
      }
    }
    EXPECT_GT(refusals, 0);
  }

  const Options options_ = {.backend = device().is_gpu() ? Backend::gpu : Backend::cpu,
                            .threads = 1,
                            .compilation = Compilation::never};
  const Circuit ansatz_ = hardware_efficient(2, 1);
  const Numbers angles_ = random_angles(ansatz_.parameter_names().size(), 1);
  const PauliSum field_ = parse_hamiltonian("Z0 Z1 + 0.7 X0 + 0.3 Y1").sum;
  const PauliSum spin_ = parse_hamiltonian("Z0 + 0.7 X0").sum;
};
KETWARP_ON_EACH_DEVICE(EachAllocation);

TEST_P(EachAllocation, OfARun) {
  expect_right_or_refused([&] { return Numbers{simulate(ansatz_, angles_, options_).expectation(field_)}; });
}

TEST_P(EachAllocation, OfReadingAStateLeavesItWhole) {
  Circuit circuit(11);
  circuit.gate("ry", {0}, {0.4}).gate("h", {10}).gate("cx", {10, 1}).gate("swap", {0, 9});
  std::optional<State> state;
  expect_right_or_refused(
      [&] {
        Numbers numbers = numbers_of(state->view().slice(0, 512, 516));
        numbers.insert(numbers.end(), {state->expectation(field_), state->likeliest(3).back().probability,
                                       static_cast<double>(state->sample(9, 1).back())});
        return numbers;
      },
      [&] { state = simulate(circuit, {}, options_); });
}

TEST_P(EachAllocation, OfABatchOfGradients) {
  const Numbers points = random_angles(2 * angles_.size(), 2);
  expect_right_or_refused([&] {
    Numbers values(4);
    Numbers products(points.size());
    Batch(ansatz_, {field_, field_}, 2, options_)
        .vector_jacobian_products(points, Numbers{1, 2, 3, 4}, values, products);
    return products;
  });
}

TEST_P(EachAllocation, OfSearchesInLockStep) {
  Circuit circuit(1);
  circuit.gate("ry", {0}, {circuit.parameter("t")});
  for (const Optimizer optimizer : {Optimizer::lbfgs, Optimizer::cobyla}) {
    expect_right_or_refused([&] {
      Batch batch(circuit, {spin_}, 2, options_, {.gradient = needs_gradient(optimizer), .evaluations = 2});
      return minimize(batch, {{1}, {2}}, {.optimizer = optimizer, .max_iterations = 1}).start_energies;
    });
  }
}

TEST_P(EachAllocation, OfNoisyShots) {
  const Circuit circuit = read_circuit("examples/teleport.qasm");
  const ShotRequest request = {
      .shots = 4, .observables = {field_}, .noise = read_noise_model("examples/noise.json")};
  expect_right_or_refused([&] {
    const ShotResults results = run_shots(circuit, {}, request, options_);
    return Numbers{results.expectations.at(0).value, static_cast<double>(results.counts.size())};
  });
}

TEST_P(EachAllocation, OfKrylovMethods) {
  expect_right_or_refused([&] {
    Eigenstate lowest = std::move(lowest_eigenstates(spin_, {}, options_).front());
    evolve(lowest.state, spin_, 0.1);
    return Numbers{lowest.energy, lowest.state.expectation(spin_)};
  });
}

TEST_P(EachAllocation, OfLinearAlgebra) {
  Numbers entries = random_angles(25, 4);
  const Array a = Array::wrap(entries.data(), {5, 5}, DType::float64).to(device());
  expect_right_or_refused(
      [&] { return numbers_of(linalg::fft(linalg::matmul(linalg::inverse(a), linalg::svd(a).s))); });
}

TEST(Nlopt, IsSparedMoreParametersThanItCanCount) {
  const CostFunction flat = {.evaluate = [](auto /*point*/, auto /*gradient*/) { return 1.0; }};
  for (const Optimizer optimizer : {Optimizer::cobyla, Optimizer::bobyqa, Optimizer::nelder_mead}) {
    EXPECT_TRUE(fails_with(ErrorKind::unsupported, "at most 16000 parameters", [&] {
      return minimize(flat, Numbers(24000), {.optimizer = optimizer, .max_evaluations = 3});
    }));
  }
}

}  // namespace
}  // namespace ketwarp::test
