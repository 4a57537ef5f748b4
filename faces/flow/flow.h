#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "faces/drawing/layout.h"
#include "faces/drawing/text.h"
#include "ir/record.h"

// A record with its names resolved and its tuples taken apart: arrays, and the steps that make them from one
// another. The dataflow and the circuit are both drawings of this.
namespace rosetta::flow {

using ValueId = Id<struct ValueTag>;
using GroupId = Id<struct GroupTag>;
using Leaves = std::vector<ValueId>;  // an array, or a tuple's arrays in order

// One array. One that no step makes is a source.
struct Value {
  record::SymbolId symbol;             // the name it was assigned to, if any
  std::string field;                   // its place in that name's tuple, such as ".w"
  std::vector<drawing::Text> indices;  // of a slice of weights, which has their name
  ValueId first_leaf;                  // the same for all the leaves that one assignment gave one name
  drawing::Text literal;               // how to write it, if it is only numbers, sizes and coordinates
  drawing::Text given;                 // the literal that a block of an `if` assigned to its name
  AxisOrder axes;                      // inside a weave, the woven axis too
  NodeId node;                         // in the checker's graph; none in a function after its first call
  GroupId group;
  ValueId next;              // of a carried value: what it holds in the next iteration, or the next call
  ValueId stands_for;        // of a source: what it is drawn again for, or is at the first call
  bool is_stored = true;     // unless a plan was asked, and fuses it away
  bool is_argument = false;  // an input of the program, or a parameter in a definition
  bool is_state = false;
  bool trained = false;    // here or elsewhere: see weights.h
  bool is_target = false;  // of a derivative, or what one starts as
  bool is_loss = false;    // what a derivative is taken of
  bool shown = false;      // an output, or printed or saved
  bool headline = false;

  [[nodiscard]] bool is_literal() const { return !literal.empty() && axes.empty(); }
};

struct Step {
  enum class Kind {
    Primitive,  // `expr` on its operands; a derivative's target is not among them
    Alias,      // another name for a value
    Conform,    // a declaration reorders or repeats a value
    Update,     // (array, slice, indices…); `expr` is the indexed target
    Carry,      // from before a loop to the start of each iteration
    Collect,    // from each iteration to after the loop
    Choose,     // (condition, what its block leaves, what the other leaves), after an `if`
    Test,       // (condition) of `until`, `assert`, or an `if` that chooses no value
                // Its only result is the count of an `until`, if that is read.
    Mask,       // (array); `expr` is the `where` or the arithmetic that applies it
    Closed,     // the whole of the group `closed`
  };
  struct Mask {
    drawing::Text rule;  // "t ≥ key"
    AxisOrder axes;
    bool is_causal = false;  // it keeps a triangle
  };
  Kind kind = Kind::Primitive;
  const record::Expr* expr = nullptr;
  record::SymbolId symbol;  // of `expr`, of the group `closed`, or the keyword of a condition
  std::vector<Leaves> operands;
  Leaves results;
  GroupId group;
  GroupId closed;
  std::string_view keyword;  // of a Choose or a Test
  Mask mask;
  bool headline = false;
  bool in_condition = false;

  [[nodiscard]] bool is(record::Kind primitive) const {
    return kind == Kind::Primitive && expr->kind == primitive;
  }
  [[nodiscard]] Leaves inputs() const;
};

// A loop, a block of an `if`, or one call of a function of the user's. A definition is a call that stands
// apart from the rest, with sources for its parameters and for the other names that it reads.
struct Group {
  GroupId parent;
  AxisId axis;  // of a loop
  record::FunctionId function;
  record::SymbolId symbol;  // the `for`, or the function's name
  bool tangled = false;     // it can only be drawn closed: see Weaves
  drawing::Text heading;    // of a block: "if x < 1", or "else"
  const record::Expr* call = nullptr;
  Leaves arguments;
  bool is_definition = false;
  bool headline = false;

  [[nodiscard]] bool is_call() const { return function.valid(); }
  [[nodiscard]] bool is_block() const { return !is_loop() && !is_call(); }
  [[nodiscard]] bool is_loop() const { return axis.valid(); }
};

// A figure has a cluster for each group.
[[nodiscard]] inline drawing::ClusterId cluster_of(GroupId group) {
  return group.valid() ? drawing::ClusterId(group.index()) : drawing::ClusterId();
}

struct Flow {
  const record::Record* record = nullptr;
  std::vector<Value> values;
  std::vector<Step> steps;    // each after those that make its operands
  std::vector<Group> groups;  // each after its parent

  [[nodiscard]] Value& operator[](ValueId value) { return values.at(value.index()); }
  [[nodiscard]] const Value& operator[](ValueId value) const { return values.at(value.index()); }
  [[nodiscard]] const Group& operator[](GroupId group) const { return groups.at(group.index()); }

  // No valid id stands for the whole program. A group is within itself.
  [[nodiscard]] bool within(GroupId inner, GroupId outer) const;
  [[nodiscard]] GroupId common_group(GroupId a, GroupId b) const;
  // The definition that a group is within, if any.
  [[nodiscard]] GroupId definition_around(GroupId group) const;
  // As it was defined; empty for a function that has no name, or a group that is no call.
  [[nodiscard]] std::string function_name(GroupId group) const;
};

// For each value, the step that makes it and those that read it. It points into the flow.
class Links {
 public:
  explicit Links(const Flow& flow);

  [[nodiscard]] const Step* maker(ValueId value) const { return makers_.at(value.index()); }
  [[nodiscard]] const std::vector<const Step*>& readers(ValueId value) const {
    return readers_.at(value.index());
  }

 private:
  std::vector<const Step*> makers_;
  std::vector<std::vector<const Step*>> readers_;
};

// Whether a value is a named scalar that no step makes or trains, such as a learning rate.
[[nodiscard]] bool is_setting(const Flow& flow, const Links& links, ValueId value);

// Which statements a figure shows.
enum class Selection {
  Program,    // every statement, but for those that only make up a first value for others to use
  Headlines,  // as after --only
};

// What a figure shows.
struct View {
  enum class Calls {
    Open,    // each is drawn in its place
    Closed,  // each is a box, and the function is not drawn
  };

  View(Selection chosen = Selection::Program) : selection(chosen) {}

  Selection selection;
  std::vector<std::string> weights;    // names or fields, beside what is loaded or trained
  std::map<std::string, Calls> calls;  // by the name that a function was defined with
};

using Calls = std::set<const record::Expr*>;

// The whole flow, which points into the record. After the program's own values, steps and groups come the
// definitions: of the functions that `defined` calls, and of those that are headlines.
[[nodiscard]] Flow build(const record::Record& record, const View& view, const Calls& defined = {});

// Moves what is in these groups to their parents.
void dissolve(Flow& flow, const std::vector<GroupId>& groups);

// Draws calls and loops closed, the innermost first, until about `limit` steps and names are left.
void close_groups(Flow& flow, std::size_t limit);
// Replaces the steps of each chosen group by one. Those of a definition just go.
void close_groups(Flow& flow, const std::vector<bool>& chosen);

// Refuses a figure that has more than `limit` parts, since layout time grows fast.
void check_size(std::string_view figure, std::size_t parts, std::size_t limit);

}  // namespace rosetta::flow
