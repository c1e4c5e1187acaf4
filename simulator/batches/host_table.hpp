// One of a caller's arrays, as the evaluators take it: on the host, where angles are computed.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include <ketwarp/array.hpp>

namespace ketwarp::detail {

[[nodiscard]] inline bool is_given(const Array& array) { return array.rank() != 0; }

class HostTable {
 public:
  enum class Kind : std::uint8_t { real, complex };

  // Waits for `stream` if the array is on a GPU.
  HostTable(const Array& array, void* stream);
  // Throws unless the array has that shape and kind. One without elements need not be given.
  static void check(const Array& array, std::string_view name, const std::vector<std::int64_t>& shape,
                    Kind kind = Kind::real);

  // A complex number is two of them.
  [[nodiscard]] std::span<double> numbers() const;
  [[nodiscard]] std::span<const double> read() const;
  void write() const;

 private:
  Array array_;
  Array host_;
};

}  // namespace ketwarp::detail
