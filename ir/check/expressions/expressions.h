#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "ir/check/context.h"
#include "ir/check/primitives/indexing.h"

// From the syntax of an expression to its value.
namespace rosetta::check {

// phrases.cpp

// An array, a tuple, a text or a function.
[[nodiscard]] Operand evaluate(Context& cx, Scope& scope, const syntax::Phrase& phrase);
[[nodiscard]] Operand evaluate_data(Context& cx, Scope& scope, const syntax::Phrase& phrase);
// A whole number that is known at compile time. `what` is "the size of axis a"; `error` names the diagnostic
// for a fraction, or for a number less than `least`.
[[nodiscard]] std::int64_t evaluate_whole(Context& cx, Scope& scope, const syntax::Phrase& phrase,
                                          const std::string& what, const std::string& error,
                                          std::int64_t least);
[[nodiscard]] std::int64_t known_whole(Context& cx, const Operand& operand, const std::string& what,
                                       const std::string& error, std::int64_t least);

// items.cpp

[[nodiscard]] Operand evaluate(Context& cx, Scope& scope, const syntax::Item& item);
[[nodiscard]] Operand number_operand(Context& cx, const Scalar& number, Span span);
// With each `{name}` replaced, but for the names of the axes in `kept`.
[[nodiscard]] std::string interpolate(Context& cx, Scope& scope, const syntax::Text& text,
                                      const AxisOrder& kept = {});

// brackets.cpp

// Attaches `[…]` to a function, if it takes brackets with such entries.
void attach_brackets(Context& cx, Scope& scope, Function& function, const syntax::Brackets& brackets,
                     Span name);
[[nodiscard]] std::vector<Index> read_indices(Context& cx, Scope& scope, const syntax::Brackets& brackets);
[[nodiscard]] std::vector<Index> read_indices(Context& cx, Scope& scope,
                                              std::span<const syntax::Entry> entries);
[[nodiscard]] Window read_window(Context& cx, Scope& scope, const syntax::Window& window);
// A size, given the phrase's value: a whole number that is known, or just `≢[a]`.
[[nodiscard]] SizeId read_size(Context& cx, Scope& scope, const syntax::Phrase& phrase, const Operand& value,
                               const std::string& what);
// `name = size`, wherever it stands.
AxisId declare_size(Context& cx, Scope& scope, const syntax::Name& name, const syntax::Phrase& size);
// Visits each item of the phrase and of those inside it, but not inside a `{…}`.
void for_each_item(const syntax::Phrase& phrase, const std::function<void(const syntax::Item&)>& visit);
// Declares every size that is written as a number, as in `⍳[n=5]`, so that it holds on its right too;
// but not one that hides a caller's axis.
void declare_plain_sizes(Context& cx, Scope& scope, const syntax::Phrase& phrase);

// calls.cpp

// `left function right`, written at `whole`. `right` is null only for `⍳[a]` and the like.
[[nodiscard]] Operand apply(Context& cx, const Operand& function, Span name, const Operand* left,
                            const Operand* right, Span whole);

}  // namespace rosetta::check
