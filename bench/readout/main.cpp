// Times marginals and many products of Z, in reads: the time of one Z on the same state.
#include <charconv>
#include <cmath>
#include <cstdio>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <ketwarp/state.hpp>

#include "bench/timing.hpp"

namespace ketwarp::bench {
namespace {

// It keeps the number of ones, so that it suits a sector too.
Circuit hopping(int qubits) {
  Circuit circuit(qubits);
  for (int qubit = 0; qubit < qubits; qubit += 2) circuit.gate("x", {qubit});
  for (int layer = 0; layer < 4; ++layer) {
    for (int qubit = layer % 2; qubit + 1 < qubits; qubit += 2) {
      for (const char* gate : {"rxx", "ryy"}) circuit.gate(gate, {qubit, qubit + 1}, {0.5 + (0.01 * qubit)});
    }
  }
  return circuit;
}

std::vector<PauliSum> products_of_two(int qubits) {
  std::vector<PauliSum> products;
  for (int high = 1; high < qubits; ++high) {
    for (int low = 0; low < high; ++low) products.emplace_back().add(1, fmt::format("Z{} Z{}", low, high));
  }
  return products;
}

// False if a result differs from that of the same observable by itself.
bool time_readout(int qubits, const Options& options) {
  const State state = simulate(hopping(qubits), {}, options);
  const auto timed = [](const std::function<void()>& work) { return median_seconds(5, [] {}, work); };
  const PauliSum z = parse_pauli_sum("Z0");
  const auto read = [&] { return timed([&] { static_cast<void>(state.expectation(z)); }); };
  fmt::print("| {} qubits | time | reads |\n|---|---|---|\n| one Z | {} | 1 |\n", qubits,
             format_time(read()));
  const auto row = [&](const std::string& name, const std::function<void()>& work) {
    const double seconds = timed(work);
    fmt::print("| {} | {} | {:.1f} |\n", name, format_time(seconds), seconds / read());
  };

  const int last = qubits - 1;
  std::vector<double> found;
  const std::vector<std::vector<int>> marginals = {
      {last, 3, qubits / 2, 0, last - 2}, {9, 8, 7, 6, 5, 4, 3, 2, 1, 0}, {last - 1, last}, {0, 1}};
  for (const std::vector<int>& chosen : marginals)
    row(fmt::format("marginal of {}", fmt::join(chosen, " ")), [&] { found = state.probabilities(chosen); });
  const double from_marginal = found[0] - found[1] - found[2] + found[3];

  const std::vector<PauliSum> products = products_of_two(qubits);
  row(fmt::format("{} products of two Z", products.size()), [&] { found = state.expectations(products); });
  constexpr double kTolerance = 1e-12;
  return std::abs(from_marginal - state.expectation(products.front())) < kTolerance &&
         std::abs(found.back() - state.expectation(products.back())) < kTolerance;
}

}  // namespace
}  // namespace ketwarp::bench

int main(int argc, char** argv) {
  using namespace ketwarp;
  const std::vector<std::string_view> words(argv, argv + argc);
  int qubits = 0;
  if (argc >= 3) std::from_chars(words[2].data(), words[2].data() + words[2].size(), qubits);
  Options options{.space = Space::full};
  bool is_understood = qubits >= 10 && (words[1] == "gpu" || words[1] == "cpu");
  for (int k = 3; k < argc; ++k) {
    if (words[k] == "single") options.precision = Precision::complex64;
    if (words[k] == "sector") options.space = Space::sector;
    is_understood = is_understood && (words[k] == "single" || words[k] == "sector");
  }
  if (!is_understood) {
    fmt::print(stderr, "usage: {} gpu|cpu QUBITS [single] [sector], with at least 10 qubits\n", words[0]);
    return 2;
  }
  options.backend = words[1] == "gpu" ? Backend::gpu : Backend::cpu;
  try {
    if (bench::time_readout(qubits, options)) return 0;
    fmt::print(stderr, "a result differs from that of its observable alone\n");
    return 1;
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 3;
  }
}
