// Reads OpenFermion's printed FermionOperator, such as `0.5 [2^ 0] + 0.5 [0^ 2]`. Mode k becomes qubit k.
#include <algorithm>
#include <charconv>
#include <map>

#include <fmt/core.h>

#include "circuits/chemistry/pauli_algebra.hpp"
#include "circuits/chemistry/spin.hpp"
#include "circuits/formats/hamiltonians/fermions.hpp"
#include "circuits/text/characters.hpp"

namespace ketwarp::detail {
namespace {

using Complex = std::complex<double>;
using Strings = std::map<std::pair<std::uint64_t, std::uint64_t>, Complex>;

constexpr std::string_view kTitle = "FermionOperator";
constexpr int kModes = 64;
constexpr std::size_t kMostStrings = 1 << 12;  // Of one term, each of whose modes doubles them.

// The first brackets that are not empty hold nothing but modes, of which one at least is raised.
bool has_ladders(Scanner ahead) {
  for (ahead.skip_blank_lines(); !ahead.at_end(); ahead.skip_blank_lines()) {
    const bool opens = ahead.peek() == '[';
    ahead.advance();
    if (!opens || ahead.peek() == ']') continue;
    const std::string_view inside = ahead.rest().substr(0, ahead.rest().find_first_not_of("0123456789^ "));
    return inside.find('^') != std::string_view::npos;
  }
  return false;
}

// a^(mode) is (X - iY) / 2, with Z on the modes below.
Strings times_ladder(const Strings& strings, int mode, bool raises) {
  const std::uint64_t own = bit(mode);
  constexpr std::array<Complex, 4> kPowersOfI = {{{1, 0}, {0, 1}, {-1, 0}, {0, -1}}};
  Strings product;
  for (const auto& [masks, coefficient] : strings) {
    for (const auto& [z, weight] :
         {std::pair(own - 1, Complex(0.5)), {(own - 1) | own, Complex(0, raises ? -0.5 : 0.5)}}) {
      product[{masks.first ^ own, masks.second ^ z}] +=
          coefficient * weight * kPowersOfI[power_of_i({masks.first, masks.second}, {own, z})];
    }
  }
  return product;
}

class FermionReader {
 public:
  explicit FermionReader(Scanner& scanner) : in_(scanner) {}

  Hamiltonian read() {
    const std::size_t start = in_.offset();
    do {
      read_term();
      in_.skip_blank_lines();
    } while (!in_.at_end());
    constexpr double kRoundingNoise = 1e-8;
    for (const MaskedTerm& term : add_equal_strings(std::move(imaginary_))) {
      if (std::abs(term.coefficient) <= kRoundingNoise * largest_) continue;
      in_.fail(start,
               "this FermionOperator is not Hermitian: each term needs its adjoint, as [0^ 1] needs [1^ 0]");
    }
    return {.sum = to_sum(std::move(real_)), .qubits = modes_};
  }

 private:
  void read_term() {
    double sign = 1;
    for (; in_.at_sign(); in_.skip_blank_lines()) sign *= in_.read_sign();
    const std::size_t start = in_.offset();
    const Complex coefficient = sign * (in_.peek() == '[' ? Complex(1) : in_.read_coefficient());
    constexpr double kLargest = 1e290;
    if (!(std::abs(coefficient) < kLargest)) in_.fail(start, "this coefficient is out of range");
    if (in_.skip_spaces(); in_.take("*")) in_.skip_spaces();
    in_.expect("[", "before the ladder operators");
    Strings strings = {{{0, 0}, coefficient}};
    for (in_.skip_spaces(); !in_.take("]"); in_.skip_spaces()) {
      const int mode = read_mode();
      strings = times_ladder(strings, mode, in_.take("^"));
      if (strings.size() > kMostStrings)
        in_.fail(start, "a term may act on at most 12 modes", ErrorKind::unsupported);
    }
    for (const auto& [masks, value] : strings) {
      real_.push_back({masks.first, masks.second, value.real()});
      imaginary_.push_back({masks.first, masks.second, value.imag()});
      if (masks.first != 0 || masks.second != 0) largest_ = std::max(largest_, std::abs(value));
    }
  }

  int read_mode() {
    const std::string_view digits = in_.word();
    int mode = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), mode);
    if (digits.empty() || end != digits.data() + digits.size())
      in_.fail_expecting("a mode, such as 2 or 2^, or ']'");
    if (error != std::errc() || mode >= kModes)
      in_.fail(in_.offset(),
               fmt::format("mode {} is out of range: modes are 0 to {}", printable(digits), kModes - 1));
    in_.advance(digits.size());
    modes_ = std::max(modes_, mode + 1);
    return mode;
  }

  Scanner& in_;
  std::vector<MaskedTerm> real_;
  std::vector<MaskedTerm> imaginary_;
  double largest_ = 0;
  int modes_ = 0;
};

}  // namespace

std::optional<Hamiltonian> read_fermion_operator(Scanner scanner) {
  if (scanner.word() == kTitle) {
    scanner.advance(kTitle.size());
    scanner.expect(":", "after FermionOperator");
    scanner.skip_blank_lines();
  } else if (!has_ladders(scanner)) {
    return std::nullopt;
  }
  return FermionReader(scanner).read();
}

}  // namespace ketwarp::detail
