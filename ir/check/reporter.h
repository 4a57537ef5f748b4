#pragma once

#include <set>
#include <string>
#include <utility>
#include <vector>

#include "base/error.h"
#include "ir/check/wording.h"

namespace rosetta::check {

// A call whose body is being checked.
struct CallSite {
  const syntax::Block* body = nullptr;
  std::string name;
  Span span;
  const Operand* left = nullptr;
  const Operand* right = nullptr;
};

// Collects diagnostics. One that arises inside a function is placed at the outermost call, with notes that
// lead inward, and is reported once however often the function is called.
class Reporter {
 public:
  explicit Reporter(const Wording& say) : say_(say) {}

  void report(Diagnostic found);
  // As report() would place it now, for one that is reported only later.
  [[nodiscard]] Diagnostic placed(Diagnostic found) const;
  // Counts a mistake whose message was given earlier.
  void note_echo() { ++failures_; }

  // Grows with each statement that fails, loudly or not.
  [[nodiscard]] std::size_t failures() const { return failures_; }
  // Whether a further error would go unshown, so that its wording is not worth a search.
  [[nodiscard]] bool is_full() const;
  // In source order. Forgets them.
  [[nodiscard]] std::vector<Diagnostic> take();

  std::vector<CallSite> calls;  // outermost first
  FileId prelude;

 private:
  // Returns the innermost place in the user's own files.
  Span place_at_call(Diagnostic& found) const;
  [[nodiscard]] Label label_of(const CallSite& call) const;

  const Wording& say_;
  std::vector<Diagnostic> diagnostics_;
  std::set<std::pair<std::string, Span>> seen_;
  std::size_t errors_ = 0;
  std::size_t failures_ = 0;
};

}  // namespace rosetta::check
