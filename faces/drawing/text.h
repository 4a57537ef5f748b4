#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ir/record.h"

// One line of a figure's lettering.
namespace rosetta::drawing {

enum class Cut { Upright, Italic, Bold };
enum class Ink { Plain, Muted, Shape, Summed };
enum class Level { Base, Subscript, Superscript };

struct Run {
  std::string text;
  Cut cut = Cut::Upright;
  Ink ink = Ink::Plain;
  Level level = Level::Base;
  record::SymbolId symbol;
};

inline constexpr double kScriptScale = 0.72;

struct Text {
  std::vector<Run> runs;

  Text() = default;
  Text(Run run) : runs{std::move(run)} {}
  Text(std::string words, record::SymbolId symbol = {})
      : Text(Run{.text = std::move(words), .symbol = symbol}) {}

  [[nodiscard]] bool empty() const { return runs.empty(); }
  [[nodiscard]] std::string plain() const;
  // An upper estimate for a face with the proportions of Times, since a viewer picks its own font.
  [[nodiscard]] double width(double size) const;
  [[nodiscard]] Text inked(Ink ink) const;
  [[nodiscard]] Text at(Level level) const;

  Text& operator+=(const Text& other);
  friend Text operator+(Text left, const Text& right) { return left += right; }
};

// How far below the baseline, in ems.
[[nodiscard]] double drop(Level level);

// Text fonts leave a combining accent at the height of a small letter, where a capital hides it. So a
// capital's is set by hand, as a spacing accent.
struct Accented {
  std::string letter;
  std::string accent;
  double back = 0;  // from the letter's end, in ems
  double up = 0;
};
[[nodiscard]] std::optional<Accented> accented_capital(std::string_view text);

// A name as mathematics sets it: a lone letter in italics, with its digits or what follows `_` as its
// subscript, and a word upright.
[[nodiscard]] Text name_text(std::string_view name, record::SymbolId symbol = {});
[[nodiscard]] Text joined(const std::vector<Text>& parts, const std::string& separator);

}  // namespace rosetta::drawing
