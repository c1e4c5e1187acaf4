#include "bench/circuits/workloads.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>
#include <numeric>
#include <random>
#include <set>

#include <utility>

#include <fmt/format.h>

namespace ketwarp::bench {
namespace {

using Number = std::complex<double>;

class Source {
 public:
  explicit Source(std::uint64_t seed) : engine_(seed) {}

  double angle() { return std::uniform_real_distribution(0.1, 3.0)(engine_); }
  void shuffle(std::vector<int>& items) { std::shuffle(items.begin(), items.end(), engine_); }

  // Gaussian rows made orthonormal, which is Haar-distributed.
  std::vector<Number> two_qubit_unitary() {
    constexpr std::size_t kOrder = 4;
    std::normal_distribution<double> gaussian;
    std::vector<Number> matrix(kOrder * kOrder);
    for (Number& entry : matrix) entry = Number{gaussian(engine_), gaussian(engine_)};
    for (std::size_t row = 0; row < kOrder; ++row) {
      Number* own = &matrix[row * kOrder];
      for (std::size_t other = 0; other <= row; ++other) {
        const Number* basis = &matrix[other * kOrder];
        Number overlap = 0;
        for (std::size_t k = 0; k < kOrder; ++k) overlap += std::conj(basis[k]) * own[k];
        for (std::size_t k = 0; k < kOrder; ++k) {
          own[k] = other == row ? own[k] / std::sqrt(overlap.real()) : own[k] - (overlap * basis[k]);
        }
      }
    }
    return matrix;
  }

  // Pairs three stubs of each vertex at random, until there is no loop and no double edge.
  std::set<std::pair<int, int>> cubic_graph(int vertices) {
    std::set<std::pair<int, int>> edges;
    while (std::ssize(edges) != 3 * vertices / 2) {
      std::vector<int> stubs;
      for (int vertex = 0; vertex < vertices; ++vertex) stubs.insert(stubs.end(), 3, vertex);
      shuffle(stubs);
      edges.clear();
      for (std::size_t i = 1; i < stubs.size(); i += 2) {
        if (stubs[i - 1] != stubs[i]) edges.insert(std::minmax(stubs[i - 1], stubs[i]));
      }
    }
    return edges;
  }

