#include "circuits/text/names.hpp"

#include <cstdlib>
#include <memory>
#include <new>

#include <utf8proc.h>

#include "circuits/text/words.hpp"

namespace ketwarp::detail {
namespace {

std::string normalised(std::string_view name, unsigned options) {
  if (name.empty()) return {};
  utf8proc_uint8_t* bytes = nullptr;
  const utf8proc_ssize_t size =
      utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(name.data()), std::ssize(name), &bytes,
                   static_cast<utf8proc_option_t>(options | UTF8PROC_COMPOSE | UTF8PROC_IGNORE));
  const auto release = [](utf8proc_uint8_t* memory) { std::free(memory); };
  const std::unique_ptr<utf8proc_uint8_t, decltype(release)> owner(bytes);
  if (size == UTF8PROC_ERROR_NOMEM) throw std::bad_alloc();
  if (size < 0) return std::string(name);  // A name from a program may be any bytes.
  std::string result;
  for (const char c : trimmed({reinterpret_cast<const char*>(bytes), static_cast<std::size_t>(size)})) {
    if (!is_space(c) || !result.ends_with(' ')) result += is_space(c) ? ' ' : c;
  }
  return result;
}

}  // namespace

std::string canonical_name(std::string_view name) { return normalised(name, 0); }

std::string caseless_name(std::string_view name) { return normalised(name, UTF8PROC_CASEFOLD); }

std::string bare_name(std::string_view name) {
  const std::string folded =
      normalised(name, UTF8PROC_CASEFOLD | UTF8PROC_COMPAT | UTF8PROC_STRIPMARK | UTF8PROC_LUMP);
  std::string result;
  for (std::size_t i = 0; i < folded.size(); ++i) {
    // 1_11 and 11_1 are two places on a grid.
    const bool parts_numbers = i > 0 && is_digit(folded[i - 1]) && is_digit(folded[i + 1]);
    if (parts_numbers || std::string_view(" -._").find(folded[i]) == std::string_view::npos)
      result += folded[i];
  }
  return result;
}

}  // namespace ketwarp::detail
