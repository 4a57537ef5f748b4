#include "ir/check/index/indexer.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <ranges>

#include "ir/check/names.h"

namespace rosetta {

const Occurrence* Index::at(FileId file, std::uint32_t offset) const {
  const auto after =
      std::ranges::upper_bound(occurrences, Span{file, offset, UINT32_MAX}, {}, &Occurrence::span);
  if (after == occurrences.begin()) return nullptr;
  const Occurrence& found = *std::prev(after);
  return found.span.file == file && offset <= found.span.end ? &found : nullptr;
}

namespace check {
namespace {

using Kind = Occurrence::Kind;

constexpr std::size_t kMostValuesKept = 64;  // at one place, which a million calls may pass

// Numbers the referents, and joins them into families.
class Families {
 public:
  std::size_t number(const Referent& referent) {
    const auto [entry, is_new] = numbers_.try_emplace(referent, leaders_.size());
    if (is_new) leaders_.push_back(entry->second);
    return entry->second;
  }

  std::size_t leader(std::size_t member) {
    while (leaders_[member] != member) member = leaders_[member] = leaders_[leaders_[member]];
    return member;
  }

  void join(const Referent& a, const Referent& b) {
    const std::size_t first = leader(number(a));
    const std::size_t second = leader(number(b));
    leaders_[second] = first;
  }

