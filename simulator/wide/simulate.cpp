#include <ketwarp/state.hpp>

#include <array>
#include <memory>
#include <optional>
#include <utility>

#include <ketwarp/batch.hpp>
#include <ketwarp/error.hpp>

#include "simulator/placement/cost_model.hpp"
#include "simulator/placement/watch.hpp"
#include "simulator/states/factored_state.hpp"
#include "simulator/states/state_access.hpp"
#include "simulator/wide/separate_states.hpp"

namespace ketwarp {

using namespace detail;

namespace {

State whole_state(const Circuit& circuit, std::span<const double> parameters, const Options& options) {
  // The caller may yet need all qubits. Then the first run, and its memory, should count for little.
  constexpr int kFewestDropped = 4;
  // And the back end should suit them all, unless no device holds so many.
  const auto as_whole = [&](const ReducedCircuit& /*reduced*/, Demand demand) {
    if (circuit.qubits() <= kMostOnADevice + batch_bits(rank_count(options)))
      demand.qubits = circuit.qubits();
    return demand;
  };
  const PreparedCircuit prepared = prepare(
      circuit, {.fewest_dropped = kFewestDropped, .demand = as_whole, .sector = SectorJob{.may_widen = true}},
      options);
  State state = StateAccess::run(prepared, parameters);
  StateAccess::holder(state).add_idle_qubits(prepared.active, circuit, parameters);
  return state;
}

class StateOfParts final : public FactoredState {
 public:
  struct Origin {
    Circuit circuit;
    std::vector<double> parameters;
    Options options;
    std::string shortage;  // why the whole does not fit
  };

  // Null if the circuit has no parts.
  static std::unique_ptr<StateOfParts> of(Origin origin) {
    auto made = std::make_unique<StateOfParts>(std::move(origin));
    return made->parts_ ? std::move(made) : nullptr;
  }

  explicit StateOfParts(Origin origin)
      : origin_(std::move(origin)), reduction_(Reduction::of(origin_.circuit, {}, origin_.options)) {
    if (std::optional<PlacedParts> parts = reduction_ ? reduction_->for_amplitudes() : std::nullopt)
      parts_.emplace(origin_.circuit, *reduction_, std::move(*parts), origin_.parameters);
  }
  StateOfParts(const StateOfParts&) = delete;
  StateOfParts& operator=(const StateOfParts&) = delete;

  [[nodiscard]] int qubits() const override { return origin_.circuit.qubits(); }
  [[nodiscard]] Backend backend() const override { return parts_->backend(); }
  [[nodiscard]] std::vector<std::string> warnings() const override { return parts_->warnings(); }
  [[noreturn]] void refuse_whole() const override {
    throw Error(ErrorKind::out_of_memory,
                "this needs the full state, not only its parts: " + origin_.shortage);
  }

  [[nodiscard]] State copy() const override {
    return StateAccess::adopt(std::make_unique<StateOfParts>(origin_));
  }
  [[nodiscard]] State zeroed() const override { return simulate(Circuit(qubits()), {}, origin_.options); }

  std::vector<std::complex<double>> amplitudes(std::span<const u64> indices) override {
    const ProgressWatch watch = watch_progress(origin_.options);
    return parts_->amplitudes(indices);
  }
  std::vector<BasisProbability> likeliest(std::size_t count) override {
    const ProgressWatch watch = watch_progress(origin_.options);
    return parts_->likeliest(count);
  }
  std::vector<u64> sample(std::size_t shots, u64 seed) override {
    const ProgressWatch watch = watch_progress(origin_.options);
    return parts_->sample(shots, seed);
  }
  Counts counts(const Circuit& circuit, u64 shots, u64 seed) override {
    const ProgressWatch watch = watch_progress(origin_.options);
    return shots == 0 ? Counts() : parts_->counts(FinalKeys(circuit), shots, seed);
  }
  std::vector<double> probabilities(std::span<const int> qubits) override {
    const ProgressWatch watch = watch_progress(origin_.options);
    return parts_->probabilities(qubits);
  }
  std::vector<double> expectations(std::span<const PauliSum> observables) override {
    std::vector<double> values(observables.size());
    if (values.empty()) return values;
    Batch(origin_.circuit, {observables.begin(), observables.end()}, 1, origin_.options,
          {.gradient = false, .evaluations = 1})
        .values(origin_.parameters, values);
    return values;
  }

 private:
  Origin origin_;
  std::optional<Reduction> reduction_;
  std::optional<SeparateStates> parts_;
};

}  // namespace

State simulate(const Circuit& circuit, std::span<const double> parameters, const Options& options) {
  const ProgressWatch watch = watch_progress(options);
  try {
    return whole_state(circuit, parameters, options);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::out_of_memory) throw;
    std::unique_ptr<StateOfParts> parts =
        StateOfParts::of({circuit, {parameters.begin(), parameters.end()}, options, error.what()});
    if (!parts) throw;
    // Each part runs once, so that one which does not fit is refused now.
    static_cast<void>(parts->amplitudes(std::array<u64, 1>{}));
    return StateAccess::adopt(std::move(parts));
  }
}

}  // namespace ketwarp
