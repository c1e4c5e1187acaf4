// Keys under which two spellings of a name meet. Each is coarser than the one before.
#pragma once

#include <string>
#include <string_view>

namespace ketwarp::detail {

// Equal for names that look the same: accents are composed (NFC), and a run of blanks is one space.
[[nodiscard]] std::string canonical_name(std::string_view name);
[[nodiscard]] std::string caseless_name(std::string_view name);
// Also without accents, and without the spaces, hyphens, points and underscores between words.
[[nodiscard]] std::string bare_name(std::string_view name);

}  // namespace ketwarp::detail
