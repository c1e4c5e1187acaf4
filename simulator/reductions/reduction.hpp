// Whether a job is better done in pieces than on one whole state.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "simulator/prepare/prepare.hpp"
#include "simulator/reductions/light_cones.hpp"
#include "simulator/reductions/split_observables.hpp"

namespace ketwarp::detail {

// Work that starts from |0...0>.
struct WideJob {
  const NoiseModel* noise = nullptr;  // as in Job
  bool is_density = false;
  bool has_trajectories = false;
  bool backward = false;
  double runs = 1;
  std::size_t rows = 1;
};

// Where pieces run, if they pay, and about how long they take.
struct PiecePlace {
  Options options;
  double seconds = 0;
};

struct PlacedPieces : Pieces, PiecePlace {};

// Regions that each run once, from the widest down.
struct PlacedParts : PiecePlace {
  std::vector<Region> parts;
};

class Reduction {
 public:
  // Not where the whole is so small that looking would cost more than it could save.
  [[nodiscard]] static bool may_pay(int qubits, const WideJob& job, const Options& options);
  // Nothing, unless it may pay. It keeps references to the circuit and the noise.
  [[nodiscard]] static std::optional<Reduction> of(const Circuit& circuit, const WideJob& job,
                                                   const Options& options);

  // After the passes that serve every job.
  [[nodiscard]] WideCircuit& circuit() { return wide_; }
  [[nodiscard]] const WideCircuit& circuit() const { return wide_; }
  [[nodiscard]] int qubits_in_use() const { return qubits_in_use_; }
  [[nodiscard]] u64 gate_count() const { return gate_count_; }
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

  // These give nothing where the whole state is as quick.
  [[nodiscard]] std::optional<PlacedPieces> for_observables(std::span<const PauliSum> observables) const;
  [[nodiscard]] std::optional<PlacedParts> for_samples(std::span<const int> measured) const;
  [[nodiscard]] std::optional<PlacedParts> for_amplitudes() const;

 private:
  struct Load {
    int qubits = 0;
    double gates = 0;
    std::size_t rows = 1;
  };

  Reduction(const Circuit& circuit, const WideJob& job, Options options)
      : whole_(&circuit), job_(job), options_(std::move(options)) {}

  [[nodiscard]] std::optional<PlacedParts> placed(const Support& support) const;
  [[nodiscard]] std::optional<PiecePlace> place(std::span<const Load> loads,
                                                std::span<const PauliSum> observables) const;
  [[nodiscard]] bool an_end_needs_all(std::span<const PauliSum> observables) const;
  [[nodiscard]] Demand demand_of(const Load& load) const;
  [[nodiscard]] double seconds_of_whole(std::span<const PauliSum> observables) const;

  const Circuit* whole_;
  WideJob job_;
  Options options_;
  WideCircuit wide_;
  int qubits_in_use_ = 0;
  u64 gate_count_ = 0;
  std::vector<std::string> warnings_;
};

// Calls `work`, and if that lacks memory, says which region it was for.
void for_region(const std::string& name, std::size_t qubits, const std::function<void()>& work);

}  // namespace ketwarp::detail
