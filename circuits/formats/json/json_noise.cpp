#include <utility>

#include <fmt/core.h>

#include <ketwarp/noise.hpp>

#include "circuits/formats/json/json_fields.hpp"
#include "circuits/model/checks.hpp"
#include "circuits/text/characters.hpp"
#include "circuits/text/limits.hpp"

namespace ketwarp {
namespace {

using namespace detail;

constexpr int kNoiseFormat = 1;
constexpr std::string_view kModel = "a noise model";
constexpr std::string_view kChannel = "a channel";
constexpr std::string_view kReadout = "a readout error";

// Gives the place of `value` to an error that `make` throws without one.
template <class Make>
auto placed_at(const JsonValue& value, const Make& make) {
  try {
    return make();
  } catch (const InputError&) {
    throw;
  } catch (const Error& error) {
    value.fail(error.what(), error.kind());
  }
}

std::vector<int> read_noisy_qubits(const JsonValue& object, std::string_view role) {
  std::vector<int> qubits;
  const std::optional<JsonValue> list = object.find("qubits", role);
  if (!list) return qubits;
  for (const JsonValue& item : list->items("qubits")) {
    qubits.push_back(item.integer("a qubit"));
    if (qubits.back() < 0 || qubits.back() >= kMaxQubits)
      item.fail(fmt::format("there is no qubit {}", qubits.back()));
  }
  if (qubits.empty()) list->fail("this list names no qubit; leave \"qubits\" out to mean all of them");
  return qubits;
}

std::vector<std::string> read_gate_names(const JsonValue& after) {
  std::vector<std::string> names;
  for (const JsonValue& item : after.is(JsonNode::Kind::string) ? std::vector{after} : after.items("after"))
    names.emplace_back(item.string("the name of a gate"));
  if (names.empty()) after.fail("this list names no gate");
  return names;
}

Channel read_kraus_set(const JsonValue& matrices) {
  std::vector<std::vector<std::complex<double>>> kraus;
  for (const JsonValue& matrix : matrices.items("matrices")) kraus.push_back(read_matrix(matrix));
  return Channel(std::move(kraus));
}

Channel read_model_channel(const JsonValue& object) {
  const auto number = [&](std::string_view key) { return object.at(key, kChannel).number(key); };
  const auto number_or_zero = [&](std::string_view key) {
    return object.find(key, kChannel) ? number(key) : 0;
  };
  const JsonValue kind_value = object.at("kind", kChannel);
  const std::string_view kind = kind_value.string("kind");
  if (kind == "pauli") {
    object.check_keys({"after", "qubits", "kind", "px", "py", "pz"}, kChannel);
    return Channel::pauli(number_or_zero("px"), number_or_zero("py"), number_or_zero("pz"));
  }
  if (kind == "thermal_relaxation") {
    object.check_keys({"after", "qubits", "kind", "t1", "t2", "time", "excited_population"}, kChannel);
    return Channel::thermal_relaxation(number("t1"), number("t2"), number("time"),
                                       number_or_zero("excited_population"));
  }
  if (kind == "kraus") {
    object.check_keys({"after", "qubits", "kind", "matrices"}, kChannel);
    return read_kraus_set(object.at("matrices", kChannel));
  }
  const auto p = [&] {
    object.check_keys({"after", "qubits", "kind", "p"}, kChannel);
    return number("p");
  };
  if (kind == "depolarizing") return Channel::depolarizing(p());
  if (kind == "two_qubit_depolarizing") return Channel::depolarizing(p(), 2);
  if (kind == "amplitude_damping") return Channel::amplitude_damping(p());
  if (kind == "phase_damping") return Channel::phase_damping(p());
  kind_value.fail(
      fmt::format("{} is no kind of channel; there are depolarizing, two_qubit_depolarizing, pauli, "
                  "amplitude_damping, phase_damping, thermal_relaxation and kraus",
                  in_quotes(kind)));
}

ReadoutError read_readout_pair(const JsonValue& pair) {
  const std::vector<JsonValue> items = pair.items(kReadout);
  if (items.size() != 2) pair.fail("a readout error is written [P(1 given 0), P(0 given 1)]");
  const auto probability = [](const JsonValue& item) {
    placed_at(item, [&] { check_probability(kReadout, item.number(kReadout)); });
    return item.number(kReadout);
  };
  return {.one_given_zero = probability(items[0]), .zero_given_one = probability(items[1])};
}

std::vector<ReadoutError> read_readout(const JsonValue& readout) {
  const std::vector<JsonValue> items = readout.items("readout");
  if (!items.empty() && !items.front().is(JsonNode::Kind::object)) return {read_readout_pair(readout)};
  std::vector<ReadoutError> errors;
  for (const JsonValue& item : items) {
    item.check_keys({"p", "qubits"}, kReadout);
    errors.push_back(read_readout_pair(item.at("p", kReadout)));
    errors.back().qubits = read_noisy_qubits(item, kReadout);
  }
  return errors;
}

NoiseModel parse_model(std::string text, std::string_view source_name) {
  SourceSet sources;
  const JsonDocument document(sources, sources.add(source_name, std::move(text)));
  const JsonValue root = document.root();
  check_format(root, kNoiseFormat, kModel);
  root.check_keys({"format", "$schema", "channels", "readout"}, kModel);
  NoiseModel model;
  if (const std::optional<JsonValue> channels = root.find("channels", kModel)) {
    for (const JsonValue& item : channels->items("channels")) {
      Channel channel = placed_at(item, [&] { return read_model_channel(item); });
      model.channels.push_back({.after = read_gate_names(item.at("after", kChannel)),
                                .channel = std::move(channel),
                                .qubits = read_noisy_qubits(item, kChannel)});
    }
  }
  if (const std::optional<JsonValue> readout = root.find("readout", kModel))
    model.readout = read_readout(*readout);
  return model;
}

}  // namespace

NoiseModel parse_noise_model(std::string_view text, std::string_view source_name) {
  return parse_model(std::string(text), source_name);
}

NoiseModel read_noise_model(const std::filesystem::path& path) {
  return parse_model(read_file(path), path.string());
}

}  // namespace ketwarp
