#pragma once

#include <string>
#include <vector>

#include "tools/lsp/analysis.h"

namespace rosetta::lsp {

struct Proposal {
  // The protocol's numbers.
  enum class Kind {
    Function = 3,
    Variable = 6,
    Keyword = 14,
    File = 17,
    Label = 20,
    Operator = 24,
    Axis = 25,
  };
  Kind kind = Kind::Variable;
  std::string spelling;  // as it is typed
  std::string text;      // as it is written
  std::string detail;
  std::string documentation;
};

struct Completion {
  Span replaced;
  std::vector<Proposal> proposals;
};

[[nodiscard]] Completion complete(const Cursor& cursor);

}  // namespace rosetta::lsp
