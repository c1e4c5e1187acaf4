#include "simulator/running/state_file.hpp"

#include <cmath>
#include <optional>

#include <fmt/format.h>
#include <ketwarp/error.hpp>
#include <ketwarp/operations.hpp>

#include "circuits/text/characters.hpp"
#include "linalg/atomic_file.hpp"
#include "linalg/npy_pieces.hpp"
#include "simulator/ranks/communicator.hpp"
#include "simulator/spread/shares.hpp"

namespace ketwarp::detail {
namespace {

// Ranks that each hold the whole state must agree on a file's errors too.
void on_every_rank(const Options& options, const std::function<void()>& work) {
  rank_count(options) > 1 ? together(*options.communicator, work) : work();
}

}  // namespace

void check_state_shape(const std::vector<std::int64_t>& shape, int qubits, std::string_view name) {
  if (qubits <= kMaxLoweredQubits && shape == std::vector{std::int64_t{1} << qubits}) return;
  throw Error(ErrorKind::invalid_input,
              fmt::format("{} has shape ({}), but a state of {} is a vector of 2^{} amplitudes", name,
                          fmt::join(shape, ", "), counted(qubits, "qubit"), qubits));
}

void check_state_norm(double length, std::string_view name) {
  constexpr double kTolerance = 1e-6;
  if (std::abs(length - 1) <= kTolerance) return;
  throw Error(ErrorKind::invalid_input,
              fmt::format("{} has norm {:.9g}, but a state has norm 1; divide it by its norm", name, length));
}

void load_state(ResidentState& state, const std::filesystem::path& path) {
  const Options& options = state.site().options;
  on_every_rank(options, [&] {
    Extents shape = read_npy_shape(path);
    // A column, as Qiskit and QuTiP print a ket.
    if (shape.size() == 2 && shape.back() == 1) shape.pop_back();
    check_state_shape(shape, state.qubits(), path.string());
  });
  state.reset();
  try {
    const Array part = state.own_part(true);
    double squares = 0;
    on_every_rank(options, [&] {
      std::int64_t done = 0;
      read_npy_pieces(path, state.own_range().first, part.size(), [&](const Array& piece) {
        squares += std::pow(linalg::norm(piece), 2);
        part.slice(0, done, done + piece.size()).assign(piece);
        done += piece.size();
      });
    });
    sum_over_shares(options, {&squares, 1});
    check_state_norm(std::sqrt(squares), path.string());
  } catch (...) {
    state.reset();
    throw;
  }
}

void save_state(ResidentState& state, const std::filesystem::path& path) {
  const Options& options = state.site().options;
  std::optional<AtomicFile> file;
  on_every_rank(options, [&] {
    if (rank_count(options) > 1 && options.communicator->rank() != 0) return;
    file.emplace(path).write(
        npy_preamble({.dtype = state.site().backend->dtype(), .shape = {std::int64_t{1} << state.qubits()}}));
  });
  state.for_each_host_piece([&](const Array& piece) {
    on_every_rank(options, [&] {
      if (file) file->write(piece.data(), byte_count(piece));
    });
  });
  on_every_rank(options, [&] {
    if (file) file->commit();
  });
}

}  // namespace ketwarp::detail
