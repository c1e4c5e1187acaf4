#include "simulator/states/resident_state.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <ketwarp/communicator.hpp>
#include <ketwarp/error.hpp>

#include "linalg/runtime/thread_limit.hpp"
#include "simulator/spaces/marginals.hpp"

namespace ketwarp::detail {
namespace {

constexpr std::int64_t kLongestPiece = 1 << 20;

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

ResidentState::ResidentState(SharedSpace space)
    : space_(std::move(space)), layout_(space_->natural_layout()), vector_(space_->allocate({})) {}

Amplitudes ResidentState::contents() {
  if (holds_ == Holds::zero_unwritten) {
    space_->backend().set_zero(amplitudes_of(vector_));
    space_->backend().synchronize();
    holds_ = Holds::zero;
  }
  return amplitudes_of(vector_);
}

void ResidentState::reset() {
  holds_ = Holds::zero_unwritten;
  layout_ = Layout::natural(layout_.qubits);
}

void ResidentState::assign(std::span<const std::complex<double>> amplitudes) {
  reset();
  const Array part = own_part(true);
  amplitudes = amplitudes.subspan(own_range().first, part.size());
  if (amplitudes.empty()) return;
  if (part.dtype() == DType::complex128) return part.copy_from_host(std::as_bytes(amplitudes));
  // Single precision is converted on the host.
  std::vector<std::complex<float>> buffer(std::min(kLongestPiece, part.size()));
  for (std::int64_t first = 0; first < part.size(); first += std::ssize(buffer)) {
    std::ranges::transform(amplitudes.subspan(first, buffer.size()), buffer.begin(),
                           [](std::complex<double> z) { return std::complex<float>(z); });
    part.slice(0, first, first + std::ssize(buffer)).copy_from_host(std::as_bytes(std::span(buffer)));
  }
}

void ResidentState::copy_to(std::span<std::complex<double>> amplitudes) {
  if (vector_.dtype() == DType::complex128 && !is_spread(options()))
    return own_part(false).copy_to_host(std::as_writable_bytes(amplitudes));
  const ThreadLimit limit(options().threads);
  for_each_host_piece([&](const Array& piece) {
    piece.as(DType::complex128).copy_to_host(std::as_writable_bytes(amplitudes.first(piece.size())));
    amplitudes = amplitudes.subspan(piece.size());
  });
}

Array ResidentState::view() {
  require_whole_state(options(), "a view of the amplitudes");
  return own_part(true);
}

Array ResidentState::own_part(bool for_writing) {
  return stored(Layout::natural(layout_.qubits), for_writing).slice(0, 0, own_range().count);
}

void ResidentState::for_each_host_piece(const std::function<void(const Array&)>& visit) {
  const Array part = own_part(false);
  const Share share = share_of(options());
  const std::int64_t each = range_of({share.rank_bits, 0}, qubits()).count;
  const Array piece = Array::empty({std::min(kLongestPiece, each)}, part.dtype());
  const std::span bytes(static_cast<std::byte*>(piece.data()), piece.size() * size_of(piece.dtype()));
  for (std::int64_t first = 0; first < std::int64_t{1} << qubits(); first += piece.size()) {
    const auto owner = static_cast<int>(first / each);
    if (std::cmp_equal(owner, share.rank))
      part.slice(0, first % each, (first % each) + piece.size()).copy_to_host(bytes);
    if (share.rank_bits != 0) options().communicator->broadcast(bytes, owner);
    visit(piece);
  }
}

Array ResidentState::stored(const Layout& layout, bool for_writing) {
  static_cast<void>(contents());
  reorder(layout);
  if (for_writing) holds_ = Holds::anything;
  return vector_;
}

void ResidentState::reorder(const Layout& layout) {
  if (holds_ != Holds::anything) layout_ = layout;
  if (layout_ == layout) return;
  run(*space_->load_circuit({}, {.entry = layout_, .exit = layout, .only_moves_data = true}));
}

std::vector<std::string> ResidentState::apply(const LoweredCircuit& circuit,
                                              std::span<const double> parameters) {
  // Wrong parameters should not have to wait for the planner.
  std::vector<double> angles(circuit.angles.size());
  AngleProgram(circuit.angles).evaluate(parameters, angles);

  const auto runner =
      space_->load_circuit(circuit, {.from_zero = holds_ != Holds::anything, .entry = layout_});
  apply(*runner, parameters);
  return runner->warnings();
}

void ResidentState::apply(CircuitRunner& runner, std::span<const double> parameters) {
  if (runner.resets_qubits() && holds_ == Holds::anything) {
    throw Error(ErrorKind::unsupported, "a circuit with a reset can only be applied to |0...0>");
  }
  runner.set_parameters(parameters, 0);
  reorder(runner.entry());
  run(runner);
}

void ResidentState::run(CircuitRunner& runner) {
  const bool from_zero = holds_ != Holds::anything;
  if (!runner.is_all_or_nothing()) reset();  // what remains if the run is cut short
  runner.run(amplitudes_of(vector_), from_zero);
  runner.placement().backend->synchronize();
  layout_ = runner.exit();
  holds_ = Holds::anything;
}

std::vector<std::complex<double>> ResidentState::amplitudes(std::span<const u64> indices) {
  std::vector<u64> stored(indices.size());
  std::ranges::transform(indices, stored.begin(), [this](u64 index) { return layout_.to_stored(index); });
  std::vector<std::complex<double>> amplitudes;
  amplitudes.reserve(stored.size());
  for (const Complex<double> z : space_->backend().gather(contents(), stored))
    amplitudes.emplace_back(z.re, z.im);
  return amplitudes;
}

// Padding only adds basis states of probability 0 and a higher index, which come last.
std::vector<RankedState> ResidentState::likeliest(std::size_t count) {
  if (count == 0) return {};
  std::vector<RankedState> states = space_->backend().likeliest(contents(), layout_, count);
  std::ranges::sort(states, &RankedState::comes_before);
  states.resize(count);
  return states;
}

std::vector<u64> ResidentState::sample(std::size_t shots, u64 seed) {
  std::vector<u64> indices = space_->backend().sample(contents(), shots, seed);
  translate_to_basis(layout_, indices);
  return indices;
}

void ResidentState::read_marginal(std::span<const int> qubits, std::span<double> probabilities) {
  read_marginals(space_->placement(), contents(), layout_, qubits, probabilities);
}

}  // namespace ketwarp::detail
