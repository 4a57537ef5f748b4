#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "tools/mrepl/completion.h"
#include "tools/mrepl/input.h"

namespace rosetta::repl {

// Given the text before the cursor.
using Completer = std::function<Completion(std::string_view)>;

// Line editing with history, search and Tab. Standard input and output must be a terminal, and signals
// caught.
[[nodiscard]] std::unique_ptr<LineSource> open_editor(Completer complete);

}  // namespace rosetta::repl
