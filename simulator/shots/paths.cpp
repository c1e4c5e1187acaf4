#include "simulator/shots/paths.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "circuits/expansion/outline.hpp"
#include "linalg/runtime/bits.hpp"
#include "simulator/lowering/lower.hpp"

namespace ketwarp::detail {
namespace {

constexpr std::size_t kMostKeptBytes = std::size_t{1} << 27;
// A stretch this long may be a runaway loop, which should meet its limit before it has filled the memory.
constexpr std::size_t kSuspiciousSteps = std::size_t{1} << 16;

class DeafSink final : public MachineSink {
 public:
  void gate(const Operation& /*operation*/) override {}
  void after_call(const FinishedCall& /*call*/) override {}
  void channel(const ChannelCall& /*channel*/) override {}
  void measure(int /*qubit*/, MeasurementId /*id*/) override {}
  void reset(int /*qubit*/) override {}
};

// Roughly, with what its steps and its machine hold.
std::size_t bytes_of(const Stretch& stretch, const CircuitTree& tree) {
  constexpr std::size_t kForStep = 400;
  constexpr std::size_t kForWord = 16;
  const int words = tree.bits + tree.variable_words + tree.variable_reals;
  return (kForStep * (stretch.steps.size() + stretch.held.size() + 4)) + (kForWord * words);
}

}  // namespace

class ShotPaths::Writer final : public MachineSink {
 public:
  // `start` is where the machine stands before the stretch.
  Writer(ShotPaths& paths, Stretch& stretch, const Machine& start)
      : paths_(paths), stretch_(stretch), start_(start) {}

  void gate(const Operation& written) override {
    ++stretch_.gates;
    const std::vector<int>& places = paths_.program_.active.places();
    targets_.assign(written.targets.begin(), written.targets.end());
    controls_.assign(written.controls.begin(), written.controls.end());
    for (int& qubit : targets_) qubit = places[qubit];
    for (Control& control : controls_) control.qubit = places[control.qubit];
    // Such a gate has one qubit, which nothing looks at.
    if (std::ranges::count(targets_, ActiveQubits::kIdle) != 0 ||
        std::ranges::count(controls_, ActiveQubits::kIdle, &Control::qubit) != 0)
      return;
    Operation operation = written;
    operation.targets = targets_;
    operation.controls = controls_;

    u64 untouched = 0;
    for (const int qubit : operation.targets) untouched |= bit(qubit);
    for (const Control& control : operation.controls) untouched |= bit(control.qubit);
    for (Primitive& primitive : lower_constant(paths_.tree_, operation)) {
      ShotStep step = step_of(std::move(primitive));
      untouched &= ~step.qubits;
      if (step.qubits != 0) add(std::move(step));  // no shot can see a global phase
    }
    // Lowering drops a rotation by 0, but a measurement before it is still not final.
    for (const int qubit : positions_in(untouched)) add(touching_step(qubit));
  }

  void after_call(const FinishedCall& call) override {
    noise().follow(call, [this](const auto& channel, std::span<const int> qubits) {
      if (std::optional<ShotStep> step = step_of(channel, qubits)) add(std::move(*step));
    });
  }

  void channel(const ChannelCall& channel) override {
    if (std::optional<ShotStep> step = step_of(noise().channel_of(channel), channel.qubits))
      add(std::move(*step));
  }

  void measure(int qubit, MeasurementId id) override {
    add(paths_.measurement_of(qubit));
    stretch_.measurements = id + 1;
    noise().follow({.name = "measure", .qubits = {&qubit, 1}},
                   [&](const auto& channel, std::span<const int> qubits) {
                     if (std::optional<ShotStep> step = step_of(channel, qubits))
                       stretch_.held.push_back({id, std::move(*step)});
                   });
  }

  void reset(int qubit) override {
    if (const int place = place_of(qubit); place != ActiveQubits::kIdle) add(reset_step(place));
    after_call({.name = "reset", .qubits = {&qubit, 1}});
  }

  void before(const Statement& statement) override {
    const Block& body = paths_.program_.body;
    if (stretch_.preludes < body.size() && &statement == &body[stretch_.preludes]) add_next_prelude();
  }

  void add_next_prelude() {
    for (const ShotStep& step : paths_.program_.preludes[stretch_.preludes++]) {
      const bool is_gate = step.kind == ShotStep::Kind::gate;
      stretch_.gates += is_gate ? 1 : 0;
      add(is_gate ? step_of(step.gate) : step);
    }
  }

  template <class Condition>
  void release_noise(const Condition& is_due) {
    for (const Stretch::HeldNoise& noise : stretch_.held) {
      if (is_due(noise)) stretch_.steps.push_back(noise.step);
    }
    std::erase_if(stretch_.held, is_due);
  }

 private:
  [[nodiscard]] AttachedNoise& noise() const { return *paths_.program_.noise; }
  [[nodiscard]] int place_of(int qubit) const { return paths_.program_.active.places()[qubit]; }

