#include "simulator/rows/trip_writer.hpp"

#include <algorithm>
#include <utility>

#include "linalg/runtime/bits.hpp"

namespace ketwarp::detail {
namespace {

// Smaller states would have fewer cells than a warp has threads.
constexpr int kLeastBitsBesideCell = 5;

// Equal lists are stored once.
template <class Slots>
RowTrip trip_over(std::vector<Slots> list, std::map<std::vector<Slots>, u32>& starts,
                  std::vector<Slots>& all) {
  const auto [found, is_new] = starts.try_emplace(std::move(list), all.size());
  if (is_new) all.insert(all.end(), found->first.begin(), found->first.end());
  return {.first = found->second, .end = static_cast<u32>(found->second + found->first.size())};
}

}  // namespace

TripWriter::TripWriter(RowProgram& program)
    : program_(program),
      slots_(program.qubits, !program.takes_amplitudes),
      cell_bits_(std::clamp(program.qubits - kLeastBitsBesideCell, 1, kMostCellBits)),
      free_from_(program.qubits) {
  program.entry = slots_.slots();
}

void TripWriter::add(Move move) {
  for (const int qubit : positions_in(move.where.x | move.where.z | move.where.mask))
    free_from_[qubit] = moves_.size() + 1;
  moves_.push_back(std::move(move));
}

void TripWriter::turn(int qubit, Factors factors) {
  auto chosen = std::ranges::lower_bound(with_room_, free_from_[qubit]);
  if (chosen == with_room_.end()) {
    chosen = with_room_.insert(chosen, moves_.size());
    add({Move::Kind::turn, {.x = bit(qubit), .mask = bit(qubit)}});
  }
  Move& move = moves_[*chosen];
  move.qubits.push_back(qubit);
  move.steps.push_back(std::move(factors));
  free_from_[qubit] = *chosen + 1;
  if (move.qubits.size() == cell_bits_) with_room_.erase(chosen);
}

void TripWriter::turn(const Sweep& where, Factors factors) {
  add({.kind = Move::Kind::turn, .where = where, .steps = {std::move(factors)}});
}

void TripWriter::exchange(const Sweep& where) { add({Move::Kind::exchange, where}); }
void TripWriter::negate(const Sweep& where) { add({Move::Kind::negate, where}); }

void TripWriter::write_factors(const Factors& factors) {
  program_.factors.insert(program_.factors.end(), factors.begin(), factors.end());
  program_.steps.back().end_factor = program_.factors.size();
}

// Steps in a row on the same pairs become one.
void TripWriter::write_pairs(const Move& move) {
  std::vector<RowPair> pairs = slots_.take_pairs(move.where);
  if (pairs.empty()) return;
  RowTrip trip = trip_over(std::move(pairs), pair_lists_, program_.pairs);
  trip.bits = move.where.x == 0 ? 0 : 1;
  trip.first_step = program_.steps.size();
  std::vector<RowTrip>& trips = program_.trips;
  if (trips.empty() || trips.back().bits != trip.bits || trips.back().first != trip.first) {
    trips.push_back(trip);
    program_.steps.push_back({static_cast<u32>(program_.factors.size())});
  }
  write_factors(move.steps.front());
}

void TripWriter::write_cells(const Move& move) {
  RowTrip& trip =
      program_.trips.emplace_back(trip_over(slots_.take_cells(move.qubits), cell_lists_, program_.cells));
  trip.bits = move.qubits.size();
  trip.first_step = program_.steps.size();
  for (const Factors& factors : move.steps) {
    program_.steps.push_back({static_cast<u32>(program_.factors.size())});
    write_factors(factors);
  }
}

std::vector<Slot> TripWriter::finish() {
  for (const Move& move : moves_) {
    if (move.kind == Move::Kind::exchange) slots_.exchange(move.where);
    if (move.kind == Move::Kind::negate) slots_.negate(move.where);
    if (move.kind == Move::Kind::turn) move.steps.size() == 1 ? write_pairs(move) : write_cells(move);
  }
  return slots_.slots();
}

}  // namespace ketwarp::detail
