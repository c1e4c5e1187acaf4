#include <gmock/gmock.h>

#include <ketwarp/data_table.hpp>

#include "tests/support/errors.hpp"

namespace ketwarp {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::vector<double> all_numbers(const DataTable& table) {
  std::vector<std::size_t> columns;
  for (std::size_t c = 0; c < table.columns(); ++c) {
    if (table.is_numeric(c)) columns.push_back(c);
  }
  return table.numbers(columns);
}

TEST(CsvFiles, EveryWayOfSavingGivesTheSameTable) {
  for (const char* text : {
           "a,b\n0.5,-1.25\n2,1e-3",
           "a, b,,\r\n\r\n0.5, −1.25,,\r\n,,,\r\n2 ,0.001,,\r\n",
           "a;b\r0,5;-1,25\r2;1,0E-03\r",
           "sep=;\na;b\n0,5;-1,250\n2;0,001\n",
           "a\tb\n0,5\t–1,25\n2\t0,001\n",
           "a   b\n0.5 -1.25  # first\n+2  .001\n",
           "\"a\",\"b\"\n\"0,5\",\"-1,25\"\n\"2\",\"0,001\"\n",
           "Angles; second try\nRun,2024\n\na,b\n0.5,-1.25\n2,0.001\n",
           "# a,b\n5.0e-01,-1.25e+00\n2.0e+00,1.0e-03\n",
           "```csv\na,b\n０．５,－1.25\n2,0.001\n```\n",
           ",a,b\n,0.5,-1.25\n,a,b\n,2,0.001\n",
       }) {
    SCOPED_TRACE(text);
    const DataTable table = parse_table(text);
    EXPECT_THAT(table.header(), ElementsAre("a", "b"));
    EXPECT_THAT(all_numbers(table), ElementsAre(0.5, -1.25, 2, 0.001));
  }
}

TEST(CsvFiles, LabelsStayText) {
  const DataTable table = parse_table("x,name\n1,\"Doe, \"\"J\"\"\nsecond line\"\n2,sample #2\n3\n4,007\n");
  EXPECT_FALSE(table.is_numeric(table.column("name")));
  EXPECT_EQ(table.text(0, 1), "Doe, \"J\"\nsecond line");
  EXPECT_EQ(table.text(1, 1), "sample #2");
  EXPECT_EQ(table.text(2, 1), "");
  EXPECT_EQ(table.text(3, 1), "007");
  EXPECT_TRUE(
      test::fails_with(ErrorKind::invalid_input, "row 4 is out of range", [&] { return table.text(4, 0); }));
  EXPECT_TRUE(test::fails_with(ErrorKind::invalid_input, "no column is called 'y'; the names are: x, name",
                               [&] { return table.column("y"); }));
}

TEST(CsvFiles, AFirstRowOfDataIsNoHeader) {
  const DataTable table = parse_table("5.1,3.5,setosa\n4.9,3,virginica\n");
  EXPECT_TRUE(table.header().empty());
  EXPECT_THAT(all_numbers(table), ElementsAre(5.1, 3.5, 4.9, 3));
}

TEST(CsvFiles, WhatIsSkippedOrAssumedIsSaid) {
  EXPECT_THAT(parse_table("My points\n1,2\n").warnings(), ElementsAre(HasSubstr("1 row skipped as a title")));
  EXPECT_THAT(parse_table("0,1\n0.5,0.7\n").warnings(), ElementsAre(HasSubstr("as pandas does")));
  EXPECT_THAT(parse_table("t\n\"\"\n0.5\n").warnings(),
              ElementsAre(HasSubstr("2:1: warning: a value is missing")));
  EXPECT_THAT(parse_table(",0,1\n0,0.5,0.7\n").header(), ElementsAre("", "0", "1"));
}

TEST(CsvFiles, ALabelMayStartWithAHash) {
  for (const char* text :
       {"id,x\n#1,0.5\n# a note\nb,2\n#3,4\n", "id;x\n#1;0,5\n#2;2\n#3;4\n", "#1,0.5\n#2,2\n#3,4\n"}) {
    const DataTable table = parse_table(text);
    EXPECT_THAT(all_numbers(table), ElementsAre(0.5, 2, 4)) << text;
    EXPECT_EQ(table.text(0, 0), "#1");
    EXPECT_TRUE(table.warnings().empty());
  }
  // These may as well be rows that were commented out.
  for (const char* text : {"id,x\n#ff00aa,0.5\nred,2\n", "id,x\n#1,0.5\n2,2\n"}) {
    EXPECT_EQ(parse_table(text).rows(), 1);
    EXPECT_THAT(parse_table(text).warnings(),
                ElementsAre(HasSubstr(":2:1: warning: this line is taken for a comment")));
  }
  EXPECT_TRUE(parse_table("x,y\n#0.1,0.5\n0.2,2\n").warnings().empty());
}

TEST(CsvFiles, AHeaderMayLackTheNameOfTheRowLabels) {
  for (const char* text : {"b a\nfirst 1 2\n", "\"b\" \"a\"\n\"1\" 1 2\n"})
    EXPECT_THAT(parse_table(text).header(), ElementsAre("", "b", "a"));
}

TEST(CsvFiles, TheRestOfTheFileSettlesADoubtfulMark) {
  EXPECT_THAT(all_numbers(parse_table("1,234\t0,5\n")), ElementsAre(1.234, 0.5));
  EXPECT_THAT(all_numbers(parse_table("1,234;2\n")), ElementsAre(1.234, 2));
  EXPECT_THAT(all_numbers(parse_table("1.234;2\n")), ElementsAre(1.234, 2));
  EXPECT_THAT(all_numbers(parse_table("1.234,5;1,234.5\n")), ElementsAre(1234.5, 1234.5));
}

TEST(CsvFiles, WhatIsAmbiguousOrWrongIsRefusedAtItsPlace) {
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"a,b\n", "2:1: unexpected end of file: expected a row of numbers"},
           {"x\n0,5\n1,5\n", "1:1: this header names 1 column, but the rows below have 2 cells"},
           {"a,b\n1,2\n3,4\n0,5,1\n",
            "4:5: this row has 3 cells, but the table has 2 columns; if 1,5 means 1.5"},
           {"a\tb\n1,234\t2\n", "2:1: '1,234' is ambiguous"},
           {"a;b\n1.234;0,5\n", "2:1: '1.234' is ambiguous"},
           {"a,b\n1,2\n3,\n5,6\n", "3:2: a number is missing"},
           {"a,b\n1,2\n#N/A,4\n5,6\n", "3:1: '#N/A' is not a number"},
           {"a\nn/a\n1\n", "2:1: 'n/a' is not a number"},
           {"a,b\n(deg),(m)\n1,2\n", "2:1: '(deg)' is not a number"},
           {"0.1x,2\n1,2\n", "1:1: '0.1x' is not a number"},
           {"0.1x\n1\n", "1:1: '0.1x' is not a number"},
           {"θ,φ\n1,2\n−1,1e999\n", "3:4: '1e999' is not a finite number"},
           {"a,b\n\"1\"2,3\n", "2:4: text follows the closing quote"},
           {"id,x\na,1\nb,2\nTotal,3\n", "4:1: this looks like a row of totals"},
           {"PK\3\4", "1:1: this is a spreadsheet"},
       }) {
    EXPECT_TRUE(test::fails_with(ErrorKind::invalid_input, "t:" + message, [&] {
      return all_numbers(parse_table(text, "t"));
    })) << text;
  }
}

}  // namespace
}  // namespace ketwarp
