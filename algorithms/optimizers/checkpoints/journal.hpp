// What a Checkpoint does during a search: it replays, records, and saves now and then.
#pragma once

#include <chrono>
#include <filesystem>
#include <memory>
#include <span>

#include <ketwarp/checkpoint.hpp>

#include "algorithms/optimizers/checkpoints/claim.hpp"
#include "algorithms/optimizers/checkpoints/format.hpp"
#include "algorithms/optimizers/probe.hpp"
#include "linalg/runtime/alive.hpp"

namespace ketwarp::detail {

class Journal {
 public:
  // Without a claim, another rank saves the same record.
  Journal(std::filesystem::path path, CheckpointContents contents, std::unique_ptr<CheckpointClaim> claim);

  [[nodiscard]] std::uint64_t seed() const { return contents_.seed; }
  [[nodiscard]] std::vector<std::string> warnings() const;
  void identify(std::string_view name, std::uint64_t digest);
  [[nodiscard]] std::vector<double> remember(const std::function<std::vector<double>()>& compute);

  [[nodiscard]] bool was_recorded_without(const std::string& setting) const {
    return !contents_.settings.empty() && !contents_.settings.contains(setting);
  }
  void begin_search(const ProblemFacts& objective, const ProblemFacts& settings, std::size_t starts);
  // Answers the question if it is the next one on that start's tape. If not, record() must follow.
  [[nodiscard]] bool replay(std::size_t start, const SearchQuestion& question);
  void record(std::size_t start, const SearchQuestion& question);

  // For the end of a round, when the starts are level with each other.
  void save_if_due();
  void save();

 private:
  using Clock = std::chrono::steady_clock;

  void require_same(const ProblemFacts& recorded, const ProblemFacts& given) const;
  [[noreturn]] void refuse_because_of(std::string_view name) const;
  void move_facts_to_section(const ProblemFacts& objective);
  void begin_section(const ProblemFacts& objective, std::size_t tapes);
  [[nodiscard]] AnswerTape& tape(std::size_t start) { return contents_.sections[begun_ - 1].tapes[start]; }
  void note_change();

  std::filesystem::path path_;
  CheckpointContents contents_;
  std::unique_ptr<CheckpointClaim> claim_;
  ProblemFacts given_;
  std::size_t begun_ = 0;  // Sections.
  std::size_t searches_ = 0;
  std::vector<std::size_t> cursors_;
  bool is_saved_ = true;
  bool has_changed_ = false;
  bool has_diverged_ = false;
  Clock::time_point opened_ = Clock::now();
  Clock::time_point next_save_ = opened_;
};

struct CheckpointAccess {
  // Null for null.
  [[nodiscard]] static Journal* journal(Checkpoint* checkpoint) {
    return checkpoint != nullptr ? &alive(checkpoint->journal_, "checkpoint") : nullptr;
  }
};

}  // namespace ketwarp::detail