  [[nodiscard]] ShotStep step_of(Primitive gate) const {
    return gate_step(paths_.small_matrices_ ? as_small_matrix(std::move(gate)) : std::move(gate));
  }

  // Nothing on an idle qubit.
  [[nodiscard]] std::optional<ShotStep> step_of(const AttachedNoise::SharedChannel& channel,
                                                std::span<const int> qubits) const {
    const std::array places = {place_of(qubits.front()), place_of(qubits.back())};
    if (places.front() == ActiveQubits::kIdle) return std::nullopt;
    return channel_step(channel, std::span(places).first(qubits.size()));
  }

  void add(ShotStep step) {
    release_noise([&](const Stretch::HeldNoise& noise) { return (noise.step.qubits & step.qubits) != 0; });
    stretch_.steps.push_back(std::move(step));
    if (stretch_.steps.size() < kSuspiciousSteps || std::exchange(rehearsed_, true)) return;
    DeafSink sink;
    static_cast<void>(Machine(start_).run(sink));
  }

  ShotPaths& paths_;
  Stretch& stretch_;
  const Machine& start_;
  bool rehearsed_ = false;
  std::vector<int> targets_;
  std::vector<Control> controls_;
};

ShotPaths::ShotPaths(const Circuit& circuit, std::span<const double> parameters, const NoiseModel& noise,
                     ActiveQubits active, bool small_matrices)
    : tree_(CircuitAccess::tree(circuit)),
      program_{std::move(active), std::make_shared<AttachedNoise>(noise, tree_),
               counts_show_registers(tree_)},
      small_matrices_(small_matrices) {
  KeyLayout layout = KeyLayout::of(tree_);
  blank_ = std::move(layout.blank);
  positions_ = std::move(layout.positions);
  program_.shown.resize(positions_.size());
  std::iota(program_.shown.begin(), program_.shown.end(), 0);
  first_ = write({.machine = Machine(tree_, parameters)}, std::nullopt);
}

ShotPaths::ShotPaths(const Circuit& circuit, std::span<const double> parameters, ShotProgram program,
                     bool small_matrices)
    : tree_(CircuitAccess::tree(circuit)),
      program_(std::move(program)),
      small_matrices_(small_matrices),
      blank_(program_.shown.size(), '0'),
      positions_(program_.shown.size()) {
  std::iota(positions_.begin(), positions_.end(), 0);
  first_ = write({.machine = Machine(tree_, parameters, program_.body)}, std::nullopt);
}

std::shared_ptr<const Stretch> ShotPaths::next(const Stretch& stretch, bool bit) {
  const std::scoped_lock lock(mutex_);
  std::weak_ptr<const Stretch>& known = stretch.next[bit ? 1 : 0];
  if (std::shared_ptr<const Stretch> found = known.lock()) return found;
  Stretch start = {.machine = stretch.machine,
                   .measurements = stretch.measurements,
                   .held = stretch.held,
                   .preludes = stretch.preludes};
  start.machine.value().resolve(stretch.awaits.value(), bit);
  std::shared_ptr<const Stretch> written = write(std::move(start), stretch.awaits);
  known = written;
  if (kept_bytes_ < kMostKeptBytes) {
    kept_bytes_ += bytes_of(*written, tree_);
    kept_.push_back(written);
  }
  return written;
}

std::shared_ptr<const Stretch> ShotPaths::write(Stretch start, std::optional<MeasurementId> just_read) {
  auto stretch = std::make_shared<Stretch>(std::move(start));
  Machine machine = stretch->machine.value();
  Writer writer(*this, *stretch, stretch->machine.value());
  writer.release_noise([&](const Stretch::HeldNoise& noise) { return noise.measurement == just_read; });
  stretch->awaits = machine.run(writer);
  if (!stretch->awaits) {
    if (!program_.preludes.empty()) writer.add_next_prelude();
    write_key(*stretch, machine);
  }
  stretch->machine = std::move(machine);
  return stretch;
}

ShotStep ShotPaths::measurement_of(int qubit) const {
  const int place = program_.active.places()[qubit];
  if (place == ActiveQubits::kIdle)
    return {.kind = ShotStep::Kind::measure, .targets = {kIdlePlace}, .wire = qubit};
  return {.kind = ShotStep::Kind::measure, .qubits = bit(place), .targets = {place}, .wire = qubit};
}

void ShotPaths::write_key(Stretch& stretch, const Machine& machine) const {
  stretch.key = blank_;
  for (std::size_t k = 0; k < positions_.size(); ++k) {
    if (program_.shows_registers) {
      const LazyBit bit = machine.bit(program_.shown[k]);
      if (bit.value) stretch.key[positions_[k]] = '1';
      if (bit.measurement) stretch.digits.push_back({positions_[k], *bit.measurement});
    } else {
      // These touch nothing, so that the circuit's own measurements stay final.
      stretch.steps.emplace_back(measurement_of(program_.shown[k])).qubits = 0;
      stretch.digits.push_back({positions_[k], stretch.measurements++});
    }
  }
}

}  // namespace ketwarp::detail
