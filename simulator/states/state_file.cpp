#include "simulator/states/state_file.hpp"

#include <array>
#include <cmath>
#include <optional>

#include <fmt/format.h>
#include <ketwarp/communicator.hpp>
#include <ketwarp/error.hpp>
#include <ketwarp/operations.hpp>

#include "circuits/text/characters.hpp"
#include "linalg/arrays/element.hpp"
#include "linalg/arrays/npy_pieces.hpp"
#include "linalg/runtime/atomic_file.hpp"
#include "linalg/runtime/thread_limit.hpp"
#include "simulator/ranks/shares.hpp"

namespace ketwarp::detail {
namespace {

// Ranks that each hold the whole state must agree on a file's errors too.
void on_every_rank(const Options& options, const std::function<void()>& work) {
  rank_count(options) > 1 ? together(*options.communicator, work) : work();
}

// Of an array in double precision.
bool has_only_floats(const Array& array) {
  const Array host = (array.is_contiguous() ? array : array.copy()).to(Device::cpu());
  const std::int64_t reals = host.size() * (is_complex(host.dtype()) ? 2 : 1);
  const void* const data = host.data();
  for (std::int64_t i = 0; i < reals; ++i) {
    if (const auto real = element::read<double>(data, i); static_cast<float>(real) != real) return false;
  }
  return true;
}

}  // namespace

void check_state_shape(const std::vector<std::int64_t>& shape, int qubits, std::string_view name) {
  if (qubits <= kMaxFullQubits && shape == std::vector{std::int64_t{1} << qubits}) return;
  throw Error(ErrorKind::invalid_input,
              fmt::format("{} has shape ({}), but a state of {} is a vector of 2^{} amplitudes", name,
                          fmt::join(shape, ", "), counted(qubits, "qubit"), qubits));
}

void StateNorm::add(const Array& piece) {
  squares_ += std::pow(linalg::norm(piece), 2);
  if (is_single_precision(piece.dtype())) return;
  // By its values, since a state of single precision often arrives widened to double.
  for_each_piece(piece, [&](const Array& part) {
    is_single_precision_ = is_single_precision_ && has_only_floats(part);
  });
}

void StateNorm::sum_over_shares(const Options& options) {
  std::array<double, 2> sums = {squares_, is_single_precision_ ? 0.0 : 1.0};
  detail::sum_over_shares(options, sums);
  squares_ = sums[0];
  is_single_precision_ = sums[1] == 0;
}

double StateNorm::correction(std::string_view name) const {
  // In single precision the norm drifts by up to 0.4% in a million gates, and a circuit may have 20 million.
  const double most = is_single_precision_ ? 0.08 : 1e-6;
  const double negligible = is_single_precision_ ? 1e-6 : 1e-12;
  const double length = std::sqrt(squares_);
  if (std::abs(length - 1) <= negligible) return 1;
  if (std::abs(length - 1) <= most) return 1 / length;
  throw Error(ErrorKind::invalid_input,
              fmt::format("{} has norm {:.9g}, but a state has norm 1; divide it by its norm", name, length));
}

Array checked_state(const Array& vector, int qubits, std::string_view name) {
  check_state_shape(vector.shape(), qubits, name);
  StateNorm norm;
  norm.add(vector);
  const double factor = norm.correction(name);
  return factor == 1
             ? vector
             : linalg::scale(vector.as(is_complex(vector.dtype()) ? DType::complex128 : DType::float64),
                             factor);
}

void load_state(ResidentState& state, const std::filesystem::path& path) {
  const Options& options = state.options();
  const ThreadLimit limit(options.threads);
  on_every_rank(options, [&] {
    Extents shape = read_npy_shape(path);
    // A column, as Qiskit and QuTiP print a ket.
    if (shape.size() == 2 && shape.back() == 1) shape.pop_back();
    check_state_shape(shape, state.qubits(), path.string());
  });
  state.reset();
  try {
    const Array part = state.own_part(true);
    StateNorm norm;
    on_every_rank(options, [&] {
      std::int64_t done = 0;
      read_npy_pieces(path, state.own_range().first, part.size(), [&](const Array& piece) {
        norm.add(piece);
        part.slice(0, done, done + piece.size()).assign(piece);
        done += piece.size();
      });
    });
    norm.sum_over_shares(options);
    if (const double factor = norm.correction(path.string()); factor != 1)
      linalg::scale_in_place(part, factor);
  } catch (...) {
    state.reset();
    throw;
  }
}

void save_state(ResidentState& state, const std::filesystem::path& path) {
  const Options& options = state.options();
  std::optional<AtomicFile> file;
  on_every_rank(options, [&] {
    if (rank_count(options) > 1 && options.communicator->rank() != 0) return;
    require_replaceable(path, kNpyFile);
    file.emplace(path).write(
        npy_preamble({.dtype = dtype_of(options), .shape = {std::int64_t{1} << state.qubits()}}));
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
