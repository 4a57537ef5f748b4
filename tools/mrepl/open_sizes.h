#pragma once

#include <span>
#include <string>
#include <vector>

#include "ir/program.h"

namespace rosetta::repl {

// The sizes that `axis a ≤ n` has bounded, and that no input of the session has chosen yet. Whatever depends
// on one waits for it.
class OpenSizes {
 public:
  // Throws an Error if the sizes that have been chosen are refused.
  explicit OpenSizes(const Program& session);

  [[nodiscard]] bool are_read_by(std::span<const NodeId> roots) const;
  // For work that cannot wait.
  [[nodiscard]] Error error() const;
  // The session's, with the chosen sizes written in.
  [[nodiscard]] const AxisTable& axes() const { return axes_; }

 private:
  const Graph& graph_;
  AxisTable axes_;
  std::vector<std::string> names_;  // of one axis for each size
};

}  // namespace rosetta::repl
