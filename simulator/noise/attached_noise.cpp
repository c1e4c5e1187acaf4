#include "simulator/noise/attached_noise.hpp"

#include <fmt/core.h>

namespace ketwarp::detail {

AttachedNoise::AttachedNoise(const NoiseModel& model, const CircuitTree& tree) : rules_(model, tree) {
  for (const GateNoise& noise : model.channels) {
    std::vector<Matrix> kraus;
    for (const std::vector<HostComplex>& entries : noise.channel.kraus())
      kraus.push_back({std::size_t{1} << noise.channel.qubits(), entries});
    if (kraus.empty()) throw Error(ErrorKind::invalid_input, "a channel of the noise model was moved from");
    of_model_.push_back(std::make_shared<Unravelling>(kraus));
  }
}

void AttachedNoise::follow(const FinishedCall& call, const std::function<void(ShotStep)>& add) {
  rules_.follow(call, [&](std::size_t channel, std::span<const int> qubits) {
    add(channel_step(of_model_[channel], qubits));
  });
}

ShotStep AttachedNoise::step_of(const ChannelCall& call) {
  if (call.qubits.size() > 2) {
    throw Error(ErrorKind::unsupported,
                fmt::format("a channel acts on 1 qubit or 2, not {}", call.qubits.size()));
  }
  std::shared_ptr<const Unravelling>& channel = of_circuit_[call.kraus.data()];
  if (!channel) channel = std::make_shared<Unravelling>(call.kraus);
  return channel_step(channel, call.qubits);
}

}  // namespace ketwarp::detail
