#pragma once

#include <cstddef>
#include <deque>
#include <vector>

#include "ir/program.h"

namespace rosetta::check {

// A loop or a weave whose body is being checked.
struct Region {
  RegionId id;
  AxisId axis;
  NodeId position;
  bool is_weave = false;

  std::vector<NodeId> firsts;  // of each slot
  std::vector<NodeId> nexts;
  int token_slot = -1;  // a loop carries a token only once its body has an effect
  NodeId traced;        // the scalar that its body last differentiated
};

// The open loops and weaves, and the chain of effects that runs through them.
class Regions {
 public:
  explicit Regions(Program& program) : program_(program) {}

  Region& open(AxisId axis, bool is_weave);
  // Leaves the innermost region, having made no node of it.
  void abandon() { open_.pop_back(); }
  // Leaves the innermost region, a loop whose `nexts` are all set, and returns its Loop node.
  NodeId close_loop(const std::vector<NodeId>& collected);

  // Adds a slot, whose next value is at first its own, and returns its Carried node.
  NodeId add_slot(Region& loop, NodeId first);

  // Adds an effect after all those so far.
  void perform(Effect effect, std::vector<NodeId> values);
  // Has the innermost loop's trace record this scalar, unless a later one replaces it.
  void trace(NodeId scalar);
  // Performs the innermost loop's trace, if it has one.
  void end_iteration(Span loop);

  [[nodiscard]] const std::deque<Region>& all() const { return open_; }
  // The outermost open weave, if there is one.
  [[nodiscard]] const Region* weave() const;

 private:
  // The latest token, inside the outermost `depth` regions.
  NodeId& token(std::size_t depth);

  Program& program_;
  std::deque<Region> open_;
};

}  // namespace rosetta::check
