// About how long work takes: fixed figures for an H100 and for the cores of a recent server.
// bench/auto_backend.py checks the choices that follow from them.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include <ketwarp/options.hpp>
#include <ketwarp/pauli_sum.hpp>

#include "simulator/lowering/segment.hpp"

namespace ketwarp::detail {

// The unit of gates is a dense matrix on two qubits. This is what one with a single target costs.
inline constexpr double kSimpleGate = 0.2;
// Beyond so many qubits, no device holds the full state.
inline constexpr int kMostOnADevice = 33;

// Work on states of one size, by the kinds that the back ends do at different rates.
struct Work {
  double gates = 0;
  double passes = 0;  // reads and writes of the whole state, beyond those of the gates
  double waits = 0;   // of the host for a GPU
  // Gates on states that each get one core or one multiprocessor: all of them, and those that follow one
  // another.
  double lone_gates = 0;
  double chained_gates = 0;
  // Complex multiply-adds: in matrix products, and in decompositions, which take one core of a CPU.
  double in_products = 0;
  double in_decompositions = 0;

  Work& operator+=(const Work& more);
};
[[nodiscard]] Work operator*(double times, const Work& work);

// Work in a sector, for each of its amplitudes.
struct SectorWork {
  double amplitudes = 0;
  bool is_complex = false;
  double turned = 0;            // by gates
  double moved = 0;             // into tiles and back
  double multiply_adds = 0;     // by integrals
  double collected = 0;         // from those products
  double partners = 0;          // looked up for Pauli terms
  double streamed = 0;          // read or written in order
  double launches = 0;          // in all
  double planning_seconds = 0;  // in all, and only once

  // Keeps its own amplitudes.
  SectorWork& operator+=(const SectorWork& more);
  // For each real.
  [[nodiscard]] double nanoseconds_on_core() const;
};
[[nodiscard]] SectorWork operator*(double times, SectorWork work);

struct Demand {
  int qubits = 0;
  int vectors = 1;
  double gates = 0;  // in one run
  double runs = 1;
  std::string_view purpose = "a gradient";  // of the vectors, if there are several
  std::size_t rows = 1;                     // states in a run, of which only one needs to fit
  Work more = {};                           // in one run; only its gates and passes are done for each row
  std::optional<SectorWork> sector = {};    // of one row and run; if set, in place of `gates` and `more`
};

[[nodiscard]] double gates_in(const Primitive& gate);
[[nodiscard]] double gates_in(const Segment& segment);
// For a product with it, or its expectation.
[[nodiscard]] double gates_in(const PauliSum& observable);

// State::apply, and State::expectation.
[[nodiscard]] Work work_of(const Segment& segment);
[[nodiscard]] Work work_of(const PauliSum& observable);

// `options` names a back end. For a spread state, the times are those of one rank.
[[nodiscard]] double seconds_per_pass(const Options& options, int qubits);
[[nodiscard]] double seconds_per_gate(const Options& options, int qubits);
// Leaves the number of threads out: it must not change the plan, and so the last bits of a result.
[[nodiscard]] double planning_seconds_per_pass(Options options, int qubits);
// Of a whole process, so with the start of CUDA and of its libraries.
[[nodiscard]] double seconds_for(const Options& options, const Demand& demand);

}  // namespace ketwarp::detail
