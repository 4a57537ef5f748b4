#include "faces/math/adjoint/script.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "base/error.h"

namespace rosetta::math::adjoint {
namespace {

[[noreturn]] void refuse_two_unnamed_axes() {
  throw Error(
      "no-adjoint-equations",
      "the adjoint equations need an array that has two unnamed axes, which M cannot tell apart; name them, "
      "as in `x : [i] ← 1 2`");
}

Provenance::Named leaf_of(const Provenance::Named& held, NodeId node) {
  const std::vector<Provenance::Named> leaves = named_leaves(held);
  return *std::ranges::find(leaves, node, [](const Provenance::Named& leaf) { return leaf.value.node; });
}

// A part of a tuple that has no field names cannot be read by itself.
bool is_numbered(const std::string& leaf) {
  const auto is_number = [](char dot, char next) { return dot == '.' && next >= '0' && next <= '9'; };
  return std::ranges::adjacent_find(leaf, is_number) != leaf.end();
}

// An `else` block that holds nothing but an `if` needs no braces.
std::list<Script::Line> with_else_ifs(std::list<Script::Line> lines) {
  std::erase_if(lines, [](const Script::Line& line) { return !line.file.valid(); });
  for (auto line = lines.begin(); line != lines.end(); ++line) {
    const auto inner = std::next(line);
    if (!line->text.ends_with("} else {") || !inner->text.starts_with("if ") || !inner->text.ends_with('{'))
      continue;
    const auto end = std::find_if(inner, lines.end(), [&](const Script::Line& one) {
      return one.depth == inner->depth && one.text.starts_with('}') && !one.text.ends_with('{');
    });
    if (end == lines.end() || std::next(end)->text != "}" || std::next(end)->depth != line->depth) continue;
    for (Script::Line& nested : std::ranges::subrange(inner, std::next(end)))
      nested.depth = std::max(nested.depth - 1, 0);
    line->text.replace(line->text.size() - 1, 1, inner->text);
    lines.erase(inner);
    lines.erase(std::next(end));
  }
  return lines;
}

}  // namespace

bool Piece::allows(const AxisSet& others) const {
  return type.axes.empty() || type.repeats_over_any || AxisSet(type.virtual_axes).includes(others - axes());
}

Script::Script(const Derivation& derivation)
    : axes(derivation),
      naming(derivation.record, axes.all()),
      file(derivation.record.file),
      derivation_(derivation) {}

Script::Place Script::add(std::string text, bool is_added) {
  for (std::string& declaration : axes.take_declarations())
    lines.push_back({std::move(declaration), depth, file});
  return lines.insert(lines.end(), {std::move(text), depth, file, is_added});
}

void Script::insert(Place before, const Line& like, std::string text) {
  lines.insert(before, {std::move(text), like.depth, like.file});
}

Piece Script::declare(const std::string& name, const record::Value& type, Piece value) {
  if (!value.allows(AxisSet(type.axes)) && !axes.has_unnamed(value.type.axes))
    value = declare(naming.fresh("u"), {.axes = value.type.axes, .repeats_over_any = true}, value);
  const bool is_plain = type.axes.empty() || (type.axes == value.type.axes && type.axes.size() == 1 &&
                                              axes.has_unnamed(type.axes));
  if (is_plain) return assign(name, value);
  add(fmt::format("{} : {} ← {}", name, axes.type(type), value.text));
  return {name, type, true};
}

Piece Script::assign(const std::string& name, const Piece& value) {
  add(name + " ← " + value.text);
  return {name, value.type, value.is_ordered};
}

void Script::hold(const Provenance::Named& held, Place since, bool is_sources) {
  const Holder* holder = current_[held.name] =
      &all_holders_.emplace_back(held, since, depth, blocks_.size(), is_sources);
  held.value.each_leaf([&](const record::Value& leaf) { holders_.emplace(leaf.node, holder); });
}

void Script::close(RegionId region) {
  const auto is_inside = [&](const auto& entry) {
    return derivation_.graph()[entry.first].free.contains(region);
  };
  std::erase_if(names_, is_inside);
  std::erase_if(holders_, is_inside);
  positions.erase(region);
}

void Script::open_block(RegionId region) {
  blocks_.push_back(current_);
  positions[region] = "0";
  ++depth;
}

void Script::close_block(RegionId region) {
  current_ = std::move(blocks_.back());
  blocks_.pop_back();
  std::erase_if(names_, [&](const auto& entry) { return entry.second.blocks > blocks_.size(); });
  std::erase_if(holders_, [&](const auto& entry) { return entry.second->blocks > blocks_.size(); });
  close(region);
  --depth;
}

Piece Script::read(NodeId node) {
  const auto [first, last] = holders_.equal_range(node);
  for (const auto& [_, holder] : std::ranges::subrange(first, last)) {
    const auto current = current_.find(holder->held.name);
    if (current == current_.end() || current->second != holder) continue;
    const Provenance::Named leaf = leaf_of(holder->held, node);
    if (!is_numbered(leaf.name) && (!holder->is_sources || derivation_.newly_named(leaf.value.axes).empty()))
      return {leaf.name, leaf.value, true};
  }
  if (!names_.contains(node)) copy(*first->second, node);
  return names_.at(node).piece;
}

void Script::copy(const Holder& holder, NodeId node) {
  const Place after = std::next(holder.since);
  const Line like{.depth = holder.depth, .file = holder.since->file};
  const Provenance::Named wanted = leaf_of(holder.held, node);
  const std::string name = naming.fresh(wanted.name);
  std::string array = wanted.name;
  // One level of the tuple at a time. A pattern needs two parts at least.
  record::Value value = holder.held.value;
  for (std::string whole = holder.held.name; is_numbered(wanted.name) && value.is_tuple(); whole = array) {
    std::vector<std::string> parts;
    for (const record::Value& part : std::vector(value.parts)) {
      bool has_it = false;
      part.each_leaf([&](const record::Value& leaf) { has_it = has_it || leaf.node == node; });
      has_it = has_it && std::ranges::count(parts, array) == 0;
      parts.push_back(has_it && !part.is_tuple() ? name : naming.fresh("part"));
      if (has_it) std::tie(array, value) = std::tie(parts.back(), part);
    }
    insert(after, like,
           parts.size() > 1 ? fmt::format("({}) ← {}", fmt::join(parts, " "), whole)
                            : fmt::format("{0} ← {{axis {1} = 1 ⋄ (stack[{1}] ⍵)[{1}=0]}} {2}", array,
                                          naming.fresh("only"), whole));
  }
  if (holder.is_sources && !derivation_.newly_named(wanted.value.axes).empty()) {
    insert(after, like,
           fmt::format("{} : {} ← {}", name, axes.type(wanted.value, true), with_names(array, wanted.value)));
  } else if (array != name) {
    insert(after, like, name + " ← " + array);
  }
  names_[node] = {{name, wanted.value, true}, holder.blocks};
}

// A declaration names only the axis of a vector, so any other axes are woven.
std::string Script::with_names(std::string array, const record::Value& type) {
  AxisOrder named;
  std::vector<std::string> padding;
  for (const AxisId id : derivation_.newly_named(type.axes)) {
    if (!derivation_.is_padded(id)) {
      named.push_back(id);
      continue;
    }
    padding.push_back(
        fmt::format("{0} = ⍳[{1}] ⌊ (≢[{0}] − 1)", derivation_.record.axes[id].name, axes.with_size(id)));
  }
  if (!padding.empty()) array += fmt::format("[{}]", fmt::join(padding, ", "));
  if (named.empty()) return array;
  if (named.size() > 1) refuse_two_unnamed_axes();
  std::string weaves;
  for (const AxisId id : type.axes) weaves += id == named[0] ? "" : "¨[" + axes(id) + "]";
  return weaves.empty() ? array : fmt::format("{{v : [{}] ← ⍵ ⋄ v}}{} {}", axes(named[0]), weaves, array);
}

std::string Script::without_names(const Piece& piece) {
  std::vector<std::string> indices;
  for (const AxisId id : derivation_.newly_named(piece.type.axes)) {
    if (derivation_.is_padded(id)) {
      indices.push_back(fmt::format("{}=⍳[{}]", axes(id), derivation_.record.axes[id].name));
      continue;
    }
    if (axes(id).ends_with("′")) refuse_two_unnamed_axes();
    const auto coordinates = std::views::iota(std::int64_t{0}, derivation_.graph().axes.size(id));
    indices.push_back(fmt::format("{}=({})", axes(id), fmt::join(coordinates, " ")));
  }
  return indices.empty() ? piece.text : fmt::format("{}[{}]", piece.atom(), fmt::join(indices, ", "));
}

std::string Script::text() const {
  const auto is_used = [&](const Line& line) {
    return line.file.valid() && line.file != derivation_.record.file;
  };
  const bool inlines =
      std::ranges::any_of(lines, [&](const Line& line) { return is_used(line) && line.is_added; });
  // These come before any statement, but after the title.
  std::string opening;
  for (const auto& [predefined, alias] : naming.aliases())
    opening += fmt::format("{} ← {}\n", alias, predefined);
  opening += axes.new_names();
  std::string text;
  for (const Line& line : with_else_ifs(lines)) {
    if (inlines ? line.is_use : is_used(line)) continue;
    if (!line.text.starts_with("⍝") && !line.text.starts_with('#')) text += std::exchange(opening, {});
    text += std::string(2 * line.depth, ' ') + line.text + '\n';
  }
  return text;
}

}  // namespace rosetta::math::adjoint
