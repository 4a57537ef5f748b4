#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

// What may finish the word that is being typed, at the prompt or in an editor. `typed` is the line before the
// cursor.
namespace rosetta::assist {

struct Vocabulary {
  std::vector<std::string> names;  // of values, their fields as `P.w`, and functions
  std::vector<std::string> axes;
  std::vector<std::string> labels;
};

struct Candidate {
  enum class Kind { Name, Axis, Label, Keyword, Glyph, Path };
  Kind kind = Kind::Name;
  std::string spelling;  // which starts with the word
  std::string glyph;     // what `\grad` stands for
};

struct Candidates {
  std::size_t start = 0;          // of the word
  std::vector<Candidate> offers;  // by spelling, each once
};

// Those of the spellings that start with the word from `start` on.
[[nodiscard]] Candidates matching(std::string_view typed, std::size_t start, std::vector<Candidate> offers);

using LocateFolder = std::function<std::filesystem::path(std::string_view written)>;

// For a path that starts at `start`. `locate` is given the part up to its last slash.
[[nodiscard]] Candidates path_candidates(std::string_view typed, std::size_t start,
                                         const LocateFolder& locate);
// None if no backslash name starts so, as after the scan in `+\X`.
[[nodiscard]] Candidates glyph_candidates(std::string_view typed);
// Axes where the line wants one, and otherwise names, and the labels or keywords that could stand there.
[[nodiscard]] Candidates name_candidates(std::string_view typed, const Vocabulary& vocabulary);

// With a dotted circle for an accent to sit on.
[[nodiscard]] std::string shown(std::string_view glyph);

}  // namespace rosetta::assist
