#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "ir/record.h"
#include "parser/syntax.h"

namespace rosetta::check {

struct Scope;

using record::Renaming;
using record::Window;

// What a function's square brackets hold, with axis parameters replaced by their axes.
struct AxisArguments {
  AxisOrder axes;    // with no valid id in the place of each of `windows`
  bool all = false;  // `[…]`
  std::vector<Renaming> renamings;
  std::vector<Window> windows;
  // The `node=I` of `+/[edge → node=I]`. Like a function's free names, the indices are read at each call.
  std::span<const syntax::Entry> groups;
  Scope* scope = nullptr;
  Span span;
};

// A glyph or a predefined name. `f/`, `f\` and `f.g` keep their reduction in `f`; `f.g` and `∘.g` use `g`.
struct Builtin {
  syntax::Glyph::Form form = syntax::Glyph::Form::Plain;
  Primitive f = Primitive::Plus;
  Primitive g = Primitive::Plus;

  [[nodiscard]] bool is(Primitive primitive) const {
    return form == syntax::Glyph::Form::Plain && f == primitive;
  }
  // Whether brackets alone make a value of it, as in `⍳[a]` and `normal[a]`.
  [[nodiscard]] bool generates() const {
    using enum Primitive;
    return is(Iota) || is(Size) || is(Normal) || is(Uniform) || is(Shuffle);
  }
};

// The built-ins that only the prelude can name.
enum class Private { Logistic, Softplus, ClassLabel, Epsilon };

// A function cannot be returned, so it never outlives the scope that it was written in.
struct Closure {
  const syntax::Definition* header = nullptr;  // null for `{…}`
  const syntax::Block* body = nullptr;
  Scope* scope = nullptr;
  std::string name;                                         // empty for a `{…}` that was never assigned
  const std::optional<syntax::Comment>* comment = nullptr;  // the prelude's documentation
  int axes_at_definition = 0;                               // how many the ledger had declared
  std::shared_ptr<const Closure> other;  // the same name's definition for the other number of arguments

  [[nodiscard]] const Closure& for_call(bool has_left) const {
    return other != nullptr && header->left.has_value() != has_left ? *other : *this;
  }
};

// `∇target` or `∂target`.
struct Differentiation {
  const syntax::Derivative* syntax = nullptr;
  Scope* scope = nullptr;
  Span glyph;
};

struct Function {
  std::variant<Builtin, Private, Closure, Differentiation> callee;
  std::optional<AxisArguments> brackets;
  AxisOrder weaves;  // innermost first
  // As it was last put in a tuple.
  Span written;
  record::SymbolId symbol;
  std::string spelling;  // as it was written before any parameter held it

  [[nodiscard]] const Builtin* builtin() const { return std::get_if<Builtin>(&callee); }
  // Whether it is just this primitive, with or without brackets.
  [[nodiscard]] bool is(Primitive primitive) const {
    return builtin() != nullptr && builtin()->is(primitive) && weaves.empty();
  }
};

}  // namespace rosetta::check
