#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "ir/check/session.h"

namespace rosetta::repl {

// The arrays that earlier statements computed, so that their work is not done again.
//
// A session is one growing graph. For each statement, the part that it needs is cut out as a program of its
// own, in which a remembered array is an input. The cut goes behind such an array only where its past
// matters:
//
//   H ← W +.× X
//   L ← +/ H²       runs as   +/ input²
//   ∇W L            runs as   ∇W +/ (W +.× input)²      the path from W to L
//
//   E ← *Z
//   E ÷ +/E         runs as   (*input) ÷ +/ *input      a textbook formula, which the passes make safe
class Memo {
 public:
  // Those of the values that are worth computing and keeping.
  [[nodiscard]] std::vector<Output> wanted(const Program& session, std::span<const Output> values) const;
  void remember(const Program& session, const Output& value, Array array);

  // A program with these outputs, and the effects of the statement in hand. Nodes in `afresh` are computed
  // even if they are remembered. Its varying axes have the sizes that the session's inputs have chosen.
  [[nodiscard]] Program cut_out(const Program& session, std::span<const Output> outputs,
                                std::span<const NodeId> afresh = {}) const;

  // Comes before each check. Now and then it drops the arrays and nodes that no later statement
  // could need: all but the names' values and the paths between them.
  void start_statement(Session& session);

  struct Remembered {
    AxisOrder order;
    Array array;
    Precision precision;  // of the session then; after a change, it is computed again
  };
  using Arrays = std::map<NodeId, Remembered>;

 private:
  Arrays arrays_;
  std::size_t old_nodes_ = 0;  // those of earlier statements, whose effects are over
  // What was left after the last clearing.
  std::size_t kept_nodes_ = 0;
  std::int64_t kept_array_bytes_ = 0;
  std::int64_t kept_input_bytes_ = 0;
};

}  // namespace rosetta::repl
