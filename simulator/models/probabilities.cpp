#include "simulator/models/probabilities.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include <fmt/core.h>
#include <ketwarp/error.hpp>

#include "circuits/noise/noise_rules.hpp"
#include "circuits/text/warnings.hpp"
#include "kernels/random.hpp"
#include "linalg/runtime/bits.hpp"
#include "linalg/runtime/interruption.hpp"

namespace ketwarp::detail {
namespace {

// Calls `mix` on each two entries whose indices differ in that bit alone.
template <class Mix>
void for_each_pair(std::span<double> table, u64 flipped, const Mix& mix) {
  for (u64 index = 0; index < table.size(); ++index) {
    if ((index & flipped) == 0) mix(table[index], table[index | flipped]);
  }
}

// Of each row. The matrix is symmetric, so the way back is the same.
void walsh_transform(std::span<double> table, std::size_t width) {
  for (u64 flipped = 1; flipped < width; flipped *= 2) {
    for_each_pair(table, flipped, [](double& zero, double& one) {
      zero = (zero + one) / 2;
      one = zero - one;
    });
  }
}

class FromParities final : public Evaluator {
 public:
  explicit FromParities(std::unique_ptr<Evaluator> parities) : parities_(std::move(parities)) {}

  void evaluate(const Evaluation& evaluation) override {
    std::vector<double> weights(evaluation.weights.begin(), evaluation.weights.end());
    walsh_transform(weights, evaluation.observables());
    Evaluation of_parities = evaluation;
    of_parities.weights = weights;
    parities_->evaluate(of_parities);
    walsh_transform(evaluation.values, evaluation.observables());
    for (double& probability : evaluation.values) probability = std::max(probability, 0.0);
  }
  [[nodiscard]] std::vector<std::string> warnings() const override { return parities_->warnings(); }

 private:
  std::unique_ptr<Evaluator> parities_;
};

class Sampled final : public Evaluator {
 public:
  Sampled(std::unique_ptr<Evaluator> exact, std::uint64_t shots, std::span<const int> qubits,
          NoiseRules noise)
      : exact_(std::move(exact)),
        shots_(shots),
        qubits_(qubits.begin(), qubits.end()),
        noise_(std::move(noise)) {}

  void evaluate(const Evaluation& evaluation) override {
    exact_->evaluate(evaluation);
    for (int k = 0; k < std::ssize(qubits_); ++k) {
      const std::array flips = {noise_.misreading(qubits_[k], false), noise_.misreading(qubits_[k], true)};
      for_each_pair(evaluation.values, bit(k), [&](double& zero, double& one) {
        const double moved = (flips[0] * zero) - (flips[1] * one);
        zero -= moved;
        one += moved;
      });
    }
    const std::size_t width = evaluation.observables();
    for (std::size_t row = 0; row < evaluation.rows; ++row) {
      draw(evaluation.values.subspan(row * width, width), evaluation.seed_of(row));
    }
  }

  [[nodiscard]] std::vector<std::string> warnings() const override {
    std::vector<std::string> all = noise_.warnings();
    merge_warnings(all, exact_->warnings());
    return all;
  }

 private:
  void draw(std::span<double> probabilities, u64 seed) const {
    constexpr u64 kShotsBetweenPolls = 1 << 16;
    std::vector<double> ends(probabilities.size());
    std::partial_sum(probabilities.begin(), probabilities.end(), ends.begin());
    std::ranges::fill(probabilities, 0.0);
    for (u64 shot = 0; shot < shots_; ++shot) {
      if (shot % kShotsBetweenPolls == 0) poll_progress();
      // Above 0, so that an impossible outcome is never drawn.
      const double point = (1 - uniform(seed, shot)) * ends.back();
      ++probabilities[std::ranges::lower_bound(ends, point) - ends.begin()];
    }
    for (double& count : probabilities) count /= static_cast<double>(shots_);
  }

  std::unique_ptr<Evaluator> exact_;
  std::uint64_t shots_;
  std::vector<int> qubits_;
  NoiseRules noise_;
};

}  // namespace

std::vector<PauliSum> parities_of(std::span<const int> qubits) {
  constexpr std::size_t kMostQubits = 16;
  if (qubits.size() > kMostQubits) {
    throw Error(ErrorKind::unsupported,
                fmt::format("under noise, a model gives the probabilities of at most {} qubits, not {}",
                            kMostQubits, qubits.size()));
  }
  std::vector<PauliSum> parities(bit(static_cast<int>(qubits.size())));
  for (u64 subset = 0; subset < parities.size(); ++subset) {
    PauliString string;
    for (const int k : positions_in(subset)) string.set({qubits[k], 'Z'});
    parities[subset].add(string, 1);
  }
  return parities;
}

std::unique_ptr<Evaluator> probabilities_from(std::unique_ptr<Evaluator> parities) {
  return std::make_unique<FromParities>(std::move(parities));
}

std::unique_ptr<Evaluator> sampled_from(std::unique_ptr<Evaluator> exact, std::uint64_t shots,
                                        std::span<const int> qubits, const NoiseModel& noise,
                                        int circuit_qubits) {
  return std::make_unique<Sampled>(std::move(exact), shots, qubits, NoiseRules(noise, circuit_qubits));
}

}  // namespace ketwarp::detail
