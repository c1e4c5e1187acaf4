#include "algorithms/optimizers/checkpoints/journal.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/core.h>

#include <ketwarp/error.hpp>

#include "circuits/text/characters.hpp"
#include "kernels/random.hpp"
#include "linalg/runtime/atomic_file.hpp"

namespace ketwarp::detail {
namespace {

constexpr std::size_t kBeforeAnswer = 2;  // Its length and its mark.

// A weighted sum stands for the points. Unlike a hash it can be compared to within rounding, as an
// optimiser's own arithmetic may differ in the last bits on another machine.
struct PointMark {
  double sum = 0;
  double slack = 0;
};

PointMark mark_of(std::span<const double> points) {
  constexpr double kRelativeSlack = 1e-10;
  PointMark mark = {.slack = kRelativeSlack};
  for (std::size_t i = 0; i < points.size(); ++i) {
    mark.sum += (1 + uniform(0, i)) * points[i];
    mark.slack += kRelativeSlack * std::abs(points[i]);
  }
  return mark;
}

}  // namespace

Journal::Journal(std::filesystem::path path, CheckpointContents contents,
                 std::unique_ptr<CheckpointClaim> claim)
    : path_(std::move(path)), contents_(std::move(contents)), claim_(std::move(claim)) {}

std::vector<std::string> Journal::warnings() const {
  std::vector<std::string> warnings;
  if (has_diverged_) {
    warnings.push_back(fmt::format(
        "the search left the path recorded in '{}', and went on by itself from there", path_.string()));
  }
  if (claim_ && !claim_->is_exclusive()) {
    warnings.push_back(fmt::format(
        "the file system of '{}' has no locks, so nothing keeps another run from using it", path_.string()));
  }
  return warnings;
}

void Journal::identify(std::string_view name, std::uint64_t digest) {
  const std::string key(name.substr(0, name.find('\0')));
  if (begun_ == 0) {
    given_[key] = digest;
  } else if (!given_.contains(key) || given_[key] != digest) {
    throw Error(ErrorKind::invalid_input,
                fmt::format("a checkpoint must be told its '{}' before the first search", key));
  }
}

void Journal::refuse_because_of(std::string_view name) const {
  constexpr std::size_t kLongestName = 60;
  throw Error(ErrorKind::invalid_input,
              fmt::format("the checkpoint '{}' is of another problem: it differs in the {}", path_.string(),
                          printable(name, kLongestName)));
}

void Journal::require_same(const ProblemFacts& recorded, const ProblemFacts& given) const {
  const auto [old_fact, new_fact] = std::ranges::mismatch(recorded, given);
  if (old_fact == recorded.end() && new_fact == given.end()) return;
  const bool old_is_first = new_fact == given.end() || (old_fact != recorded.end() && *old_fact < *new_fact);
  refuse_because_of((old_is_first ? old_fact : new_fact)->first);
}

// In version 1, the commands named among the problem's facts what is now the first section's objective.
void Journal::move_facts_to_section(const ProblemFacts& objective) {
  ProblemFacts recorded = objective;
  // vqe named the shots, and then the noise and its method only if there were any.
  if (contents_.problem.contains("number of shots") && !given_.contains("number of shots")) {
    recorded.erase("noise model");
    recorded.erase("method");
  }
  ProblemFacts named;
  for (const auto& [name, digest] : contents_.problem)
    (given_.contains(name) ? named : recorded)[name] = digest;
  require_same(named, given_);
  require_same(recorded, objective);
  contents_.problem = named;
}

void Journal::begin_section(const ProblemFacts& objective, std::size_t tapes) {
  if (given_.empty() && objective.empty()) {
    throw Error(ErrorKind::invalid_input, "a checkpoint must be told its problem: call Checkpoint::identify");
  }
  if (contents_.sections.empty()) contents_.problem = given_;
  if (begun_ == contents_.sections.size())
    contents_.sections.push_back({objective, std::vector<AnswerTape>(tapes)});
  CheckpointSection& section = contents_.sections[begun_];
  if (section.objective.empty() && !objective.empty()) {
    if (begun_ == 0) move_facts_to_section(objective);
    section.objective = objective;
  }
  require_same(contents_.problem, given_);
  require_same(section.objective, objective);
  if (section.tapes.size() != tapes) refuse_because_of("number of starts");
  ++begun_;
  cursors_.assign(tapes, 0);
}

// Whatever came later was built on a section that ended otherwise.
void Journal::note_change() {
  contents_.sections.resize(begun_);
  is_saved_ = false;
  has_changed_ = true;
}

std::vector<double> Journal::remember(const std::function<std::vector<double>()>& compute) {
  begin_section({}, 1);
  if (tape(0).empty()) {
    tape(0) = compute();
    if (!tape(0).empty()) note_change();
  }
  return tape(0);
}

void Journal::begin_search(const ProblemFacts& objective, const ProblemFacts& settings, std::size_t starts) {
  begin_section(objective, starts);
  if (searches_ == 0) {
    if (contents_.settings.empty()) contents_.settings = settings;
    require_same(contents_.settings, settings);
  }
  ++searches_;
}

bool Journal::replay(std::size_t start, const SearchQuestion& question) {
  const std::span<double> answer = question.answer;
  std::size_t& cursor = cursors_[start];
  const std::span<const double> rest = std::span(tape(start)).subspan(cursor);
  if (rest.empty()) return false;
  const PointMark mark = mark_of(question.points);
  if (rest.size() < kBeforeAnswer + answer.size() || rest[0] != static_cast<double>(answer.size()) ||
      !(std::abs(rest[1] - mark.sum) <= mark.slack)) {
    if (question.is_check) return false;
    if (searches_ == 1 && cursor == 0) refuse_because_of("starting point");
    has_diverged_ = true;
    return false;
  }
  std::ranges::copy(rest.subspan(kBeforeAnswer, answer.size()), answer.begin());
  cursor += kBeforeAnswer + answer.size();
  return true;
}

void Journal::record(std::size_t start, const SearchQuestion& question) {
  AnswerTape& numbers = tape(start);
  // A record may lack the checks of a search. They alone change no result, so they displace nothing.
  if (question.is_check && (!has_changed_ || cursors_[start] < numbers.size())) return;
  numbers.resize(cursors_[start]);
  numbers.insert(numbers.end(), {static_cast<double>(question.answer.size()), mark_of(question.points).sum});
  numbers.insert(numbers.end(), question.answer.begin(), question.answer.end());
  cursors_[start] = numbers.size();
  note_change();
}

void Journal::save_if_due() {
  if (!is_saved_ && Clock::now() >= next_save_) save();
}

void Journal::save() {
  if (is_saved_ || !claim_) return;
  const Clock::time_point began = Clock::now();
  AtomicFile file(path_);
  write_checkpoint(contents_, [&file](std::string_view bytes) { file.write(bytes); });
  file.commit();
  is_saved_ = true;
  // A kill loses a tenth of the run or a minute, unless saving would then take over a twentieth of the time.
  const Clock::time_point now = Clock::now();
  const Clock::duration at_risk = std::min<Clock::duration>((now - opened_) / 10, std::chrono::minutes(1));
  next_save_ = now + std::max(at_risk, 20 * (now - began));
}

}  // namespace ketwarp::detail
