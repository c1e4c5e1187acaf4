// Times whole variational runs against their goals. docs/performance.md describes the method.
#include <unistd.h>

#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>
#include <ketwarp/adapt.hpp>
#include <ketwarp/batch.hpp>
#include <ketwarp/chemistry.hpp>
#include <ketwarp/lanczos.hpp>
#include <ketwarp/minimize.hpp>

#include "bench/circuits/workloads.hpp"
#include "bench/main.hpp"
#include "bench/timing.hpp"

namespace ketwarp::bench {
namespace {

struct Molecule {
  const char* name;
  const char* file;
  int electrons;
};

constexpr Molecule kLithiumHydride{"LiH", "examples/lih.pauli", 4};
constexpr Molecule kWater{"H2O", "bench/h2o.pauli", 10};
constexpr Molecule kNitrogen{"N2", "bench/n2.pauli", 10};

class Report {
 public:
  void add(std::string_view name, double seconds, double goal, std::string_view beside) {
    met_ = met_ && seconds < goal;
    fmt::print("{:<30}{:>10}  goal {:>9}{}  {}\n", name, format_time(seconds), format_time(goal),
               seconds < goal ? "" : " MISSED", beside);
  }
  void require(bool holds, std::string_view otherwise) {
    met_ = met_ && holds;
    if (!holds) fmt::print("{}\n", otherwise);
  }
  [[nodiscard]] int status() const { return met_ ? 0 : 1; }

