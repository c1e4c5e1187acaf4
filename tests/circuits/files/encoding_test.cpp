#include <gmock/gmock.h>

#include <ketwarp/circuit.hpp>
#include <ketwarp/hamiltonian.hpp>

#include "circuits/text/source.hpp"
#include "tests/support/errors.hpp"

namespace ketwarp {
namespace {

using ::testing::ElementsAre;

std::string as_utf16(std::u16string_view text, bool big_endian) {
  std::string bytes;
  for (const char16_t unit : text) {
    bytes += static_cast<char>(big_endian ? unit >> 8U : unit);
    bytes += static_cast<char>(big_endian ? unit : unit >> 8U);
  }
  return bytes;
}

// In both orders, with and without a mark. Without one, the first two characters must be ASCII.
std::vector<std::string> utf16_forms(const std::u16string& text) {
  return {as_utf16(text, false), as_utf16(text, true), as_utf16(u"\uFEFF" + text, false),
          as_utf16(u"\uFEFF" + text, true)};
}

std::string text_of(std::string bytes) {
  detail::SourceSet sources;
  return std::string(sources.text(sources.add("t", std::move(bytes))));
}

TEST(Encodings, AllBecomeUtf8) {
  using namespace std::string_literals;
  for (const std::string& bytes : utf16_forms(u"// θ = −1\u00A0€ 𝜓\r\nx\ry"))
    EXPECT_EQ(text_of(bytes), "// θ = -1 € 𝜓\r\nx\ny");
  EXPECT_EQ(text_of("\xFF\xFE\0\0a\0\0\0\xB8\3\0\0"s), "aθ");
  EXPECT_EQ(text_of("\uFEFFcafé –1 1–2\x1A"), "café -1 1–2");
  EXPECT_EQ(text_of(""), "");
}

TEST(Encodings, OtherBytesAreRefusedAtTheirPlace) {
  using namespace std::string_literals;
  for (const auto& [bytes, place] : std::vector<std::pair<std::string, std::string>>{
           {"é\r\n# caf\xE9 au lait\n", "2:6"},  // Windows-1252
           {"ab\xC3", "1:3"},                    // Half a character.
           {"\xFF\xFEx\0\0\xD8y\0"s, "1:2"},     // Half a surrogate pair.
           {"Z0 Z1\n\0 + X0"s, "2:1"},
       }) {
    EXPECT_TRUE(
        test::fails_with(ErrorKind::invalid_input,
                         "t:" + place + ": the text here is neither UTF-8 nor UTF-16; save the file as UTF-8",
                         [&] { return text_of(bytes); }));
  }
}

TEST(Encodings, CircuitsAreReadAndPlacesCountCharacters) {
  for (const std::string& bytes : utf16_forms(u"// é\rinput float θ;\r\nqubit\u00A0q;\nrx(−θ) q;"))
    EXPECT_THAT(parse_circuit(bytes).parameter_names(), ElementsAre("θ"));
  for (const std::string& bytes : utf16_forms(u"qubit q;\r/* 𝜓é */\u00A0rx(−1) r;")) {
    EXPECT_TRUE(
        test::fails_with(ErrorKind::invalid_input, "c:2:17:", [&] { return parse_circuit(bytes, "c"); }));
  }
  EXPECT_EQ(
      parse_circuit(
          "\u00A0{\"format\":\u00A01, \"qubits\": 2, \"operations\": [{\"gate\": \"rx\", \"qubits\": [0], "
          "\"params\": [−1]}]}")
          .qubits(),
      2);
}

TEST(Encodings, EveryFormOfObservableIsRead) {
  for (const char16_t* text :
       {u"# é\r−0.5\u00A0z0\r", u"( −0.5+0j) [z0]\r\n", u"[[\"z\",\t−0.5]]", u"[('Z', (–0.5+0j))]"}) {
    for (const std::string& bytes : utf16_forms(text)) {
      const PauliSum sum = parse_pauli_sum(bytes);
      ASSERT_EQ(sum.terms().size(), 1);
      EXPECT_EQ(sum.masks()[0].coefficient, -0.5);
      EXPECT_EQ(sum.masks()[0].z, 1);
    }
  }
  // The constant of -1.5 (n0 + n1), as n = (1 - Z) / 2.
  for (const std::string& bytes : utf16_forms(u"&fci norb=1,\u00A0nelec=2 /\r−1.5\t1 1 0 0\r0 0 0 0 0\r"))
    EXPECT_THAT(parse_pauli_sum(bytes).masks(),
                ::testing::Contains(::testing::Field(&MaskedTerm::coefficient, -1.5)));
}

}  // namespace
}  // namespace ketwarp
