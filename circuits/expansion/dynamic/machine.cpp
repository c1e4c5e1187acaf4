#include "circuits/expansion/dynamic/machine.hpp"

#include <cmath>
#include <mutex>
#include <utility>

#include <fmt/core.h>

#include "circuits/expansion/dynamic/interpreter.hpp"
#include "circuits/text/characters.hpp"

namespace ketwarp::detail {
namespace {

class SinkListener final : public QuantumListener {
 public:
  SinkListener(MachineSink& sink, ShotMemory::Outcome& measurements)
      : sink_(&sink), measurements_(&measurements) {}

  void gate(const Operation& operation, Position /*position*/) override { sink_->gate(operation); }
  void after_call(const FinishedCall& call) override { sink_->after_call(call); }
  void channel(const ChannelCall& channel, Position /*position*/) override { sink_->channel(channel); }
  void reset(int qubit, Position /*position*/) override { sink_->reset(qubit); }
  ShotMemory::Outcome measure(int qubit, Position /*position*/) override {
    sink_->measure(qubit, *measurements_);
    return (*measurements_)++;
  }
  bool admits(const Statement& statement) override {
    sink_->before(statement);
    return true;
  }

 private:
  MachineSink* sink_;
  ShotMemory::Outcome* measurements_;
};

// What the copies of a machine share. An interpreter is all buffers, so a copy borrows one while it runs.
class MachineFamily {
 public:
  MachineFamily(const CircuitTree& tree, std::span<const double> parameters)
      : tree_(&tree), parameters_(parameters.begin(), parameters.end()) {}

  struct Worker {
    Worker(const CircuitTree& tree, const std::vector<double>& parameters)
        : graph(tree.sources, tree.parameter_names), interpreter(tree, graph, &parameters) {}
    AngleGraph graph;
    TreeInterpreter interpreter;
  };

  [[nodiscard]] std::unique_ptr<Worker> borrow() {
    const std::scoped_lock lock(mutex_);
    if (idle_.empty()) return std::make_unique<Worker>(*tree_, parameters_);
    std::unique_ptr<Worker> worker = std::move(idle_.back());
    idle_.pop_back();
    return worker;
  }

  void give_back(std::unique_ptr<Worker> worker) {
    const std::scoped_lock lock(mutex_);
    idle_.push_back(std::move(worker));
  }

 private:
  const CircuitTree* tree_;
  std::vector<double> parameters_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Worker>> idle_;
};

}  // namespace

void check_parameters(const CircuitTree& tree, std::span<const double> parameters) {
  const std::vector<std::string>& names = tree.parameter_names;
  if (parameters.size() != names.size()) {
    throw Error(
        ErrorKind::invalid_input,
        fmt::format("the circuit has {}, but was given {}; its parameters are: {}",
                    counted(names.size(), "parameter"), counted(parameters.size(), "value"), listed(names)));
  }
  for (std::size_t k = 0; k < names.size(); ++k) {
    if (std::isfinite(parameters[k])) continue;
    throw Error(ErrorKind::invalid_input,
                fmt::format("parameter {} must be finite, not {}", in_quotes(names[k]), parameters[k]));
  }
}

struct Machine::Impl {
  std::shared_ptr<MachineFamily> family;
  ShotProgress progress;
  ShotMemory::Outcome measurements = 0;
};

Machine::Machine(const CircuitTree& tree, std::span<const double> parameters) {
  check_parameters(tree, parameters);
  impl_ = std::make_unique<Impl>(Impl{.family = std::make_shared<MachineFamily>(tree, parameters),
                                      .progress = ShotProgress::at_start(tree)});
}

Machine::Machine(const CircuitTree& tree, std::span<const double> parameters, const Block& body)
    : Machine(tree, parameters) {
  impl_->progress.stack.front().block = &body;
}

Machine::Machine(const Machine& other) : impl_(std::make_unique<Impl>(*other.impl_)) {}
Machine::Machine(Machine&& other) noexcept = default;
Machine& Machine::operator=(Machine&& other) noexcept = default;
Machine::~Machine() = default;

// Into the buffers that it has, so that it seldom allocates.
Machine& Machine::operator=(const Machine& other) {
  if (impl_ == nullptr) {
    impl_ = std::make_unique<Impl>(*other.impl_);
  } else if (this != &other) {
    *impl_ = *other.impl_;
  }
  return *this;
}

// After a fault, the worker is dropped and the machine is fit only to be assigned to or destroyed.
std::optional<MeasurementId> Machine::run(MachineSink& sink) {
  std::unique_ptr<MachineFamily::Worker> worker = impl_->family->borrow();
  SinkListener listener(sink, impl_->measurements);
  std::swap(worker->interpreter.progress(), impl_->progress);
  const std::optional<ShotMemory::Outcome> awaited = worker->interpreter.run(listener);
  std::swap(worker->interpreter.progress(), impl_->progress);
  impl_->family->give_back(std::move(worker));
  return awaited;
}

void Machine::resolve(MeasurementId id, bool outcome) {
  impl_->progress.memory.resolve(static_cast<ShotMemory::Outcome>(id), outcome);
}

LazyBit Machine::bit(int index) const {
  const ShotMemory& memory = impl_->progress.memory;
  return {.value = memory.bit(index), .measurement = memory.outcome_in(index)};
}

}  // namespace ketwarp::detail
