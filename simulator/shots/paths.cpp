#include "simulator/shots/paths.hpp"

#include <algorithm>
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
    const std::vector<int>& places = paths_.active_.places();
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
      ShotStep step =
          gate_step(paths_.small_matrices_ ? as_small_matrix(std::move(primitive)) : std::move(primitive));
      untouched &= ~step.qubits;
      if (step.qubits != 0) add(std::move(step));  // no shot can see a global phase
    }
    // Lowering drops a rotation by 0, but a measurement before it is still not final.
    for (const int qubit : positions_in(untouched))
      add(gate_step(FixedGate{.targets = {qubit}, .matrix = {1, 0, 0, 1}}));
  }

  void after_call(const FinishedCall& call) override {
    paths_.noise_.follow(call, [this](ShotStep step) { add(std::move(step)); });
  }

  void channel(const ChannelCall& channel) override {
    if (paths_.active_.places()[channel.qubits.front()] != ActiveQubits::kIdle)
      add(paths_.noise_.step_of(channel));
  }

  void measure(int qubit, MeasurementId id) override {
    add(paths_.measurement_of(qubit));
    stretch_.measurements = id + 1;
    paths_.noise_.follow({.name = "measure", .qubits = {&qubit, 1}},
                         [&](ShotStep step) { stretch_.held.push_back({id, std::move(step)}); });
  }

  void reset(int qubit) override {
    if (const int place = paths_.active_.places()[qubit]; place != ActiveQubits::kIdle)
      add({.kind = ShotStep::Kind::reset, .qubits = bit(place), .mixes = bit(place), .targets = {place}});
    after_call({.name = "reset", .qubits = {&qubit, 1}});
  }

  template <class Condition>
  void release_noise(const Condition& is_due) {
    for (const Stretch::HeldNoise& noise : stretch_.held) {
      if (is_due(noise)) stretch_.steps.push_back(noise.step);
    }
    std::erase_if(stretch_.held, is_due);
  }

 private:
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
      active_(std::move(active)),
      noise_(noise, tree_, active_),
      small_matrices_(small_matrices),
      measures_(counts_show_registers(tree_)),
      layout_(measures_ ? tree_.classical_registers : std::vector<ClassicalRegister>{{.size = tree_.qubits}}),
      first_(write({.machine = Machine(tree_, parameters)}, std::nullopt)) {}

std::shared_ptr<const Stretch> ShotPaths::next(const Stretch& stretch, bool bit) {
  const std::scoped_lock lock(mutex_);
  std::weak_ptr<const Stretch>& known = stretch.next[bit ? 1 : 0];
  if (std::shared_ptr<const Stretch> found = known.lock()) return found;
  Stretch start = {.machine = stretch.machine, .measurements = stretch.measurements, .held = stretch.held};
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
  if (!stretch->awaits) write_key(*stretch, machine);
  stretch->machine = std::move(machine);
  return stretch;
}

ShotStep ShotPaths::measurement_of(int qubit) const {
  const int place = active_.places()[qubit];
  if (place == ActiveQubits::kIdle)
    return {.kind = ShotStep::Kind::measure, .targets = {kIdlePlace}, .wire = qubit};
  return {.kind = ShotStep::Kind::measure, .qubits = bit(place), .targets = {place}, .wire = qubit};
}

void ShotPaths::write_key(Stretch& stretch, const Machine& machine) const {
  stretch.key = layout_.blank;
  if (!measures_) {
    for (int qubit = 0; qubit < tree_.qubits; ++qubit) {
      // These touch nothing, so that the circuit's own measurements stay final.
      stretch.steps.emplace_back(measurement_of(qubit)).qubits = 0;
      stretch.digits.push_back({layout_.positions[qubit], stretch.measurements++});
    }
    return;
  }
  const std::vector<LazyBit> bits = machine.bits();
  for (std::size_t k = 0; k < bits.size(); ++k) {
    const LazyBit& bit = bits[k];
    if (bit.value) stretch.key[layout_.positions[k]] = '1';
    if (bit.measurement) stretch.digits.push_back({layout_.positions[k], *bit.measurement});
  }
}

}  // namespace ketwarp::detail
