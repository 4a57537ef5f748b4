#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "ir/node.h"

// The program as it was written, resolved and typed: all that the faces know of it. The checker fills the
// tables and then calls complete().
namespace rosetta::record {

using SymbolId = Id<struct SymbolTag>;
using ExprId = Id<struct ExprTag>;
using StatementId = Id<struct StatementTag>;
using FunctionId = Id<struct FunctionTag>;

// The type of an array or, if it has parts, of a tuple.
struct Value {
  AxisOrder axes;  // real, in storage order; an unnamed axis is called "_"
  AxisOrder virtual_axes;
  bool repeats_over_any = false;  // `…`
  bool whole = false;
  NodeId node;  // where the driver can tap an array: in a function, at its first call

  std::vector<Value> parts;
  std::vector<std::string> fields;  // one per part, or none

  [[nodiscard]] bool is_tuple() const { return !parts.empty(); }
  template <typename Visit>
  void each_leaf(const Visit& visit) const {
    if (parts.empty()) visit(*this);
    for (const Value& part : parts) part.each_leaf(visit);
  }
};

// The checker calls every value a Result; complete() tells the three roles of values apart.
enum class Role { Input, Parameter, Result, Axis, Function, Operator };

// One per axis, per primitive used (`←` and `for` too), and per name in a scope. Every call of a function
// shares the symbols of its locals.
struct Symbol {
  Role role = Role::Result;
  std::string name;
  std::string doc;       // the checker gives a comment as written, `⍝` and all, or a primitive's sentence
  std::string spelling;  // the M name to set in mathematics, if the comment gave one
  Value value;           // as first assigned
  AxisId axis;           // Role::Axis
};

// clang-format off
enum class Fn {
  // One argument.
  Same, Negate, Sign, Reciprocal, Exp, Log, Ceiling, Floor, Abs, Sqrt, Square, Not,
  Logistic, Softplus, Detach,
  // Two, left then right.
  Add, Subtract, Multiply, Divide, Power, Max, Min, Modulo,
  Equal, NotEqual, Less, LessEqual, Greater, GreaterEqual, And, Or,
  // Three: the condition, then the two choices.
  Where,
  // One argument, from here on: see ir/elementary.h.
  Elementary,
};
// clang-format on

// source → stride × position + dilation × kernel + offset
struct Window {
  AxisId source;
  AxisId position;
  AxisId kernel;
  std::int64_t stride = 1;
  std::int64_t dilation = 1;
  std::int64_t offset = 0;
  bool operator==(const Window&) const = default;
};

// One arrow of a ρ. A side with several axes is their product, first factor major.
struct Renaming {
  AxisOrder from;
  AxisOrder to;
};

// Each comment gives the operands, then the fields of Expr that the kind uses. On tuples, a primitive is one
// expression whose value is a tuple. Brackets and aliases (`sum ← +/[a]`) leave no expression of their own.
enum class Kind {
  Number,       // (); `numbers`: one for a scalar, several for a vector
  Text,         // () or, if it is printed, (its scalars…); `text`
  Name,         // (); `symbol`
  Position,     // (); `axes`: the one whose loop this is the coordinate of
  Label,        // (); `axes`, `text`, and its coordinate in `numbers`
  Coordinate,   // (); `axes`: ⍳
  Size,         // (); `axes`: ≢
  Load,         // (); the path in `text`
  Normal,       // () or (the array whose type it takes)
  Uniform,      // likewise
  Shuffle,      // (); `axes`
  Tuple,        // (parts…); any field names are in its value
  Field,        // (tuple); `part`, and its name in `text`
  Map,          // (arguments…); `fn`; `outer` if written with ∘. or as a product under +/[axes]
  Reduce,       // (x); `fold`, `axes`
  Scan,         // (x); `fold`, `axes`
  ArgMax,       // (x); `axes`
  ArgMin,       // (x); `axes`
  GradeUp,      // (x); `axes`: the one that is sorted, then the one that is kept, which may be the same
  GradeDown,    // likewise
  Group,        // (x, one index per axis…); `fold`; `axes`: the new ones; the one of `renamings` is from the
                // reduced
  Solve,        // (a, b); `axes`: the rows, then the columns
  Cholesky,     // (a); `axes`: likewise
  Determinant,  // likewise
  LogDeterminant,  // likewise
  Eigen,           // likewise; its value is a pair
  Total,           // (x)
  Inner,           // (a, b); `fold`.`fn` over `axes`. `+/[axes] A × B` may be this, or a Reduce of a Map.
  Index,           // (x, one index per axis…); `axes`
  Reverse,         // (x); `axes`
  Transpose,       // (x)
  Rename,          // (x); `renamings`
  Window,          // (x) or (x, fill); `windows`
  Join,            // (a tuple); `axes`: the joined axis, then its parts
  Split,           // (x); `axes`: likewise
  Stack,           // (a tuple); `axes`
  Unstack,         // (x); `axes`
  Call,      // (right) or (left, right); `function`; `symbol` is the name written, which may be an alias
  Custom,    // (the call of f, g as a Function)
  Function,  // (); in a tuple or a target: `symbol`, if it has a name; `text`, if that is not all
  Weave,     // (the function, applied to Slices); `axes`, `region`
  Slice,     // (an argument of the enclosing Weave); `axes`. Leaves that lack the axis pass whole.
  Gradient,  // (target, scalar). A target is a Name, a Field of a target, or a Tuple of targets.
  Jacobian,  // (target, y)
};

struct Expr {
  Kind kind = Kind::Number;
  std::vector<ExprId> operands;  // all older than this expression, and operands of no other
  Value value;
  SymbolId symbol;  // the name or the primitive; none for a literal or a tuple
  Span span;        // all its text

