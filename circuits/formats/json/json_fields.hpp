// Values that circuits and noise models write alike.
#pragma once

#include <string_view>
#include <vector>

#include "circuits/formats/json/json_document.hpp"
#include "circuits/model/gates/matrix.hpp"

namespace ketwarp::detail {

// Refuses an `object` whose "format" is missing or is not `version`.
void check_format(const JsonValue& object, int version, std::string_view role);

// A square matrix, row-major. An entry is a number or [real, imaginary].
[[nodiscard]] std::vector<HostComplex> read_matrix(const JsonValue& matrix);

}  // namespace ketwarp::detail
