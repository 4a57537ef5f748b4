#include "parser/format.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <random>
#include <regex>
#include <string>
#include <vector>

#include "base/render.h"
#include "lexer/lexer.h"
#include "outline.h"
#include "parser/parser.h"

namespace rosetta {
namespace {

std::string formatted(std::string text) {
  Sources sources;
  const Formatted result = format_source(sources, sources.add("f", std::move(text)));
  return result.text + render(result.errors, sources);
}

std::vector<std::string> comments_in(const Sources& sources, FileId file) {
  std::vector<std::string> comments;
  for (Token& token : tokenize(sources, file)) {
    if (!token.is(TokenKind::Comment)) continue;
    token.text.erase(token.text.find_last_not_of(" \t") + 1);
    comments.push_back(token.text.erase(0, token.text.find_first_not_of("#⍝")));
  }
  return comments;
}

// Whether the text was free of syntax errors.
bool expect_promises_kept(const std::string& text) {
  SCOPED_TRACE(text);
  Sources sources;
  const FileId original = sources.add("original", text);
  const syntax::Module before = parse(sources, original);
  const Formatted once = format_source(sources, original);
  EXPECT_EQ(render(once.errors, sources), render(before.errors, sources));
  if (!before.errors.empty()) return false;

  const FileId rewritten = sources.add("rewritten", once.text);
  // The space that ended `\times` may count once that is a glyph. tests/reading shows that this refuses
  // nothing.
  const bool has_ending_space = std::regex_search(text, std::regex(R"(\\[a-z]+\s)"));
  const auto tree_of = [&](const syntax::Module& module) {
    return has_ending_space ? std::regex_replace(outline(module), std::regex("·"), " ") : outline(module);
  };
  EXPECT_EQ(tree_of(parse(sources, rewritten)), tree_of(before));
  EXPECT_EQ(comments_in(sources, rewritten), comments_in(sources, original));
  EXPECT_EQ(format_source(sources, rewritten).text, once.text);
  return true;
}

TEST(Format, TurnsAsciiIntoGlyphs) {
  EXPECT_EQ(formatted("\\Theta' <- _2\\times\\sqrt x-1e_3 ; y <- a!=b ## <- \\eta\n"),
            "Θ′ ← ¯2×√ x−1e¯3 ⋄ y ← a≠b ⍝⍝ <- \\eta\n");
  EXPECT_EQ(formatted("⍴[a->b] X⋆\u00B5"), "ρ[a→b] X*μ\n");
}

TEST(Format, LeavesHyphensTextAndScansAlone) {
  EXPECT_EQ(formatted("axis k-y = k-y\nX[k-y=k-y] <- +\\maxima"), "axis k-y = k−y\nX[k-y=k−y] ← +\\maxima\n");
  EXPECT_EQ(formatted("#!/usr/bin/env mc\nf <- \"a-b;#\\eta\"\n"), "#!/usr/bin/env mc\nf ← \"a-b;#\\eta\"\n");
}

TEST(Format, IndentsBlocks) {
  EXPECT_EQ(formatted("  for a {\n# why\n\tfor b {  \nx <- 1\n      }\n\n   }\n\n\n"),
            "for a {\n  ⍝ why\n  for b {\n    x ← 1\n  }\n\n}\n");
  EXPECT_EQ(formatted("f x <- { y <- x\ny }"), "f x ← { y ← x\n        y }\n");
}

TEST(Format, IndentsChoicesAndLoopsThatStop) {
  EXPECT_EQ(formatted("for k <= 9 {\nif a >= 1 {\nb <- 1\n   } else if a {\nassert b != 0, \"b != 0\"\n"
                      "} else { b <- 2\nc <- 3 }\n } until (a >= 5 \\or\n          b < 0)\nstate \\eta <- 0"),
            "for k ≤ 9 {\n  if a ≥ 1 {\n    b ← 1\n  } else if a {\n    assert b ≠ 0, \"b != 0\"\n"
            "  } else { b ← 2\n           c ← 3 }\n} until (a ≥ 5 ∨\n         b < 0)\nstate η ← 0\n");
}

TEST(Format, KeepsThingsLinedUp) {
  EXPECT_EQ(formatted("for t {\n\\Theta <- ( 1 2\n           _3 4)\nY <- f (\n    a\n)\n}"),
            "for t {\n  Θ ← ( 1 2\n       ¯3 4)\n  Y ← f (\n      a\n  )\n}\n");
  EXPECT_EQ(formatted("\\eta <- 1   # a\nxy <- 22    # b\n            # c\n"),
            "η ← 1     ⍝ a\nxy ← 22   ⍝ b\n          ⍝ c\n");
}

TEST(Format, KeepsLineEnds) {
  EXPECT_EQ(formatted("a <- 1\r\nb <- 2"), "a ← 1\r\nb ← 2\r\n");
  EXPECT_EQ(formatted(""), "");
}

TEST(Format, RefusesALineThatIsIndentedTooFar) {
  EXPECT_THAT(formatted("Y <- a\n  - b\n"), testing::StartsWith("f:2:3: error[indentation]"));
}

TEST(Format, KeepsItsPromisesOnEveryProgramInTheProject) {
  int programs = 0;
  for (const char* folder : {"/tests/language", "/stones", "/examples", "/bench/workloads"}) {
    for (const auto& entry :
         std::filesystem::recursive_directory_iterator(ROSETTA_SOURCE_DIR + std::string(folder))) {
      if (entry.path().extension() != ".m") continue;
      const std::string text = read_source_text(entry.path());
      EXPECT_TRUE(expect_promises_kept(text) || text.find("⍝!") != std::string::npos) << entry.path();
      ++programs;
    }
  }
  EXPECT_GT(programs, 200);
}

TEST(Format, KeepsItsPromisesOnRandomText) {
  const std::vector<std::string> pieces{
      "a",       "e",     "k-y",     "\\eta", "M̂",     "⍴",   "'",    "1", "_2",      ".5",        "\\infty",
      " ",       " ",     "  ",      "\t",    "\n",    "\n ", "\r\n", ";", "#c",      " # c\n",    "-",
      "+",       "<",     "=",       ">",     "\\max", "\\",  "/",    ".", "*",       "\\squared", "\\right",
      "\\grad ", "x <- ", "f y <- ", "[a-b]", "(",     ")",   "{",    "}", "for t {", ","};
  std::mt19937 random(7);
  const auto text_of = [&](const auto& self, int depth) -> std::string {
    std::string text;
    for (auto count = 1 + random() % 5; count > 0; --count) {
      const auto choice = random() % 10;
      if (depth > 0 && choice == 0) text += "(" + self(self, depth - 1) + ")";
      if (depth > 0 && choice == 1) text += "{" + self(self, depth - 1) + "}";
      text += pieces[random() % pieces.size()];
    }
    return text;
  };
  int valid = 0;
  for (int i = 0; i < 10000 && !HasFailure(); ++i) valid += expect_promises_kept(text_of(text_of, 2)) ? 1 : 0;
  EXPECT_GT(valid, 1000);
}

}  // namespace
}  // namespace rosetta
