#include <ketwarp/communicator.hpp>

#include <algorithm>
#include <exception>
#include <new>
#include <random>
#include <string>

#include <fmt/core.h>

#include <ketwarp/error.hpp>

namespace ketwarp::detail {
namespace {

// Bounds what a sum gathers at a time.
constexpr std::size_t kGatheredValues = std::size_t{1} << 20;

struct Failure {
  std::size_t length = 0;  // of the message
  ErrorKind kind = ErrorKind::internal;
  bool happened = false;
};

Error as_error(const std::exception_ptr& thrown) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return {ErrorKind::out_of_memory, "the host ran out of memory"};
  } catch (const std::exception& error) {
    return {ErrorKind::internal, error.what()};
  } catch (...) {
    return {ErrorKind::internal, "an unknown exception was thrown"};
  }
}

}  // namespace

void sum_over(Communicator& ranks, std::span<double> values) {
  const auto count = static_cast<std::size_t>(ranks.size());
  const std::size_t longest = std::max<std::size_t>(1, kGatheredValues / count);
  std::vector<double> all;
  for (std::size_t start = 0; start < values.size(); start += longest) {
    const std::span<double> piece = values.subspan(start, std::min(longest, values.size() - start));
    all.resize(count * piece.size());
    ranks.all_gather(std::as_bytes(piece), std::as_writable_bytes(std::span(all)));
    std::copy_n(all.begin(), piece.size(), piece.begin());
    for (std::size_t rank = 1; rank < count; ++rank) {
      for (std::size_t i = 0; i < piece.size(); ++i) piece[i] += all[(rank * piece.size()) + i];
    }
  }
}

double sum_over(Communicator& ranks, double value) {
  sum_over(ranks, std::span(&value, 1));
  return value;
}

bool on_any(Communicator& ranks, bool holds) {
  const std::vector<int> each = gather_each(ranks, holds ? 1 : 0);
  return std::ranges::find(each, 1) != each.end();
}

namespace {

void agree_on_failure(Communicator& ranks, const std::function<void()>& work, bool may_name_rank) {
  std::exception_ptr thrown;
  std::string message;
  Failure mine;
  try {
    work();
  } catch (...) {
    thrown = std::current_exception();
    const Error error = as_error(thrown);
    message = error.what();
    mine = {.length = message.size(), .kind = error.kind(), .happened = true};
  }
  const std::vector<Failure> each = gather_each(ranks, mine);
  const auto first = std::ranges::find_if(each, &Failure::happened);
  if (first == each.end()) return;

  const auto root = static_cast<int>(first - each.begin());
  message.resize(first->length);
  ranks.broadcast(std::as_writable_bytes(std::span(message)), root);
  if (!std::ranges::all_of(each, &Failure::happened)) {
    const bool names_rank = may_name_rank && first->kind != ErrorKind::cancelled;
    throw Error(first->kind, names_rank ? fmt::format("rank {}: {}", root, message) : message);
  }
  // Keeps the type, and with it the place in a file.
  if (mine.kind == first->kind) std::rethrow_exception(thrown);
  throw Error(first->kind, message);
}

}  // namespace

void together(Communicator& ranks, const std::function<void()>& work) {
  agree_on_failure(ranks, work, /*may_name_rank=*/true);
}

void on_first_rank(Communicator* ranks, const std::function<void()>& work) {
  if (ranks == nullptr) return work();
  agree_on_failure(*ranks, ranks->rank() == 0 ? work : [] {}, /*may_name_rank=*/false);
}

std::string from_first_rank(Communicator* ranks, const std::function<std::string()>& work) {
  std::string text;
  on_first_rank(ranks, [&] { text = work(); });
  if (ranks == nullptr) return text;
  text.resize(gather_each(*ranks, text.size()).front());
  ranks->broadcast(std::as_writable_bytes(std::span(text)), 0);
  return text;
}

}  // namespace ketwarp::detail

// 32 bits: short to type, and exact in JSON readers that know only doubles.
std::uint64_t ketwarp::draw_seed(const Options& options) {
  const std::uint64_t drawn = std::random_device()();
  return options.communicator ? detail::gather_each(*options.communicator, drawn).front() : drawn;
}
