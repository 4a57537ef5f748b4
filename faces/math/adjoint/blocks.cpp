// The `if`s of the equations.

#include <algorithm>
#include <utility>

#include "faces/math/adjoint/control.h"
#include "faces/math/adjoint/equations.h"

namespace rosetta::math::adjoint {

void Equations::open_block(RegionId region, Script::Place header) {
  script_.open_block(region);
  loops_.push_back({.region = region, .header = header});
}

void Equations::close_block() {
  script_.close_block(loops_.back().region);
  loops_.pop_back();
}

// One block, or two that are an `if` and its `else`. A slot of the later that starts from a result of the
// earlier shares its name, which then needs no first value.
void Equations::write_blocks(const Outline::Loop& earlier, const Outline::Loop* later) {
  std::map<NodeId, int> handed_on;  // the earlier's results, with their slots
  Nodes needed = outline_.controls(earlier.parts);
  for (const auto& [index, results] : earlier.slots) {
    for (const NodeId result : results) handed_on[result] = index;
  }
  std::vector<const Outline::Loop*> blocks = {&earlier};
  if (later != nullptr) blocks.insert(blocks.begin(), later);
  for (const Outline::Loop* block : blocks) {
    for (const auto& [index, results] : block->slots) {
      const edit::Loop::Slot& slot = block->parts.slots[index];
      needed.push_back(slot.next);
      if (!handed_on.contains(slot.first)) needed.push_back(slot.first);
    }
  }
  if (later != nullptr && edit::is_map(graph_[earlier.parts.slots[0].first], ScalarOp::Not))
    needed[0] = condition_of(graph_, later->parts);
  prepare(needed);

  std::map<const Outline::Loop*, std::map<int, Provenance::Named>> names;
  for (const Outline::Loop* block : blocks) {
    for (const auto& [index, results] : block->slots) {
      const NodeId first = block->parts.slots[index].first;
      if (graph_[first].type.element == Element::Token || names[block].contains(index)) continue;
      const Provenance::Named& held = names[block][index] = !results.empty() && destined_.contains(results[0])
                                                                ? destined_.at(results[0])
                                                                : name_slot(*block, index);
      if (handed_on.contains(first)) {
        names[&earlier][handed_on.at(first)] = held;
      } else {
        text_.assign(held.name, first, held.value);
      }
    }
  }

  if (needed[0] != condition_of(graph_, blocks[0]->parts)) std::ranges::reverse(blocks);
  const Script::Place header = script_.add("if " + text_.of(needed[0]).text + " {");
  for (const Outline::Loop* block : blocks) {
    if (block != blocks[0]) script_.add("} else {");
    write_block(*block, names[block], header);
  }
  script_.add("}");

  for (const Outline::Loop* block : blocks) {
    for (const auto& [index, results] : block->slots) {
      const auto held = names[block].find(index);
      const Piece piece =
          held == names[block].end() ? Piece() : Piece{held->second.name, held->second.value, true};
      for (const NodeId result : results) script_.name(result, piece), stems_[result] = piece.text;
    }
  }
}

void Equations::write_block(const Outline::Loop& block, const std::map<int, Provenance::Named>& names,
                            Script::Place header) {
  open_block(block.parts.region, header);
  Nodes values;
  for (const auto& [index, results] : block.slots) values.push_back(block.parts.slots[index].next);
  const auto outer = destined_;
  for (const auto& [index, held] : names) {
    const NodeId next = block.parts.slots[index].next;
    if (graph_[next].free.contains(block.parts.region)) destined_.emplace(next, held);
  }
  prepare(values);
  destined_ = outer;
  for (const auto& [index, held] : names) {
    const NodeId next = block.parts.slots[index].next;
    if (!script_.knows(next) || script_.read(next).text != held.name)
      text_.assign(held.name, next, held.value);
  }
  close_block();
}

}  // namespace rosetta::math::adjoint
