#include <charconv>
#include <cstdio>
#include <limits>
#include <stdexcept>
#include <string_view>
#include <utility>
#include <vector>

#include <ketwarp/error.hpp>

#include "tests/stress/checks.hpp"

namespace ketwarp::test {
namespace {

constexpr const char* kUsage = R"(usage: ketwarp_stress random|sectors|reductions cpu|gpu FIRST_SEED COUNT
       ketwarp_stress known  cpu|gpu double|single QUBITS
       ketwarp_stress drift  cpu|gpu double|single QUBITS GATES
example: ketwarp_stress random cpu 0 1000
The status is 1 if a check fails, 2 for wrong arguments, and 3 if the state does not fit.
)";

struct UsageError : std::exception {};

int number(std::string_view word, int least, int most = std::numeric_limits<int>::max()) {
  int value = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  if (error != std::errc() || end != word.data() + word.size() || value < least || value > most)
    throw UsageError();
  return value;
}

bool is_first(std::string_view word, std::string_view first, std::string_view second) {
  if (word != first && word != second) throw UsageError();
  return word == first;
}

bool check(const std::vector<std::string_view>& words) {
  if (words.size() != (!words.empty() && words[0] == "drift" ? 5 : 4)) throw UsageError();
  const Backend backend = is_first(words[1], "cpu", "gpu") ? Backend::cpu : Backend::gpu;
  for (const auto& [name, seeded] : {std::pair("random", &check_random_programs),
                                     {"sectors", &check_random_sectors},
                                     {"reductions", &check_random_reductions}}) {
    if (words[0] == name) return seeded(backend, number(words[2], 0), number(words[3], 1));
  }

  const Options options{
      .backend = backend,
      .precision = is_first(words[2], "double", "single") ? Precision::complex128 : Precision::complex64,
      .compilation = Compilation::never};
  const int qubits = number(words[3], 6, 48);
  return is_first(words[0], "known", "drift") ? check_known_states(options, qubits)
                                              : check_norm_drift(options, qubits, number(words[4], 1));
}

}  // namespace
}  // namespace ketwarp::test

int main(int argc, char** argv) {
  try {
    return ketwarp::test::check({argv + 1, argv + argc}) ? 0 : 1;
  } catch (const ketwarp::test::UsageError&) {
    std::fputs(ketwarp::test::kUsage, stderr);
    return 2;
  } catch (const ketwarp::Error& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return error.kind() == ketwarp::ErrorKind::out_of_memory ? 3 : 1;
  }
}
