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

TEST(GraphFiles, AnEdgeListedFromBothEndsCountsOnce) {
  const std::string both = "1 2\n2 3\n3 4\n1 4\n1 3\n2 1\n3 2\n4 3\n4 1\n3 1\n";
  std::string dimacs;
  for (std::size_t at = 0; at < both.size(); at += 4) dimacs += "e " + both.substr(at, 4);
  expect_graph("p edge 4 10\n" + dimacs, kPlain);
  expect_graph("p edge 4 5\n" + dimacs, kPlain);
  expect_graph("p edge 4 6\n" + dimacs.substr(0, 36), kPlain);
  expect_graph("4 4 10\n" + both, kPlain, 1);
  expect_graph("0 1 1.5\n1 0 1.5\n1 2 -2\n2 3 1\n0 3 .25\n2 1 -2\n3 2 1\n3 0 .25\n", kWeighted, 1);
  EXPECT_THAT(parse_graph("0 1 2\n1 0 3\n").edges, ElementsAre(Edge{0, 1, 2}, Edge{1, 0, 3}));
}

TEST(GraphFiles, AdjacencyMatricesAreRead) {
  const std::vector<Edge> edges = {{0, 1, 1.5}, {0, 3, 0.25}, {1, 2, -2}, {2, 3, 1}};
  const std::string plain = "0 1.5 0 .25\n1.5 0 -2 0\n0 -2 0 1\n.25 0 1 0\n";
  for (const char* heading : {"", "4\n", "0 1 2 3\n", "a b c d\n"}) expect_graph(heading + plain, edges);
  expect_graph("0;1,5;0;0,25\n0;0;-2;0\n0;0;0;1\n0;0;0;0\n", edges);
  expect_graph(",0,1,2,3\n0,0,1.5,0,.25\n1,1.5,0,-2,0\n2,0,-2,0,1\n3,.25,0,1,0\n", edges);
  EXPECT_THAT(parse_graph("0 4 1\n4 0 5\n1 5 0\n").edges,
              ElementsAre(Edge{0, 1, 4}, Edge{0, 2, 1}, Edge{1, 2, 5}));
  const Graph named = parse_graph(",V3,V1,V2\nv3,0,1,0\nv1,1,0,0\nv2,0,0,0\n");
  EXPECT_THAT(named.names, ElementsAre("v3", "v1", "v2"));
  EXPECT_THAT(named.edges, ElementsAre(Edge{0, 1}));
  // A square of edges, and symmetric by chance.
  EXPECT_THAT(parse_graph("0 1 2\n1 2 3\n2 3 4\n").edges,
              ElementsAre(Edge{0, 1, 2}, Edge{1, 2, 3}, Edge{2, 3, 4}));
}

TEST(GraphFiles, AdjacencyListsAreRead) {
  const std::vector<Edge> edges = {{0, 1}, {0, 2}, {0, 3}, {1, 2}, {2, 3}};
  expect_graph("# NetworkX\n0 1 2 3\n1 2\n2 3\n3\n", edges);
  expect_graph("0,1,2,3\n1,0,2\n2,0,1,3\n3,0,2\n", edges);
  expect_graph("a b c d\nb a c\nc a b d\nd a c\n", edges);
  expect_graph("0 1 2\n1 2\n2 3\n3\n", {{0, 1}, {0, 2}, {1, 2}, {2, 3}}, 1);
}

TEST(GraphFiles, CountsAndIndicesAreNoVertices) {
  for (const char* count : {"4\n", "5\n", "4\n5\n"})
    expect_graph(count + std::string("0 1\n1 2\n2 3\n0 3\n0 2\n"), kPlain);
  expect_graph("4\n1 2\n2 3\n3 4\n4 1\n", {{0, 1}, {1, 2}, {2, 3}, {3, 0}});
  expect_graph("4\n0 1\n1 2\n2 3\n3 0\n", {{0, 1}, {1, 2}, {2, 3}, {3, 0}});
  for (const char* header :
       {"id,node1,node2\n", "Nr.,von,nach\n", "#,from,to\n", ",a,b\n", "edge,from_id,to_id\n"})
    expect_graph(header + std::string("1,0,1\n2,1,2\n3,2,3\n4,0,3\n5,0,2\n"), kPlain);
  expect_graph("source,target,id\n0,1,7\n1,2,8\n2,3,9\n0,3,10\n0,2,11\n", kPlain);
  expect_graph("weight n1 n2\n1.5 0 1\n-2 1 2\n1 2 3\n.25 0 3\n", kWeighted);
  expect_graph("id,u,v,km,kind\n1,0,1,1.5,a\n2,1,2,-2,b\n3,2,3,1,a\n4,0,3,.25,a\n", kWeighted, 1);
  expect_graph("Weights of edges\n0 1 3\n1 2 1\n2 3 1\n3 0 2\n", {{0, 1, 3}, {1, 2, 1}, {2, 3, 1}, {3, 0, 2}},
               1);
}

