// Arrays as text.
#include <algorithm>
#include <complex>
#include <ostream>

#include <fmt/core.h>

#include <ketwarp/array.hpp>

#include "linalg/arrays/shape.hpp"

namespace ketwarp {
namespace {

constexpr std::int64_t kLargestShownWhole = 200;
constexpr std::int64_t kEdge = 3;
constexpr std::size_t kMostElementsShown = 256;  // Many short axes have no middles to leave out.

// Collects the elements' texts first, so that they can be padded to one width.
class Printer {
 public:
  explicit Printer(const Array& array) : is_shortened_(array.size() > kLargestShownWhole) { add(array, 0); }

  [[nodiscard]] std::string text() const {
    std::size_t width = 0;
    for (const Cell& cell : cells_) width = std::max(width, cell.number.size());
    std::string text;
    for (const Cell& cell : cells_)
      text += cell.before + std::string(width - cell.number.size(), ' ') + cell.number;
    return text + punctuation_;
  }

 private:
  struct Cell {
    std::string before;
    std::string number;
  };

  void add_element(const Array& scalar) {
    std::complex<double> value;
    Array::wrap(&value, {}, DType::complex128).assign(scalar);
    cells_.push_back({punctuation_, is_complex(scalar.dtype())
                                        ? fmt::format("{:.6g}{:+.6g}i", value.real(), value.imag())
                                        : fmt::format("{:.6g}", value.real())});
    punctuation_.clear();
  }

  void add(const Array& array, std::size_t depth) {
    if (array.rank() == 0) return add_element(array);
    const std::string separator = array.rank() == 1 ? ", " : ",\n" + std::string(depth + 1, ' ');
    const std::int64_t extent = array.extent(0);
    punctuation_ += '[';
    for (std::int64_t index = 0; index < extent; ++index) {
      if (index > 0) punctuation_ += separator;
      if (cells_.size() >= kMostElementsShown) {
        punctuation_ += "...";
        break;
      }
      if (is_shortened_ && index == kEdge && extent > 2 * kEdge) {
        punctuation_ += "..." + separator;
        index = extent - kEdge;
      }
      add(array.at(0, index), depth + 1);
    }
    punctuation_ += ']';
  }

  bool is_shortened_;
  std::vector<Cell> cells_;
  std::string punctuation_;  // Since the last cell.
};

}  // namespace

std::string to_string(const Array& array) {
  return fmt::format("{} {} on {}\n{}", to_string(array.dtype()), detail::shape_text(array.shape()),
                     to_string(array.device()), array.size() == 0 ? "[]" : Printer(array).text());
}

std::ostream& operator<<(std::ostream& stream, const Array& array) { return stream << to_string(array); }

}  // namespace ketwarp
