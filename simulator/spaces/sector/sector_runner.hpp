#pragma once

#include <span>
#include <vector>

#include "simulator/spaces/sector/sector_storage.hpp"
#include "simulator/spaces/sector/tiles/tile_program.hpp"
#include "simulator/spaces/state_space.hpp"

namespace ketwarp::detail {

// A conserving circuit, planned for a sector.
struct SectorPlan {
  std::vector<SectorGate> gates;  // with the signs of the sector's storage
  TileProgram program;
  StringPair start;
};

// The circuit must keep the sector, and be real unless `like` is complex.
[[nodiscard]] SectorPlan plan_in_sector(ConservingCircuit circuit, const Sector& sector,
                                        const SectorTileShape& shape, bool with_global_phase);

// Runs a plan forwards, and backwards for derivatives. It reads only `data`, `batch` and `stride` of
// Amplitudes.
class SectorRunner final : public CircuitRunner {
 public:
  SectorRunner(SharedStorage storage, SectorPlan plan, const LoweredCircuit& circuit, u32 capacity,
               bool backward);

  // An estimate, beside the vectors.
  [[nodiscard]] static double bytes_for_member(const SectorPlan& plan, bool backward);

  [[nodiscard]] const Layout& entry() const override { return layout_; }
  [[nodiscard]] const Layout& exit() const override { return layout_; }
  [[nodiscard]] RunCost cost() const override { return cost_; }
  void set_parameters(std::span<const double> parameters, u32 member) override;
  void run(const Amplitudes& states, bool from_zero) override;
  void pull_back(const Array& pair, std::span<double> gradient) override;

  // The parts of those. Only the two in the middle can be recorded, and only unless is_long().
  void bind(u32 members);
  void run_forward(const SectorVectors& psi, bool from_zero, bool then_backward);
  void run_backward(const SectorVectors& psi, const SectorVectors& lambda);
  void fetch_overlaps(u32 members);
  void read_gradient(std::span<double> gradient, u32 member);
  // Whether it stops between passes to report progress.
  [[nodiscard]] bool is_long() const { return passes_between_reports_ < passes_.size(); }

 private:
  struct LoadedPass {
    SectorPass pass;
    u32 workers = 0;
    u32 workers_back = 0;
  };

  [[nodiscard]] u32 overlaps_of(u32 gates) const { return gates * overlaps_of_gate(storage_->is_complex()); }
  void prepare_sums(u32 capacity);
  void report(std::size_t passes_done, std::size_t of);

  SharedStorage storage_;
  Layout layout_;
  RunCost cost_;
  u64 start_ = 0;
  std::vector<LoadedPass> passes_;
  std::size_t passes_between_reports_ = 1;
  std::vector<std::vector<AxisTurn>> gate_turns_;  // in the program's order

  std::vector<AngleProgram> angle_programs_;  // These three are for each member.
  std::vector<double> angles_;
  std::vector<PairTurn> turns_;
  std::vector<double> overlaps_;

  DeviceTables tables_;
  TilePassJob job_;
  PairTurn* device_turns_ = nullptr;
  double* device_overlaps_ = nullptr;
  u32 overlaps_at_once_ = 0;  // whose partial sums fit
};

}  // namespace ketwarp::detail
