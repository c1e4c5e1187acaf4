#include "simulator/running/resident_state.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <ketwarp/error.hpp>

#include "simulator/running/observable.hpp"
#include "simulator/running/placement.hpp"

namespace ketwarp::detail {
namespace {

// Single precision is converted on the host, a piece at a time. Calls `move(piece of array, buffer, first)`.
template <class Move>
void in_single_pieces(const Array& array, const Move& move) {
  constexpr std::int64_t kPiece = 1 << 20;
  std::vector<std::complex<float>> buffer(std::min(kPiece, array.size()));
  for (std::int64_t first = 0; first < array.size(); first += std::ssize(buffer)) {
    move(array.slice(0, first, first + std::ssize(buffer)), std::span(buffer), first);
  }
}

// A byte at a time: bit by bit, a million shots took longer than drawing them.
void translate_to_basis(const Layout& layout, std::span<u64> indices) {
  constexpr std::size_t kByteValues = 256;
  std::vector<std::array<u64, kByteValues>> tables((layout.qubits + 7) / 8);
  for (int qubit = 0; qubit < layout.qubits; ++qubit) {
    const int place = layout.position[qubit];
    for (std::size_t byte = 0; byte < kByteValues; ++byte)
      tables[place / 8][byte] |= ((byte >> (place % 8)) & 1) << qubit;
  }
  for (u64& index : indices) {
    u64 stored = std::exchange(index, 0);
    for (const auto& table : tables) index |= table[std::exchange(stored, stored >> 8) % kByteValues];
  }
}

}  // namespace

ResidentState::ResidentState(Site site, int qubits)
    : site_(std::move(site)),
      qubits_(qubits),
      layout_(Layout::natural(stored_qubits(qubits))),
      array_(Array::empty({1, std::int64_t{1} << layout_.qubits}, site_.backend->dtype(),
                          site_.backend->device())) {}

Amplitudes ResidentState::memory() const {
  return {
      .data = array_.data(), .qubits = layout_.qubits, .stride = static_cast<u64>(array_.strides().front())};
}

Amplitudes ResidentState::contents() {
  if (holds_ == Holds::zero_unwritten) {
    site_.backend->set_zero(memory());
    site_.backend->synchronize();
    holds_ = Holds::zero;
  }
  return memory();
}

void ResidentState::reset() {
  holds_ = Holds::zero_unwritten;
  layout_ = Layout::natural(layout_.qubits);
}

void ResidentState::assign(std::span<const std::complex<double>> amplitudes) {
  reset();
  const Array array = view();
  if (array.dtype() == DType::complex128) return array.copy_from_host(std::as_bytes(amplitudes));
  in_single_pieces(array, [&](const Array& piece, std::span<std::complex<float>> buffer, std::size_t first) {
    std::ranges::transform(amplitudes.subspan(first, buffer.size()), buffer.begin(),
                           [](std::complex<double> z) { return std::complex<float>(z); });
    piece.copy_from_host(std::as_bytes(buffer));
  });
}

void ResidentState::copy_to(std::span<std::complex<double>> amplitudes) {
  const Array array = stored(Layout::natural(layout_.qubits), false).slice(0, 0, std::ssize(amplitudes));
  if (array.dtype() == DType::complex128) return array.copy_to_host(std::as_writable_bytes(amplitudes));
  in_single_pieces(array, [&](const Array& piece, std::span<std::complex<float>> buffer, std::size_t first) {
    piece.copy_to_host(std::as_writable_bytes(buffer));
    std::ranges::copy(buffer, amplitudes.subspan(first).begin());
  });
}

Array ResidentState::view() {
  return stored(Layout::natural(layout_.qubits), true).slice(0, 0, std::int64_t{1} << qubits_);
}

Array ResidentState::stored(const Layout& layout, bool for_writing) {
  static_cast<void>(contents());
  reorder(layout);
  if (for_writing) holds_ = Holds::anything;
  return array_.at(0, 0);
}

void ResidentState::reorder(const Layout& layout) {
  if (holds_ != Holds::anything) layout_ = layout;
  if (layout_ == layout) return;
  // A few passes that only move data: compiling gains nothing, and cancelling would lose the state.
  Site plain = site_;
  plain.options.compilation = Compilation::never;
  plain.options.progress = nullptr;
  const LoweredCircuit nothing;
  PlanRequest request = request_for(plain, nothing, qubits_, 1);
  request.entry = layout_;
  request.exit = layout;
  Runner runner(plain, plan_segment(nothing.segment, request), nothing);
  run(runner);
}

std::vector<std::string> ResidentState::apply(const LoweredCircuit& circuit,
                                              std::span<const double> parameters) {
  // Wrong parameters should not have to wait for the planner.
  std::vector<double> angles(circuit.angles.size());
  AngleProgram(circuit.angles).evaluate(parameters, angles);

  PlanRequest request = request_for(site_, circuit, qubits_, 1);
  request.entry = layout_;
  request.only_from_zero = holds_ != Holds::anything;
  Runner runner(site_, plan_segment(circuit.segment, request), circuit);
  apply(runner, parameters);
  return runner.warnings();
}

void ResidentState::apply(Runner& runner, std::span<const double> parameters) {
  if (runner.resets_qubits() && holds_ == Holds::anything) {
    throw Error(ErrorKind::unsupported, "a circuit with a reset can only be applied to |0...0>");
  }
  runner.set_parameters(parameters);
  reorder(runner.plan().entry);
  runner.count_run(false);
  run(runner);
}

void ResidentState::run(Runner& runner) {
  const bool from_zero = holds_ != Holds::anything;
  reset();  // what remains if the run is cut short
  runner.run_forward(memory(), from_zero);
  runner.site().backend->synchronize();
  layout_ = runner.plan().exit;
  holds_ = Holds::anything;
}

std::vector<std::complex<double>> ResidentState::amplitudes(std::span<const u64> indices) {
  std::vector<u64> stored(indices.size());
  std::ranges::transform(indices, stored.begin(), [this](u64 index) { return layout_.to_stored(index); });
  std::vector<std::complex<double>> amplitudes;
  amplitudes.reserve(stored.size());
  for (const Complex<double> z : site_.backend->gather(contents(), stored))
    amplitudes.emplace_back(z.re, z.im);
  return amplitudes;
}

// Padding only adds basis states of probability 0 and a higher index, which come last.
std::vector<RankedState> ResidentState::likeliest(std::size_t count) {
  if (count == 0) return {};
  std::vector<RankedState> states = site_.backend->likeliest(contents(), layout_, count);
  std::ranges::sort(states, &RankedState::comes_before);
  states.resize(count);
  return states;
}

std::vector<u64> ResidentState::sample(std::size_t shots, u64 seed) {
  std::vector<u64> indices = site_.backend->sample(contents(), shots, seed);
  translate_to_basis(layout_, indices);
  return indices;
}

double ResidentState::expectation(const PauliSum& observable) {
  const auto loaded = site_.backend->load(place_observable(observable, layout_), layout_.qubits, 1);
  loaded->measure(contents(), false);
  site_.backend->synchronize();
  return loaded->values().front();
}

}  // namespace ketwarp::detail