TEST(GraphFiles, AFewGapsAreVerticesAndManyMakeTheNumbersNames) {
  const Graph few = parse_graph("0 1\n1 4\n");
  EXPECT_EQ(few.vertices, 5);
  EXPECT_THAT(few.warnings, ElementsAre(HasSubstr("imply 5 vertices, but no edge has 2 of them")));
  const Graph many = parse_graph("700 5\n5 99999999999\n");
  EXPECT_THAT(many.names, ElementsAre("5", "700", "99999999999"));
  EXPECT_THAT(many.edges, ElementsAre(Edge{1, 0}, Edge{0, 2}));
  EXPECT_THAT(many.warnings, ElementsAre(HasSubstr("taken as names")));
  EXPECT_EQ(parse_graph("0 20\n", "g", {.first_vertex = 0}).vertices, 21);
}

TEST(GraphFiles, NamesThatLookTheSameAreOneVertex) {
  const Graph graph = parse_graph("San Jos\u00E9,b\nb,c\nc,San \u00A0Jose\u0301\n");
  EXPECT_THAT(graph.names, ElementsAre("b", "c", "San Jos\u00E9"));
  EXPECT_TRUE(graph.warnings.empty());
  EXPECT_THAT(parse_graph("Éa,b\nb,éa\n").warnings,
              ElementsAre(HasSubstr(":2:3: warning: 'Éa' and 'éa' differ only in case")));
  EXPECT_THAT(parse_graph("San José,b\nb,San_Jose\n").warnings,
              ElementsAre(HasSubstr("differ only in accents, spaces")));
  EXPECT_TRUE(parse_graph("q1_11,b\nb,q11_1\n").warnings.empty());
  EXPECT_THAT(parse_graph("#1,b\nb,c\n#2,c\n").names, ElementsAre("#1", "#2", "b", "c"));
}

TEST(GraphFiles, OtherFormatsAreRefusedByName) {
  for (const auto& [text, name] : std::vector<std::pair<std::string, std::string>>{
           {"Creator \"igraph\"\nVersion 1\ngraph\n[\n node [ id 0 ]\n]\n", "GML"},
           {"graph [\n node [ id 0 ]\n]\n", "GML"},
           {"<?xml version=\"1.0\"?>\n<graphml xmlns=\"x\">\n", "GraphML"},
           {"<?xml version=\"1.0\"?>\n<gexf>\n", "GEXF"},
           {"% made by hand\n*Vertices 2\n*Edges\n1 2\n", "Pajek"},
           {"strict graph \"\" {\n0 -- 1;\n}\n", "DOT"},
           {">>graph6<<Cx\n", "graph6"},
           {"IheA@GUAo\n", "graph6"},
           {R"({"nodes": [{"id": 0}], "links": []})", "node-link JSON"},
           {"[(0, 1), (1, 2)]", "printed list"},
           {"%%MatrixMarket matrix array real general\n2 2\n0\n1\n1\n0\n", "dense array"},
           {"NAME: a\nNODE_COORD_SECTION\n1 0 0\n", "TSPLIB"},
           {"a: b\nb: c\n", "adjacency list with colons"},
           {"0 1\n1 {}\n1 0\n", "multiline adjacency list"},
           {"4 4\n2 4\n1 3\n2 4\n1 3\n", "METIS"},
       }) {
    EXPECT_TRUE(test::fails_with(ErrorKind::unsupported, name, [&] { return parse_graph(text); })) << text;
  }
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
           {"3 7\n0 1\n1 2\n", "1:3: this line announces 7 edges, but the file has 2"},
           {"1\n0 1\n0 2\n", "1:1: a number alone counts the vertices or the edges"},
           {"0 1 3\n1 0 2\n2 1 3\n3 2 0\n",
            "1:5: this may be a weight, or a second neighbour in an adjacency list"},
           {"0 1 2\n1 2 3\n2 3\n", "1:5: this may be a weight, or a second neighbour"},
           {"0 1 0\n0 0 1\n1 0 0\n", "2:1: this looks like an adjacency matrix, but is not symmetric"},
           {"2 -1 -1\n-1 2 -1\n-1 -1 2\n", "1:1: this looks like an adjacency matrix, but its diagonal"},
           {"1,0,2\n2,1,2\n3,3,2\n", "1:1: the first column counts the rows"},
           {"id,u,v\n1,0,1\n2,1,2\nTotal,1,3\n", "4:1: a row of totals is no edge"},
           {"-,1,0,1\n1,0,1,0\n0,1,0,1\n1,0,1,0\n", "2:7: this row has 4 cells"},
           {"u,v,km,year\n0,1,2,1999\n", "1:5: column 'km' or 'year' may hold the weights"},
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
