#pragma once

#include <cstddef>
#include <deque>
#include <vector>

#include "ir/program.h"

namespace rosetta::check {

// A loop, a weave or a block of a run-time `if`, whose body is being checked.
struct Region {
  enum class Kind { Loop, Weave, Branch };

  RegionId id;
  Kind kind = Kind::Loop;
  AxisId axis;  // the ledger's, which a branch lacks
  NodeId position;
  SizeId most;  // of a loop: what its position stays below

  bool is_counted = false;     // see op::Loop
  std::vector<NodeId> firsts;  // of each slot
  std::vector<NodeId> nexts;
  int token_slot = -1;  // a loop carries a token only once its body has an effect
  NodeId token;         // a weave's latest, likewise
  NodeId traced;        // the scalar that its body last differentiated

  std::vector<SizeId> counts;  // of the loops with `until` directly inside it, whose axes end with it
};

// The open regions, and the chain of effects that runs through them.
class Regions {
 public:
  explicit Regions(Program& program) : program_(program) {}

  // With a valid `count`, the loop is counted, and runs along `room`.
  Region& open_loop(AxisId axis, SizeId most, AxisId room, NodeId count);
  Region& open_weave(AxisId axis) { return open(Region::Kind::Weave, axis, axis, {}); }
  // `count` is 1 or 0.
  Region& open_branch(NodeId count);
  // Takes the innermost region off the open ones.
  Region leave();
  // The Loop node of a region that has just been left, and whose `nexts` are all set.
  NodeId close(Region& loop, const std::vector<NodeId>& collected);
  // Puts the assertions of the innermost region, a weave, before what follows it.
  void end_weave();
  // Notes a count that ends with the innermost region, if there is one.
  void note_count(SizeId count);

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
  // The innermost open branch, likewise.
  [[nodiscard]] const Region* branch() const;

 private:
  Region& open(Region::Kind kind, AxisId axis, AxisId room, NodeId count);
  // The latest token, inside the outermost `depth` regions.
  NodeId& token(std::size_t depth);

  Program& program_;
  std::deque<Region> open_;
};

}  // namespace rosetta::check
