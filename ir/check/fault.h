#pragma once

#include <string>
#include <utility>

#include "base/error.h"

namespace rosetta::check {

// Builds a diagnostic: `Fault(name, span, message).label(…).note(…).raise()`.
class Fault {
 public:
  Fault(std::string name, Span span, std::string message)
      : diagnostic_{.name = std::move(name), .message = std::move(message), .span = span} {}

  Fault& label(Span span, std::string text) {
    if (span.valid()) diagnostic_.labels.push_back({span, std::move(text)});
    return *this;
  }
  // An empty note is left out.
  Fault& note(std::string text, Span span = {}) {
    if (!text.empty()) diagnostic_.notes.push_back({std::move(text), span});
    return *this;
  }

  [[noreturn]] void raise() { throw Error(std::move(diagnostic_)); }
  [[nodiscard]] Diagnostic error() const { return diagnostic_; }
  [[nodiscard]] Diagnostic warning() const {
    Diagnostic found = diagnostic_;
    found.severity = Severity::Warning;
    return found;
  }

 private:
  Diagnostic diagnostic_;
};

// Thrown in place of an error that only follows from one already reported.
struct AlreadyReported {};

}  // namespace rosetta::check
