// The steps on which an expectation value depends.
#pragma once

#include <map>
#include <span>
#include <vector>

#include <ketwarp/pauli_string.hpp>

#include "simulator/reductions/commutation.hpp"
#include "simulator/reductions/wide_circuit.hpp"

namespace ketwarp::detail {

// An observable's letters, by qubit.
using Support = std::map<int, Letters>;
void add_letters(Support& support, const PauliString& string);

class LightCones {
 public:
  // It keeps a reference.
  explicit LightCones(const WideCircuit& circuit);

  // The cone of any observable with those letters, as the parts of it that no step joins. Their qubits and
  // steps ascend. Its time goes by the steps on its own qubits.
  [[nodiscard]] std::vector<Region> of(const Support& support);

  // For each of a step's qubits. Only a gate has any.
  [[nodiscard]] std::span<const Letters> commuting(std::size_t step) const {
    return std::span(commuting_).subspan(starts_[step], starts_[step + 1] - starts_[step]);
  }

 private:
  static constexpr std::size_t kNoStep = ~std::size_t{0};
  static constexpr int kOutside = -1;

  struct Wire {
    std::size_t last_step = kNoStep;
    // For the cone at hand.
    Letters letters = 0;
    bool is_followed = false;
    int parent = kOutside;  // in a tree for each part
  };

  [[nodiscard]] bool passes(std::size_t step);
  [[nodiscard]] bool passes(std::span<const int> qubits, const OpaqueStep& step);
  // Takes the qubit into the cone, if it is new.
  [[nodiscard]] int root_of(int qubit);
  [[nodiscard]] std::vector<Region> take_regions(std::span<const std::size_t> steps);

  const WideCircuit& circuit_;
  std::vector<Wire> wires_;
  std::vector<int> inside_;
  // For each qubit of each step.
  std::vector<std::size_t> starts_;
  std::vector<std::size_t> earlier_;
  std::vector<Letters> commuting_;
  std::map<const Unravelling*, ChannelTransfer> transfers_;
};

}  // namespace ketwarp::detail
