// The Language Server Protocol, over the checker. From the outside in:
//
//   transport    frames the messages
//   server       keeps the session's state, and hands each request to one of the `requests`
//   protocol     turns the JSON for URIs and `positions` into files and spans, and back
//   workspace    has the open documents, and an `analysis` of each
//   problems, hints, hover, completion, navigation and rename answer from an analysis, and know no JSON
#pragma once

#include <istream>
#include <ostream>
#include <string>

#include "ir/check/check.h"

namespace rosetta::lsp {

// Answers until the client says `exit` or hangs up. Returns whether it had said `shutdown` first.
[[nodiscard]] bool serve(std::istream& in, std::ostream& out, const CheckOptions& options,
                         const std::string& version);

}  // namespace rosetta::lsp
