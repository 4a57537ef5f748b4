#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/error.h"
#include "base/span.h"
#include "lexer/primitives.h"

// The syntax tree. Whether a name is a function can differ from call to call, so an expression stays a flat
// Phrase of Items, with its spacing, and the checker groups it. The tree is only as deep as its brackets
// are nested, which is at most kMaxNesting; whatever can be long is a vector.
//
// The parser has already refused what needs no meaning to see: `A/B`, `A**B`, `A^B`, `A@B`, `A==B`,
// `1 -2 3`, `-1 2 3`, a statement `X = …`, over-indented lines, an assignment inside an expression, `−/`,
// and `use input state output precision seed` inside a block. The rules that depend on what is a function are
// the checker's: those on grouping, `A⍟B` and `2 X`.
namespace rosetta::syntax {

inline constexpr int kMaxNesting = 1000;

struct Item;
struct Statement;

// In NFC, with glyphs for ASCII spellings. An axis's name may hold hyphens. `⍺` and `⍵` are names too, and
// so are the predefined `ρ`, `σ`, `sin`, `where`, `load` and the like.
struct Name {
  std::string text;
  Span span;
};

// Values and functions side by side, in the order written. Never empty.
struct Phrase {
  std::vector<Item> items;
  Span span;
};

// `W`, or `P.inner.w`.
struct Place {
  Name name;
  std::vector<Name> fields;
  Span span;
};

// A place, or patterns in parentheses: `(W (a b))`, `(a, b)`. `(a)` is just `a`.
struct Pattern {
  Place place;                 // unless it is a tuple
  std::vector<Pattern> parts;  // two or more, or none
  Span span;

