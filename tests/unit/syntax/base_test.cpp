#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <string>
#include <vector>

#include "base/render.h"
#include "base/source.h"
#include "base/unicode.h"

namespace rosetta {
namespace {

using testing::HasSubstr;
using testing::Not;

class Rendering : public testing::Test {
 protected:
  void given(std::string text) { file_ = sources_.add("f.m", std::move(text)); }

  [[nodiscard]] Span at(std::string_view piece) const {
    const auto begin = static_cast<std::uint32_t>(sources_[file_].text().find(piece));
    return {file_, begin, begin + static_cast<std::uint32_t>(piece.size())};
  }

  [[nodiscard]] std::string shown(Span span, std::vector<Label> labels = {},
                                  std::vector<Note> notes = {}) const {
    return render(Diagnostic{"fault", "wrong", span, std::move(labels), std::move(notes)}, sources_);
  }

  Sources sources_;
  FileId file_;
};

TEST_F(Rendering, CaptionsBothCulprits) {
  given("\nh ← tanh (z + U +.× x)\n");
  EXPECT_EQ(shown(at("+ U"), {{at("z"), "[B, R]"}, {at("U +.× x"), "[B, D]"}}, {{"Size is not identity."}}),
            "f.m:2:13: error[fault]: wrong\n"
            " 2 │ h ← tanh (z + U +.× x)\n"
            "   │           ┬   ───┬───\n"
            "   │        [B, R]  [B, D]\n"
            " Size is not identity.\n");
}

TEST_F(Rendering, StacksCaptionsThatDoNotFit) {
  given("a+b");
  EXPECT_EQ(shown(at("+"), {{at("a"), "[row, col]"}, {at("b"), "[time]"}}),
            "f.m:1:2: error[fault]: wrong\n"
            " 1 │ a+b\n"
            "   │ ┬ ┬\n"
            "   │ │ ╰ [time]\n"
            "   │ ╰ [row, col]\n");
}

TEST_F(Rendering, UnderlinesPastAccentsWideCharactersAndTabs) {
  given("\tM̂ ← 重み + x\r\n");
  EXPECT_EQ(shown(at("x"), {{at("M̂")}, {at("重み")}, {at("x")}}),
            "f.m:1:12: error[fault]: wrong\n"
            " 1 │     M̂ ← 重み + x\n"
            "   │     ─   ────   ─\n");
}

TEST_F(Rendering, NotesShowTheirOwnPlace) {
  given("axis a = 2\rY ← b\r");
  EXPECT_EQ(shown(at("b"), {}, {{"declared here", at("a =")}}),
            "f.m:2:5: error[fault]: wrong\n"
            " 2 │ Y ← b\n"
            "   │     ─\n"
            " f.m:1:6: declared here\n"
            " 1 │ axis a = 2\n"
            "   │      ───\n");
}

TEST_F(Rendering, ElidesALongLine) {
  given(std::string(100000, 'a') + "XY" + std::string(100000, 'b'));
  EXPECT_EQ(shown(at("XY")), "f.m:1:100001: error[fault]: wrong\n 1 │ …" + std::string(30, 'a') + "XY" +
                                 std::string(30, 'b') + "…\n   │ " + std::string(31, ' ') + "──\n");
}

TEST_F(Rendering, SourceCannotControlTheTerminal) {
  given("x ⍝ \x1b[2J \xFF");
  EXPECT_THAT(shown(at("x")), HasSubstr("x ⍝ �[2J �\n"));
}

TEST_F(Rendering, ColoursOnlyWhenAsked) {
  const Diagnostic warning{.name = "odd", .message = "hm", .severity = Severity::Warning};
  EXPECT_EQ(render(warning, sources_), "warning[odd]: hm\n");
  EXPECT_THAT(render(warning, sources_, true), HasSubstr("\x1b[1;33mwarning[odd]:\x1b[0m"));
}

TEST_F(Rendering, ShowsTwentyErrors) {
  const std::string text = render(std::vector<Diagnostic>(23, {"fault", "wrong"}), sources_);
  EXPECT_EQ(std::ranges::count(text, '\n'), 21);
  EXPECT_THAT(text, HasSubstr("3 more errors"));
  EXPECT_THAT(text, Not(HasSubstr("warning")));
}

TEST(Sources, RefusesWhatCannotBeRead) {
  Sources sources;
  EXPECT_THAT([&] { sources.read(ROSETTA_SOURCE_DIR "/absent.m"); },
              testing::ThrowsMessage<Error>(HasSubstr("absent.m`: No such file")));
  EXPECT_THAT([&] { sources.read(ROSETTA_SOURCE_DIR); },
              testing::ThrowsMessage<Error>(HasSubstr("Is a directory")));
}

TEST(Unicode, SuggestsTheNearestName) {
  const std::vector<std::string> names{"mean", "Mean", "weights", "x", "M̂", "W1"};
  EXPECT_EQ(unicode::nearest("Μean", names), "Mean");
  EXPECT_EQ(unicode::nearest("wieghts", names), "weights");
  EXPECT_EQ(unicode::nearest("X", names), "x");
  EXPECT_EQ(unicode::nearest("M", names), "M̂");
  EXPECT_EQ(unicode::nearest("W2", names), "W1");
  EXPECT_EQ(unicode::nearest("y", names), std::nullopt);
  EXPECT_EQ(unicode::nearest("bias", names), std::nullopt);
  EXPECT_EQ(unicode::nearest("meta", names), std::nullopt);
  EXPECT_EQ(unicode::nearest("wieght", names), "weights");
}

TEST(Unicode, TellsLookAlikesApart) {
  EXPECT_TRUE(unicode::look_alike("Μ", "M"));
  EXPECT_FALSE(unicode::look_alike("M", "M"));
  EXPECT_FALSE(unicode::look_alike("M", "N"));
  EXPECT_EQ(unicode::describe_difference("aΜ", "aM"),
            "Μ is U+039C GREEK CAPITAL LETTER MU, but M is U+004D LATIN CAPITAL LETTER M");
}

}  // namespace
}  // namespace rosetta
