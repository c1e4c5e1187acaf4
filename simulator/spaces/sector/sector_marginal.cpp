#include "simulator/spaces/sector/sector_marginal.hpp"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <vector>

#include "linalg/runtime/bits.hpp"
#include "linalg/runtime/interruption.hpp"

namespace ketwarp::detail {
namespace {

std::vector<u64> outcome_tables(const QubitKinds& kinds, std::span<const int> qubits) {
  std::vector<u64> tables(2 * OutcomeSumsJob::kTableSize);
  for (int k = 0; k < std::ssize(qubits); ++k) {
    if (qubits[k] < 0) continue;
    const StringPair place = kinds.split(bit(qubits[k]));
    for (u64 entry = 0; entry < OutcomeSumsJob::kTableSize; ++entry) {
      const u64 string = entry % 256 << (8 * (entry / 256));
      if ((string & place.row) != 0) tables[entry] |= bit(k);
      if ((string & place.column) != 0) tables[OutcomeSumsJob::kTableSize + entry] |= bit(k);
    }
  }
  return tables;
}

void sum_on_device(const SectorStorage& storage, const Array& vector, const std::vector<u64>& outcomes,
                   std::span<double> probabilities) {
  constexpr u64 kShortestRun = 512;
  DeviceTables tables = storage.tables();
  OutcomeSumsJob runs = {.basis = storage.basis(),
                         .vector = storage.vectors(vector),
                         .tables = tables.upload(outcomes),
                         .outcomes = probabilities.size(),
                         .run_length = std::max(kShortestRun, 8 * probabilities.size())};
  runs.sums = tables.allocate<double>(runs.count() * runs.outcomes);
  storage.kernels().run_elements(runs);
  ColumnSumsJob columns = {.in = runs.sums, .rows = runs.count(), .columns = runs.outcomes};
  while (columns.rows > 1) {
    columns.out = tables.allocate<double>(columns.count());
    storage.kernels().run_elements(columns);
    columns = {.in = columns.out, .rows = columns.count() / columns.columns, .columns = columns.columns};
  }
  storage.kernels().copy(probabilities.data(), columns.in, probabilities.size_bytes());
}

// Each piece has sums of its own, which keeps them short.
void sum_on_host(const SectorStorage& storage, const Array& vector, const std::vector<u64>& outcomes,
                 std::span<double> probabilities) {
  const auto length = static_cast<std::int64_t>(std::max(bit(16), probabilities.size()));
  std::vector<double> later(vector.size() > length ? probabilities.size() : 0);
  storage.synchronize();
  for (std::int64_t first = 0; first < vector.size(); first += length) {
    poll_progress();
    const Array piece = vector.slice(0, first, std::min(first + length, vector.size())).to(Device::cpu());
    SectorVectors held = storage.vectors(piece);
    held.length = piece.size();
    OutcomeSumsJob{.basis = storage.host_basis(),
                   .vector = held,
                   .first = static_cast<u64>(first),
                   .tables = outcomes.data(),
                   .outcomes = probabilities.size(),
                   .run_length = static_cast<u64>(length),
                   .sums = first == 0 ? probabilities.data() : later.data()}(0);
    if (first != 0) std::ranges::transform(probabilities, later, probabilities.begin(), std::plus());
  }
}

}  // namespace

void read_sector_marginal(const SectorStorage& storage, const Array& vector, std::span<const int> qubits,
                          std::span<double> probabilities) {
  const auto sum = std::ssize(qubits) <= kMostQubitsSummedInSector ? sum_on_device : sum_on_host;
  sum(storage, vector, outcome_tables(storage.sector().kinds, qubits), probabilities);
}

}  // namespace ketwarp::detail
