#include "simulator/shots/attached_noise.hpp"

#include <fmt/core.h>

namespace ketwarp::detail {

AttachedNoise::AttachedNoise(const NoiseModel& model, const CircuitTree& tree) : rules_(model, tree) {
  for (const GateNoise& noise : model.channels)
    of_model_.push_back(std::make_shared<Unravelling>(kraus_of(noise.channel)));
}

void AttachedNoise::follow(const FinishedCall& call,
                           const std::function<void(const SharedChannel&, std::span<const int>)>& add) {
  rules_.follow(call,
                [&](std::size_t channel, std::span<const int> qubits) { add(of_model_[channel], qubits); });
}

const AttachedNoise::SharedChannel& AttachedNoise::channel_of(const ChannelCall& call) {
  if (call.qubits.size() > 2) {
    throw Error(ErrorKind::unsupported,
                fmt::format("a channel acts on 1 qubit or 2, not {}", call.qubits.size()));
  }
  SharedChannel& channel = of_circuit_[call.kraus.data()];
  if (!channel) channel = std::make_shared<Unravelling>(call.kraus);
  return channel;
}

}  // namespace ketwarp::detail
