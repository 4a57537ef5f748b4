#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "ir/check/check.h"
#include "parser/syntax.h"

namespace rosetta {

// The checker, a few statements at a time, for the REPL. Everything goes into one growing program, whose last
// effect is that of the statements in hand. Each check is followed by commit() or roll_back().
class Session {
 public:
  // An array's axes as a declaration writes them, or a tuple's parts, or neither.
  struct Shape {
    std::string axes;
    std::vector<Shape> parts;
    std::vector<std::string> fields;
  };

  // What became of the names, when statements gave an axis a new size.
  struct Resizing {
    std::vector<std::string> axes;     // those resized, and those that followed from them; or none
    std::vector<std::string> dropped;  // the values that had one as a real axis
    std::vector<std::string> kept;     // the other values
    std::vector<std::string> functions;
    std::map<std::string, Shape> repeated;  // those kept that had one as a virtual axis, and have the new one
  };

  struct Outcome {
    std::vector<Diagnostic> diagnostics;
    // What `output` names; without it, the last name assigned, or the expression.
    std::vector<Output> outputs;
    bool has_output_statement = false;
    std::string type;  // of an expression
    Resizing resizing;
  };

  Session(Sources& sources, CheckOptions options);
  ~Session();

  // The statements are among the module's, which is kept if they define a function. Unlike a program's, they
  // may resize an axis of earlier statements.
  [[nodiscard]] Outcome check(std::shared_ptr<const syntax::Module> module,
                              std::span<const syntax::Statement> statements);
  // Gives the value as outputs, and does not print it.
  [[nodiscard]] Outcome check(const syntax::Phrase& expression);
  void commit();
  void roll_back();

  // Its real inputs are not yet rounded to its precision.
  [[nodiscard]] const Program& program() const;
  // Every array that a name holds, with π and a seed that was not known at compile time.
  [[nodiscard]] std::vector<Output> values() const;
  // For those that a loop assigned: the loop, and their variables in its body, which a derivative may need.
  [[nodiscard]] std::vector<NodeId> last_assignments() const;
  [[nodiscard]] std::vector<Listing> ledger() const;
  [[nodiscard]] std::vector<Listing> names() const;
  [[nodiscard]] std::vector<Axis> axes() const;
  [[nodiscard]] std::vector<std::string> predefined_names() const;
  // The texts that defined the function that a name holds, with their comments: one for each header.
  [[nodiscard]] std::vector<Span> definitions(const std::string& name) const;

  // What flows to a variable by a way that the graph does not show, such as a constant index.
  using UnseenSources = std::unordered_map<NodeId, std::vector<NodeId>>;
  [[nodiscard]] const UnseenSources& unseen_sources() const;

  // Goes on in a smaller program with the same axes, in which node i has become moved[i].
  void move_to(Program smaller, std::span<const NodeId> moved);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace rosetta