  [[nodiscard]] bool is_tuple() const { return !parts.empty(); }
};

// ---- Square brackets ----

// `source → 2position + 3kernel − 1`
struct Window {
  Name source;
  Name position;
  Name kernel;
  std::int64_t stride = 1;       // at least 1
  std::int64_t dilation = 1;     // at least 1
  std::optional<Phrase> offset;  // a single item, such as `1`, `pad` or `(n ÷ 2)`
  bool subtracts_offset = false;
  Span span;
};

// One entry between square brackets. Which kinds make sense depends on what the brackets follow. Only the
// brackets of `⧉` hold windows, and they hold no renames.
struct Entry {
  enum class Kind {
    Axis,     // `a`
    Bound,    // `a = value`: an index, a label or a size
    Virtual,  // `(a)`, or with a value `(a=3)`
    Rest,     // `…`
    Rename,   // `a → b`, `K → G×R`, `G×R → K`; or `a → b = value`, with an index or a size
    Window,
  };
  Kind kind = Kind::Axis;
  Name axis;                     // Axis, Bound, Virtual
  std::optional<Phrase> value;   // Bound, and perhaps Virtual and Rename
  std::vector<Name> from, to;    // Rename: the factors of each side; at most one side has several
  std::optional<Window> window;  // Window
  Span span;
};

struct Brackets {
  std::vector<Entry> entries;  // none for `[]`
  Span span;
};

// ---- Atoms ----

struct Number {
  double real = 0;                    // always set
  std::optional<std::int64_t> whole;  // set too if it was written with digits alone
  bool is_digit = false;              // it is one digit, with or without `¯`
  Span span;
};

// A scalar, or with several numbers a vector.
struct Numbers {
  std::vector<Number> values;
};

// "h.{layer}.weight" is the pieces "h.", the name layer, and ".weight".
struct Text {
  struct Piece {
    std::string text;
    bool is_name = false;
    Span span;
  };
  std::vector<Piece> pieces;
  Span span;
};

// A function written with glyphs.
struct Glyph {
  enum class Form {
    Plain,   // `f`: of kind ElementWise or Function
    Reduce,  // `f/`
    Scan,    // `f\`
    Inner,   // `f.g`
    Outer,   // `∘.g`
  };
  Form form = Form::Plain;
  Primitive f = Primitive::Plus;  // unused by Outer. Unless Plain, it is one that reduces
  // Inner and Outer: an element-wise glyph that takes two arguments, or a name, as in `∘.pow`.
  std::variant<Primitive, Name> g;
};

// `∇target` or `∂target`, which reads as a one-argument function.
struct Derivative {
  bool jacobian = false;
  Pattern target;
};

// `(phrase)`. It is a tuple if all its items prove to be names of values, or such tuples: `(W (a b))`.
struct Group {
  Phrase phrase;
};

// `(S, ¯∞)`, with two or more parts; or `(w: W, b: B)`, with one or more.
struct Tuple {
  std::vector<Phrase> parts;
  std::vector<Name> fields;  // none, or one per part, all different
};

// `{…}`. As an atom it is a function of `⍺` and `⍵`. It may be empty.
struct Block {
  std::vector<Statement> statements;
  Span span;
};

using Atom = std::variant<Name, Numbers, Text, Glyph, Derivative, Group, Tuple, Block>;

// What binds tightly after an atom.
struct Suffix {
  enum class Kind {
    Brackets,  // `[…]`: an index after a value, axes after a function
    Field,     // `.w`
    Square,    // `²`
    Weave,     // `¨[p]`, with exactly one entry: an Axis
  };
  Kind kind = Kind::Square;
  Brackets brackets;  // Brackets, Weave
  Name field;         // Field
  Span span;
};

struct Item {
  Atom atom;
  std::vector<Suffix> suffixes;  // in the order written
  Span atom_span;
  Span span;  // with its suffixes
  // Whether white space parts it from its neighbour in the phrase. False where it has none, and for the
  // spaces that end a function spelled like `\times`.
  bool space_before = false;
  bool space_after = false;
};

// Whether the item is just this glyph.
[[nodiscard]] inline bool is_plain(const Item& item, Primitive primitive) {
  const auto* glyph = std::get_if<Glyph>(&item.atom);
  return glyph != nullptr && glyph->form == Glyph::Form::Plain && glyph->f == primitive &&
         item.suffixes.empty();
}

// ---- Statements ----

// One clause of an `axis` statement.
struct AxisClause {
  enum class Kind {
    Size,     // `a = size`
    Bound,    // `a ≤ size`
    Labels,   // `G = {i, f}`; the names are all different
    Alias,    // `R ≅ D`; one name
    Product,  // `K ≅ G × R`; two or more names
    Sum,      // `J ≅ E + D`; two or more names
  };
  Kind kind = Kind::Size;
  Name axis;
  std::optional<Phrase> size;
  std::vector<Name> names;
  Span span;
};

struct Axes {
  std::vector<AxisClause> clauses;
};

struct Windows {
  std::vector<Window> windows;
};

// `X : [axes] ← value`, `X : [axes] int`, `input X : [axes] ← value` or `input η ← value`; or either
// of the last two with `state`.
struct Declaration {
  Name name;
  std::optional<Brackets> axes;  // Axis, Bound, Virtual and Rest entries; absent only in `input η ← value`
  std::optional<Phrase> value;
  bool is_input = false;  // it says `input`, or has no value
  bool is_int = false;    // only if it is an input
  bool is_state = false;
};

// `X ← value`, `P.w ← value` or `(a b) ← value`. The value may prove to be a function, or a `load`: that is
// the name `load`, perhaps with brackets, and then Text items.
struct Assignment {
  Pattern target;  // no place is in it twice
  Phrase value;
};

// `X[a=i] ← value`, or the collecting `H[a] ← value`.
struct Update {
  Place target;
  Brackets indices;  // one or more Axis and Bound entries
  Phrase value;
};

// `left name[axes] right ← body`. The patterns have no fields, and no name twice.
struct Definition {
  std::optional<Pattern> left;
  Name name;
  std::vector<Name> axes;
  Pattern right;
  Block body;  // a body without braces is one Expression statement
  Span header;
};

// `for axis = size {body}`, or `for axis ≤ size {body} until condition`
struct Loop {
  Name axis;
  std::optional<Phrase> size;
  Block body;
  std::optional<Block> until;  // one Expression statement, so that its grouping is judged by itself
};

// `if condition {then} else {otherwise}`
struct Conditional {
  Block condition;  // as Loop::until
  Block then;
  Block otherwise;  // empty without an `else`; after `else if`, that one statement
};

// `assert condition, "text"`
struct Assertion {
  Phrase condition;
  std::optional<Text> text;
};

struct Expression {
  Phrase value;
};

struct Use {
  Text path;
};

struct Outputs {
  std::vector<Place> places;
};

struct SetPrecision {
  bool f32 = false;
};

struct Seed {
  Phrase value;
};

// `save "path" (W b)`, or `save "path" ("key": W, "other": b)`
struct Save {
  Text path;
  std::vector<Place> places;
  std::vector<Text> keys;  // none, or one per place
};

// A statement whose syntax error is in Module::errors. Checking can go on past it: to keep one mistake to
// one message, say nothing about these names, which it may have been meant to define as values or axes.
struct Broken {
  std::vector<Name> names;
};

struct Comment {
  std::string text;       // without its marks, its spelling, and the spaces around it
  std::string spelling;   // `u` in `⍝ $u$ steps down the kernel`; an M name
  bool headline = false;  // it starts `⍝⍝`
  Span span;
};

struct Statement {
  std::variant<Axes, Windows, Declaration, Assignment, Update, Definition, Loop, Conditional, Assertion,
               Expression, Use, Outputs, SetPrecision, Seed, Save, Broken>
      form;
  Span span;  // without its comment
  // The comment that ends it. Failing that, if it has several lines, the one that ends its first.
  std::optional<Comment> comment;
};

// One source file.
struct Module {
  FileId file;
  std::vector<Statement> statements;
  std::vector<Comment> opening;    // the comment block that opens the file, line by line
  std::vector<Diagnostic> errors;  // in source order
};

}  // namespace rosetta::syntax