 private:
  std::map<Referent, std::size_t> numbers_;
  std::vector<std::size_t> leaders_;
};

// Of a candidate, which is never a call's own axis.
bool is_parameter(const Referent& candidate) {
  return candidate.kind == Kind::Axis && candidate.scope.valid();
}

void add_once(std::vector<std::string>& texts, std::string text) {
  if (std::ranges::count(texts, text) == 0) texts.push_back(std::move(text));
}

}  // namespace

Indexer::Findings* Indexer::findings_at(Span span) {
  if (!span.valid() || span.file == cx_.reporter.prelude) return nullptr;
  return &findings_.try_emplace(span, Findings{.order = findings_.size() + 1}).first->second;
}

void Indexer::value(const Scope& owner, const syntax::Name& name, const Value& value) {
  Findings* found = findings_at(name.span);
  if (found == nullptr) return;
  found->owners.insert(
      {Kind::Value, name.text, owner.is_function() ? owner.body->span : Span(), &owner == &cx_.predefined});
  if (!value.failed() && found->values.size() < kMostValuesKept) found->values.push_back(value);
}

void Indexer::axes(const syntax::Name& name, const AxisOrder& axes) {
  if (Findings* found = findings_at(name.span)) found->axes.try_emplace(axes, cx_.axes_claimed);
}

void Indexer::forget_axes(Span span, std::size_t axes_claimed) {
  for (auto found = findings_.lower_bound({span.file, span.begin});
       found != findings_.end() && found->first < Span{span.file, span.end}; ++found)
    std::erase_if(found->second.axes, [&](const auto& entry) { return entry.second == axes_claimed; });
}

void Indexer::label(const syntax::Name& name, AxisId axis) {
  if (Findings* found = findings_at(name.span)) found->labelled = axis;
}

// Every call declares its own axis at the same place.
Referent Indexer::referent_of(AxisId axis) const {
  const AxisId root = cx_.ledger[axis].root;
  return {Kind::Axis, cx_.ledger.name(root), cx_.ledger[root].own ? cx_.ledger[root].declared : Span()};
}

// What it chiefly stands for, and then whatever else must be spelled like it.
std::vector<Referent> Indexer::referents_of(const Mention& mention, const Findings* found) const {
  const std::vector<Referent>& candidates = mention.candidates;
  if (found == nullptr || mention.is_settled) return candidates;

  std::vector<Referent> referents;
  const auto parameter = std::ranges::find_if(candidates, is_parameter);
  for (const AxisOrder& axes : std::views::keys(found->axes))
    referents.push_back(parameter != candidates.end() ? *parameter : referent_of(axes.at(0)));
  if (found->labelled.valid()) referents.push_back({Kind::Label, mention.occurrence.name});
  for (const Referent& owner : std::views::reverse(found->owners)) {
    if (owner.name == mention.occurrence.name) referents.push_back(owner);
  }
  // With another -D, a path that assigns it may not be taken.
  for (const Referent& other : candidates) {
    if (!found->owners.empty() && other.kind == Kind::Value && !other.is_predefined)
      referents.push_back(other);
  }
  return referents.empty() ? candidates : referents;
}

void Indexer::describe(const Findings& found, const Referent& referent, Occurrence& occurrence) const {
  const Ledger& ledger = cx_.ledger;
  if (referent.kind == Kind::Label && found.labelled.valid())
    occurrence.types = {"a label of axis " + ledger.name(found.labelled)};
  std::vector<std::string> sizes;
  for (const AxisOrder& axes : std::views::keys(found.axes)) {
    if (referent.kind != Kind::Axis) break;
    if (axes.size() != 1 || ledger.name(axes[0]) != occurrence.name) {
      add_once(occurrence.types, "stands for " + cx_.say.axes(axes));
      continue;
    }
    add_once(occurrence.types, ledger.listed(axes[0]).description);
    if (ledger[axes[0]].sized)
      add_once(sizes,
               fmt::format("{}{}", ledger.is_fixed(axes[0]) ? "=" : "≤", cx_.graph.axes.size(axes[0])));
  }
  if (sizes.size() == 1) occurrence.size = sizes.front();
  if (referent.kind != Kind::Value) return;
  for (const Value& value : found.values) {
    if (value.function() != nullptr) occurrence.kind = Kind::Function;
    add_once(occurrence.types, cx_.say.full_type(value));
  }
  if (!occurrence.defines || found.values.empty() || found.values.front().tuple() == nullptr ||
      found.values.front().tuple()->fields.empty())
    return;
  for (NamedTensor& leaf : named_leaves(found.values.front(), occurrence.name))
    occurrence.fields.push_back(std::move(leaf.name));
}

bool Indexer::declares_axis(const Findings& found, Span span) const {
  return std::ranges::any_of(std::views::keys(found.axes), [&](const AxisOrder& axes) {
    const Span declared = axes.size() == 1 ? cx_.ledger[cx_.ledger[axes[0]].root].declared : Span();
    return declared.file == span.file && declared.begin <= span.begin && span.end <= declared.end;
  });
}

void Indexer::finish(Index& index) const {
  std::vector<Mention> mentions = find_mentions(cx_);
  std::ranges::stable_sort(mentions, {}, [](const Mention& mention) { return mention.occurrence.span; });

  Families families;
  // By referent: the rank and the place of its best definition so far. What was checked first ranks first.
  std::map<std::size_t, std::pair<std::size_t, std::size_t>> definitions;
  const auto offer = [&](const Referent& defined, std::size_t rank) {
    const std::pair offered(rank, index.occurrences.size());
    auto& best = definitions.try_emplace(families.number(defined), offered).first->second;
    best = std::min(best, offered);
  };
  std::set<std::string> unchecked_axes;
  for (Mention& mention : mentions) {
    const auto entry = findings_.find(mention.written);
    const Findings* found = entry == findings_.end() ? nullptr : &entry->second;
    const std::vector<Referent> referents = referents_of(mention, found);
    const Referent& chief = referents.front();
    for (const Referent& other : referents) {
      families.join(chief, other);
      if (found == nullptr && other.kind == Kind::Axis && !other.scope.valid())
        unchecked_axes.insert(other.name);
    }

    Occurrence& occurrence = mention.occurrence;
    occurrence.referent = families.number(chief);
    occurrence.is_predefined = std::ranges::any_of(referents, &Referent::is_predefined);
    if (occurrence.kind != Kind::Function) occurrence.kind = chief.kind;
    const std::size_t order = found != nullptr ? found->order : SIZE_MAX;
    if (mention.bound) {
      families.join(chief, *mention.bound);
      offer(*mention.bound, is_parameter(*mention.bound) ? 0 : order);
    }
    if (occurrence.defines && chief.kind == Kind::Axis) offer(chief, order);
    if (found != nullptr) {
      describe(*found, chief, occurrence);
      if (declares_axis(*found, occurrence.span) && !is_parameter(mention.candidates[0])) offer(chief, 0);
    }
    index.occurrences.push_back(std::move(occurrence));
  }

  for (const auto& [span, found] : findings_) {
    for (const AxisOrder& axes : std::views::keys(found.axes)) {
      if (axes.empty()) continue;
      const Referent axis = referent_of(axes.front());
      // `X[a]` reads the coordinate by the name of its axis, even if `a` is a parameter.
      for (const Referent& owner : found.owners) {
        if (unprimed(owner.name) == axis.name) families.join(axis, owner);
      }
      // Code that was not checked might share a call's own axis.
      if (cx_.reporter.failures() > 0 || unchecked_axes.contains(axis.name))
        families.join({Kind::Axis, axis.name}, axis);
    }
  }
  for (const auto& [own, heir] : heirs_) families.join(referent_of(own), referent_of(heir));
  for (Occurrence& occurrence : index.occurrences) {
    occurrence.family = families.leader(occurrence.referent);
    if (const auto best = definitions.find(occurrence.referent); best != definitions.end())
      occurrence.definition = best->second.second;
  }
  index.is_complete =
      !cx_.recovery.any_name_may_exist && !cx_.recovery.gave_up &&
      std::ranges::all_of(cx_.modules(), [](const auto& file) { return file.errors.empty(); });
}

}  // namespace check
}  // namespace rosetta
