#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include "tools/lsp/navigation.h"

namespace rosetta::lsp {

// Says why a request cannot be granted, in words for the user.
class Refusal : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Renaming {
  Reference place;
  std::string text;
};

// The name at the cursor. Throws a Refusal unless it is one that a program may choose.
[[nodiscard]] const Occurrence& renamable(const Cursor& cursor);

// The edits that rename it, in order. Each program that they touch is first checked again with them made, and
// they are refused unless every name stands for what it did, and there is no new diagnostic.
[[nodiscard]] std::vector<Renaming> rename(Workspace& workspace, const Cursor& cursor,
                                           const std::string& wanted);

}  // namespace rosetta::lsp