 private:
  bool met_ = true;
};

// From the file to the converged energy.
MinimizeResult solve_uccsd(const Molecule& molecule, Backend backend) {
  const PauliSum hamiltonian = read_pauli_sum(molecule.file);
  Objective objective(uccsd(hamiltonian.qubits(), molecule.electrons), hamiltonian, {.backend = backend},
                      {.evaluations = 50});
  return minimize(objective, std::vector(objective.parameter_count(), 0.0), {.tolerance = 1e-7});
}

double exact_energy(const Molecule& molecule) {
  return lowest_eigenstates(read_pauli_sum(molecule.file), {.electrons = molecule.electrons}).front().energy;
}

void time_uccsd(Report& report, const Molecule& molecule, double goal) {
  MinimizeResult on_gpu;
  MinimizeResult on_cpu;
  const double seconds = median_seconds(3, [] {}, [&] { on_gpu = solve_uccsd(molecule, Backend::gpu); });
  const double cpu_seconds = median_seconds(1, [] {}, [&] { on_cpu = solve_uccsd(molecule, Backend::cpu); });
  report.add(fmt::format("{} UCCSD", molecule.name), seconds, goal,
             fmt::format("CPU {}; {} evaluations, {:.3e} above exact", format_time(cpu_seconds),
                         on_gpu.evaluations, on_gpu.energy - exact_energy(molecule)));
  report.require(on_gpu.converged() && std::abs(on_gpu.energy - on_cpu.energy) < 1e-9,
                 "it did not converge to the CPU's energy");
}

void time_adapt(Report& report, Backend backend) {
  const PauliSum hamiltonian = read_pauli_sum(kWater.file);
  AdaptResult found;
  const double seconds = median_seconds(
      1, [] {}, [&] { found = adapt_vqe(hamiltonian, kWater.electrons, {}, {.backend = backend}); });
  const double error = found.energy - exact_energy(kWater);
  fmt::print("{:<30}{:>10}  {} excitations, {:.3e} above exact\n", "H2O ADAPT-VQE", format_time(seconds),
             found.excitations.size(), error);
  report.require(error < 1.6e-3, "it is short of chemical accuracy");
}

// Every call has new parameters.
void time_batch(Report& report, Compilation compilation, std::string_view tier) {
  constexpr std::size_t kRows = 4096;
  const Circuit circuit = hardware_efficient(15, {14, 26}).circuit;
  const std::size_t width = circuit.parameter_names().size();
  const Options options{.backend = Backend::gpu, .compilation = compilation};
  Batch batch(circuit, {ising_chain(15)}, kRows, options, {.gradient = false});
  std::uint64_t seed = 0;
  std::vector<double> points;
  std::vector<double> values(kRows);
  const double seconds = median_seconds(
      15, [&] { points = random_angles(kRows * width, ++seed); }, [&] { batch.values(points, values); });

  Objective objective(circuit, ising_chain(15), options, {.gradient = false});
  bool agree = true;
  const double looped = median_seconds(
      1, [] {},
      [&] {
        for (std::size_t row = 0; row < kRows; ++row) {
          agree = std::abs(objective(std::span(points).subspan(row * width, width)) - values[row]) < 1e-12 &&
                  agree;
        }
      });
  report.add(fmt::format("small15 in 4,096, {}", tier), seconds / kRows, 3e-6,
             fmt::format("one at a time {}", format_time(looped / kRows)));
  report.require(agree, "the batch differs from the loop");
}

std::int64_t resident_bytes() {
  std::int64_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * sysconf(_SC_PAGESIZE);
}

// As the system and the driver see it, which also covers what CUDA itself holds.
void watch_memory(Report& report) {
  Ansatz ansatz = hardware_efficient(15, {14, 26});
  Objective objective(ansatz.circuit, ising_chain(15),
                      {.backend = Backend::gpu, .compilation = Compilation::always});
  std::vector<double> gradient(ansatz.parameters.size());
  const auto evaluate = [&](int times) {
    for (int i = 0; i < times; ++i) ansatz.parameters[0] = objective(ansatz.parameters, gradient);
  };
  const auto free_on_gpu = [] { return static_cast<std::int64_t>(describe(Device::gpu()).free_bytes); };
  evaluate(1000);
  const std::int64_t gpu_before = free_on_gpu();
  const std::int64_t host_before = resident_bytes();
  evaluate(100000);
  const std::int64_t on_host = resident_bytes() - host_before;
  const std::int64_t on_gpu = gpu_before - free_on_gpu();
  fmt::print("growth over 100,000 gradients: {} bytes on the host, {} on the GPU\n", on_host, on_gpu);
  report.require(on_host < 100000 && on_gpu <= 0, "memory is not flat");
}

int run_on_gpu() {
  fmt::print("{}, complex128\n", describe(Device::gpu()).name);
  Report report;
  time_uccsd(report, kWater, 0.3);
  time_uccsd(report, kNitrogen, 3);
  time_adapt(report, Backend::gpu);
  time_batch(report, Compilation::never, "interpreted");
  time_batch(report, Compilation::always, "compiled");
  watch_memory(report);
  return report.status();
}

double time_command(Report& report, std::string_view options, int runs) {
  // The shell finds the program beside this one, so that no path needs quoting.
  setenv("KETWARP", (std::filesystem::canonical("/proc/self/exe").parent_path() / "ketwarp").c_str(),
         /*overwrite=*/1);
  const std::string command =
      fmt::format(R"("$KETWARP" vqe --hamiltonian {} --ansatz uccsd --electrons {} {} >/dev/null)",
                  kLithiumHydride.file, kLithiumHydride.electrons, options);
  // NOLINTNEXTLINE(bugprone-command-processor): a command's whole time is what is measured
  const auto succeeds = [&] { return std::system(command.c_str()) == 0; };
  return median_seconds(runs, [] {}, [&] { report.require(succeeds(), "the command failed"); });
}

int run_on_cpu() {
  const DeviceInfo cpu = describe(Device::cpu());
  fmt::print("{}, {} threads, complex128\n", cpu.name, cpu.multiprocessors);
  Report report;
  const double seconds = time_command(report, "--threads 2", 5);
  report.add("LiH UCCSD, command to answer", seconds, 0.3,
             fmt::format("on the reference {}", format_time(time_command(report, "--backend reference", 1))));
  time_adapt(report, Backend::cpu);
  return report.status();
}

}  // namespace
}  // namespace ketwarp::bench

int main(int argc, char** argv) {
  return ketwarp::bench::run_on_named_device({argv, argv + argc}, ketwarp::bench::run_on_gpu,
                                             ketwarp::bench::run_on_cpu);
}
