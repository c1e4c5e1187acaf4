#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>

#include <ketwarp/choice.hpp>

namespace ketwarp {

enum class Backend : std::uint8_t {
  automatic,  ///< The GPU or the CPU, whichever is expected to finish first.
  gpu,        ///< Never falls back: without a usable GPU the call throws.
  cpu,
  reference,  ///< One gate at a time with Eigen, always in complex128. Slow; for checking.
};
inline constexpr Choices<Backend, 4> kBackends = {{{"auto", Backend::automatic},
                                                   {"gpu", Backend::gpu},
                                                   {"cpu", Backend::cpu},
                                                   {"reference", Backend::reference}}};

enum class Precision : std::uint8_t { complex128, complex64 };
inline constexpr Choices<Precision, 2> kPrecisions = {
    {{"double", Precision::complex128}, {"single", Precision::complex64}}};

/// Whether GPU passes are compiled with NVRTC. Results are the same, bit for bit, either way.
enum class Compilation : std::uint8_t {
  automatic,  ///< In the background, once a plan has proved long or is reused.
  never,
  always,  ///< Before the first run.
};
inline constexpr Choices<Compilation, 3> kCompilations = {
    {{"auto", Compilation::automatic}, {"never", Compilation::never}, {"always", Compilation::always}}};

/// Which amplitudes are stored. Results are the same either way, but for rounding and for the shots of a
/// seed.
enum class Space : std::uint8_t {
  automatic,  ///< A sector, where the work keeps to one and is cheaper there.
  full,       ///< All 2^n.
  sector,     ///< Those with the circuit's number of ones. Never falls back: other work throws.
};
inline constexpr Choices<Space, 3> kSpaces = {
    {{"auto", Space::automatic}, {"full", Space::full}, {"sector", Space::sector}}};

/// The processes that share a piece of work. <ketwarp/mpi.hpp> makes one.
class Communicator;

/// What those processes, the ranks, share out.
enum class Distribution : std::uint8_t {
  automatic,  ///< Rows, starts or shots if there are several and the state fits one device; else the state.
  state,      ///< Each rank holds a part of every state. Their number must be a power of two.
  batch,      ///< Each rank holds whole states, and takes some of the rows, starts or shots.
};
inline constexpr Choices<Distribution, 3> kDistributions = {
    {{"auto", Distribution::automatic}, {"state", Distribution::state}, {"batch", Distribution::batch}}};

/// Where and how to simulate. Set fields by name: later releases add more.
struct Options {
  Backend backend = Backend::automatic;
  Precision precision = Precision::complex128;
  int device = 0;   ///< Which GPU.
  int threads = 0;  ///< CPU threads; 0 takes OpenMP's default. Results do not depend on it.
  Compilation compilation = Compilation::automatic;
  /// Called on the caller's thread between the steps of a long run, with the fraction done.
  /// Returning false ends the run with ErrorKind::cancelled.
  std::function<bool(double)> progress = nullptr;
  /// With one, every rank must make the same calls with the same arguments, and each gets the whole result.
  std::shared_ptr<Communicator> communicator = nullptr;
  Distribution distribution = Distribution::automatic;
  Space space = Space::automatic;
};

/// "auto", "gpu", "cpu" or "reference".
[[nodiscard]] std::string_view to_string(Backend backend);
/// "auto", "full" or "sector".
[[nodiscard]] std::string_view to_string(Space space);

/// A fresh seed, which is the same on all ranks.
[[nodiscard]] std::uint64_t draw_seed(const Options& options = {});

}  // namespace ketwarp
