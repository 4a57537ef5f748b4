#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "base/span.h"

namespace rosetta {

enum class Severity { Error, Warning };

// An underlined piece of source, with a few words beneath it.
struct Label {
  Span span;
  std::string text;
};

// A further line of explanation. With a span, it shows that source too.
struct Note {
  std::string text;
  Span span;
};

struct Diagnostic {
  std::string name;     // in kebab-case; each has an entry in docs/errors.md
  std::string message;  // one line, which names the culprits and the fix
  Span span;
  std::vector<Label> labels;
  std::vector<Note> notes;
  Severity severity = Severity::Error;
};

// A fault in the user's program or data.
class Error : public std::runtime_error {
 public:
  explicit Error(Diagnostic found) : std::runtime_error(found.message), diagnostic(std::move(found)) {}
  Error(std::string name, std::string message, Span span = {})
      : Error(Diagnostic{.name = std::move(name), .message = std::move(message), .span = span}) {}

  Diagnostic diagnostic;
};

// A fault in the compiler itself.
class InternalError : public std::logic_error {
 public:
  using std::logic_error::logic_error;
};

inline void ensure(bool holds, std::string_view invariant) {
  if (!holds) throw InternalError(std::string(invariant));
}

}  // namespace rosetta
