#pragma once

#include <list>
#include <map>
#include <string>
#include <vector>

#include "faces/math/adjoint/axis_names.h"
#include "faces/math/adjoint/naming.h"
#include "ir/check/grouping/rules.h"

namespace rosetta::math::adjoint {

// A phrase of M.
struct Piece {
  std::string text;
  record::Value type;  // it may have more virtual axes than these, and another order unless `is_ordered`
  bool is_ordered = false;
  std::vector<grouping::Traits> functions;  // outside its brackets, from right to left

  [[nodiscard]] AxisSet axes() const { return AxisSet(type.axes); }
  [[nodiscard]] bool allows(const AxisSet& others) const;
  [[nodiscard]] std::string atom() const { return functions.empty() ? text : "(" + text + ")"; }
};

// The lines written so far, and the names by which they have each node.
class Script {
 public:
  struct Line {
    std::string text;
    int depth = 0;
    FileId file;  // that it belongs in
    bool is_added = true;
    bool is_use = false;
  };
  using Place = std::list<Line>::iterator;

  explicit Script(const Derivation& derivation);

  Place add(std::string text, bool is_added = true);
  void insert(Place before, const Line& like, std::string text);
  // `name : [type] ← value`. Gives the name.
  Piece declare(const std::string& name, const record::Value& type, Piece value);
  Piece assign(const std::string& name, const Piece& value);

  // The name is the node's until the innermost block of an `if` ends, or else for good.
  void name(NodeId node, Piece piece) { names_[node] = {std::move(piece), blocks_.size()}; }
  // The same for a name that is declared before any block.
  void name_for_good(NodeId node, Piece piece) { names_[node] = {std::move(piece), 0}; }
  // The name holds these nodes from that line until it is released. Reading one later makes a copy there.
  // One of the source's own names has the source's axes.
  void hold(const Provenance::Named& held, Place since, bool is_sources = false);
  void release(const std::string& name) { current_.erase(name); }
  // The names of a loop's values end with it.
  void close(RegionId region);
  // What a block of an `if` names or assigns cannot be read after it.
  void open_block(RegionId region);
  void close_block(RegionId region);
  [[nodiscard]] bool knows(NodeId node) const { return names_.contains(node) || holders_.contains(node); }
  [[nodiscard]] Piece read(NodeId node);

  // The source has no names for some axes that have one here.
  [[nodiscard]] std::string with_names(std::string array, const record::Value& type);
  [[nodiscard]] std::string without_names(const Piece& piece);

  // A used file is written out in place of its `use` if any such file has changed.
  [[nodiscard]] std::string text() const;

  AxisNames axes;
  Naming naming;
  std::list<Line> lines;
  int depth = 0;
  FileId file;
  std::map<RegionId, std::string> positions;  // of the open loops

 private:
  struct Holder {
    Provenance::Named held;
    Place since;
    int depth = 0;
    std::size_t blocks = 0;  // that it is in
    bool is_sources = false;
  };
  struct Name {
    Piece piece;
    std::size_t blocks = 0;
  };

  void copy(const Holder& holder, NodeId node);

  const Derivation& derivation_;
  std::map<NodeId, Name> names_;
  std::list<Holder> all_holders_;
  std::multimap<NodeId, const Holder*> holders_;
  std::map<std::string, const Holder*> current_;
  std::vector<std::map<std::string, const Holder*>> blocks_;  // what was current as each began
};

}  // namespace rosetta::math::adjoint
