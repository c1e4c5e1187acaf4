#include "simulator/reductions/pieces.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

namespace ketwarp::detail {
namespace {

using Key = std::vector<u64>;

void write(Key& key, std::span<const HostComplex> entries) {
  for (const HostComplex entry : entries)
    key.insert(key.end(), {std::bit_cast<u64>(entry.real()), std::bit_cast<u64>(entry.imag())});
}

void write(Key& key, const Angle& angle) {
  key.insert(key.end(), {static_cast<u64>(angle.slot), std::bit_cast<u64>(angle.factor)});
}

// All of it but a rotation's angle.
void write(Key& key, const ShotStep& step) {
  if (step.channel) {
    key.insert(key.end(),
               {0, step.qubits, static_cast<u64>(step.targets.first), step.channel->kraus().size()});
    for (const Matrix& kraus : step.channel->kraus()) write(key, kraus.entries);
  } else if (const auto* fixed = std::get_if<FixedGate>(&step.gate)) {
    key.insert(key.end(), {1, fixed->controls.ones, fixed->controls.zeros, fixed->targets.size()});
    key.insert(key.end(), fixed->targets.begin(), fixed->targets.end());
    write(key, fixed->matrix);
  } else {
    const auto& rotation = std::get<PauliRotation>(step.gate);
    key.insert(key.end(), {2, rotation.controls.ones, rotation.controls.zeros, rotation.x, rotation.z});
  }
}

PauliSum within(const Region& region, const PauliSum& observable) {
  PauliSum sum;
  for (const PauliTerm& term : observable.terms()) {
    PauliString string;
    for (int place = 0; place < std::ssize(region.qubits); ++place) {
      if (const char letter = term.string.letter_on(region.qubits[place]); letter != 'I')
        string.set({place, letter});
    }
    sum.add(string, term.coefficient);
  }
  return sum;
}

// An angle that all rows share stays as it was: constants fuse, and a sector knows gates of one angle.
void choose_parameters(Piece& piece) {
  std::vector<std::vector<Angle>> rows(piece.rows.size());
  std::map<int, int> shared_slots;
  std::size_t column = 0;
  for (Primitive& primitive : piece.circuit.segment) {
    auto* rotation = std::get_if<PauliRotation>(&primitive);
    if (rotation == nullptr) continue;
    const Angle first = piece.rows.front()[column];
    const bool is_shared = std::ranges::all_of(piece.rows, [&](const std::vector<Angle>& row) {
      return row[column].slot == first.slot && row[column].factor == first.factor;
    });
    const auto next = static_cast<int>(rows.front().size());
    rotation->angle = is_shared ? first : Angle{next, 1};
    if (is_shared && !first.is_constant())
      rotation->angle.slot = shared_slots.try_emplace(first.slot, next).first->second;
    for (std::size_t row = 0; rotation->angle.slot == next && row < rows.size(); ++row)
      rows[row].push_back(is_shared ? Angle{first.slot, 1} : piece.rows[row][column]);
    ++column;
  }
  piece.circuit.angles = AngleProgram::identity(rows.front().size());
  piece.rows = std::move(rows);
}

}  // namespace

PieceCollector::Added PieceCollector::add(const Region& region, std::span<const PauliSum> observables,
                                          const std::function<std::string()>& name) {
  Key shape = {region.qubits.size(), region.steps.size()};
  Key row;
  std::vector<Angle> angles;
  std::vector<ShotStep> steps;
  for_each_step(circuit_, region, [&](ShotStep step) {
    write(shape, step);
    if (const auto* rotation = std::get_if<PauliRotation>(&step.gate))
      write(row, angles.emplace_back(rotation->angle));
    steps.push_back(std::move(step));
  });
  std::vector<PauliSum> own;
  for (const PauliSum& observable : observables) {
    const std::vector<MaskedTerm> terms = own.emplace_back(within(region, observable)).masks();
    shape.push_back(terms.size());
    for (const auto& [x, z, coefficient] : terms)
      shape.insert(shape.end(), {x, z, std::bit_cast<u64>(coefficient)});
  }
  const auto [number, has_new_shape] = numbers_.try_emplace(std::move(shape), shapes_.size());
  if (has_new_shape)
    shapes_.push_back(
        {{circuit_of(steps, static_cast<int>(region.qubits.size())), std::move(own), {}, name()}});
  Shape& found = shapes_[number->second];
  const auto [place, has_new_row] = found.rows.try_emplace(std::move(row), found.rows.size());
  if (has_new_row) found.piece.rows.push_back(std::move(angles));
  return {{number->second, place->second}, has_new_shape, has_new_row};
}

Pieces PieceCollector::finish(std::vector<std::vector<ValueProduct>> sums) && {
  const auto for_each_place = [&](const auto& visit) {
    for (std::vector<ValueProduct>& sum : sums) {
      for (ValueProduct& product : sum) std::ranges::for_each(product.factors, visit);
    }
  };
  std::vector<std::map<std::size_t, ValuePlace>> used(shapes_.size());
  for_each_place([&](const ValuePlace& place) { used[place.piece].try_emplace(place.row); });
  std::vector<std::size_t> order(shapes_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {},
                           [&](std::size_t shape) { return -shapes_[shape].piece.circuit.qubits; });

  Pieces all = {.angles = circuit_.angles};
  for (const std::size_t shape : order) {
    if (used[shape].empty()) continue;
    Piece& piece = all.pieces.emplace_back(std::move(shapes_[shape].piece));
    std::vector<std::vector<Angle>> rows = std::exchange(piece.rows, {});
    for (auto& [row, place] : used[shape]) {
      place = {all.pieces.size() - 1, piece.rows.size()};
      piece.rows.push_back(std::move(rows[row]));
    }
    choose_parameters(piece);
  }
  for_each_place([&](ValuePlace& place) {
    const ValuePlace& now = used[place.piece].at(place.row);
    place = {now.piece, now.row, place.observable};
  });
  all.sums = std::move(sums);
  return all;
}

}  // namespace ketwarp::detail
