#include "ir/check/ledger.h"

#include <fmt/format.h>

#include <algorithm>
#include <string_view>
#include <tuple>
#include <utility>

#include "base/unicode.h"
#include "ir/check/fault.h"

namespace rosetta::check {
namespace {

constexpr std::string_view kPrime = "′";

std::string coefficient(std::int64_t factor) { return factor == 1 ? "" : std::to_string(factor); }

}  // namespace

AxisId Ledger::add(const std::string& name, AxisId copy_of) {
  Axis made = copy_of.valid() ? (*table_)[copy_of] : Axis{};
  made.name = name;
  const AxisId axis = table_->add(made);
  const AxisId root = copy_of.valid() ? entries_.at(copy_of).root : axis;
  entries_[axis] = {.root = root, .sized = made.size.has_value(), .labelled = !made.labels.empty()};
  entries_.at(root).family.push_back(axis);
  if (copy_of.valid()) {
    entries_[axis].size = entries_.at(root).size;
    entries_[axis].per_slice = entries_.at(root).per_slice;
    entries_[axis].declared = entries_.at(root).declared;
    entries_[axis].unnamed = entries_.at(root).unnamed;
    entries_[axis].own = entries_.at(root).own;
    link(axis, copy_of);
  }
  return axis;
}

AxisId Ledger::named(const std::string& name) {
  if (const auto found = by_name_.find(name); found != by_name_.end()) return found->second;
  std::string_view bare = name;
  while (bare.ends_with(kPrime)) bare.remove_suffix(kPrime.size());
  if (bare.size() < name.size()) {
    AxisId axis = named(std::string(bare));
    while (this->name(axis) != name) axis = primed(axis);
    return by_name_[name] = axis;
  }
  const AxisId axis = by_name_[name] = add(name, {});
  apply_override(axis);
  return axis;
}

AxisId Ledger::find(const std::string& name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? AxisId() : found->second;
}

void Ledger::apply_override(AxisId axis) {
  const auto given = overrides_.find(name(axis));
  if (given == overrides_.end()) return;
  set_size(axis, given->second, {});
  entries_.at(axis).overridden = true;
}

AxisId Ledger::add_own(const std::string& name) {
  const AxisId axis = add(name, {});
  entries_.at(axis).own = true;
  // If the program has declared an axis of this name, -D means that one.
  const AxisId namesake = find(name);
  if (!namesake.valid() || entries_.at(namesake).order == 0 || entries_.at(namesake).from_call)
    apply_override(axis);
  if (entries_.at(axis).overridden) overridden_own_.insert(name);
  return axis;
}

void Ledger::adopt(AxisId own) {
  by_name_.emplace(name(own), own);
  note_from_call(own);
  for (const AxisId member : entries_.at(own).family) entries_.at(member).own = false;
}

void Ledger::retire(const std::map<AxisId, AxisId>& heirs, Span span) {
  const auto is_ending = [&](AxisId axis) { return heirs.contains(axis); };
  // Nothing if one of them has no heir.
  const auto inherited = [&](AxisOrder axes) {
    for (AxisId& axis : axes) axis = is_ending(axis) ? heirs.at(axis) : axis;
    return std::ranges::all_of(axes, &AxisId::valid) ? axes : AxisOrder();
  };
  AxisSet concerned;
  for (const auto& [axis, heir] : heirs) {
    concerned = concerned | AxisSet(entries_.at(axis).wholes) | AxisSet{axis};
    if (heir.valid()) unite(heir, axis);
  }
  for (const AxisId whole : concerned) {
    const Entry old = entries_.at(whole);
    if (Entry& entry = entries_.at(whole); !is_ending(whole)) {
      const auto has_ending = [&](const AxisOrder& parts) { return std::ranges::any_of(parts, is_ending); };
      std::erase_if(entry.congruent, is_ending);
      std::erase_if(entry.products, has_ending);
      if (has_ending(entry.sum)) entry.sum.clear();
    }
    const AxisOrder heir = inherited({whole});
    if (heir.empty()) continue;
    for (const AxisId other : old.congruent) {
      for (const AxisId partner : inherited({other})) link(heir[0], partner);
    }
    for (const AxisOrder& factors : old.products) {
      if (!inherited(factors).empty()) add_product(heir[0], inherited(factors), span);
    }
    if (!inherited(old.sum).empty()) add_sum(heir[0], inherited(old.sum), span);
  }
  for (Window window : std::exchange(windows_, {})) {
    const AxisOrder axes = inherited({window.source, window.position, window.kernel});
    if (axes.empty()) continue;
    std::tie(window.source, window.position, window.kernel) = std::tie(axes[0], axes[1], axes[2]);
    add_window(window, span);
  }
}

AxisId Ledger::renew(AxisId axis) {
  const AxisId fresh = add(name(axis), {});
  entries_.at(fresh).own = entries_.at(axis).own;
  if (entries_.at(axis).overridden) overridden_own_.insert(name(axis));
  const bool had_name =
      std::erase_if(by_name_, [&](const auto& named) { return entries_.at(named.second).root == axis; }) > 0;
  if (had_name) by_name_[name(fresh)] = fresh;
  return fresh;
}

void Ledger::end(SizeId count) {
  has_ended_axes_ = true;
  for (auto& [axis, entry] : entries_)
    entry.ended =
        entry.ended || (entry.sized && std::ranges::count(table_->sizes.counts(entry.size), count) > 0);
  const auto has_ended = [&](AxisId axis) { return entries_.at(axis).ended; };
  std::erase_if(by_name_, [&](const auto& named) { return has_ended(named.second); });
  std::erase_if(windows_, [&](const Window& window) {
    return has_ended(window.source) || has_ended(window.position) || has_ended(window.kernel);
  });
}

AxisOrder Ledger::give_up(AxisId axis) {
  const auto root = [&](AxisId member) { return entries_.at(member).root; };
  const auto place = [&](AxisId member) { return entries_.at(root(member)).order; };
  std::vector<std::pair<AxisOrder, AxisId>>
      ties;  // the axes of a relation, and the one that follows from them
  for (const auto& [whole, entry] : entries_) {
    if (entry.ended || entry.own) continue;
    std::vector<AxisOrder> sides = entry.products;
    sides.push_back(entry.sum);
    for (const AxisId other : entry.congruent) sides.push_back({other});
    for (AxisOrder& axes : sides) {
      axes.push_back(whole);
      ties.emplace_back(axes, std::ranges::max(axes, {}, place));
    }
  }
  for (const Window& window : windows_)
    ties.emplace_back(AxisOrder{window.source, window.kernel}, window.position);

  AxisOrder ending = {root(axis)};
  std::map<AxisId, AxisId> heirs;
  for (std::size_t next = 0; next < ending.size(); ++next) {
    for (const AxisId member : entries_.at(ending[next]).family) heirs[member] = {};
    for (const auto& [axes, follower] : ties) {
      if (std::ranges::count(axes, ending[next], root) > 0 && std::ranges::count(ending, root(follower)) == 0)
        ending.push_back(root(follower));
    }
  }
  retire(heirs, {});
  has_ended_axes_ = true;
  for (const auto& [member, heir] : heirs) entries_.at(member).ended = true;
  std::erase_if(by_name_, [&](const auto& named) { return heirs.contains(named.second); });
  return ending;
}

AxisId Ledger::unnamed(std::int64_t length) {
  AxisId& axis = unnamed_[length];
  if (!axis.valid()) {
    axis = add("_", {});
    entries_.at(axis).unnamed = true;
    set_size(axis, length, {});
  }
  return axis;
}

AxisId Ledger::primed(AxisId axis) {
  const AxisOrder& family = entries_.at(entries_.at(axis).root).family;
  const auto next = std::ranges::find(family, axis) + 1;
  if (next != family.end()) return *next;
  if (std::ssize(family) > syntax::kMaxNesting) {
    throw Error("too-deep", fmt::format("axis {} has more than 1,000 primes", name(family.front())));
  }
  return add(entries_.at(axis).unnamed ? "_" : name(axis) + std::string(kPrime), axis);
}

AxisOrder Ledger::declared_axes(bool with_own) const {
  AxisOrder axes;
  for (const auto& [axis, entry] : entries_) {
    if (!entry.unnamed && entry.declared.valid() && (with_own || !entry.own)) axes.push_back(axis);
  }
  return axes;
}

AxisId Ledger::leader(AxisId axis) const {
  while (entries_.at(axis).follows.valid()) axis = entries_.at(axis).follows;
  return axis;
}

void Ledger::link(AxisId a, AxisId b) {
  AxisOrder& declared = entries_.at(a).congruent;
  if (a == b || std::ranges::count(declared, b) > 0) return;
  declared.push_back(b);
  entries_.at(b).wholes.push_back(a);
  unite(a, b);
}

// The smaller class joins the larger, which keeps every way to a leader short.
void Ledger::unite(AxisId a, AxisId b) {
  AxisId small = leader(a);
  AxisId large = leader(b);
  if (small == large) return;
  if (entries_.at(small).followers > entries_.at(large).followers) std::swap(small, large);
  entries_.at(small).follows = large;
  entries_.at(large).followers += entries_.at(small).followers + 1;
}

std::optional<std::int64_t> Ledger::label(AxisId axis, const std::string& text) const {
  const std::vector<std::string>& labels = (*table_)[axis].labels;
  const auto found = std::ranges::find(labels, text);
  if (found == labels.end()) return std::nullopt;
  return found - labels.begin();
}

bool Ledger::is_excused(AxisId axis) const {
  const auto is_named = [&](AxisId member) { return excused_.contains(name(member)); };
  return !entries_.at(axis).sized &&
         (all_excused_ || std::ranges::any_of(entries_.at(entries_.at(axis).root).family, is_named));
}

std::string Ledger::suggestion(AxisId axis) const {
  if (!suggests_ || entries_.at(axis).declared.valid() || entries_.at(axis).sized) return "";
  std::vector<std::string> names;
  for (const AxisId other : declared_axes()) names.push_back(name(other));
  const auto nearest = unicode::nearest(name(axis), names);
  if (!nearest) return "";
  return fmt::format("; did you mean {}{}?", *nearest,
                     unicode::look_alike(name(axis), *nearest) ? ", which only looks the same" : "");
}

void Ledger::mention(AxisId axis, Span span) {
  if (!entries_.at(axis).declared.valid()) note_declared(axis, span);
}

void Ledger::note_declared(AxisId axis, Span span) {
  entries_.at(axis).declared = span;
  Entry& root = entries_.at(entries_.at(axis).root);
  if (root.order == 0 && span.valid()) root.order = ++declarations_;
}

void Ledger::set_labels(AxisId axis, const std::vector<std::string>& labels, Span span) {
  if (entries_.at(axis).labelled && (*table_)[axis].labels != labels) {
    Fault("resized-axis", span,
          fmt::format("axis {} has the labels {{{}}} already", name(axis),
                      fmt::join((*table_)[axis].labels, ", ")))
        .note("It got them here.", entries_.at(axis).declared)
        .raise();
  }
  set_size(axis, std::ssize(labels), span);
  const AxisOrder& family = entries_.at(entries_.at(axis).root).family;
  for (auto member = std::ranges::find(family, axis); member != family.end(); ++member) {
    (*table_)[*member].labels = labels;
    entries_.at(*member).labelled = true;
  }
}

void Ledger::add_window(const Window& window, Span span) {
  for (const AxisId axis : {window.source, window.position, window.kernel}) mention(axis, span);
  if (std::ranges::count(windows_, window) == 0) windows_.push_back(window);
}

void Ledger::restore(const Ledger& earlier) {
  *this = earlier;
  for (const auto& [axis, entry] : entries_) {
    if (!entry.sized) (*table_)[axis] = {.name = name(axis)};
    if (!entry.labelled) (*table_)[axis].labels.clear();
  }
}

std::string Ledger::joined(const AxisOrder& axes, const std::string& separator) const {
  std::vector<std::string> names;
  for (const AxisId axis : axes) names.push_back(name(axis));
  return fmt::to_string(fmt::join(names, separator));
}

std::string Ledger::describe(const Window& window) const {
  std::string text = fmt::format("{} → {}{} + {}{}", name(window.source), coefficient(window.stride),
                                 name(window.position), coefficient(window.dilation), name(window.kernel));
  if (window.offset != 0)
    text += fmt::format(" {} {}", window.offset < 0 ? "−" : "+", std::abs(window.offset));
  return text;
}

Listing Ledger::listed(AxisId axis) const {
  const Entry& entry = entries_.at(axis);
  const SizeId size = implied_size(axis);
  std::string text = size.valid() ? describe(size) : "no size";
  if (entry.labelled) text += fmt::format(" {{{}}}", fmt::join((*table_)[axis].labels, ", "));
  for (const AxisId other : entry.congruent) text += fmt::format(" ≅ {}", name(other));
  for (const AxisOrder& factors : entry.products) text += " ≅ " + joined(factors, " × ");
  if (!entry.sum.empty()) text += " ≅ " + joined(entry.sum, " + ");
  Listing line{name(axis), text};
  if (size.valid() && table_->sizes.is_constant(size)) line.size = table_->sizes.most(size);
  return line;
}

std::vector<Listing> Ledger::listing() const {
  std::vector<Listing> lines;
  for (const AxisId axis : declared_axes()) {
    if (!entries_.at(axis).ended) lines.push_back(listed(axis));
  }
  for (const Window& window : windows_) lines.push_back({"window", describe(window)});
  return lines;
}

}  // namespace rosetta::check