  Fn fn = Fn::Same;
  Fn fold = Fn::Add;
  bool outer = false;
  AxisOrder axes;  // always spelt out, even where the source left them to be inferred
  std::vector<Scalar> numbers;
  std::string text;
  int part = 0;
  std::vector<Renaming> renamings;
  std::vector<Window> windows;
  FunctionId function;
  RegionId region;
};

struct Statement {
  enum class Kind {
    Assign,   // target ← value. A target is a Name; a Field or Index (an update) of a target; or a Tuple.
    Declare,  // target : [axes] ← value
    Input,    // like Declare, where `value` is the default, if there is one
    State,    // like Declare, where `value` is the first value
    Collect,  // target[axes] ← value, where the target is a Name; `axis` is the first of them
    Loop,     // for axis {body}, then `until value` if it has a value
    If,  // if value {body} else {otherwise}; one that is known at compile time leaves its block and a Setting
    Assert,   // assert value, "text"
    Define,   // a function or an alias, called `symbol`; each signature it is called with is a Function
    Show,     // `value` alone: printed, or the result of a function if it comes last there
    Output,   // `value` is a Name, or a Tuple of them
    Save,     // likewise
    Setting,  // axis, window, precision, seed or use; a used file's statements come just before its `use`
  };
  Kind kind = Kind::Assign;
  ExprId target;  // its value is what the target holds afterwards; for Collect, one iteration's slice
  ExprId value;
  SymbolId symbol;  // the `←`, the `for`, or the function defined
  AxisId axis;
  RegionId region;                // Loop, If
  std::vector<SymbolId> carried;  // Loop: the names that an iteration takes from the one before
  std::vector<StatementId> body;
  RegionId otherwise_region;
  std::vector<StatementId> otherwise;
  AxisOrder axes;
  std::string text;
  Span span;
  NodeId latest;          // the youngest node once it was checked
  std::string comment;    // the checker gives the trailing comment as written; complete() leaves its words
  bool headline = false;  // set by complete()
};

// A function as checked for one signature: its axis arguments, and the types of its arguments and free
// names. The prelude's functions are here too.
struct Function {
  SymbolId symbol;  // as it was defined; none for a `{…}` that has no name
  bool prelude = false;
  AxisOrder axes;                  // its axis arguments
  std::vector<ExprId> parameters;  // a target for each operand of the Call: ⍺ and ⍵ are Names too
  std::vector<StatementId> body;   // ends with a Show
  Span span;                       // of the definition, the same for every signature
};

// What the ledger says of one of the user's axes, beyond its name, size and labels.
struct LedgerEntry {
  AxisId axis;
  SymbolId symbol;
  SymbolId size_name;               // `Mw`, after `axis kernel-y = Mw`
  AxisOrder congruent;              // the axes that it was declared ≅ to; `a`, for `a′`
  std::vector<AxisOrder> products;  // K ≅ G × R
  AxisOrder sum;                    // J ≅ E + D
  bool own = false;                 // to one call. Its name is numbered if a different axis has that name.
};

// A name or a glyph in the source, and what it stands for.
struct Token {
  Span span;
  SymbolId symbol;
};

// Where the graph's nodes came from, in every call, where the tables above have one for each signature. Each
// list is in the order of checking. A `latest` is the youngest node at that moment.
struct Provenance {
  struct Named {
    std::string name;
    Value value;
  };
  // One of the user's names, and all that it holds after an assignment, a call's start or a loop's end.
  struct Binding : Named {
    NodeId latest;
    bool is_top_level = false;
    RegionId carried_by;  // if it is what an iteration of that loop starts with
  };
  // Of one of the prelude's functions, from arrays to an array, with no draw in it.
  struct Call : Named {
    AxisOrder axes;
    std::vector<NodeId> arguments;
  };
  struct Derivative {
    bool is_jacobian = false;
    Span span;
    bool is_in_call = false;
    std::vector<NodeId> values;   // the leaves of what is differentiated
    std::vector<NodeId> targets;  // likewise
    std::vector<Named> places;    // of a ∇: each name or field in its target, with the gradient by that
    Value result;
    NodeId latest;
  };
  // What must happen in its turn.
  struct Event {
    enum class Kind { Draw, Load, Effect };
    Kind kind = Kind::Draw;
    std::string text;               // the function that draws; a `load` or `save` with its texts filled in
    std::vector<Named> values;      // what is drawn or loaded; or the names that an effect reads
    std::vector<RegionId> regions;  // of a draw: the loops and weaves around it, outermost first
    Span span;                      // its own, or that of the outermost call
    NodeId latest;
  };

