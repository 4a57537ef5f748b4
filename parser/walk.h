#pragma once

#include <functional>

#include "parser/syntax.h"

namespace rosetta::syntax {

using VisitPhrase = std::function<void(const Phrase&)>;

// Visits the phrase and each one inside it, but not inside a `{…}`.
void for_each_phrase(const Phrase& phrase, const VisitPhrase& visit);
// The same for all of a statement's own phrases, which leaves out its blocks and their conditions.
void for_each_phrase(const Statement& statement, const VisitPhrase& visit);

}  // namespace rosetta::syntax
