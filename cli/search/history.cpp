#include "cli/search/history.hpp"

#include <fmt/core.h>

namespace ketwarp::cli {
namespace {

constexpr std::size_t kMostPoints = 1000;
constexpr std::size_t kMostCurves = 6;

}  // namespace

void SearchHistory::add(std::size_t start, double value) {
  if (start >= curves_.size()) curves_.resize(start + 1);
  Curve& curve = curves_[start];
  if (curve.points.size() == kMostPoints) curve.stride *= 2;
  const auto is_between = [&curve](const Point& point) {
    return static_cast<std::uint64_t>(point.x) % curve.stride != 0;
  };
  if (curve.points.size() == kMostPoints) std::erase_if(curve.points, is_between);
  if (!curve.points.empty() && is_between(curve.points.back())) curve.points.pop_back();
  curve.points.push_back({static_cast<double>(curve.count++), value});
}

std::vector<Series> SearchHistory::series(std::size_t best_start) const {
  if (best_start >= curves_.size()) return {};
  const std::vector<Point>& best = curves_[best_start].points;
  if (curves_.size() == 1) return {{"", best}};
  std::vector<Series> all = {{fmt::format("start {} (best)", best_start + 1), best, Marks::line}};
  for (std::size_t start = 0; start < curves_.size() && all.size() < kMostCurves; ++start) {
    if (start != best_start)
      all.push_back({fmt::format("start {}", start + 1), curves_[start].points, Marks::line});
  }
  return all;
}

}  // namespace ketwarp::cli