  std::vector<Binding> bindings;
  std::vector<Call> calls;
  std::vector<Derivative> derivatives;
  std::vector<Event> events;
};

struct Record {
  FileId file;                            // the user's own
  std::map<FileId, std::string> sources;  // the text that spans point into, but not the prelude's
  std::string title;                      // set by complete(), like the blurb
  std::string blurb;

  AxisTable axes;                   // the graph's
  std::vector<LedgerEntry> ledger;  // in order of declaration
  std::vector<Window> windows;      // those that `window` declared

  std::vector<Symbol> symbols;
  std::vector<Expr> exprs;
  std::vector<Statement> statements;
  std::vector<Function> functions;
  std::vector<StatementId> program;  // the top level, in order
  Provenance provenance;
  std::vector<Token> tokens;  // complete() sorts them, and keeps one for each span

  [[nodiscard]] const Symbol& operator[](SymbolId id) const { return symbols.at(id.index()); }
  [[nodiscard]] const Expr& operator[](ExprId id) const { return exprs.at(id.index()); }
  [[nodiscard]] const Statement& operator[](StatementId id) const { return statements.at(id.index()); }
  [[nodiscard]] const Function& operator[](FunctionId id) const { return functions.at(id.index()); }

  // Null for an unnamed axis.
  [[nodiscard]] const LedgerEntry* entry(AxisId axis) const;
  [[nodiscard]] std::string_view text(Span span) const;
};

// Reads the comments (title, blurb, documentation, spellings and headlines) and settles the roles of values.
// A value is a Parameter if it is the target of a derivative, an Input if it is otherwise first given by
// `input`, a file or numbers alone, and else a Result.
void complete(Record& record);

// Makes the statements that assign or define these names the only headlines, as `--only` does. Throws an
// Error for a name that none does.
void choose_headlines(Record& record, const std::vector<std::string>& names);

// The names that a target assigns, left to right.
[[nodiscard]] std::vector<SymbolId> assigned(const Record& record, ExprId target);

}  // namespace rosetta::record
