#pragma once

#include <vector>

#include "faces/cost/fusion.h"
#include "faces/drawing/text.h"
#include "faces/flow/flow.h"

namespace rosetta::circuit {

// One wire of one of a gate's inputs or outputs. A scalar has a single thin line, with no valid axis.
struct Wire {
  std::size_t stack = 0;
  AxisId axis;
  friend auto operator<=>(const Wire&, const Wire&) = default;
};

// A pictogram, where some wires end and others begin.
struct Glyph {
  enum class Kind {
    Pass,     // wires of one axis pass by, merging or forking at a dot if there are several
    Begin,    // a wire begins at a ring
    Cup,      // two wires are contracted
    Dot,      // a wire is summed
    Word,     // wires end at a word, or begin from it
    Softmax,  // a triangle on one wire
    Linear,   // a contraction with weights, or a lookup in them
    Causal,   // a mask that keeps a triangle
    Window,
    Index,   // a pentagon
    Rename,  // the wire goes on under another label
    Bar,     // fuse, split or join
    Box,     // any other operation on whole wires
    Call,    // a function or a loop, closed
  };
  Kind kind = Kind::Pass;
  std::vector<Wire> ins;
  AxisOrder outs;
  drawing::Text label;
  drawing::Text note;
  std::string call;  // the function that it stands for
};

// One operation. A wire that no glyph takes passes it by.
struct Gate {
  enum class Role {
    Operation,
    Source,   // no inputs: an array enters the diagram, under its name
    End,      // no outputs: an array leaves the diagram, or its loop
    Through,  // an array runs past the gates of a column
  };
  Role role = Role::Operation;
  flow::Leaves inputs;
  flow::Leaves outputs;
  std::vector<Glyph> glyphs;
  drawing::Text function;  // an element-wise function or the sign of a merge, written clear of the wires
  drawing::Text
      swapped_function;   // the same with its two inputs the other way up, if a name can say which is which
  drawing::Text name;     // of a source or an end
  bool commutes = false;  // the inputs may be drawn in any order
  bool enters_early = false;  // a source stands at the left, and not where it is first needed
  bool is_in_turn = false;    // a source that a block assigns, and that stands among the block's gates
  bool is_carried = false;    // an end that only leads to the next iteration, or the next call
  record::SymbolId symbol;
  flow::GroupId group;
  const flow::Step* step = nullptr;  // of an operation
  int kernel = 0;                    // from 1, in a fused circuit
  AxisSet tiled;
};

struct Gates {
  flow::Flow flow;
  std::vector<Gate> gates;  // each after those that make its inputs
};

// The gates point into the record. With a `fusion`, they have kernels.
[[nodiscard]] Gates make_gates(const record::Record& record, const flow::View& view,
                               const cost::Fusion* fusion = nullptr);

// An array's wires from top to bottom: its axes, or the one line of a scalar.
[[nodiscard]] AxisOrder wires_of(const flow::Value& value);

}  // namespace rosetta::circuit
