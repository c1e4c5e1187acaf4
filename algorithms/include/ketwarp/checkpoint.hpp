#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <ketwarp/circuit.hpp>
#include <ketwarp/noise.hpp>
#include <ketwarp/options.hpp>
#include <ketwarp/pauli_sum.hpp>

namespace ketwarp {

namespace detail {
class Journal;
struct CheckpointAccess;
}  // namespace detail

/// A file of the evaluations of one search, or of several in a row. To resume, make the same calls again:
/// they are answered from the record until it ends, and then go on as if never interrupted.
///
/// The file is replaced atomically as a search goes and when it ends. The record is also kept in memory: 24
/// bytes an evaluation, and 8 more for each derivative.
///
/// While it exists, no other Checkpoint can take its file, in this process or another.
///
/// If `options` has a communicator, all its ranks make the same calls, and only rank 0 touches the file.
class Checkpoint {
 public:
  /// Refuses a path that exists or cannot be written. Nothing is written before the first evaluation.
  [[nodiscard]] static Checkpoint create(const std::filesystem::path& path, std::uint64_t seed = 0,
                                         const Options& options = {});
  /// Refuses a file that is damaged, or of a later version.
  [[nodiscard]] static Checkpoint resume(const std::filesystem::path& path, const Options& options = {});
  /// As the commands do: resumes if that is asked for and the file exists, and otherwise creates. A `seed`
  /// must be the file's; without either, one is drawn.
  [[nodiscard]] static Checkpoint open(const std::filesystem::path& path, bool resumes,
                                       std::optional<std::uint64_t> seed = {}, const Options& options = {});
  Checkpoint(Checkpoint&&) noexcept;
  Checkpoint& operator=(Checkpoint&&) noexcept;
  ~Checkpoint();

  /// The one that create() was given, so that a resumed run can draw the same starts.
  [[nodiscard]] std::uint64_t seed() const;

  /// A search knows its own options and start and, of an Objective or a Batch, the circuit, Hamiltonian,
  /// shots, noise and precision. Name whatever else decides the values before the first search; a
  /// CostFunction needs at least one name. If anything differs when resuming, the search throws and leaves
  /// the file alone.
  Checkpoint& identify(std::string_view name, const Circuit& circuit);
  Checkpoint& identify(std::string_view name, const PauliSum& observable);
  Checkpoint& identify(std::string_view name, const NoiseModel& noise);
  Checkpoint& identify(std::string_view name, std::span<const double> numbers);
  Checkpoint& identify(std::string_view name, std::string_view text);

  /// For a result between searches that later ones depend on: `compute` is called only if it is not recorded.
  [[nodiscard]] std::vector<double> remember(const std::function<std::vector<double>()>& compute);

  /// Trouble that did not stop the work, such as a record that could be replayed only in part.
  [[nodiscard]] std::vector<std::string> warnings() const;

 private:
  friend struct detail::CheckpointAccess;
  explicit Checkpoint(std::unique_ptr<detail::Journal> journal);
  std::unique_ptr<detail::Journal> journal_;
  std::vector<std::string> warnings_;
};

}  // namespace ketwarp
