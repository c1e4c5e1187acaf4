#include <ketwarp/checkpoint.hpp>

#include <cerrno>
#include <cstdio>
#include <system_error>
#include <utility>

#include <fmt/core.h>

#include <ketwarp/communicator.hpp>
#include <ketwarp/error.hpp>

#include "algorithms/optimizers/checkpoints/digest.hpp"
#include "algorithms/optimizers/checkpoints/journal.hpp"
#include "linalg/runtime/alive.hpp"
#include "linalg/runtime/atomic_file.hpp"

namespace ketwarp {
namespace {

namespace fs = std::filesystem;

std::string read_bytes(const fs::path& path) {
  const auto fail = [&path](const std::string& reason) {
    throw Error(ErrorKind::invalid_input,
                fmt::format("cannot read the checkpoint '{}': {}", path.string(), reason));
  };
  std::error_code error;
  const std::uintmax_t size =
      fs::file_size(path, error);  // First, since it refuses pipes, which would block.
  if (error) fail(error.message());
  const detail::OpenFile file(std::fopen(path.c_str(), "rbe"));
  if (!file) fail(std::generic_category().message(errno));
  std::string bytes(size, '\0');
  if (std::fread(bytes.data(), 1, size, file.get()) != size) fail("it cannot be read to its end");
  return bytes;
}

}  // namespace

Checkpoint::Checkpoint(std::unique_ptr<detail::Journal> journal) : journal_(std::move(journal)) {}
Checkpoint::Checkpoint(Checkpoint&&) noexcept = default;
Checkpoint& Checkpoint::operator=(Checkpoint&&) noexcept = default;
Checkpoint::~Checkpoint() = default;

Checkpoint Checkpoint::create(const fs::path& path, std::uint64_t seed, const Options& options) {
  std::unique_ptr<detail::CheckpointClaim> claim;
  detail::on_first_rank(options.communicator.get(), [&] {
    claim = std::make_unique<detail::CheckpointClaim>(path);
    if (std::error_code ignored; fs::exists(path, ignored)) {
      throw Error(ErrorKind::invalid_input,
                  fmt::format("the checkpoint '{}' exists: resume it, or remove it first", path.string()));
    }
  });
  return Checkpoint(
      std::make_unique<detail::Journal>(path, detail::CheckpointContents{.seed = seed}, std::move(claim)));
}

Checkpoint Checkpoint::resume(const fs::path& path, const Options& options) {
  Communicator* const ranks = options.communicator.get();
  std::unique_ptr<detail::CheckpointClaim> claim;
  const auto claim_and_read = [&] {
    claim = std::make_unique<detail::CheckpointClaim>(path);
    return read_bytes(path);
  };
  detail::CheckpointContents contents =
      detail::parse_checkpoint(detail::from_first_rank(ranks, claim_and_read), path.string());
  return Checkpoint(std::make_unique<detail::Journal>(path, std::move(contents), std::move(claim)));
}

Checkpoint Checkpoint::open(const fs::path& path, bool resumes, std::optional<std::uint64_t> seed,
                            const Options& options) {
  const auto look = [&path] {
    std::error_code ignored;
    return std::string(fs::exists(path, ignored) ? "exists" : "");
  };
  if (detail::from_first_rank(options.communicator.get(), look).empty()) {
    Checkpoint fresh = create(path, seed ? *seed : draw_seed(options), options);
    // A run may be killed before its first evaluation is done.
    if (resumes)
      fresh.warnings_ = {
          fmt::format("there was no checkpoint '{}', so the search began afresh", path.string())};
    return fresh;
  }
  if (!resumes) {
    throw Error(ErrorKind::invalid_input,
                fmt::format("the checkpoint '{}' exists: add --resume to go on from it, or remove it",
                            path.string()));
  }
  Checkpoint earlier = resume(path, options);
  if (seed.value_or(earlier.seed()) == earlier.seed()) return earlier;
  throw Error(ErrorKind::invalid_input, fmt::format("the checkpoint '{}' is of another run: its seed is {}",
                                                    path.string(), earlier.seed()));
}

std::uint64_t Checkpoint::seed() const { return detail::alive(journal_, "checkpoint").seed(); }

Checkpoint& Checkpoint::identify(std::string_view name, const Circuit& circuit) {
  detail::alive(journal_, "checkpoint").identify(name, detail::digest_of(circuit));
  return *this;
}

Checkpoint& Checkpoint::identify(std::string_view name, const PauliSum& observable) {
  detail::alive(journal_, "checkpoint").identify(name, detail::digest_of(observable));
  return *this;
}

Checkpoint& Checkpoint::identify(std::string_view name, const NoiseModel& noise) {
  detail::alive(journal_, "checkpoint").identify(name, detail::digest_of(noise));
  return *this;
}

Checkpoint& Checkpoint::identify(std::string_view name, std::span<const double> numbers) {
  detail::alive(journal_, "checkpoint").identify(name, detail::Digest().numbers(numbers).value());
  return *this;
}

Checkpoint& Checkpoint::identify(std::string_view name, std::string_view text) {
  detail::alive(journal_, "checkpoint").identify(name, detail::Digest().text(text).value());
  return *this;
}

std::vector<double> Checkpoint::remember(const std::function<std::vector<double>()>& compute) {
  return detail::alive(journal_, "checkpoint").remember(compute);
}

std::vector<std::string> Checkpoint::warnings() const {
  std::vector<std::string> all = detail::alive(journal_, "checkpoint").warnings();
  all.insert(all.begin(), warnings_.begin(), warnings_.end());
  return all;
}

}  // namespace ketwarp
