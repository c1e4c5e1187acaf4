#include "linalg/arrays/npy_header.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <optional>

#include <fmt/core.h>

#include <ketwarp/error.hpp>

namespace ketwarp::detail {
namespace {

static_assert(std::endian::native == std::endian::little,
              "elements are read and written as they lie in memory");

std::string type_code(DType dtype) {
  return fmt::format("<{}{}", is_complex(dtype) ? 'c' : 'f', size_of(dtype));
}

DType holder_of(StoredType type) {
  if (type.kind == 'c') return type.bytes == size_of(DType::complex64) ? DType::complex64 : DType::complex128;
  return type.kind == 'f' && type.bytes <= sizeof(float) ? DType::float32 : DType::float64;
}

class Parser {
 public:
  explicit Parser(std::string_view text) : text_(text) {}

  NpyHeader header() {
    std::optional<StoredType> stored;
    std::optional<bool> fortran_order;
    std::optional<Extents> shape;
    sequence("{", "}", [&] {
      const std::string_view key = quoted();
      expect(":");
      if (key == "descr" && !stored) {
        stored = element_type();
      } else if (key == "fortran_order" && !fortran_order.has_value()) {
        fortran_order = accept("True");
        if (!*fortran_order) expect("False");
      } else if (key == "shape" && !shape) {
        shape.emplace();
        sequence("(", ")", [&] { shape->push_back(extent()); });
      } else {
        fail("each of descr, fortran_order and shape once, and no other key");
      }
    });
    if (!stored || !fortran_order.has_value() || !shape) fail("the keys descr, fortran_order and shape");
    skip_space();
    if (at_ != text_.size()) fail("nothing after the dictionary");
    return {holder_of(*stored), *fortran_order, *shape, *stored};
  }

 private:
  [[noreturn]] void fail(std::string_view expected) const {
    throw Error(ErrorKind::invalid_input,
                fmt::format("damaged header: expected {} at its byte {}", expected, at_));
  }

  void skip_space() { at_ = std::min(text_.find_first_not_of(" \t\r\n", at_), text_.size()); }

  bool accept(std::string_view token) {
    skip_space();
    if (!text_.substr(at_).starts_with(token)) return false;
    at_ += token.size();
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) fail(fmt::format("'{}'", token));
  }

  // Items between commas, of which the last is optional.
  template <class Item>
  void sequence(std::string_view open, std::string_view close, const Item& item) {
    expect(open);
    while (!accept(close)) {
      item();
      if (!accept(",")) return expect(close);
    }
  }

  std::string_view quoted() {
    if (!accept("'") && !accept("\"")) fail("a string");
    const std::size_t begin = at_;
    const std::size_t end = text_.find(text_[begin - 1], begin);
    if (end == std::string_view::npos) fail("a closing quote");
    at_ = end + 1;
    return text_.substr(begin, end - begin);
  }

  std::int64_t extent() {
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(text_.data() + at_, text_.data() + text_.size(), value);
    if (error != std::errc() || value < 0) fail("an extent from 0 to 2^63 - 1");
    at_ = end - text_.data();
    accept("L");  // as Python 2 wrote them
    return value;
  }

  StoredType element_type() {
    const std::string_view code = accept("[") ? "records" : quoted();
    // Not long doubles, whose bits mean different things on different machines.
    constexpr std::array<StoredType, 14> kTypes = {{{'c', 16},
                                                    {'c', 8},
                                                    {'f', 8},
                                                    {'f', 4},
                                                    {'f', 2},
                                                    {'i', 8},
                                                    {'i', 4},
                                                    {'i', 2},
                                                    {'i', 1},
                                                    {'u', 8},
                                                    {'u', 4},
                                                    {'u', 2},
                                                    {'u', 1},
                                                    {'b', 1}}};
    const std::string_view name = code.substr(code.find_first_of("<>|=") == 0 ? 1 : 0);
    for (const StoredType& type : kTypes) {
      if (name == fmt::format("{}{}", type.kind, type.bytes))
        return {type.kind, type.bytes, code.starts_with('>')};
    }
    std::string shown(code.substr(0, 16));
    std::ranges::replace_if(shown, [](char c) { return c < ' ' || c > '~'; }, '?');
    throw Error(ErrorKind::unsupported, fmt::format("its elements are '{}', and only numbers of up to double "
                                                    "precision can be read; save it after astype(complex)",
                                                    shown));
  }

  std::string_view text_;
  std::size_t at_ = 0;
};

}  // namespace

NpyHeader parse_npy_header(std::string_view text) { return Parser(text).header(); }

std::string format_npy_header(const NpyHeader& header) {
  return fmt::format(
      "{{'descr': '{}', 'fortran_order': {}, 'shape': {}, }}", type_code(header.dtype),
      header.fortran_order ? "True" : "False",
      header.shape.size() == 1 ? fmt::format("({},)", header.shape[0]) : shape_text(header.shape));
}

}  // namespace ketwarp::detail
