#include "simulator/spaces/sector/sector_storage.hpp"

#include <algorithm>
#include <utility>

namespace ketwarp::detail {
namespace {

// Fills `ranks`, to which the result refers.
Strings index_strings(int bits, int ones, std::vector<u64>& ranks) {
  constexpr int kWholeBits = 16;
  constexpr int kMiddleBits = 10;
  const int chunks = bits <= kWholeBits       ? 1
                     : bits <= 2 * kWholeBits ? 2
                                              : (bits + kMiddleBits - 1) / kMiddleBits;
  Strings strings = {bits, ones, binomial(bits, ones), (bits + chunks - 1) / chunks, chunks};
  const u64 size = strings.chunk_mask() + 1;
  ranks.assign(chunks == 1 ? size : strings.table_of(chunks - 1, 0) + size, 0);
  // The k-th one, at position p, adds the strings of k ones below p.
  const auto fill = [&](u64 table, int chunk, const auto& ones_below) {
    for (u64 part = 0; part < size; ++part) {
      int k = ones_below(part);
      for (u64 rest = part; rest != 0; rest &= rest - 1)
        ranks[table + part] +=
            binomial(std::min((chunk * strings.chunk_bits) + std::countr_zero(rest), bits), ++k);
    }
  };
  fill(0, 0, [](u64 /*part*/) { return 0; });
  for (int chunk = 1; chunk + 1 < chunks; ++chunk) {
    for (int below = 0; below <= ones; ++below)
      fill(strings.table_of(chunk, below), chunk, [=](u64 /*part*/) { return below; });
  }
  if (chunks > 1)
    fill(strings.table_of(chunks - 1, 0), chunks - 1, [=](u64 part) { return ones - count_ones(part); });
  strings.ranks = ranks.data();
  strings.binomials = binomial_table().data();
  return strings;
}

}  // namespace

Demand sector_demand(const Sector& sector, bool is_complex) {
  return {.qubits = sector.qubits(),
          .sector = SectorWork{.amplitudes = static_cast<double>(sector.size()), .is_complex = is_complex}};
}

SectorStorage::SectorStorage(Placement placement, const Sector& sector, bool is_complex)
    : placement_(std::move(placement)),
      sector_(sector),
      like_{.length = sector.size(),
            .is_single = placement_.backend->dtype() == DType::complex64,
            .is_complex = is_complex},
      kernels_(placement_.backend->load_sector_kernels()),
      tables_(tables()),
      host_basis_{index_strings(count_ones(sector.kinds.rows), sector.row_ones, row_ranks_),
                  index_strings(count_ones(sector.kinds.columns), sector.column_ones, column_ranks_)},
      basis_(host_basis_) {
  if (!placement_.backend->device().is_gpu()) return;
  basis_.rows.ranks = tables_.upload(row_ranks_);
  basis_.columns.ranks = tables_.upload(column_ranks_);
  basis_.rows.binomials = basis_.columns.binomials = tables_.upload(binomial_table());
}

Demand SectorStorage::demand(int vectors, std::string_view purpose) const {
  Demand some = sector_demand(sector_, is_complex());
  some.vectors = vectors;
  some.purpose = purpose;
  return some;
}

Array SectorStorage::allocate(std::vector<std::int64_t> counts) const {
  counts.push_back(static_cast<std::int64_t>(sector_.size()));
  const DType real = like_.is_single ? DType::float32 : DType::float64;
  return Array::empty(std::move(counts), is_complex() ? placement_.backend->dtype() : real,
                      placement_.backend->device());
}

SectorVectors SectorStorage::vectors(const Array& array) const {
  return vectors(array.rank() == 1 ? amplitudes_of(array)
                                   : members_of(array, 0, static_cast<u32>(array.extent(0))));
}

SectorVectors SectorStorage::vectors(const Amplitudes& states) const {
  SectorVectors some = like_;
  some.data = states.data;
  some.members = states.batch;
  some.stride = states.stride;
  return some;
}

u32 SectorStorage::overlap_parts() const {
  constexpr u64 kShortestPart = 2048;
  constexpr u64 kMostParts = 8192;
  return static_cast<u32>(std::clamp<u64>(sector_.size() / kShortestPart, 1, kMostParts));
}

void SectorStorage::queue_overlaps(const SectorVectors& a, const SectorVectors& b, double* parts,
                                   double* sums) const {
  kernels_->run(OverlapsJob{a, b, overlap_parts(), parts});
  kernels_->run(RowSumsJob{.parts = parts, .rows = a.members, .length = overlap_parts(), .sums = sums});
}

OverlapReader::OverlapReader(SharedStorage storage, u32 most)
    : storage_(std::move(storage)),
      tables_(storage_->tables()),
      parts_(tables_.allocate<double>(u64{most} * storage_->overlap_parts())),
      sums_(tables_.allocate<double>(most)) {}

std::vector<double> OverlapReader::operator()(const SectorVectors& a, SectorVectors b) const {
  b.stride = 0;
  storage_->queue_overlaps(a, b, parts_, sums_);
  return tables_.download(sums_, a.members);
}

}  // namespace ketwarp::detail
