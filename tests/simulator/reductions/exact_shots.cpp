#include "tests/simulator/reductions/exact_shots.hpp"

#include <algorithm>
#include <bit>
#include <utility>
#include <vector>

#include "linalg/runtime/bits.hpp"

namespace ketwarp::test {
namespace {

using namespace detail;

struct Density {
  std::size_t order;
  std::vector<HostComplex> entries = std::vector<HostComplex>(order * order);

  // G rho^, so that two make G rho G^.
  [[nodiscard]] Density halfway(const FixedGate& gate) const {
    Density product = {order};
    const std::size_t size = std::size_t{1} << gate.targets.size();
    for (std::size_t row = 0; row < order; ++row) {
      const bool acts = (row & gate.controls.qubits()) == gate.controls.ones;
      for (std::size_t k = 0; k < (acts ? size : 1); ++k) {
        std::size_t own_row = 0;
        std::size_t source = row;
        for (std::size_t t = 0; acts && t < gate.targets.size(); ++t) {
          own_row |= ((row >> gate.targets[t]) & 1) << t;
          source = (source & ~bit(gate.targets[t])) | (((k >> t) & 1) << gate.targets[t]);
        }
        const HostComplex factor = acts ? gate.matrix[(own_row * size) + k] : 1;
        for (std::size_t column = 0; factor != 0.0 && column < order; ++column)
          product.entries[(row * order) + column] += factor * std::conj(entries[(column * order) + source]);
      }
    }
    return product;
  }

  [[nodiscard]] Density mapped(const std::vector<FixedGate>& kraus) const {
    Density sum = {order};
    for (const FixedGate& each : kraus)
      std::ranges::transform(halfway(each).halfway(each).entries, sum.entries, sum.entries.begin(),
                             std::plus());
    return sum;
  }

  [[nodiscard]] double trace() const {
    double sum = 0;
    for (std::size_t row = 0; row < order; ++row) sum += entries[row * (order + 1)].real();
    return sum;
  }

