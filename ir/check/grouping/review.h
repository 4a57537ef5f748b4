#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "ir/check/grouping/rewriter.h"
#include "ir/check/grouping/roles.h"

namespace rosetta {
struct Rewritten;
}

namespace rosetta::grouping {

// Holds each statement to the rules on grouping, and remembers those that break them.
//
// A function's body is read at each call, when its names are known. So that one which is never called is
// refused and rewritten too, it is also read ahead, where it is written.
class Review {
 public:
  explicit Review(const Sources& sources) : sources_(sources) {}

  // From now on a refused statement is only noted, and goes on to be checked as M reads it.
  void only_collect() { collects_ = true; }
  // Throws an Error if the statement, which is about to be checked, is refused.
  void read(check::Scope& scope, const syntax::Statement& statement);
  // Of each statement that has been refused, as its error shows it.
  [[nodiscard]] std::vector<Rewritten> rewritings() const;
  // The errors for statements that were only read ahead. Forgets every refusal.
  [[nodiscard]] std::vector<Diagnostic> finish();

  // The errors for statements that have no such rewriting, which rewritten() then leaves as they are.
  [[nodiscard]] std::vector<Diagnostic> withdraw_unfixable(Rewriting rewriting);
  [[nodiscard]] std::string rewritten(Span span, Rewriting rewriting) const {
    return rewrite(sources_, phrases_, span, rewriting);
  }

 private:
  struct Refusal {
    std::vector<Span> phrases;
    Breach breach;  // the first
    Span in_phrase;
  };

  void judge(const Roles& roles, const syntax::Statement& statement);
  void read_blocks_ahead(const Roles& roles, const syntax::Statement& statement);
  void read_ahead(Roles roles, const syntax::Block& block);
  void withdraw(Span statement);
  // The statement that a message shows for this one: more than itself, if it is all of a function's body.
  [[nodiscard]] Span shown(Span statement) const;
  [[nodiscard]] Diagnostic error_for(Span statement) const;

  const Sources& sources_;
  bool collects_ = false;
  std::map<Span, Refusal> refusals_;  // by statement
  RefusedPhrases phrases_;
  std::set<Span> ahead_;   // refused statements that have only been read ahead
  std::set<Span> blocks_;  // those that have been read ahead
  std::map<Span, Span> enclosing_;
};

}  // namespace rosetta::grouping
