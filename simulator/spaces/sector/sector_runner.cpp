#include "simulator/spaces/sector/sector_runner.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "circuits/model/gates/matrix.hpp"
#include "simulator/placement/watch.hpp"

namespace ketwarp::detail {
namespace {

using Axis = std::array<double, 3>;

double angle_of(const AxisTurn& turn, std::span<const double> angles) {
  return turn.angle.factor * (turn.angle.is_constant() ? 1 : angles[turn.angle.slot]);
}

PairTurn product_of(std::span<const AxisTurn> turns, std::span<const double> angles) {
  HostComplex a = 1;
  HostComplex b = 0;
  for (const AxisTurn& turn : turns) {
    const HostComplex half = unit_complex(angle_of(turn, angles) / 2);
    const HostComplex own_a(half.real(), -half.imag() * turn.axis[2]);
    const HostComplex own_b = half.imag() * HostComplex(turn.axis[1], -turn.axis[0]);
    const HostComplex next_a = (own_a * a) - (std::conj(own_b) * b);
    b = (own_b * a) + (std::conj(own_a) * b);
    a = next_a;
  }
  return {{a.real(), a.imag()}, {b.real(), b.imag()}};
}

double dot(const Axis& a, const Axis& b) { return (a[0] * b[0]) + (a[1] * b[1]) + (a[2] * b[2]); }

// Rodrigues' formula.
Axis rotated(const Axis& vector, const Axis& axis, double angle) {
  const double cosine = std::cos(angle);
  Axis turned;
  for (int i = 0; i < 3; ++i) {
    const double across =
        (axis[(i + 1) % 3] * vector[(i + 2) % 3]) - (axis[(i + 2) % 3] * vector[(i + 1) % 3]);
    turned[i] =
        (cosine * vector[i]) + (std::sin(angle) * across) + ((1 - cosine) * dot(axis, vector) * axis[i]);
  }
  return turned;
}

}  // namespace

SectorPlan plan_in_sector(ConservingCircuit circuit, const Sector& sector, const SectorTileShape& shape,
                          bool with_global_phase) {
  const QubitKinds& kinds = sector.kinds;
  SectorPlan plan = {.gates = std::move(circuit.gates), .start = kinds.split(circuit.start)};
  const std::complex<double> phase = kinds.is_negated(circuit.start) ? -circuit.phase : circuit.phase;
  if (std::abs(phase - 1.0) > kGateRounding)
    plan.gates.insert(plan.gates.begin(), constant_phase(0, 0, phase));
  if (!with_global_phase)
    std::erase_if(plan.gates, [](const SectorGate& gate) { return gate.is_global_phase(); });
  std::vector<StringGate> masks;
  for (SectorGate& gate : plan.gates) {
    if (kinds.is_negated(gate.flips)) gate.negate();
    gate.signs ^= kinds.crossed_by(gate.flips);
    gate.settle_signs();
    masks.push_back(
        {kinds.split(gate.flips), kinds.split(gate.mask), kinds.split(gate.value), kinds.split(gate.signs)});
  }
  const SectorBasis sizes = {{count_ones(kinds.rows), sector.row_ones, sector.rows()},
                             {count_ones(kinds.columns), sector.column_ones, sector.columns()}};
  plan.program = plan_tiles(masks, sizes, shape);
  return plan;
}

double SectorRunner::bytes_for_member(const SectorPlan& plan, bool backward) {
  constexpr u64 kMostWorkers = 4096;
  u64 partial_sums = 0;
  for (const SectorPass& pass : plan.program.passes)
    partial_sums =
        std::max(partial_sums, std::min(pass.tiles, kMostWorkers) * pass.gates * overlaps_of_gate(true));
  return static_cast<double>((2 * sizeof(PairTurn) * plan.gates.size()) +
                             (backward ? sizeof(double) * partial_sums : 0));
}

SectorRunner::SectorRunner(SharedStorage storage, SectorPlan plan, const LoweredCircuit& circuit,
                           u32 capacity, bool backward)
    : CircuitRunner(storage->placement(), circuit, capacity),
      storage_(std::move(storage)),
      cost_{plan.program.passes.size(), plan.program.bytes()},
      start_(storage_->host_basis().holds(plan.start) ? storage_->host_basis().index_of(plan.start) : 0),
      angle_programs_(capacity, circuit.angles),
      angles_(capacity * circuit.angles.size()),
      turns_(capacity * plan.program.order.size()),
      tables_(storage_->tables()),
      job_{.basis = storage_->basis(),
           .classes = tables_.upload(plan.program.classes),
           .gates = tables_.upload(plan.program.gates),
           .ranges = tables_.upload(plan.program.ranges),
           .pairs = tables_.upload(plan.program.pairs),
           .strings = tables_.upload(plan.program.strings),
           .all_gates = static_cast<u32>(plan.program.order.size()),
           .psi = storage_->vectors(Amplitudes())},
      device_turns_(tables_.allocate<PairTurn>(turns_.size())) {
  job_.turns = device_turns_;
  for (const u32 gate : plan.program.order) gate_turns_.push_back(std::move(plan.gates[gate].turns));
  for (const SectorPass& pass : plan.program.passes) {
    TilePassJob job = job_;
    job.pass = pass;
    const u32 workers = storage_->kernels().prepare(job);
    job.is_backward = true;
    passes_.push_back({pass, workers, backward ? storage_->kernels().prepare(job) : 0});
  }
  if (backward) prepare_sums(capacity);
  // About a twentieth of a second.
  const double amplitudes = placement().backend->device().is_gpu() ? 0x1p31 : 0x1p23;
  passes_between_reports_ = static_cast<std::size_t>(
      std::ceil(amplitudes / capacity / static_cast<double>(storage_->sector().size())));
}

void SectorRunner::prepare_sums(u32 capacity) {
  constexpr u64 kUsefulSums = u64{1} << 22;
  for (const LoadedPass& each : passes_) {
    job_.sums_pitch = std::max(job_.sums_pitch, each.workers_back);
    overlaps_at_once_ = std::max(overlaps_at_once_, overlaps_of(each.pass.gates));
  }
  const u64 useful = kUsefulSums / capacity / std::max(job_.sums_pitch, 1U);
  overlaps_at_once_ =
      static_cast<u32>(std::clamp<u64>(useful, overlaps_at_once_, overlaps_of(job_.all_gates)));
  job_.sums_stride = u64{overlaps_at_once_} * job_.sums_pitch;
  job_.sums = tables_.allocate<double>(capacity * job_.sums_stride);
  overlaps_.resize(u64{capacity} * overlaps_of(job_.all_gates));
  device_overlaps_ = tables_.allocate<double>(overlaps_.size());
}

void SectorRunner::set_parameters(std::span<const double> parameters, u32 member) {
  AngleProgram& program = angle_programs_[member];
  const std::span angles = std::span(angles_).subspan(member * program.size(), program.size());
  program.evaluate(parameters, angles);
  for (std::size_t gate = 0; gate < gate_turns_.size(); ++gate)
    turns_[(member * gate_turns_.size()) + gate] = product_of(gate_turns_[gate], angles);
}

void SectorRunner::bind(u32 members) {
  storage_->kernels().copy(device_turns_, turns_.data(), members * gate_turns_.size() * sizeof(PairTurn));
}

void SectorRunner::run(const Amplitudes& states, bool from_zero) {
  bind(states.batch);
  run_forward(storage_->vectors(states), from_zero, /*then_backward=*/false);
}

void SectorRunner::pull_back(const Array& pair, std::span<double> gradient) {
  bind(1);
  run_backward(storage_->vectors(pair.at(0, 0)), storage_->vectors(pair.at(0, 1)));
  fetch_overlaps(1);
  read_gradient(gradient, 0);
}

void SectorRunner::report(std::size_t passes_done, std::size_t of) {
  if (!is_long() || passes_done % passes_between_reports_ != 0 || !placement().options.progress) return;
  storage_->synchronize();
  report_progress(placement().options,
                  progress_at(static_cast<double>(passes_done) / static_cast<double>(of)));
}

void SectorRunner::run_forward(const SectorVectors& psi, bool from_zero, bool then_backward) {
  if (from_zero) storage_->kernels().run_elements(FillJob{.out = psi, .index_or_seed = start_});
  TilePassJob job = job_;
  job.psi = psi;
  for (std::size_t k = 0; k < passes_.size(); ++k) {
    job.pass = passes_[k].pass;
    job.workers = passes_[k].workers;
    storage_->kernels().run(job);
    report(k + 1, (then_backward ? 2 : 1) * passes_.size());
  }
}

// The partial sums of as many passes as fit are added up together.
void SectorRunner::run_backward(const SectorVectors& psi, const SectorVectors& lambda) {
  SectorKernels& kernels = storage_->kernels();
  TilePassJob job = job_;
  job.psi = psi;
  job.lambda = lambda;
  job.is_backward = true;
  for (std::size_t end = passes_.size(); end > 0;) {
    const u32 end_gate = passes_[end - 1].pass.first_gate + passes_[end - 1].pass.gates;
    std::size_t first = end - 1;
    while (first > 0 && overlaps_of(end_gate - passes_[first - 1].pass.first_gate) <= overlaps_at_once_)
      --first;
    const u32 first_gate = passes_[first].pass.first_gate;
    const u32 rows = overlaps_of(end_gate - first_gate);
    if (std::any_of(&passes_[first], &passes_[end - 1] + 1,
                    [&](const LoadedPass& each) { return each.workers_back < job.sums_pitch; })) {
      kernels.run_elements(FillJob{{job_.sums, u64{rows} * job.sums_pitch, job.sums_stride, psi.members},
                                   FillJob::Kind::zeros});
    }
    for (; end > first; --end) {
      job.pass = passes_[end - 1].pass;
      job.workers = passes_[end - 1].workers_back;
      job.sums = job_.sums + (u64{overlaps_of(job.pass.first_gate - first_gate)} * job.sums_pitch);
      kernels.run(job);
      report((2 * passes_.size()) - end + 1, 2 * passes_.size());
    }
    kernels.run(RowSumsJob{job_.sums, job.sums_stride, psi.members, rows, job.sums_pitch,
                           device_overlaps_ + overlaps_of(first_gate), overlaps_of(job.all_gates)});
  }
}

void SectorRunner::fetch_overlaps(u32 members) {
  storage_->kernels().copy(overlaps_.data(), device_overlaps_,
                           sizeof(double) * members * overlaps_of(job_.all_gates));
}

// The overlaps are those after a gate's last turn. Undoing each turn gives those after the one before.
void SectorRunner::read_gradient(std::span<double> gradient, u32 member) {
  AngleProgram& program = angle_programs_[member];
  const std::span angles = std::span(angles_).subspan(member * program.size(), program.size());
  std::vector<double> derivatives(program.size());
  const double* sums = overlaps_.data() + (u64{member} * overlaps_of(job_.all_gates));
  for (const std::vector<AxisTurn>& turns : gate_turns_) {
    Axis overlaps = storage_->is_complex() ? Axis{sums[0], sums[1], sums[2]} : Axis{0, sums[0], 0};
    sums += overlaps_of(1);
    for (std::size_t k = turns.size(); k-- > 0;) {
      const auto& [axis, angle] = turns[k];
      if (!angle.is_constant()) derivatives[angle.slot] += angle.factor * dot(axis, overlaps);
      if (k > 0) overlaps = rotated(overlaps, axis, -angle_of(turns[k], angles));
    }
  }
  program.pull_back(derivatives, gradient);
}

}  // namespace ketwarp::detail
