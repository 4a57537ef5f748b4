#pragma once

#include <array>
#include <cstdint>
#include <numeric>
#include <optional>
#include <string_view>
#include <variant>
#include <vector>

#include "base/span.h"
#include "ir/axes.h"
#include "ir/scalar_op.h"

namespace rosetta {

using NodeId = Id<struct NodeTag>;
using InputId = Id<struct InputTag>;
using EffectId = Id<struct EffectTag>;
using RegionId = Id<struct RegionTag>;  // one loop or weave
using RegionSet = IdSet<RegionId>;

enum class Element {
  Real,
  Whole,
  Token,    // no data: it puts effects in order
  Several,  // a loop or a gradient, read through Result nodes
};

// Inside the graph a value has a set of axes. Order binds only at the program's edge.
struct Type {
  AxisSet axes;
  Element element = Element::Real;
  bool operator==(const Type&) const = default;
};

// A real is kept as a double, and rounded to the program's precision where it is used.
using Scalar = std::variant<std::int64_t, double>;

// offset + Σ stride × coordinate of axis
struct Affine {
  struct Term {
    AxisId axis;
    std::int64_t stride = 1;
    bool operator==(const Term&) const = default;
  };
  std::vector<Term> terms;
  std::int64_t offset = 0;
  bool operator==(const Affine&) const = default;
};

// Where each element of a view is read from: one entry for every axis of the source, sorted by axis, in terms
// of the view's axes. An axis of the view that no entry mentions repeats the source.
struct IndexMap {
  struct Entry {
    AxisId source;
    Affine index;
    bool operator==(const Entry&) const = default;
  };
  std::vector<Entry> entries;
  bool operator==(const IndexMap&) const = default;
};

enum class RoutineKind : std::int64_t;  // see support/routines/routine.h

// The kinds of node. Each comment starts with the operands.
namespace op {

// None. A scalar.
struct Constant {
  Scalar value;
  AxisSet size_of;                               // if it was written as `≢`, until the passes forget that
  bool operator==(const Constant& other) const;  // by bits, so that NaN and −0 are themselves
};
// None. A size that the caller chooses, or that follows from such, as a whole scalar.
struct Size {
  SizeId formula;
  AxisSet size_of;  // as for a Constant
  bool operator==(const Size&) const = default;
};
// None. One of Program::inputs.
struct Input {
  InputId input;
  bool operator==(const Input&) const = default;
};
// None. 0, 1, 2… along an axis.
struct Coordinate {
  AxisId axis;
  bool operator==(const Coordinate&) const = default;
};
// None. The whole scalar at the root of all random keys: the caller's stream plus `seed`, wrapping.
struct Stream {
  std::int64_t seed = 0;
  bool operator==(const Stream&) const = default;
};
// None. The token before any effect.
struct Start {
  bool operator==(const Start&) const = default;
};

// As many as the operation takes. It has the axes of all of them.
struct Map {
  ScalarOp op;
  bool operator==(const Map&) const = default;
};
// (x). `op` is Add, Multiply, Max or Min, and x has all the axes. Multiply gives reals.
struct Reduce {
  ScalarOp op;
  AxisSet axes;
  bool operator==(const Reduce&) const = default;
};
// (x). The running reduction, with the operations of Reduce.
struct Scan {
  ScalarOp op;
  AxisId axis;
  bool operator==(const Scan&) const = default;
};
// (a, b). The sum of products over axes that both have. Unlike a Reduce of a Map, it may fuse each multiply
// with its add, and its derivatives are contractions too.
struct Contract {
  AxisSet axes;
  bool operator==(const Contract&) const = default;
};

// (source) or (source, scalar fill). Slices, windows, reversals, renames, splits and repeats. It has a fill
// if and only if it reads outside the source; where that depends on sizes that vary, it has one unless the
// call's checks keep it inside.
struct View {
  IndexMap map;
  bool operator==(const View&) const = default;
};
// (x). The adjoint of a view with x's axes: each element of x is added where the view would have read it, or
// dropped if that is outside. The result has the map's source axes. Fusing axes is the Spread of a split.
struct Spread {
  IndexMap map;
  bool operator==(const Spread&) const = default;
};
// (x). x as a whole coordinate of `axis`. Out of range or with a fraction, it is a run-time fault.
struct CheckIndex {
  AxisId axis;
  bool operator==(const CheckIndex&) const = default;
};
// (source, one index per axis). Indices are whole and in range. The result has the source's other axes and
// those of the indices.
struct Gather {
  std::vector<AxisId> axes;
  bool operator==(const Gather&) const = default;
};
// (base, values, one index per axis). The adjoint of that Gather from base, added to base. `values` has
// exactly the axes that the Gather would have.
struct Scatter {
  std::vector<AxisId> axes;
  bool operator==(const Scatter&) const = default;
};
// Like a Scatter, with `op`, which is Max or Min, in place of the sum. Its base is a real that repeats that
// operation's identity.
struct ScatterExtreme {
  ScalarOp op;
  std::vector<AxisId> axes;
  bool operator==(const ScatterExtreme&) const = default;
};
// (base, values, one index per axis). base with the elements that that Gather reads replaced. `values` has
// exactly the axes that the Gather would have, and where the indices meet, its elements are equal.
struct Update {
  std::vector<AxisId> axes;
  bool operator==(const Update&) const = default;
};
// (parts…). Lays the parts end to end along `axis`: each along its own axis in `along`, or as one coordinate
// where that is no valid id. Their other axes are the same.
struct Concatenate {
  AxisId axis;
  std::vector<AxisId> along;
  bool operator==(const Concatenate&) const = default;
};
// (x, whole scalar). The start of x along `from`, as `to`. That axis has a counted size, which this sets to
// the scalar, or to the nearest size from 1 to that of `from`. Only the program's edge reads it, until the
// last pass.
struct Crop {
  AxisId from;
  AxisId to;
  bool operator==(const Crop&) const = default;
};
// Sorts or factorises each slice along `axes`. ir/routines.h gives the operands and the axes of each kind.
struct Routine {
  RoutineKind kind;
  AxisOrder axes;
  bool may_fault = true;  // or else a singular matrix gives numbers that mean nothing
  bool operator==(const Routine&) const = default;
};

// None. The present coordinate of a loop or weave, a whole scalar.
struct Position {
  RegionId region;
  bool operator==(const Position&) const = default;
};
// None. What a loop's slot holds as an iteration starts.
struct Carried {
  RegionId region;
  int slot = 0;
  bool operator==(const Carried&) const = default;
};
// (x). x, inside a loop that may not run at all, so that what is made from it stays there.
struct Enter {
  RegionId region;
  bool operator==(const Enter&) const = default;
};
// (each slot's first value…, each slot's next value…, each collected value…). A slot's two values have the
// same axes. Its results are each slot's last value, then each collected value stacked along its axis in
// `stacks`, which has the loop's size. The body is the nodes that have the region free; they may read any
// other.
//
// The first slot of a counted loop is a whole scalar, from 0 to the loop's size, and the loop ends once it
// has run as often as that says. So `until` lowers the slot, whose result is the iterations that ran, and
// `if` is a loop of size 1. Past those iterations its stacks hold nothing of use.
struct Loop {
  RegionId region;
  int slots = 0;
  std::vector<AxisId> stacks;
  bool reversed = false;  // Position counts down; values are still collected at Position
  bool counted = false;
  bool operator==(const Loop&) const = default;
};
// (a Loop, a Gradient or a Replay). One of its results.
struct Result {
  int index = 0;
  bool operator==(const Result&) const = default;
};
// (token, values…). One of Program::effects; gives the next token.
struct Effect {
  EffectId effect;
  bool operator==(const Effect&) const = default;
};

// The passes remove the kinds below, so no engine meets them.

// (x). x as a variable of its own, which a derivative can tell from every equal value.
struct Variable {
  std::int64_t serial = 0;
  bool operator==(const Variable&) const = default;
};
// (x). x, with derivative 0.
struct Detach {
  bool operator==(const Detach&) const = default;
};
// (whole scalar). Along `axis`, 1 before that length and 0 from there on: see ir/edit/padding.h.
struct Live {
  AxisId axis;
  bool operator==(const Live&) const = default;
};
// (z), a real with all the axes. A softmax along them, or its kin: see ir/passes/formulas.h.
struct Formula {
  enum class Kind { Softmax, LogSoftmax, LogSumExp };
  static constexpr std::array<std::string_view, 3> kNames = {"softmax", "logsoftmax", "logsumexp"};
  Kind kind = Kind::Softmax;
  AxisSet axes;
  bool operator==(const Formula&) const = default;
};
// (A, its factors, y). y, which is A's determinant or the logarithm of its size, and is differentiated as
// that.
struct Determinant {
  AxisOrder axes;  // of the Routine that made the factors
  bool is_logarithm = false;
  bool operator==(const Determinant&) const = default;
};
// One of some values whose adjoints go back by the program's own rule. ir/custom.h gives the operands.
struct Custom {
  int values = 1;
  int arguments = 1;
  int index = 0;
  bool operator==(const Custom&) const = default;
};
// (scalar, targets…). Has one real result per target, with the target's axes. A target is a Variable.
struct Gradient {
  bool operator==(const Gradient&) const = default;
};
// (scalar, a group for each of some nested loops…, targets…). A Gradient by variables of the innermost loop's
// body, as they were in the last iteration. A group is the Loop, then those of its exits through which the
// targets reach the scalar, then the value in the body that each of them was.
struct Replay {
  std::vector<int> exits;  // how many each group has, outermost first
  [[nodiscard]] int first_target() const {
    return std::reduce(exits.begin(), exits.end()) * 2 + static_cast<int>(exits.size()) + 1;
  }
  bool operator==(const Replay&) const = default;
};
// (x). x at every Position of the region, stacked along `axis`, which x lacks. Several may share a region.
// Of a token, it is the token after all of them.
struct Weave {
  RegionId region;
  AxisId axis;
  bool operator==(const Weave&) const = default;
};

}  // namespace op

using Operation = std::variant<op::Constant, op::Size, op::Input, op::Coordinate, op::Stream, op::Start,
                               op::Map, op::Reduce, op::Scan, op::Contract, op::View, op::Spread,
                               op::CheckIndex, op::Gather, op::Scatter, op::ScatterExtreme, op::Update,
                               op::Concatenate, op::Crop, op::Routine, op::Position, op::Carried, op::Enter,
                               op::Loop, op::Result, op::Effect, op::Variable, op::Detach, op::Live,
                               op::Formula, op::Determinant, op::Custom, op::Gradient, op::Replay, op::Weave>;

// Wherever a node mixes reals and whole numbers, the whole ones are converted. That goes for a loop's slot
// too.
struct Node {
  Operation operation;
  std::vector<NodeId> operands;  // all older than this node
  Type type;
  RegionSet free;  // the loops and weaves whose iteration it depends on
  Span span;       // where a run-time fault is reported; no part of its identity

  template <typename Kind>
  [[nodiscard]] const Kind* as() const {
    return std::get_if<Kind>(&operation);
  }
  template <typename Kind>
  [[nodiscard]] bool is() const {
    return std::holds_alternative<Kind>(operation);
  }
};

}  // namespace rosetta
