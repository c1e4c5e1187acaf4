#include "cli/search/search.hpp"

#include <fmt/core.h>

#include "cli/job.hpp"
#include "cli/search/settings.hpp"
#include "cli/signals.hpp"

namespace ketwarp::cli {
namespace {

const char* explain(StopReason reason) {
  switch (reason) {
    case StopReason::converged: return "yes";
    case StopReason::iteration_limit: return "no: the limit on iterations was reached";
    case StopReason::evaluation_limit: return "no: --max-evaluations was reached";
    case StopReason::callback: return "no: interrupted";
    case StopReason::stalled: break;
  }
  return "no: no step helps; --tolerance may be below the noise";
}

}  // namespace

Search::Search(const Arguments& arguments, Console& console, Simulation& simulation, const SearchSetup& setup)
    : simulation_(simulation),
      setup_(setup),
      options_(read_search_settings(arguments, simulation, setup)),
      line_(console, setup.quantity) {
  if (arguments.has("--log")) {
    detail::on_first_rank(job_ranks(), [&] { log_.emplace(arguments.text("--log"), setup.quantity); });
  }
  if (arguments.has("--plot")) history_.emplace();
  open_checkpoint(arguments);
  options_.callback = [this](const SearchPoint& point) { return watch(point); };
}

void Search::open_checkpoint(const Arguments& arguments) {
  if (!arguments.has("--checkpoint")) {
    if (arguments.has("--resume")) refuse("--resume needs --checkpoint FILE");
    return;
  }
  checkpoint_ = Checkpoint::open(arguments.text("--checkpoint"), arguments.has("--resume"),
                                 simulation_.seed_so_far(), simulation_.options());
  simulation_.keep_seed(checkpoint_->seed());
  options_.checkpoint = &*checkpoint_;
}

bool Search::watch(const SearchPoint& point) {
  if (!has_begun()) defer_first_interrupt();
  if (point.iterations == 0 && point.start == 0) ++searches_;
  if (log_) log_->add(searches_, point);
  if (history_) history_->add(point.start, point.energy);
  line_.show(point);
  is_interrupted_ = on_any_rank(interrupted());
  return !is_interrupted_;
}

Plot Search::convergence(std::size_t best_start, std::optional<double> exact) const {
  Plot plot = {.title = fmt::format("Convergence of {}", to_string(optimizer())),
               .x = {"iteration"},
               .y = {setup_.quantity}};
  if (history_) plot.series = history_->series(best_start);
  if (!exact) return plot;
  plot.y = {fmt::format("distance from the exact {}", setup_.quantity), Spacing::logarithmic};
  for (Series& series : plot.series) {
    for (Point& point : series.points) point.y = std::abs(point.y - *exact);
  }
  return plot;
}

void Search::write_ending(JsonWriter& json, const MinimizeResult& result) const {
  json.key("optimizer").string(to_string(optimizer()));
  json.key("converged").boolean(result.converged());
  json.key("stop_reason").string(to_string(result.reason));
  if (result.largest_derivative) json.key("largest_derivative").number(*result.largest_derivative);
  json.key("iterations").integer(result.iterations);
  json.key("evaluations").integer(result.evaluations);
}

void Search::add_ending(Table& table, const MinimizeResult& result) const {
  table.add({"optimizer", std::string(to_string(optimizer()))});
  table.add({"converged", result.converged() && setup_.evaluation.shots != 0 ? "as far as the noise allows"
                                                                             : explain(result.reason)});
  if (result.largest_derivative) {
    table.add({"largest derivative", fmt::format("{:.2e}", *result.largest_derivative)});
  }
  table.add({"iterations", std::to_string(result.iterations)});
  table.add({"evaluations", std::to_string(result.evaluations)});
}

ExitStatus Search::finish() {
  if (checkpoint_) simulation_.warn(checkpoint_->warnings());
  if (log_) log_->flush();
  return is_interrupted_ || interrupted() ? ExitStatus::interrupted : ExitStatus::done;
}

}  // namespace ketwarp::cli
