#include <gmock/gmock.h>

#include <ketwarp/graph.hpp>

#include "tests/support/errors.hpp"

namespace ketwarp {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

const std::vector<Edge> kWeighted = {{0, 1, 1.5}, {1, 2, -2}, {2, 3, 1}, {0, 3, 0.25}};
const std::vector<Edge> kPlain = {{0, 1}, {1, 2}, {2, 3}, {0, 3}, {0, 2}};

void expect_graph(std::string_view text, const std::vector<Edge>& edges, std::size_t warnings = 0) {
  SCOPED_TRACE(text);
  Graph graph;
  EXPECT_NO_THROW(graph = parse_graph(text));
  EXPECT_EQ(graph.vertices, 4);
  EXPECT_EQ(graph.edges, edges);
  EXPECT_THAT(graph.warnings, ::testing::SizeIs(warnings));
}

TEST(GraphFiles, SeparatorsQuotesAndDecimalMarksDoNotMatter) {
  for (const char* text : {
           "0 1 1.5\n1 2 -2\n2 3\n0 3 0.25",
           "# a ring, with weights; four\n\n  0   1 1.5 # first\n1\t2\t-2\n2 3\t1\n0 3 2.5E-1\r\n",
           "0\t1\t1.5\n1\t2\t-2\n2 3\t1\n0\t3\t.25\n",
           "0,1,1.5,,\n1, 2, −2\n,,,\n2,3,\n0,3,+0.25\n",
           "0;1;1,5\n1;2;-2\n2;3;1\n0;3;0,25\n",
           "0 1 1,5\n1 2 -2\n2 3 1\n0 3 0,25\n",
           "\"0\",\"1\",\"1,5\"\n\"1\",\"2\",\"-2\"\n\"2\",\"3\",\"1\"\n\"0\",\"3\",\"0,25\"\n",
           "sep=|\n0|1|1,5\n1|2|-2\n2|3|1\n0|3|0,25\n",
           ",0,1,1.5\n,1,2,-2\n,2,3,1\n,0,3,0.25\n",
           "0.0e+00 1.0e+00 1.5\n1.0 2.0 -2\n2.0 3.0 1\n0.0 3.0 0.25\n",
       })
    expect_graph(text, kWeighted);
}

TEST(GraphFiles, OtherProgramsFormsAreRead) {
  for (const char* text : {
           "0 1 {'weight': 1.5}\n1 2 {'a': 3, 'weight': -2}\n2 3 {}\n0 3 {'weight': np.float64(0.25)}\n",
           "source,target,weight\n0,1,1.5\n1,2,-2\n2,3,1\n0,3,0.25\n",
           ",Weight,Source,Target,Type\n0,1.5,0,1,u\n1,-2,1,2,u\n2,1,2,3,u\n3,0.25,0,3,u\n",
           "4 4\n1 2 1.5\n2 3 -2\n3 4 1\n1 4 0.25\n",
           "c four vertices\np edge 4 4\ne 1 2 1.5\ne 2 3 -2\ne 3 4\ne 1 4 0.25\n",
           "%%MatrixMarket matrix coordinate real symmetric\n4 4 4\n1 2 1.5\n2 3 -2\n3 4 1\n1 4 0.25\n",
       })
    expect_graph(text, kWeighted);
  EXPECT_EQ(parse_graph("9 2\n1 2 1\n2 8 1\n").vertices, 9);
}

TEST(GraphFiles, HeadingsAreSkipped) {
  expect_graph("My graph, as of 3 May\n\nfrom;to\n0;1\n1;2\n2;3\n0;3\n0;2\n", kPlain, 1);
  expect_graph("u,v,w\n0,1,1.5\n1,2,-2\n2,3,\n0,3,0.25\n", kWeighted, 1);
  expect_graph("first second\n0 1\n1 2\n2 3\n0 3\n0 2\n", kPlain, 1);
  expect_graph("von,nach,Gewicht\nA,B,1.5\nB,C,-2\nC,D,1\nA,D,0.25\n", kWeighted, 1);
  expect_graph("Node 1,Node 2\nA,B\nB,C\nC,D\nA,D\nA,C\n", kPlain, 1);
  expect_graph("u v\nA B\nB C\nC D\nA D\nA C\n", kPlain);
  expect_graph("u v\nv w\nw x\nu x\nu w\n", kPlain);
}

TEST(GraphFiles, NamesAreNumberedInNaturalOrder) {
  const Graph graph = parse_graph("v10,New York\nv2,v10\n\"a, \"\"b\"\"\",v2\n");
  EXPECT_THAT(graph.names, ElementsAre("a, \"b\"", "New York", "v2", "v10"));
  EXPECT_THAT(graph.edges, ElementsAre(Edge{3, 1}, Edge{2, 3}, Edge{0, 2}));
}

TEST(GraphFiles, CountingFromOneIsSaidAndCanBeOverruled) {
  const Graph graph = parse_graph("1 2\n2 3\n");
  EXPECT_THAT(graph.edges, ElementsAre(Edge{0, 1}, Edge{1, 2}));
  EXPECT_THAT(graph.names, ElementsAre("1", "2", "3"));
  EXPECT_THAT(graph.warnings, ElementsAre(HasSubstr("<graph>:1:1: warning: no edge has vertex 0")));

  const Graph from_zero = parse_graph("1 2\n2 3\n", "g", {.first_vertex = 0});
  EXPECT_EQ(from_zero.vertices, 4);
  EXPECT_TRUE(from_zero.names.empty() && from_zero.warnings.empty());
  EXPECT_TRUE(test::fails_with(ErrorKind::invalid_input, "g:2:3: vertex 0 is out of range",
                               [] { return parse_graph("1 2\n2 0\n", "g", {.first_vertex = 1}); }));
}

TEST(GraphFiles, LoopsAndRepeatsAreReported) {
  const Graph graph = parse_graph("0 1\n1 1\n1 0 2\n");
  EXPECT_THAT(graph.edges, ElementsAre(Edge{0, 1}, Edge{1, 0, 2}));
  EXPECT_THAT(graph.warnings, ElementsAre(HasSubstr(":2:1: warning: edges from a vertex to itself"),
                                          HasSubstr(":3:1: warning: this edge is listed again")));
}

TEST(GraphFiles, VerticesWithoutEdgesAreReported) {
  const Graph graph = parse_graph("3 7\n0 1\n1 2\n");
  EXPECT_EQ(graph.vertices, 8);
  EXPECT_THAT(graph.warnings, ElementsAre(HasSubstr("imply 8 vertices, but no edge has 3 of them")));
}

TEST(GraphFiles, WhatIsAmbiguousOrWrongIsRefusedAtItsPlace) {
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"", "1:1: unexpected end of file"},
           {"4 3\n0 1\n1 2\n2 3\n", "1:1: this may be an edge, or announce 4 vertices and 3 edges"},
           {"9 2\n1 2\n2 3\n", "1:1: this may be an edge, or announce 9 vertices"},
           {"A B C\nB C\n", "1:5: 'C' is not a number"},
           {"3 70\n1 2 1\n2 3 1\n", "1:3: this line announces 70 edges, but the file has 2"},
           {"p edge 2 1\ne 1 3\n", "2:5: vertex 3 is out of range"},
           {"0,1,1,5\n", "1:7: this row has 4 cells"},
           {"0 1 1,234\n", "1:5: '1,234' is ambiguous"},
           {"0 1\n1 O\n", "2:3: 'O' is not a vertex"},
           {"l 0\n1 2\n", "1:1: 'l' is not a vertex"},
           {"0 1\n1 -2\n", "2:3: '-2' is not a vertex"},
           {"0 1\n1 2,5\n", "2:3: '2,5' is not a vertex"},
           {"0 1\n2\n", "2:2: a vertex is missing"},
           {"0 1 nan\n", "1:5: 'nan' is not a finite number"},
           {"0 1 heavy\n", "1:5: 'heavy' is not a number"},
           {"0 99999999999\n", "1:3: vertex 99999999999 is too high"},
           {"(0, 1)\n(1, 2)\n(2, 0)\n", "1:1:"},
           {"von nach\nA B\nB C\n", "1:1: 'von' and 'nach' occur nowhere else"},
           {"A,B\n\"B,C\n", "2:1: unexpected end of file: this quote is never closed"},
       }) {
    EXPECT_TRUE(test::fails_with(ErrorKind::invalid_input, "g:" + message, [&] {
      return parse_graph(text, "g");
    })) << text;
  }
}

}  // namespace
}  // namespace ketwarp