  [[nodiscard]] double value_of(const PauliSum& observable) const {
    HostComplex sum = 0;
    for (const auto& [x, z, coefficient] : observable.masks()) {
      const HostComplex factor = coefficient * std::pow(HostComplex(0, 1), std::popcount(x & z));
      for (std::size_t row = 0; row < order; ++row)
        sum += (has_odd_parity(row & z) ? -factor : factor) * entries[(row * order) + (row ^ x)];
    }
    return sum.real();
  }
};

FixedGate matrix_of(const Primitive& gate) {
  const auto* turn = std::get_if<PauliRotation>(&gate);
  if (turn == nullptr) return std::get<FixedGate>(gate);
  FixedGate fixed = {.targets = positions_in(turn->z), .controls = turn->controls};
  const std::size_t size = std::size_t{1} << fixed.targets.size();
  fixed.matrix.resize(size * size);
  for (std::size_t row = 0; row < size; ++row)
    fixed.matrix[row * (size + 1)] = std::polar(1.0, turn->angle.factor * (has_odd_parity(row) ? 0.5 : -0.5));
  return fixed;
}

std::vector<FixedGate> kraus_in(const ShotStep& step) {
  if (step.kind == ShotStep::Kind::gate) return {matrix_of(step.gate)};
  std::vector<int> targets = {step.targets.first};
  if (step.kind == ShotStep::Kind::reset) return {{targets, {1, 0, 0, 0}}, {targets, {0, 1, 0, 0}}};
  if (step.targets.second != BitPair::kNone) targets.push_back(step.targets.second);
  std::vector<FixedGate> kraus;
  for (const Matrix& matrix : step.channel->kraus()) kraus.push_back({targets, matrix.entries});
  return kraus;
}

// The part of a measurement that writes `reading`.
std::vector<FixedGate> kraus_in(const ShotStep& step, bool reading, const NoiseRules& rules) {
  const auto weight = [&](bool outcome) {
    const double wrong = rules.misreading(step.wire, outcome);
    return std::sqrt(outcome == reading ? 1 - wrong : wrong);
  };
  return {{{step.targets.first}, {weight(false), 0, 0, 0}}, {{step.targets.first}, {0, 0, 0, weight(true)}}};
}

struct Way {
  std::shared_ptr<const Stretch> stretch;
  Density density;
  std::size_t next_step = 0;
  std::vector<bool> readings = {};
  std::map<std::size_t, ShotStep> put_off = {};  // measurements, by their number
};

constexpr double kImpossible = 1e-20;

void carry_out(Way way, std::size_t measurement, const NoiseRules& rules, std::vector<Way>& ways) {
  const ShotStep step = way.put_off.extract(measurement).mapped();
  for (const bool reading : {false, true}) {
    Way next = way;
    next.density = way.density.mapped(kraus_in(step, reading, rules));
    next.readings[measurement] = reading;
    if (next.density.trace() > kImpossible) ways.push_back(std::move(next));
  }
}

// Runs to the end of the stretch, or to the step that needs the measurement which it returns.
std::optional<std::size_t> run_lazily(Way& way) {
  const Stretch& stretch = *way.stretch;
  for (; way.next_step < stretch.steps.size(); ++way.next_step) {
    const ShotStep& step = stretch.steps[way.next_step];
    for (const auto& [number, measurement] : way.put_off) {
      if ((measurement.qubits & step.qubits) != 0) return number;
    }
    if (step.kind == ShotStep::Kind::measure) {
      way.put_off[way.readings.size()] = step;
      way.readings.push_back(false);
    } else {
      way.density = way.density.mapped(kraus_in(step));
    }
  }
  if (stretch.awaits && way.put_off.contains(*stretch.awaits)) return stretch.awaits;
  return std::nullopt;
}

}  // namespace

KeyChances exact_chances(ShotPaths& paths, int qubits) {
  KeyChances chances;
  std::vector<Way> ways = {{paths.first(), {bit(qubits)}}};
  ways.front().density.entries.front() = 1;
  while (!ways.empty()) {
    Way way = std::move(ways.back());
    ways.pop_back();
    const Stretch& stretch = *way.stretch;
    for (; way.next_step < stretch.steps.size(); ++way.next_step) {
      const ShotStep& step = stretch.steps[way.next_step];
      if (step.kind == ShotStep::Kind::measure) break;
      way.density = way.density.mapped(kraus_in(step));
    }
    if (way.next_step < stretch.steps.size()) {
      for (const bool reading : {false, true}) {
        Way next = {way.stretch,
                    way.density.mapped(kraus_in(stretch.steps[way.next_step], reading, paths.rules())),
                    way.next_step + 1, way.readings};
        next.readings.push_back(reading);
        if (next.density.trace() > kImpossible) ways.push_back(std::move(next));
      }
    } else if (stretch.awaits) {
      ways.push_back({paths.next(stretch, way.readings[*stretch.awaits]), way.density, 0, way.readings});
    } else {
      std::string key = stretch.key;
      for (const auto& [position, id] : stretch.digits) key[position] = way.readings[id] ? '1' : '0';
      chances[key] += way.density.trace();
    }
  }
  return chances;
}

std::vector<double> exact_values(ShotPaths& paths, int qubits, std::span<const PauliSum> observables) {
  std::vector<double> values(observables.size());
  std::vector<Way> ways = {{paths.first(), {bit(qubits)}}};
  ways.front().density.entries.front() = 1;
  while (!ways.empty()) {
    Way way = std::move(ways.back());
    ways.pop_back();
    if (const std::optional<std::size_t> measurement = run_lazily(way)) {
      carry_out(std::move(way), *measurement, paths.rules(), ways);
    } else if (const std::optional<MeasurementId> awaited = way.stretch->awaits) {
      way.stretch = paths.next(*way.stretch, way.readings[*awaited]);
      way.next_step = 0;
      ways.push_back(std::move(way));
    } else {
      for (std::size_t k = 0; k < values.size(); ++k) values[k] += way.density.value_of(observables[k]);
    }
  }
  return values;
}

}  // namespace ketwarp::test
