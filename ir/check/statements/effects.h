#pragma once

#include <string>
#include <vector>

#include "ir/check/context.h"

// What printing and saving have in common.
namespace rosetta::check {

// A text with scalars in it that are filled in at run time.
struct Template {
  enum class Numbers { AllAreLeft, KnownAreFilled };

  std::vector<std::string> pieces = {""};  // around the scalars
  std::vector<NamedTensor> scalars;
  std::vector<record::ExprId> exprs;  // of those

  // With `{name}` for each scalar.
  [[nodiscard]] std::string spelled() const;
};

[[nodiscard]] Template read_template(Context& cx, Scope& scope, const syntax::Text& text,
                                     Template::Numbers numbers);

// Adds the effect on these values, unless the program is a library.
void perform(Context& cx, Effect effect, const std::vector<NamedTensor>& values);
// `text` is the statement that would repeat the effect, given the names.
void record_effect(Context& cx, std::string text, const Recorder::NamedValues& names, Span span);

}  // namespace rosetta::check
