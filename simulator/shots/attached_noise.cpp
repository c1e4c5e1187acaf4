#include "simulator/shots/attached_noise.hpp"

#include <array>
#include <utility>

#include <fmt/core.h>

namespace ketwarp::detail {

AttachedNoise::AttachedNoise(const NoiseModel& model, const CircuitTree& tree, const ActiveQubits& active)
    : active_(active), rules_(model, tree) {
  for (const GateNoise& noise : model.channels)
    of_model_.push_back(std::make_shared<Unravelling>(kraus_of(noise.channel)));
}

ShotStep AttachedNoise::step_on(std::shared_ptr<const Unravelling> channel,
                                std::span<const int> qubits) const {
  const std::array places = {active_.places()[qubits.front()], active_.places()[qubits.back()]};
  return channel_step(std::move(channel), std::span(places).first(qubits.size()));
}

void AttachedNoise::follow(const FinishedCall& call, const std::function<void(ShotStep)>& add) {
  rules_.follow(call, [&](std::size_t channel, std::span<const int> qubits) {
    if (active_.places()[qubits.front()] != ActiveQubits::kIdle) add(step_on(of_model_[channel], qubits));
  });
}

ShotStep AttachedNoise::step_of(const ChannelCall& call) {
  if (call.qubits.size() > 2) {
    throw Error(ErrorKind::unsupported,
                fmt::format("a channel acts on 1 qubit or 2, not {}", call.qubits.size()));
  }
  std::shared_ptr<const Unravelling>& channel = of_circuit_[call.kraus.data()];
  if (!channel) channel = std::make_shared<Unravelling>(call.kraus);
  return step_on(channel, call.qubits);
}

}  // namespace ketwarp::detail
