#include "faces/math/adjoint/equations.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "faces/math/adjoint/control.h"
#include "faces/math/adjoint/routines.h"
#include "faces/math/names.h"

namespace rosetta::math::adjoint {

void Equations::prepare(Outline::Time time) {
  time_ = time;
  const Outline::Step& step = outline_.steps()[time];
  for (const Event* event : step.repeats_events() ? step.events : std::vector<const Event*>()) {
    if (event->kind != Event::Kind::Effect) write_event(*event);
  }
  prepare(outline_.roots(time));
}

// Oldest first, which is the order of the source, and then of the sweep. What lies in a loop waits for that.
void Equations::prepare(const Nodes& roots) {
  std::set<NodeId> found;
  for (Nodes waiting = roots; !waiting.empty();) {
    const NodeId node = waiting.back();
    waiting.pop_back();
    const bool is_done =
        script_.knows(node) || (graph_[node].type.element == Element::Token && outline_.is_held(node, time_));
    if (!is_done && found.insert(node).second)
      std::ranges::copy(outline_.parts(node, time_), std::back_inserter(waiting));
  }
  const auto is_open = [&](RegionId region) { return script_.positions.contains(region); };
  for (const NodeId node : found) {
    if (script_.knows(node) || !std::ranges::all_of(graph_[node].free, is_open)) continue;
    const bool is_inside = !loops_.empty() && graph_[node].free.contains(loops_.back().region);
    const bool is_next = is_inside && std::ranges::count(loops_.back().slots, node, &Slot::next) > 0;
    if (graph_[node].is<op::Result>() && is_block(graph_, outline_.loop_of(node).parts)) {
      write_blocks(outline_.loop_of(node), outline_.opposite(outline_.loop_of(node), found));
    } else if (outline_.is_defined(node) || (is_next && !graph_[node].operands.empty())) {
      define(node);
    }
    collect(is_inside && !outline_.is_held(node, std::min(time_ + 1, outline_.steps().size() - 1))
                ? node
                : NodeId());
  }
}

void Equations::define(NodeId id) {
  const Node& node = graph_[id];
  if (node.is<op::Result>()) return write_loop(id);
  if (is_eigen(node)) return define_eigen(id);
  if (node.is<op::Effect>()) {
    if (const Event* event = derivation_.event(id)) write_event(*event);
    return script_.name(id, {});
  }
  const Derivation::Adjoint* adjoint = derivation_.adjoint(id);
  if (adjoint == nullptr) {
    for (Slot& slot : loops_.empty() ? std::span<Slot>() : loops_.back().slots) {
      if (slot.next == id && !slot.is_assigned) return assign_slot(slot);
    }
    script_.name(id, text_.assign(stems_[id] = name_for(id), id));
    return;
  }
  NodeId value = node.operands[0];
  // A block calls an adjoint what it is called outside.
  NodeId outside = value;
  while (graph_[outside].is<op::Enter>()) outside = graph_[outside].operands[0];
  const Derivation::Adjoint* outer =
      outside != value && script_.knows(outside) ? derivation_.adjoint(outside) : nullptr;
  const bool is_outers = outer != nullptr && outer->labels.any().name == adjoint->labels.any().name;
  if (is_outers) value = outside;
  // An output's adjoint may be an input of that very name.
  const bool is_named =
      is_outers || outline_.owner(value) == outline_.owner(id) ||
      (graph_[value].is<op::Variable>() && script_.knows(value) &&
       script_.read(value).text == "δ" + stem_of(*adjoint) && !derivation_.origin(id).valid());
  record::Value type = type_of(id, adjoint->labels.any().value);
  if (graph_[adjoint->primal].is<op::Contract>() && !derivation_.origin(outline_.owner(id)).valid())
    type = {type.axes};
  const Piece name = is_named ? script_.read(value) : text_.assign(name_for(id), value, type);
  script_.name(id, name);
  stems_[id] = name.text;
  const auto is_a_block = [](const OpenLoop& loop) { return loop.name.empty(); };
  if (std::ranges::any_of(loops_, is_a_block)) return;  // it cannot be an output
  by_serial_[edit::serial_of(graph_, id)] = adjoints_[adjoint->labels.any().name] = name;
}

void Equations::define_eigen(NodeId part) {
  const Nodes parts = both_eigen_parts(graph_, part);
  std::vector<std::string> names = {"λ", "V"};
  for (std::size_t at = 0; at < parts.size(); ++at) {
    const std::string& local = derivation_.labels(parts[at]).local.name;
    names[at] = script_.naming.fresh(local.empty() ? names[at] : local);
  }
  text_.assign_eigen(names[0], names[1], graph_[part]);
  for (std::size_t at = 0; at < parts.size(); ++at) {
    if (!parts[at].valid() || script_.knows(parts[at])) continue;
    script_.name(parts[at], {stems_[parts[at]] = names[at], {graph_.axes_of(parts[at]).items()}});
  }
}

std::string Equations::name_for(NodeId id) {
  id = outline_.owner(id);
  if (const Derivation::Adjoint* adjoint = derivation_.adjoint(id)) {
    auto reserved = reserved_.extract(edit::serial_of(graph_, id));
    return reserved ? reserved.mapped() : script_.naming.fresh_adjoint(stem_of(*adjoint));
  }
  const std::string& local = derivation_.labels(id).local.name;
  // A whole value may not have the name of a label.
  const bool may_index = graph_[id].type.element == Element::Whole && script_.axes.is_label(local);
  return script_.naming.fresh(local.empty() || may_index ? "u" : local);
}

std::string Equations::stem_of(const Derivation::Adjoint& adjoint) {
  if (!adjoint.labels.top_level.name.empty()) return adjoint.labels.top_level.name;
  if (stems_.contains(adjoint.primal)) return stems_.at(adjoint.primal);
  return adjoint.labels.local.name.empty() ? stems_[adjoint.primal] = script_.naming.fresh("u")
                                           : adjoint.labels.local.name;
}

// A batch has further axes, which go first.
record::Value Equations::type_of(NodeId node, const record::Value& like) const {
  const AxisSet& axes = graph_.axes_of(node);
  record::Value type = axes.includes(AxisSet(like.axes)) ? like : record::Value();
  const AxisSet further = axes - AxisSet(type.axes);
  type.axes.insert(type.axes.begin(), further.begin(), further.end());
  type.node = node;
  return type;
}

// Its node is the slot's Carried, if that is read.
Provenance::Named Equations::name_slot(const Outline::Loop& loop, int index) {
  const edit::Loop::Slot& slot = loop.parts.slots[index];
  const Nodes& results = loop.slots.at(index);
  const Derivation::Adjoint* adjoint = derivation_.adjoint(loop.parts.region, index);
  const bool is_read = outline_.uses(slot.carried) > 0;
  const Provenance::Named& label = adjoint != nullptr
                                       ? adjoint->labels.any()
                                       : derivation_.labels(is_read ? slot.carried : results.at(0)).any();
  const bool is_owned = !results.empty() && outline_.owner(results[0]) != results[0];
  Provenance::Named held{.value = type_of(slot.next, label.value)};
  held.value.node = is_read ? slot.carried : NodeId();
  held.name =
      is_owned ? name_for(results[0])
      : adjoint == nullptr
          ? script_.naming.fresh(label.name.empty() || script_.axes.is_label(label.name) ? "u" : label.name)
          : script_.naming.fresh_adjoint(stem_of(*adjoint) +
                                         (adjoint->is_sum || is_block(graph_, loop.parts) ? "" : "_next"));
  return held;
}

void Equations::write_loop(NodeId result) {
  const Outline::Loop& loop = outline_.loop_of(result);
  const RegionId region = loop.parts.region;
  prepare(outline_.parts(result, time_));

  // A loop that may stop short of its axis counts one of its own.
  const AxisId axis = graph_.region_axis(region);
  const bool stops = !outline_.controls(loop.parts).empty();
  std::string name = stops ? script_.naming.fresh(look_of(graph_.axes[axis].name).stem) : script_.axes(axis);
  while (script_.naming.assignments(name) > 0 || std::ranges::count(loops_, name, &OpenLoop::name) > 0)
    name += "′";
  OpenLoop open{region, name};
  Nodes outputs;
  for (const auto& [index, results] : loop.slots) {
    if (loop.parts.counted && index == 0) continue;
    const edit::Loop::Slot& slot = loop.parts.slots[index];
    outputs.push_back(slot.next);
    if (graph_[slot.first].type.element == Element::Token) continue;
    const Provenance::Named held = name_slot(loop, index);
    if (held.value.node.valid()) {
      const bool is_real = graph_[slot.next].type.element == Element::Real && slot.next != slot.carried;
      script_.declare(held.name, held.value, is_real ? text_.loosely(slot.first) : text_.of(slot.first));
    }
    open.slots.push_back({slot.next, held});
  }

  open.header = script_.add(fmt::format("for {}{} {{", name, stops ? " ≤ " + text_.bound(axis) : ""));
  ++script_.depth;
  script_.positions[region] = name;
  for (const Slot& slot : open.slots) {
    if (slot.held.value.node.valid()) script_.hold(slot.held, open.header);
    stems_[slot.held.value.node] = stems_[slot.next] = slot.held.name;
  }
  if (loop.parts.reversed) {
    script_.positions[region] = script_.naming.fresh("back_" + name);
    const std::string count = stops ? text_.of(loop.parts.slots[0].first).atom() : "≢[" + name + "]";
    script_.add(fmt::format("{} ← ({} − 1) − {}", script_.positions[region], count, name));
  }
  loops_.push_back(std::move(open));
  add_stacks(loop.stacks, loop.parts.reversed);
  for (const NodeId stack : loop.stacks) outputs.push_back(collected(graph_, stack).value);
  if (stops && stop_of(graph_, loop.parts).valid()) outputs.push_back(stop_of(graph_, loop.parts));
  prepare(outputs);
  for (Slot& slot : loops_.back().slots) {
    if (!slot.is_assigned) assign_slot(slot);
  }
  const std::vector<Slot> slots = loops_.back().slots;
  const std::string ending = stops ? "} until " + until(loop.parts, name) : "}";
  finish_loop();
  script_.add(ending);

  auto slot = slots.begin();
  for (const auto& [index, results] : loop.slots) {
    if (loop.parts.counted && index == 0) {
      name_count(results, name);
      continue;
    }
    const bool is_token = graph_[loop.parts.slots[index].first].type.element == Element::Token;
    const Piece held = is_token ? Piece() : Piece{slot->held.name, slot->held.value, true};
    for (const NodeId each : results) script_.name(each, held), stems_[each] = held.text;
    slot += is_token ? 0 : 1;
  }
}

std::string Equations::until(const edit::Loop& loop, const std::string& name) {
  if (loop.reversed) return script_.positions.at(loop.region) + " = 0";
  const NodeId count = loop.slots[0].first;
  const NodeId stop = stop_of(graph_, loop);
  if (stop.valid() && graph_[count].operands.empty()) return text_.of(stop).text;
  const std::string is_last = fmt::format("({} + 1) = {}", name, text_.of(count).atom());
  return stop.valid() ? fmt::format("{} ∨ ({})", text_.of(stop).atom(), is_last) : is_last;
}

// The axis may soon end, but its size is still needed.
void Equations::name_count(const Nodes& results, const std::string& axis) {
  if (results.empty()) return;
  const Piece count = script_.assign(script_.naming.fresh("n_" + axis), {"≢[" + axis + "]"});
  for (const NodeId result : results) script_.name(result, count), stems_[result] = count.text;
}

void Equations::note_count(Outline::Time time) {
  const Outline::Step& step = outline_.steps()[time];
  Nodes counts = step.tapes;
  std::erase_if(counts, [&](NodeId tape) { return !is_count(graph_, tape); });
  name_count(counts, derivation_.record.axes[step.statement->axis].name);
}

void Equations::assign_slot(Slot& slot) {
  slot.is_assigned = true;
  const std::string& name = slot.held.name;
  const Node& next = graph_[slot.next];
  const NodeId carried = slot.held.value.node;
  if (slot.next == carried) return;
  if (!carried.valid()) {
    text_.assign(name, slot.next, slot.held.value);
  } else if (next.is<op::Update>() && next.operands[0] == carried && !script_.knows(slot.next)) {
    text_.update(name, next);
  } else {
    script_.assign(name, text_.of(slot.next));
  }
  script_.release(name);
  if (!script_.knows(slot.next) && next.free.contains(loops_.back().region))
    script_.name(slot.next, {name, slot.held.value, true});
}

void Equations::open(Script::Place header, Outline::Time end) {
  const Outline::Step& step = outline_.steps()[end];
  const std::string& name = script_.positions[step.statement->region] =
      derivation_.record.axes[step.statement->axis].name;
  loops_.push_back({step.statement->region, name, header});
  add_stacks(step.tapes, false);
}

void Equations::add_stacks(const Nodes& results, bool is_reversed) {
  OpenLoop& loop = loops_.back();
  for (const NodeId result : results) {
    if (is_count(graph_, result)) continue;
    const auto [value, axis] = collected(graph_, result);
    const Derivation::Adjoint* adjoint = derivation_.adjoint(outline_.owner(result));
    const Provenance::Named& label =
        adjoint != nullptr ? adjoint->labels.any() : derivation_.labels(result).any();
    Stack stack{result, {.type = type_of(result, label.value)}};
    if (!label.name.empty() || adjoint != nullptr) stack.name.text = name_for(result);
    stack.is_updated = stack.name.is_ordered = is_reversed || script_.axes.all()[axis.index()] != loop.name;
    loop.stacks.push_back(stack);
    loop.waiting.emplace(value, stack);
  }
  collect();
}

void Equations::collect(NodeId ready) {
  if (loops_.empty()) return;
  std::erase_if(loops_.back().waiting, [&](const auto& entry) {
    if (entry.first != ready && !script_.knows(entry.first)) return false;
    write_stack(entry.first, entry.second);
    return true;
  });
}

void Equations::write_stack(NodeId value, const Stack& stack) {
  OpenLoop& loop = loops_.back();
  const Piece slice = text_.of(value);
  Piece name = stack.name;
  if (name.text.empty()) {
    const std::string& label = derivation_.labels(value).any().name;
    const std::string stem = stems_.contains(value) ? stems_.at(value) : label.empty() ? "u" : label;
    name.text = graph_[value].is<op::Carried>() ? script_.naming.fresh(stem + "_prev")
                                                : script_.naming.fresh_tape(stem);
  }
  std::string index = loop.name;
  if (stack.is_updated) {
    script_.insert(loop.header, *loop.header,
                   fmt::format("{} : {} ← 0", name.text, script_.axes.type(name.type, true)));
    index = script_.axes(collected(graph_, stack.result).axis) + "=" + script_.positions.at(loop.region);
  } else {
    name.type = {graph_.axes_of(stack.result).items()};
  }
  script_.add(fmt::format("{}[{}] ← {}", name.text, index, slice.text));
  std::ranges::find(loop.stacks, stack.result, &Stack::result)->name = name;
}

void Equations::close(Outline::Time time) {
  time_ = time;
  Nodes values;
  for (const auto& entry : loops_.back().waiting) values.push_back(entry.first);
  prepare(values);
  finish_loop();
}

void Equations::finish_loop() {
  for (const auto& [value, stack] : loops_.back().waiting) write_stack(value, stack);
  script_.close(loops_.back().region);
  for (const Stack& stack : loops_.back().stacks)
    script_.name(stack.result, stack.name), stems_[stack.result] = stack.name.text;
  loops_.pop_back();
  --script_.depth;
}

// Files are read and written in a function of their own, where the values can have the names that they had.
void Equations::write_event(const Event& event) {
  if (event.values.empty()) return static_cast<void>(script_.add(event.text));
  const Provenance::Named& first = event.values[0];
  const NodeId node = first.value.is_tuple() ? NodeId() : derivation_(first.value.node);
  if (event.kind == Event::Kind::Draw) return write_draw(event);
  if (first.name == "(assert)") return write_assertion(event);
  if (event.kind == Event::Kind::Load) {
    // A leaf's name is its key in the file, unless the `load` gives one.
    const std::size_t dot = first.name.rfind('.');
    const std::string local = dot == std::string::npos ? first.name : "leaf";
    const Piece name{script_.naming.fresh(first.name), first.value, true};
    script_.add(fmt::format("{0} ← {{{1} : {2} ← {3} ⋄ {1}}} 0", name.text, local,
                            script_.axes.type(first.value), event.text));
    script_.name(node, name);
  } else if (first.name.empty()) {
    script_.add("(" + text_.for_source(first.value) + ")");
  } else {
    std::string locals;
    record::Value all;
    for (const auto& [name, value] : event.values) {
      locals += (locals.empty() ? "" : " ") + name;
      all.parts.push_back(value);
    }
    const bool is_one = all.parts.size() == 1;
    script_.add(fmt::format(
        "{} ← {{{} ← ⍵ ⋄ {} ⋄ 0}} {}", script_.naming.fresh("done"), is_one ? locals : "(" + locals + ")",
        event.text.empty() ? first.name : event.text, text_.for_source(is_one ? first.value : all)));
  }
}

void Equations::write_assertion(const Event& event) {
  event.values[0].value.each_leaf([&](const record::Value& leaf) {
    const std::string holds = text_.of(derivation_(leaf.node)).text;
    script_.add("assert " + holds + (event.text.empty() ? "" : ", \"" + event.text + '"'));
  });
}

// A weave draws what a loop would, so a call's draws can all come first.
void Equations::write_draw(const Event& event) {
  const Derivation::Draw& draw = derivation_.draw(event);
  record::Value type{event.values[0].value.axes};
  std::string text =
      script_.naming.word(event.text) + (type.axes.empty() ? " 0" : "[" + script_.axes.list(type.axes) + "]");
  std::vector<std::string> indices;
  for (std::size_t at = draw.axes.size(); at-- > 0;) {
    const std::string& axis = script_.axes(draw.axes[at]);
    if (graph_.axes_of(draw.here).contains(draw.axes[at])) {
      text = fmt::format("{{{0}}}¨[{1}] ⍳[{1}]", text, axis);
      type.axes.insert(type.axes.begin(), draw.axes[at]);
    } else {
      indices.push_back(axis + "=" + script_.positions.at(event.regions[at]));
    }
  }
  const Piece name = script_.assign(stems_[draw.here] = script_.naming.fresh("ξ"), {text, type, true});
  script_.name(draw.here, name);
  if (draw.all == draw.here || outline_.uses(draw.all) == 0) return;
  const Piece all{script_.naming.fresh_tape(name.text), {graph_.axes_of(draw.all).items()}};
  script_.insert(loops_[0].header, *loops_[0].header,
                 fmt::format("{} : {} ← 0", all.text, script_.axes.type(all.type, true)));
  script_.add(fmt::format("{}[{}] ← {}", all.text, fmt::join(indices, ", "), name.text));
  script_.name_for_good(draw.all, all);
}

const Piece* Equations::find(NodeId adjoint) const {
  const auto found = by_serial_.find(edit::serial_of(graph_, adjoint));
  return found == by_serial_.end() ? nullptr : &found->second;
}

}  // namespace rosetta::math::adjoint
