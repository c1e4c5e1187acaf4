#include "simulator/spaces/sector/operators/sector_operator.hpp"

#include <algorithm>
#include <utility>

#include "simulator/spaces/sector/operators/integral_links.hpp"

namespace ketwarp::detail {
namespace {

SectorWork work_of_paulis(std::span<const FlippingTerm> terms) {
  const GroupedTerms grouped(terms);
  // Of a group that flips more bits, fewer states have a partner.
  SectorWork work = {.partners = static_cast<double>(terms.size()) / 8, .launches = 1};
  for (const StringGroup& group : grouped.groups) work.partners += group.flips.size() > 2 ? 0.6 : 1;
  return work;
}

}  // namespace

SplitTerms::SplitTerms(const PauliSum& observable, const Sector& sector, bool is_complex)
    : others(terms_in_sector(observable, sector, is_complex)), work(work_of_paulis(others)) {
  if (sector.row_ones == 0 || sector.column_ones == 0) return;
  constexpr double kFreeBytes = 384 << 20;
  constexpr double kShareOfVector = 0.2;
  const IntegralCost cost(sector);
  if (cost.bytes > std::max(kFreeBytes, kShareOfVector * sizeof(double) * static_cast<double>(sector.size())))
    return;
  std::vector<FlippingTerm> rest;
  std::ranges::partition_copy(others, std::back_inserter(two_body), std::back_inserter(rest), is_two_body);
  SectorWork with_integrals = work_of_paulis(rest);
  with_integrals += {.multiply_adds = cost.multiply_adds, .collected = cost.collected, .launches = 8};
  if (with_integrals.nanoseconds_on_core() >= work.nanoseconds_on_core()) {
    two_body.clear();
    return;
  }
  others = std::move(rest);
  work = with_integrals;
}

SectorOperator::SectorOperator(SharedStorage storage, const PauliSum& observable)
    : storage_(std::move(storage)), tables_(storage_->tables()) {
  const SplitTerms split(observable, storage_->sector(), storage_->is_complex());
  if (!split.two_body.empty()) {
    integrals_ =
        load_integrals(SectorIntegrals(split.two_body, storage_->sector()), storage_->host_basis(), tables_);
    integrals_->in = storage_->vectors(Amplitudes());
  }
  const GroupedTerms grouped(split.others);
  paulis_ = {.basis = storage_->basis(),
             .groups = tables_.upload(grouped.groups),
             .group_count = static_cast<u32>(grouped.groups.size()),
             .terms = tables_.upload(grouped.terms),
             .adds = integrals_.has_value()};
}

u64 SectorOperator::scratch_for(u32 members) const {
  if (!integrals_) return 0;
  constexpr u64 kUseful = (u64{512} << 20) / sizeof(double);
  const ScratchNeed need = storage_->kernels().scratch_for(*integrals_);
  return std::min(need.most * members, std::max(need.least, kUseful));
}

void SectorOperator::queue_product(const SectorVectors& in, const SectorVectors& out,
                                   std::span<double> scratch) const {
  if (integrals_) {
    IntegralProductJob job = *integrals_;
    job.in = in;
    job.out = out;
    job.scratch = scratch.data();
    job.scratch_size = scratch.size();
    storage_->kernels().run(job);
    if (paulis_.group_count == 0) return;
  }
  PauliProductJob job = paulis_;
  job.in = in;
  job.out = out;
  storage_->kernels().run(job);
}

}  // namespace ketwarp::detail
