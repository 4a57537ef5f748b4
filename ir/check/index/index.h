// What the checker made of each name in a program's text, for an editor. Unlike the record, it outlasts
// errors.
//
//   X : [i] ← 1 2       X  a value, [i=2] int; defines it
//   f X ← +/[i] X       X  twice: another value, local to f
//   Y ← f X             X  the first one again
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "ir/check/check.h"

namespace rosetta {

// A name, at one place in the text.
struct Occurrence {
  enum class Kind { Value, Function, Axis, Label };

  std::string name;
  Span span;
  Kind kind = Kind::Value;
  bool is_predefined = false;
  bool is_key = false;  // a file has, or may have, the value under this name

  // Occurrences of the same thing have the same `referent`. Those that are tied by their spelling, as a
  // loop's axis and its coordinate are, have the same `family`.
  std::size_t referent = 0;
  std::size_t family = 0;
  std::optional<std::size_t> definition;  // the occurrence that first defines its referent

  // As `mc --check` lists them: one for each way that calls differ, and none if it was never checked.
  std::vector<std::string> types;
  std::vector<std::string> fields;  // of a tuple's leaves, as `P.w`
  std::string size;                 // of an axis: `=4` or `≤512`

  // The rest is only for one that defines its referent, or assigns it again.
  bool defines = false;
  bool is_parameter = false;
  Span scope;  // the body of the function whose local or parameter it is
  Span statement;
  std::string comment;
  Span annotated;  // the text that its type or size could follow, unless the program spells that out
};

// A statement that suggests another grouping than M's, as `mc --fix` and `mc --fix=school` would write it.
struct Rewritten {
  Span statement;
  std::optional<std::string> keep;
  std::optional<std::string> school;
};

struct Index {
  std::vector<Occurrence> occurrences;  // by span; those of the prelude's definitions come first
  std::vector<Rewritten> rewritten;
  bool is_complete = false;  // every statement of every file could be parsed

  // The name that the offset is in, or ends.
  [[nodiscard]] const Occurrence* at(FileId file, std::uint32_t offset) const;
};

// As check_program, and fills in the index.
[[nodiscard]] Checked index_program(Sources& sources, FileId main, const CheckOptions& options, Index& index);

}  // namespace rosetta
