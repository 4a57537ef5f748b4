#pragma once

#include <string>

namespace rosetta::repl {

struct Line {
  enum class Kind {
    Typed,
    Copied,     // pasted or piped along with the line before, so its indentation means something
    Abandoned,  // by Ctrl-C, along with the lines that it continues
    End,
  };
  Kind kind = Kind::End;
  std::string text;  // without its last line end; a recalled entry may have others
};

// Where lines come from: a person or a pipe.
class LineSource {
 public:
  virtual ~LineSource() = default;
  // `continues` says that a bracket is still open.
  virtual Line read(bool continues) = 0;
  // Is given each entry as a whole, which may be recalled as one.
  virtual void remember(const std::string& /*entry*/) {}
};

}  // namespace rosetta::repl
