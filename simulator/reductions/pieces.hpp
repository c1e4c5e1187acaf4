// Expectation values of a wide circuit, as sums of products of those of small ones.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include <ketwarp/pauli_sum.hpp>

#include "simulator/reductions/value_products.hpp"
#include "simulator/reductions/wide_circuit.hpp"

namespace ketwarp::detail {

// Regions of one shape, which run as one batch.
struct Piece {
  LoweredCircuit circuit;  // Its parameters are the angles of a row.
  std::vector<PauliSum> observables;
  std::vector<std::vector<Angle>> rows;  // from the angles of the wide circuit
  std::string name;                      // of one of the regions, such as "the light cone of Z5"
};

struct Pieces {
  AngleProgram angles = {};
  std::vector<Piece> pieces = {};                    // the widest first
  std::vector<std::vector<ValueProduct>> sums = {};  // one for each observable
  std::size_t parts = 0;
  std::size_t cones = 0;
};

// Gives regions of one shape one piece, and equal ones one row.
class PieceCollector {
 public:
  struct Added {
    ValuePlace place;  // of its first observable
    bool has_new_shape = false;
    bool has_new_row = false;
  };

  // It keeps a reference.
  explicit PieceCollector(const WideCircuit& circuit) : circuit_(circuit) {}

  // The observables are on the circuit's qubits. Those outside the region are left out of each term.
  Added add(const Region& region, std::span<const PauliSum> observables,
            const std::function<std::string()>& name);
  // With only the rows that the sums name.
  [[nodiscard]] Pieces finish(std::vector<std::vector<ValueProduct>> sums) &&;

 private:
  using Key = std::vector<u64>;
  struct Shape {
    Piece piece;  // with the angles of its first region, and a column for each rotation
    std::map<Key, std::size_t> rows = {};
  };

  const WideCircuit& circuit_;
  std::map<Key, std::size_t> numbers_;
  std::vector<Shape> shapes_;
};

}  // namespace ketwarp::detail
