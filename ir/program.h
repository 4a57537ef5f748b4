#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "ir/graph.h"
#include "runtime/array.h"

namespace rosetta {

enum class Precision { F64, F32 };

// A value at the program's edge, where storage order binds.
struct Port {
  std::string name;  // leaves of tuples as `P.w` or `T.0`
  AxisOrder order;
  std::string doc;
  Span span;
};

struct Input {
  enum class Role {
    Argument,  // declared by the program, and supplied by its caller
    Data,      // a loaded file or a literal vector
    Given,     // a whole scalar: 1 if the caller supplied `argument`, 0 if it takes its default
    State,     // in a library, what the call before left
  };
  Role role = Role::Argument;
  Port port;
  DType dtype = DType::F64;   // only Data may be narrower than the program's precision
  std::optional<Array> data;  // always there for Data; for the others, once they are bound
  InputId argument;
};

struct Output {
  enum class Role {
    Result,
    LastState,   // in a library, it replaces the input `state`
    FirstState,  // what that input starts as; ir/state.h parts these from the others
  };
  Port port;
  NodeId node;  // has exactly the port's axes
  Role role = Role::Result;
  InputId state;
};

struct Effect {
  enum class Kind {
    Print,
    Save,
    Trace,   // its values are a loop's differentiated scalar, then the Position of each loop in `loops`
    Assert,  // its one value has no port; where that is 0, the run ends with `fault`
  };
  Kind kind = Kind::Print;
  std::vector<Port> values;  // one per operand of its node, after the token
  std::string path;          // Save: where to
  // A line to print, or a path, that has scalars in it: the pieces around them. They are the last of
  // `values`.
  std::vector<std::string> text;
  AxisOrder loops;  // Trace: the axes of the enclosing loops, outermost first
  Span span;
  Diagnostic fault;           // Assert
  bool guards_state = false;  // Assert: no state changes until it has passed
};

// A call is refused, before any work, unless one size is at most another.
struct SizeCheck {
  SizeId lesser;
  SizeId greater;
  Diagnostic fault;
  InputId unless_passed;  // if the check is only for an argument's default
};

struct Program {
  Graph graph;
  Precision precision = Precision::F64;
  std::vector<Input> inputs;
  std::vector<Output> outputs;
  std::vector<Effect> effects;
  NodeId last_effect;  // a token; no valid id if nothing is to happen
  std::vector<SizeCheck> size_checks;
  std::map<SizeId, std::int64_t> chosen;  // the varying sizes that data, shapes or defaults have given

  // The outputs' nodes, then the last effect if there is one.
  [[nodiscard]] std::vector<NodeId> roots() const;
  // Null unless the node performs a trace.
  [[nodiscard]] const Effect* trace_of(const Node& node) const;
  // How computed values are stored.
  [[nodiscard]] DType dtype(Element element) const {
    return element == Element::Whole ? DType::I64 : precision == Precision::F32 ? DType::F32 : DType::F64;
  }
};

}  // namespace rosetta