 private:
  std::mt19937_64 engine_;
};

Circuit on_random_pairings(int qubits, std::uint64_t seed,
                           void (*add_block)(Circuit&, Source&, const std::vector<int>&)) {
  Source source(seed);
  Circuit circuit(qubits);
  std::vector<int> pairing(qubits);
  std::iota(pairing.begin(), pairing.end(), 0);
  for (int layer = 0; layer < qubits; ++layer) {
    source.shuffle(pairing);
    for (int i = 1; i < qubits; i += 2) add_block(circuit, source, {pairing[i - 1], pairing[i]});
  }
  return circuit;
}

// The sites of a grid that lie on one colour of a chessboard, and have a neighbour `reach` further on.
std::vector<int> bond_starts(int qubits, int columns, int reach, int colour) {
  std::vector<int> sites;
  for (int site = 0; site + reach < qubits; ++site) {
    const int column = site % columns;
    if (((site / columns) + column + colour) % 2 == 0 && (reach != 1 || column + 1 != columns))
      sites.push_back(site);
  }
  return sites;
}

}  // namespace

Circuit quantum_volume(int qubits, std::uint64_t seed) {
  return on_random_pairings(qubits, seed, [](Circuit& circuit, Source& source, const std::vector<int>& pair) {
    circuit.unitary(pair, source.two_qubit_unitary());
  });
}

Circuit quantum_volume_in_cx(int qubits, std::uint64_t seed) {
  return on_random_pairings(qubits, seed, [](Circuit& circuit, Source& source, const std::vector<int>& pair) {
    for (int round = 0; round < 3; ++round) {
      for (const int qubit : pair)
        circuit.gate("u", {qubit}, {source.angle(), source.angle(), source.angle()});
      circuit.gate("cx", pair);
    }
  });
}

Circuit fourier_transform(int qubits) {
  Circuit circuit(qubits);
  for (int target = qubits - 1; target >= 0; --target) {
    circuit.gate("h", {target});
    for (int distance = 1; distance <= target; ++distance) {
      circuit.gate("cp", {target - distance, target}, {std::ldexp(std::numbers::pi, -distance)});
    }
  }
  for (int low = 0, high = qubits - 1; low < high; ++low, --high) circuit.gate("swap", {low, high});
  return circuit;
}

Graph cubic_graph(int vertices, std::uint64_t seed) {
  Graph graph = {.vertices = vertices};
  for (const auto& [u, v] : Source(seed).cubic_graph(vertices)) graph.edges.push_back({u, v});
  return graph;
}

Circuit qaoa(int qubits, std::uint64_t seed) {
  Source source(seed);
  const auto edges = source.cubic_graph(qubits);
  Circuit circuit(qubits);
  for (int qubit = 0; qubit < qubits; ++qubit) circuit.gate("h", {qubit});
  for (int layer = 0; layer < 4; ++layer) {
    const double gamma = source.angle();
    const double beta = source.angle();
    for (const auto& [u, v] : edges) circuit.gate("rzz", {u, v}, {gamma});
    for (int qubit = 0; qubit < qubits; ++qubit) circuit.gate("rx", {qubit}, {beta});
  }
  return circuit;
}

Circuit toffoli_network(int qubits, std::uint64_t seed) {
  Source source(seed);
  Circuit circuit(qubits);
  std::vector<int> order(qubits);
  std::iota(order.begin(), order.end(), 0);
  for (int layer = 0; layer < 20; ++layer) {
    source.shuffle(order);
    for (int i = 2; i < qubits; i += 3) {
      circuit.gate(layer % 2 == 0 ? "h" : "t", {order[i - 2]});
      circuit.gate("ccx", {order[i - 2], order[i - 1], order[i]});
    }
  }
  return circuit;
}

Circuit heisenberg_grid(int qubits) {
  const int columns = (qubits + 3) / 4;
  Circuit circuit(qubits);
  for (int qubit = 1; qubit < qubits; qubit += 2) circuit.gate("x", {qubit});
  for (int half = 0; half < 12; ++half) {
    for (const int reach : {1, columns}) {
      for (const int site : bond_starts(qubits, columns, reach, half)) {
        for (const char* gate : {"rxx", "ryy", "rzz"}) circuit.gate(gate, {site, site + reach}, {0.2});
      }
    }
  }
  return circuit;
}

Circuit fsim_grid(int qubits, std::uint64_t seed) {
  using std::numbers::pi;
  Source source(seed);
  const int columns = (qubits + 4) / 5;
  Circuit circuit(qubits);
  for (int cycle = 0; cycle < 16; ++cycle) {
    for (int qubit = 0; qubit < qubits; ++qubit)
      circuit.gate("u", {qubit}, {source.angle(), source.angle(), source.angle()});
    const int reach = cycle % 4 < 2 ? 1 : columns;
    for (const int site : bond_starts(qubits, columns, reach, cycle)) {
      for (const char* gate : {"rxx", "ryy"}) circuit.gate(gate, {site, site + reach}, {pi / 2});
      circuit.gate("cp", {site, site + reach}, {-pi / 6});
    }
  }
  return circuit;
}

Circuit dense_start(int qubits) {
  Circuit circuit(qubits);
  for (int qubit = 0; qubit < qubits; ++qubit)
    circuit.gate("u", {qubit}, {1 + (0.03 * qubit), 0.2 * qubit, 0});
  return circuit;
}

Ansatz hardware_efficient(int qubits, const std::vector<int>& cx_per_layer, std::uint64_t seed) {
  Source source(seed);
  Ansatz ansatz{Circuit(qubits), {}};
  for (const int cx_count : cx_per_layer) {
    for (int qubit = 0; qubit < qubits; ++qubit) {
      for (const char* rotation : {"ry", "rz"}) {
        const Expression angle = ansatz.circuit.parameter(fmt::format("t{}", ansatz.parameters.size()));
        ansatz.circuit.gate(rotation, {qubit}, {angle});
        ansatz.parameters.push_back(source.angle());
      }
    }
    for (int i = 0; i < cx_count; ++i) ansatz.circuit.gate("cx", {i % (qubits - 1), (i % (qubits - 1)) + 1});
  }
  return ansatz;
}

PauliSum ising_chain(int qubits) {
  PauliSum hamiltonian;
  for (int qubit = 0; qubit < qubits; ++qubit) {
    hamiltonian.add({.x = std::uint64_t{1} << qubit, .coefficient = 1});
    if (qubit != 0) hamiltonian.add({.z = std::uint64_t{3} << (qubit - 1), .coefficient = 1});
  }
  return hamiltonian;
}

}  // namespace ketwarp::bench
