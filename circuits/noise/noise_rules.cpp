#include "circuits/noise/noise_rules.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "circuits/model/checks.hpp"
#include "circuits/noise/gate_names.hpp"
#include "circuits/text/characters.hpp"

namespace ketwarp::detail {
namespace {

bool includes(const std::vector<int>& chosen, int qubit) {
  return chosen.empty() || std::ranges::find(chosen, qubit) != chosen.end();
}

}  // namespace

std::vector<Matrix> kraus_of(const Channel& channel) {
  std::vector<Matrix> kraus;
  for (const std::vector<HostComplex>& entries : channel.kraus())
    kraus.push_back({std::size_t{1} << channel.qubits(), entries});
  if (kraus.empty()) throw Error(ErrorKind::invalid_input, "this channel has been moved from");
  return kraus;
}

NoiseRules::NoiseRules(NoiseModel model, int qubits) : model_(std::move(model)), misreadings_(qubits) {
  for (std::size_t index = 0; index < model_.channels.size(); ++index) {
    note_qubits(model_.channels[index].qubits);
    for (const std::string& name : model_.channels[index].after) {
      Followers& followers = by_gate_[main_name(name)];
      followers.written = name;
      // A list may name a gate twice, by two aliases.
      if (followers.channels.empty() || followers.channels.back() != index)
        followers.channels.push_back(index);
    }
  }
  for (const ReadoutError& error : model_.readout) {
    check_probability("a readout error", error.one_given_zero);
    check_probability("a readout error", error.zero_given_one);
    note_qubits(error.qubits);
    for (int qubit = 0; qubit < qubits; ++qubit) {
      if (includes(error.qubits, qubit)) misreadings_[qubit] = {error.one_given_zero, error.zero_given_one};
    }
  }
}

NoiseRules::NoiseRules(NoiseModel model, const CircuitTree& tree)
    : NoiseRules(std::move(model), tree.qubits) {
  if (by_gate_.empty()) return;
  for (const auto& [name, followers] : by_gate_) check_gate_name(tree, followers.written);
  skipped_bodies_ =
      definitions_that_skip_noise(tree, [&](std::string_view name) { return by_gate_.contains(name); });
}

void NoiseRules::note_qubits(const std::vector<int>& qubits) {
  for (const int qubit : qubits) {
    if (qubit < 0)
      throw Error(ErrorKind::invalid_input, fmt::format("the noise model names qubit {}", qubit));
    highest_qubit_ = std::max(highest_qubit_, qubit);
  }
}

void NoiseRules::follow(const FinishedCall& call, const Attach& attach) {
  if (by_gate_.empty()) return;
  const auto found = by_gate_.find(name_of_call(call));
  if (found == by_gate_.end()) return;
  found->second.met = true;
  for (const std::size_t index : found->second.channels) {
    const GateNoise& noise = model_.channels[index];
    const auto is_chosen = [&](int qubit) { return includes(noise.qubits, qubit); };
    if (noise.channel.qubits() == 1) {
      for (const int& qubit : call.qubits) {
        if (is_chosen(qubit)) attach(index, {&qubit, 1});
      }
    } else if (call.qubits.size() != 2) {
      throw Error(ErrorKind::invalid_input,
                  fmt::format("the noise model puts a channel on 2 qubits after {}, which acts on {}",
                              in_quotes(found->second.written), counted(call.qubits.size(), "qubit")));
    } else if (std::ranges::all_of(call.qubits, is_chosen)) {
      attach(index, call.qubits);
    }
  }
}

void NoiseRules::pass_over(const CircuitTree& tree, const Block& block) {
  if (by_gate_.empty()) return;
  for (const std::string& name : names_called_in(tree, block)) {
    if (const auto found = by_gate_.find(name); found != by_gate_.end()) found->second.met = true;
  }
}

std::vector<std::string> NoiseRules::warnings() const {
  std::vector<std::string> unmet;
  for (const auto& [name, followers] : by_gate_) {
    if (!followers.met) unmet.push_back(in_quotes(followers.written));
  }
  std::vector<std::string> warnings;
  if (!unmet.empty())
    warnings.push_back(fmt::format("the noise model names {}, but no such gate was run", listed(unmet)));
  if (!skipped_bodies_.empty()) {
    warnings.push_back(fmt::format(
        "the gates inside {} get no noise where it is controlled or raised to a power; write those calls out",
        listed(skipped_bodies_)));
  }
  if (highest_qubit_ >= std::ssize(misreadings_)) {
    warnings.push_back(fmt::format("the noise model names qubit {}, but the circuit has {}", highest_qubit_,
                                   counted(misreadings_.size(), "qubit")));
  }
  return warnings;
}

}  // namespace ketwarp::detail
