#pragma once

#include <functional>
#include <optional>

#include "faces/math/adjoint/draft.h"

// Finds the formulas that M promises to keep finite, even where they are spread over several statements.
// Taken step by step their adjoints would overflow; taken whole they have the short rules that textbooks
// give.
namespace rosetta::math::adjoint {

// A term of the step that assigns `owner`, or of the step in hand if that is null.
struct Located {
  Term* term = nullptr;
  Variable* owner = nullptr;
};

// ± function(± argument)
struct Textbook {
  std::string function;  // softmax, logsoftmax, logsumexp, sigmoid or softplus
  AxisOrder axes;
  Located argument;
  bool negates_argument = false;
  bool negated = false;
};

// Whether a variable is just its step's term.
[[nodiscard]] bool is_plainly_assigned(const Variable* variable);

// `transparent` says which variables may be looked through, to the terms that they hold.
[[nodiscard]] std::optional<Textbook> recognise(const Term& term,
                                                const std::function<bool(const Variable*)>& transparent);

}  // namespace rosetta::math::adjoint
