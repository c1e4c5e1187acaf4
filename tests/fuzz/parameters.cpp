#include <array>
#include <cmath>

#include "circuits/formats/tables/parameter_file.hpp"
#include "tests/fuzz/target.hpp"

void ketwarp::fuzz::try_input(std::string_view bytes) {
  const std::array<std::string, 2> names = {"theta", "φ"};
  for (const auto& [name, value] : detail::parse_parameter_file(std::string(bytes), "parameters", names))
    require(std::isfinite(value), "values are finite");
}
