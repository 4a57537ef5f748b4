#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "ir/check/regions.h"
#include "ir/check/statements/targets.h"
#include "ir/check/value.h"

namespace rosetta::check {

// The type that a name's later values are given.
struct Declared {
  Value like;  // only its structure and types matter; a failed Value if there is no declaration
  Span span;
  bool by_loop = false;

  [[nodiscard]] bool exists() const { return like.is_data(); }
};

// `H[a, b] ← v`
struct Collection {
  AxisOrder axes;               // as written
  std::vector<RegionId> loops;  // those that have yet to end, outermost first
  bool operator==(const Collection&) const = default;
};

struct Binding {
  Value value;
  Declared declared;
  Span span;                     // where it was last assigned
  int serial = 0;                // counts names in the order first assigned
  std::int64_t assigned_at = 0;  // on Context::tick()'s clock
  std::int64_t read_at = 0;
  bool must_be_read = false;  // it is a function's assignment, and nothing has read it yet
  AxisId coordinate_of;       // it is a loop's coordinate
  RegionId collected_by;      // it holds one iteration's slice
  Collection collection;      // if so
  std::string unreadable;     // why, if an `if` has left it with no value
};

// A run-time `if`, one of whose blocks is being checked.
struct OpenBranch {
  std::int64_t opened_at = 0;
  std::map<std::string, std::optional<Binding>> before;  // of each name that a block may assign
};

// A `for` whose body is being checked.
struct OpenLoop {
  struct Carried {
    std::string name;
    Value entry;
    std::size_t first_slot = 0;
    Declared declared_before;
  };

  Region* region = nullptr;
  syntax::Name name;
  std::int64_t opened_at = 0;
  Targets targets;
  std::set<std::string> read_first;  // assigned names that the body read beforehand
  std::vector<Carried> carried;
  std::set<std::string> carried_names;
};

// The top level, or one call of a function. A loop has no scope of its own.
struct Scope {
  Scope* parent = nullptr;
  const syntax::Block* body = nullptr;  // of the function
  bool takes_omega = false;             // the function is a `{…}`
  std::unordered_map<std::string, Binding> bindings;
  std::map<std::string, AxisOrder> axis_parameters;
  std::map<std::string, AxisId> own_axes;
  int axes_at_definition = 0;    // how many the ledger had declared where the function was defined
  std::vector<OpenLoop*> loops;  // outermost first
  std::vector<OpenBranch*> branches;

  [[nodiscard]] std::vector<std::string> loop_names() const {
    std::vector<std::string> names;
    names.reserve(loops.size());
    for (const OpenLoop* loop : loops) names.push_back(loop->name.text);
    return names;
  }
  [[nodiscard]] bool is_function() const { return body != nullptr; }
  [[nodiscard]] Binding* local(const std::string& name) {
    const auto found = bindings.find(name);
    return found == bindings.end() ? nullptr : &found->second;
  }
};

}  // namespace rosetta::check
