// Which channels of a noise model follow which operations.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include <ketwarp/noise.hpp>

#include "circuits/expansion/expand.hpp"

namespace ketwarp::detail {

[[nodiscard]] std::vector<Matrix> kraus_of(const Channel& channel);

class NoiseRules {
 public:
  // `channel` counts in the model's list.
  using Attach = std::function<void(std::size_t channel, std::span<const int> qubits)>;

  // Throws if the model is wrong in itself.
  NoiseRules(NoiseModel model, int qubits);
  // Throws too if the model names something that is no gate in that circuit.
  NoiseRules(NoiseModel model, const CircuitTree& tree);

  [[nodiscard]] const NoiseModel& model() const { return model_; }
  // A measurement or a reset is a call of that name. Remembers which names were met.
  void follow(const FinishedCall& call, const Attach& attach);
  // For statements that are left out of a run: whatever they might have called counts as met.
  void pass_over(const CircuitTree& tree, const Block& block);
  // The probability that measuring `qubit` writes the opposite of `outcome`.
  [[nodiscard]] double misreading(int qubit, bool outcome) const {
    return misreadings_[qubit][outcome ? 1 : 0];
  }
  // About the parts of the model that have had no effect so far.
  [[nodiscard]] std::vector<std::string> warnings() const;

 private:
  struct Followers {
    std::string written;
    std::vector<std::size_t> channels;
    bool met = false;
  };

  void note_qubits(const std::vector<int>& qubits);

  NoiseModel model_;
  std::map<std::string, Followers, std::less<>> by_gate_;
  std::vector<std::array<double, 2>> misreadings_;
  std::vector<std::string> skipped_bodies_;
  int highest_qubit_ = -1;
};

}  // namespace ketwarp::detail
