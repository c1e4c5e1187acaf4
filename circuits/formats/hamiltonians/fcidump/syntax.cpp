// The lines of an FCIDUMP: a Fortran namelist, then a value and four orbitals on each.
#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>

#include <fmt/core.h>

#include "circuits/chemistry/integrals.hpp"
#include "circuits/formats/hamiltonians/fcidump/fcidump.hpp"
#include "circuits/text/characters.hpp"

namespace ketwarp::detail {
namespace {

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

class LineReader {
 public:
  explicit LineReader(Scanner& scanner) : in_(scanner) { file_.start = in_.offset(); }

  Fcidump read() {
    read_header();
    interpret_header();
    for (skip_blank_lines(); !in_.at_end(); skip_blank_lines()) read_integral();
    return std::move(file_);
  }

 private:
  [[nodiscard]] bool at_line_end() const { return in_.at_line_end() || in_.peek() == '!'; }

  void skip_blank_lines() {
    for (in_.skip_blank_lines(); in_.peek() == '!'; in_.skip_blank_lines())
      in_.advance(std::min(in_.rest().find_first_of("\r\n"), in_.rest().size()));
  }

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

  [[nodiscard]] int whole_number(const Field& field, std::string_view role, int least, int most) const {
    const std::optional number = parse_number<int>(field.text);
    if (!number || *number < least || *number > most) {
      in_.fail(field.offset, fmt::format("{} must be a whole number from {} to {}, not {}", role, least, most,
                                         in_quotes(field.text)));
    }
    return *number;
  }

  bool take_end_of_header() {
    skip_blank_lines();
    while (in_.take(",")) skip_blank_lines();
    if (in_.take("/")) return true;
    if (!in_.take("&") && !in_.take("$")) return false;
    if (in_capitals(in_.word()) == "END") in_.advance(in_.word().size());
    return true;
  }

  void read_header() {
    constexpr std::string_view kExpected = "NAME=VALUE, or &END or / to close the header";
    in_.advance();
    if (in_capitals(in_.word()) != "FCI") in_.fail_expecting("FCI, as an FCIDUMP starts with &FCI");
    in_.advance(in_.word().size());
    std::string key;
    while (!take_end_of_header()) {
      Field field = read_field(kExpected);
      if (in_.take("=")) {
        key = in_capitals(field.text);
        keys_.erase(key);
        in_.skip_blank_lines();
        field = read_field("a value for " + printable(key));
      }
      keys_[key].push_back(field);
    }
  }

  [[nodiscard]] std::optional<Field> value_of(const std::string& key) const {
    const auto found = keys_.find(key);
    if (found == keys_.end()) return std::nullopt;
    if (found->second.size() > 1) in_.fail(found->second[1].offset, fmt::format("{} takes one value", key));
    return found->second.front();
  }

  [[nodiscard]] std::optional<int> number_of(const std::string& key, int least, int most) const {
    const std::optional field = value_of(key);
    return field ? std::optional(whole_number(*field, key, least, most)) : std::nullopt;
  }

  [[nodiscard]] bool says(const std::string& key) const {
    const std::optional field = value_of(key);
    return field && is_true(field->text);
  }

  // Fortran writes 3*1 for 1,1,1. Labels that are no numbers give an empty list.
  [[nodiscard]] std::vector<int> list_of(const std::string& key) const {
    std::vector<int> list;
    const auto found = keys_.find(key);
    if (found == keys_.end()) return list;
    for (const Field& field : found->second) {
      const std::size_t star = field.text.find('*');
      const std::optional count =
          star == std::string_view::npos ? 1 : parse_number<int>(field.text.substr(0, star));
      const std::optional value = parse_number<int>(field.text.substr(star + 1));
      if (!count || !value || *count < 1 || *count > 2 * kMaxOrbitals) return {};
      list.insert(list.end(), *count, *value);
    }
    return list;
  }

