// Reads an FCIDUMP: a Fortran namelist, then lines of a value and four orbitals counted from 1.
#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <optional>

#include <fmt/core.h>

#include "circuits/hamiltonians/fermions.hpp"
#include "circuits/hamiltonians/jordan_wigner.hpp"
#include "circuits/text/characters.hpp"

namespace ketwarp::detail {
namespace {

constexpr std::size_t kMaxOrbitals = 32;
// Sums of integrals below this cannot overflow.
constexpr double kLargestIntegral = 1e300;

struct Field {
  std::string_view text;
  std::size_t offset = 0;
};

std::string in_capitals(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), to_upper);
  return result;
}

template <typename Number>
std::optional<Number> parse_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

// Fortran marks an exponent with D or E, and with neither if it has three digits: 0.1-100.
std::optional<double> parse_fortran_real(std::string_view text) {
  std::string plain = in_capitals(text);
  std::ranges::replace(plain, 'D', 'E');
  const std::size_t sign = plain.find_first_of("+-", 1);
  if (sign != std::string::npos && plain[sign - 1] != 'E') plain.insert(sign, 1, 'E');
  return parse_number<double>(plain);
}

// Logical values are written T, .TRUE. or 1.
bool is_true(std::string_view text) {
  if (text.starts_with('.')) text.remove_prefix(1);
  return in_capitals(text).starts_with('T') || parse_number<int>(text).value_or(0) != 0;
}

std::vector<double> zero_where_unlisted(const std::vector<std::optional<double>>& listed) {
  std::vector<double> values;
  values.reserve(listed.size());
  for (const std::optional<double>& value : listed) values.push_back(value.value_or(0));
  return values;
}

class FcidumpReader {
 public:
  explicit FcidumpReader(Scanner& scanner) : in_(scanner) {}

  Hamiltonian read() {
    read_header();
    one_body_.resize(pair_index(orbitals_, 0));
    two_body_.resize(pair_index(one_body_.size(), 0));
    for (in_.skip_blank_lines(); !in_.at_end(); in_.skip_blank_lines()) read_integral();
    // Programs write this line last, so a file without it has most likely been cut off.
    if (!core_energy_) {
      in_.fail(in_.offset(), "end of file before the core energy; if it is 0, add the line '0.0 0 0 0 0'");
    }
    return {.sum = jordan_wigner({.orbitals = orbitals_,
                                  .core_energy = *core_energy_,
                                  .one_body = zero_where_unlisted(one_body_),
                                  .two_body = zero_where_unlisted(two_body_)}),
            .qubits = static_cast<int>(2 * orbitals_),
            .electrons = electrons_};
  }

 private:
  void skip_separators() {
    for (in_.skip_spaces(); in_.take(",");) in_.skip_spaces();
  }

  Field read_field(std::string_view role) {
    const std::size_t start = in_.offset();
    const auto is_part = [](char c) {
      return is_letter(c) || is_digit(c) || c == '.' || c == '+' || c == '-';
    };
    while (is_part(in_.peek()) || in_.peek() == '*' || in_.peek() == '_') in_.advance();
    if (in_.offset() == start) in_.fail_expecting(role);
    const Field field = {in_.since(start), start};
    skip_separators();
    return field;
  }

  [[nodiscard]] std::size_t whole_number(const Field& field, std::string_view role, std::size_t least,
                                         std::size_t most) const {
    const std::optional number = parse_number<std::size_t>(field.text);
    if (!number || *number < least || *number > most) {
      in_.fail(field.offset, fmt::format("{} must be a whole number from {} to {}, not {}", role, least, most,
                                         in_quotes(field.text)));
    }
    return *number;
  }

  bool take_end_of_header() {
    in_.skip_blank_lines();
    while (in_.take(",")) in_.skip_blank_lines();
    if (in_.take("/")) return true;
    if (!in_.take("&") && !in_.take("$")) return false;
    if (in_capitals(in_.word()) == "END") in_.advance(in_.word().size());
    return true;
  }

