#include "simulator/variational/checkpoints/journal.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/core.h>

#include <ketwarp/error.hpp>

#include "circuits/text/characters.hpp"
#include "kernels/random.hpp"
#include "linalg/atomic_file.hpp"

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

Journal::Journal(std::filesystem::path path, CheckpointContents contents, bool keeps_file)
    : path_(std::move(path)), contents_(std::move(contents)), keeps_file_(keeps_file) {}

std::vector<std::string> Journal::warnings() const {
  if (!has_diverged_) return {};
  return {fmt::format("the search left the path recorded in '{}', and went on by itself from there",
                      path_.string())};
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

void Journal::begin_section(std::size_t tapes) {
  if (given_.empty()) {
    throw Error(ErrorKind::invalid_input, "a checkpoint must be told its problem: call Checkpoint::identify");
  }
  if (contents_.sections.empty()) contents_.problem = given_;
  require_same(contents_.problem, given_);
  if (begun_ == contents_.sections.size()) contents_.sections.emplace_back(tapes);
  if (contents_.sections[begun_].size() != tapes) refuse_because_of("number of starts");
  ++begun_;
  cursors_.assign(tapes, 0);
}

// Whatever came later was built on a section that ended otherwise.
void Journal::note_change() {
  contents_.sections.resize(begun_);
  is_saved_ = false;
}

std::vector<double> Journal::remember(const std::function<std::vector<double>()>& compute) {
  begin_section(1);
  if (tape(0).empty()) {
    tape(0) = compute();
    if (!tape(0).empty()) note_change();
  }
  return tape(0);
}

void Journal::begin_search(const ProblemFacts& settings, std::size_t starts) {
  begin_section(starts);
  if (searches_ == 0) {
    if (contents_.settings.empty()) contents_.settings = settings;
    require_same(contents_.settings, settings);
  }
  ++searches_;
}

bool Journal::replay(std::size_t start, std::span<const double> points, std::span<double> answer) {
  std::size_t& cursor = cursors_[start];
  const std::span<const double> rest = std::span(tape(start)).subspan(cursor);
  if (rest.empty()) return false;
  const PointMark mark = mark_of(points);
  if (rest.size() < kBeforeAnswer + answer.size() || rest[0] != static_cast<double>(answer.size()) ||
      !(std::abs(rest[1] - mark.sum) <= mark.slack)) {
    if (searches_ == 1 && cursor == 0) refuse_because_of("starting point");
    has_diverged_ = true;
    return false;
  }
  std::ranges::copy(rest.subspan(kBeforeAnswer, answer.size()), answer.begin());
  cursor += kBeforeAnswer + answer.size();
  return true;
}

void Journal::record(std::size_t start, std::span<const double> points, std::span<const double> answer) {
  AnswerTape& numbers = tape(start);
  numbers.resize(cursors_[start]);
  numbers.insert(numbers.end(), {static_cast<double>(answer.size()), mark_of(points).sum});
  numbers.insert(numbers.end(), answer.begin(), answer.end());
  cursors_[start] = numbers.size();
  note_change();
}

void Journal::save_if_due() {
  if (!is_saved_ && Clock::now() >= next_save_) save();
}

void Journal::save() {
  if (is_saved_ || !keeps_file_) return;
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