  // Other keys do not change the operator or the state that is meant.
  void interpret_header() {
    if (says("TREL")) {
      in_.fail(value_of("TREL")->offset, "a relativistic (TREL) FCIDUMP is not supported",
               ErrorKind::unsupported);
    }
    file_.says_unrestricted = says("UHF") || says("IUHF");
    const std::optional orbitals = value_of("NORB");
    if (!orbitals) in_.fail(file_.start, "the FCIDUMP header lacks NORB, the number of orbitals");
    const int most = file_.says_unrestricted ? 2 * kMaxOrbitals : kMaxOrbitals;
    if (parse_number<std::size_t>(orbitals->text).value_or(0) > static_cast<std::size_t>(most))
      refuse_orbital_count(in_, orbitals->offset, orbitals->text);
    file_.orbitals = whole_number(*orbitals, "NORB", 1, most);
    file_.electrons = number_of("NELEC", 0, 2 * file_.orbitals);
    constexpr int kAnyNumber = 1'000'000;
    file_.spin = number_of("MS2", -kAnyNumber, kAnyNumber);
    // No representation has the number 0: programs write it when they use no symmetry.
    if (const std::optional symmetry = number_of("ISYM", -kAnyNumber, kAnyNumber); symmetry > 0)
      file_.symmetry = symmetry;
    file_.orbital_symmetries = list_of("ORBSYM");
    file_.says_complex_orbitals = keys_.contains("PROPBITLEN") || says("IGENERAL") ||
                                  std::ranges::any_of(list_of("SYMLZ"), [](int lz) { return lz != 0; });
    file_.permutations = number_of("PERMSYM", 4, 8);
    if (file_.permutations.value_or(4) % 4 != 0)
      in_.fail(value_of("PERMSYM")->offset, "PERMSYM must be 4 or 8");
  }

  [[nodiscard]] double real_number(const Field& field) const {
    const std::optional<double> value = parse_fortran_real(field.text);
    if (!value || !(std::abs(*value) < kLargestIntegral)) {
      in_.fail(field.offset,
               fmt::format("an integral must be a finite number, not {}", in_quotes(field.text)));
    }
    return *value;
  }

  void read_imaginary_part() {
    constexpr double kRounding = 1e-12;
    const Field field = read_field("the imaginary part");
    if (std::abs(real_number(field)) <= kRounding) return;
    in_.fail(field.offset,
             "complex integrals are not supported, and this imaginary part is not 0; use real orbitals",
             ErrorKind::unsupported);
  }

  // An orbital has no point and no exponent, so a field with either is the value's imaginary part.
  double read_value() {
    const bool is_bracketed = in_.take("(");
    in_.skip_spaces();
    const double value = real_number(read_field("the value of an integral"));
    const std::string_view next = in_.rest().substr(0, in_.rest().find_first_of(" \t,\r\n"));
    if (is_bracketed || next.find_first_of(".eEdD") != std::string_view::npos) read_imaginary_part();
    if (is_bracketed) in_.expect(")", "to close the complex value");
    skip_separators();
    return value;
  }

  void read_integral() {
    IntegralLine line = {.offset = in_.offset()};
    line.value = read_value();
    for (int& orbital : line.orbitals) {
      const Field field = read_field("four orbitals after the value");
      // Unrestricted files may count the orbitals of spin down on from NORB.
      const int number = parse_number<int>(field.text).value_or(0);
      const bool is_beyond = number > file_.orbitals && number <= 2 * file_.orbitals;
      orbital = is_beyond ? number : whole_number(field, "an orbital", 0, file_.orbitals);
      if (is_beyond && !file_.first_beyond) file_.first_beyond = field.offset;
    }
    if (!at_line_end()) in_.fail_expecting("the end of the line after a value and four orbitals");
    const auto [p, q, r, s] = line.orbitals;
    if (std::ranges::count(line.orbitals, 0) != 0 && (r > 0 || s > 0 || (p == 0 && q > 0))) {
      in_.fail(line.offset, fmt::format("orbitals {} {} {} {} name no integral: the forms are "
                                        "p q r s, p q 0 0, p 0 0 0 and 0 0 0 0",
                                        p, q, r, s));
    }
    // An orbital's energy is no part of the Hamiltonian.
    if (p == 0 || q > 0) file_.lines.push_back(line);
  }

  Scanner& in_;
  Fcidump file_;
  std::map<std::string, std::vector<Field>> keys_;
};

}  // namespace

void refuse_orbital_count(const Scanner& in, std::size_t offset, std::string_view count) {
  in.fail(offset,
          fmt::format(
              "NORB is {}, but at most {} orbitals fit the 64 qubits of a Pauli sum; choose an active space",
              printable(count), kMaxOrbitals),
          ErrorKind::unsupported);
}

Fcidump read_fcidump_lines(Scanner& in) { return LineReader(in).read(); }

}  // namespace ketwarp::detail
