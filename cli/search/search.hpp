// What every command that optimises has in common: its options, checkpoint, log, progress line and Ctrl-C.
#pragma once

#include <optional>
#include <string>

#include <ketwarp/checkpoint.hpp>
#include <ketwarp/minimize.hpp>

#include "cli/search/history.hpp"
#include "cli/search/log.hpp"
#include "cli/search/progress.hpp"
#include "cli/simulation.hpp"
#include "cli/table.hpp"

namespace ketwarp::cli {

// --optimizer and its settings, the limits, --log, --checkpoint and --resume.
[[nodiscard]] Command with_search_options(Command command);

struct SearchSetup {
  std::string quantity = "energy";  // For people, and the log's column.
  EvaluationOptions evaluation = {};
};

// One serves any number of calls of minimize() in a row.
class Search {
 public:
  // The names in --bounds are those of the simulation's circuit. With --resume, this gives the simulation the
  // checkpoint's seed, so nothing may have drawn one before.
  Search(const Arguments& arguments, Console& console, Simulation& simulation, const SearchSetup& setup = {});
  Search(const Search&) = delete;
  Search& operator=(const Search&) = delete;

  // From its first callback on, Ctrl-C ends the search with StopReason::callback. Before, there is nothing to
  // save.
  [[nodiscard]] const MinimizeOptions& options() const { return options_; }
  [[nodiscard]] bool has_begun() const { return searches_ > 0; }
  // The one that the library will take.
  [[nodiscard]] Optimizer optimizer() const {
    return choose_optimizer(options_.optimizer, setup_.evaluation);
  }

  // Of the start that won, among others; empty unless --plot is given. With `exact`, the distance from that.
  [[nodiscard]] Plot convergence(std::size_t best_start, std::optional<double> exact = {}) const;
  // "optimizer", "converged", "stop_reason", "largest_derivative", "iterations" and "evaluations".
  void write_ending(JsonWriter& json, const MinimizeResult& result) const;
  void add_ending(Table& table, const MinimizeResult& result) const;
  // After the result is printed. Closes the log and passes on the checkpoint's warnings.
  [[nodiscard]] ExitStatus finish();

 private:
  void open_checkpoint(const Arguments& arguments);
  bool watch(const SearchPoint& point);

  Simulation& simulation_;
  SearchSetup setup_;
  MinimizeOptions options_;
  SearchLine line_;
  std::optional<SearchLog> log_;
  std::optional<SearchHistory> history_;
  std::optional<Checkpoint> checkpoint_;
  std::uint64_t searches_ = 0;
  bool is_interrupted_ = false;  // On any rank.
};

}  // namespace ketwarp::cli