  // Most keys, such as ORBSYM and MS2, do not change the operator and are passed over.
  void read_header() {
    constexpr std::string_view kExpected = "NAME=VALUE, or &END or / to close the header";
    const std::size_t start = in_.offset();
    in_.advance();
    if (in_capitals(in_.word()) != "FCI") in_.fail_expecting("FCI, as an FCIDUMP starts with &FCI");
    in_.advance(in_.word().size());
    std::optional<Field> electrons;
    while (!take_end_of_header()) {
      const std::string key = in_capitals(read_field(kExpected).text);
      if (!in_.take("=")) continue;  // A further value of the key before.
      in_.skip_blank_lines();
      const Field value = read_field("a value for " + printable(key));
      if (key == "NORB") orbitals_ = read_orbital_count(value);
      if (key == "NELEC") electrons = value;
      if ((key == "UHF" || key == "IUHF") && is_true(value.text)) refuse_kind(value, "an unrestricted (UHF)");
      if (key == "TREL" && is_true(value.text)) refuse_kind(value, "a relativistic (TREL)");
    }
    if (orbitals_ == 0) in_.fail(start, "the FCIDUMP header lacks NORB, the number of orbitals");
    if (electrons) electrons_ = static_cast<int>(whole_number(*electrons, "NELEC", 0, 2 * orbitals_));
  }

  [[nodiscard]] std::size_t read_orbital_count(const Field& value) const {
    if (parse_number<std::size_t>(value.text).value_or(0) > kMaxOrbitals) {
      in_.fail(value.offset,
               fmt::format("NORB is {}, but at most {} orbitals fit the 64 qubits of a Pauli sum; "
                           "choose an active space",
                           printable(value.text), kMaxOrbitals),
               ErrorKind::unsupported);
    }
    return whole_number(value, "NORB", 1, kMaxOrbitals);
  }

  [[noreturn]] void refuse_kind(const Field& where, std::string_view kind) const {
    in_.fail(where.offset,
             fmt::format("{} FCIDUMP is not supported: both spins must share real orbitals", kind),
             ErrorKind::unsupported);
  }

  void read_integral() {
    if (in_.peek() == '(') refuse_kind({.offset = in_.offset()}, "a complex");
    const Field field = read_field("the value of an integral");
    const std::optional<double> value = parse_fortran_real(field.text);
    if (!value || !(std::abs(*value) < kLargestIntegral)) {
      in_.fail(field.offset,
               fmt::format("an integral must be a finite number, not {}", in_quotes(field.text)));
    }
    std::array<std::size_t, 4> indices{};
    for (std::size_t& index : indices) {
      index = whole_number(read_field("four orbitals after the value"), "an orbital", 0, orbitals_);
    }
    if (!in_.at_line_end()) in_.fail_expecting("the end of the line after a value and four orbitals");

    const auto [p, q, r, s] = indices;
    if (p > 0 && q > 0 && r > 0 && s > 0) {
      assign(two_body_[pair_index(pair_index(p - 1, q - 1), pair_index(r - 1, s - 1))], *value, field);
    } else if (r > 0 || s > 0 || (p == 0 && q > 0)) {
      in_.fail(field.offset, fmt::format("orbitals {} {} {} {} name no integral: the forms are "
                                         "p q r s, p q 0 0, p 0 0 0 and 0 0 0 0",
                                         p, q, r, s));
    } else if (q > 0) {
      assign(one_body_[pair_index(p - 1, q - 1)], *value, field);
    } else if (p == 0) {
      assign(core_energy_, *value, field);
    }  // What remains is an orbital's energy, which is no part of the Hamiltonian.
  }

  // PySCF lists both (pq|rs) and (rs|pq). Copies that differ betray a file of another kind.
  void assign(std::optional<double>& integral, double value, const Field& field) const {
    constexpr double kAgreement = 1e-6;
    if (integral && std::abs(*integral - value) > kAgreement * std::max(1.0, std::abs(value))) {
      in_.fail(field.offset, fmt::format("this integral, or one equal to it by symmetry, was {} before; "
                                         "unrestricted (UHF) and complex orbitals are not supported",
                                         *integral));
    }
    integral = value;
  }

  Scanner& in_;
  std::size_t orbitals_ = 0;
  std::optional<int> electrons_;
  std::optional<double> core_energy_;
  std::vector<std::optional<double>> one_body_;
  std::vector<std::optional<double>> two_body_;
};

}  // namespace

std::optional<Hamiltonian> read_fermions(const Scanner& scanner, SpinOrder /*order*/) {
  if (scanner.peek() != '&' && scanner.peek() != '$') return std::nullopt;
  Scanner in = scanner;
  return FcidumpReader(in).read();
}

}  // namespace ketwarp::detail
