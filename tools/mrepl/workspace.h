#pragma once

#include <chrono>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "ir/check/session.h"
#include "runtime/print.h"
#include "tools/driver/pipeline.h"
#include "tools/mrepl/memo.h"
#include "tools/mrepl/transcript.h"

namespace rosetta::repl {

// Thrown once the errors of a statement have been shown.
struct Refused {};

// Shows the diagnostics, and throws Refused if one is an error.
void report_or_refuse(std::span<const Diagnostic> diagnostics, const Sources& sources);

// The columns that results may fill.
[[nodiscard]] int screen_width();

struct Timing {
  std::chrono::duration<double> compiling{};
  std::chrono::duration<double> running{};
};

// All that a session has made: names, the ledger, arrays and the transcript. Whatever throws changes nothing.
class Workspace {
 public:
  Workspace(Sources& sources, const CheckOptions& checking, driver::RunOptions running);

  enum class Manner {
    Entry,  // a statement at a time, up to the first that fails
    Timed,  // the same, with no use made of equal work done before
    File,   // as a whole, and printing what `mc` would
  };
  Timing run(FileId entry, Manner manner);

  // These leave no trace, not even on the random numbers to come.
  [[nodiscard]] std::vector<NamedArray> evaluate(FileId expression);
  // Likewise for two values side by side, `X Y`, under their own texts. Nothing if the phrase is not that.
  [[nodiscard]] std::vector<NamedArray> evaluate_pair(FileId phrase);
  [[nodiscard]] std::string type_of(FileId expression);
  void check_only(FileId entry);

  // Of the reals that are printed.
  [[nodiscard]] int digits() const { return digits_; }
  void set_digits(int digits) { digits_ = digits; }

  [[nodiscard]] const Session& session() const { return session_; }
  [[nodiscard]] const Transcript& transcript() const { return transcript_; }

 private:
  class Attempt;

  [[nodiscard]] std::shared_ptr<const syntax::Module> parse_or_refuse(FileId file) const;
  Session::Outcome check_expression(const syntax::Module& module);
  Timing run_statements(const std::shared_ptr<const syntax::Module>& module,
                        std::span<const syntax::Statement> statements, Manner manner);
  // The nodes that the statement in hand spells out, down to the names that it reads.
  [[nodiscard]] std::vector<NodeId> spelled_out(std::span<const Output> outputs,
                                                std::span<const Output> names) const;

  Sources& sources_;
  driver::RunOptions running_;
  Session session_;
  Memo memo_;
  Transcript transcript_;
  int digits_ = kUsualDigits;
};

}  // namespace rosetta::repl
