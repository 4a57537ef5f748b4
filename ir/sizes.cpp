#include "ir/sizes.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "base/id_set.h"

namespace rosetta {

SizeId SizeTable::add(SizeRule rule, Facts facts) {
  rules_.push_back(rule);
  facts_.push_back(std::move(facts));
  const SizeId size(rules_.size() - 1);
  bound(size);
  return size;
}

SizeId SizeTable::shared(SizeRule rule) {
  SizeId& known = ids_[rule];
  if (known.valid()) return known;
  if (rule.kind == Kind::Constant) return known = add(rule, {rule.a, rule.a});
  const IdSet<SizeId> both = IdSet<SizeId>(counts(SizeId(rule.a))) | IdSet<SizeId>(counts(SizeId(rule.b)));
  return known = add(rule, {.counts = both.items()});
}

void SizeTable::bound(SizeId size) {
  const SizeRule& rule = (*this)[size];
  Facts& facts = facts_[size.index()];
  if (rule.kind == Kind::Counted) facts.most = most(SizeId(rule.a));
  if (!rule.is_arithmetic()) return;
  const SizeId a(rule.a);
  const SizeId b(rule.b);
  const std::int64_t least_b = rule.kind == Kind::Quotient ? std::max<std::int64_t>(least(b), 1) : least(b);
  std::tie(facts.least, facts.most) =
      std::minmax({combine_sizes(rule.kind, least(a), least_b), combine_sizes(rule.kind, least(a), most(b)),
                   combine_sizes(rule.kind, most(a), least_b), combine_sizes(rule.kind, most(a), most(b))});
}

SizeId SizeTable::constant(std::int64_t value) { return shared({Kind::Constant, value}); }

SizeId SizeTable::given(std::int64_t most) { return add({Kind::Given}, {.most = most}); }

SizeId SizeTable::counted(SizeId most) {
  const SizeId room = room_for(most);
  return add({Kind::Counted, room.value}, {.counts = {SizeId(rules_.size())}});
}

SizeId SizeTable::combined(Kind kind, SizeId a, SizeId b) {
  if (is_constant(a) && is_constant(b)) return constant(combine_sizes(kind, most(a), most(b)));
  if (kind == Kind::Maximum && (is_at_most(a, b) || is_at_most(b, a))) return is_at_most(a, b) ? b : a;
  if (kind == Kind::Difference && is_constant(b)) return plus(a, -most(b));
  const bool commutes = kind != Kind::Difference && kind != Kind::Quotient;
  if (commutes && std::pair(is_constant(a), a) > std::pair(is_constant(b), b)) std::swap(a, b);
  const SizeRule left = (*this)[a];
  if (kind == Kind::Quotient && left.kind == Kind::Product && (left.a == b.value || left.b == b.value))
    return SizeId(left.a == b.value ? left.b : left.a);
  if (is_constant(b) && kind != Kind::Maximum) {
    if (most(b) == (kind == Kind::Sum ? 0 : 1)) return a;
    if (commutes && left.kind == kind && is_constant(SizeId(left.b)))
      return combined(kind, SizeId(left.a), combined(kind, SizeId(left.b), b));
  }
  return shared({kind, a.value, b.value});
}

SizeId SizeTable::product(std::vector<SizeId> factors) {
  std::ranges::sort(factors, {}, [&](SizeId factor) { return std::pair(is_constant(factor), factor); });
  SizeId all = constant(1);
  for (const SizeId factor : factors) all = combined(Kind::Product, all, factor);
  return all;
}

SizeId SizeTable::room_for(SizeId size) {
  const SizeRule rule = (*this)[size];
  if (counts(size).empty()) return size;
  if (rule.kind == Kind::Counted) return SizeId(rule.a);
  const SizeId b(rule.b);
  const bool takes_away = rule.kind == Kind::Difference || rule.kind == Kind::Quotient;
  const SizeId left = room_for(SizeId(rule.a));
  const std::int64_t least_b = rule.kind == Kind::Quotient ? std::max<std::int64_t>(least(b), 1) : least(b);
  return combined(rule.kind, left, takes_away && !counts(b).empty() ? constant(least_b) : room_for(b));
}

bool SizeTable::is_multiple(SizeId size, SizeId of, std::int64_t factor) const {
  if (factor == 1) return size == of;
  const SizeRule& rule = (*this)[size];
  return rule.kind == Kind::Product && rule.a == of.value &&
         (*this)[SizeId(rule.b)] == SizeRule{Kind::Constant, factor};
}

void SizeTable::narrow(SizeId given, std::int64_t least, std::int64_t most) {
  facts_.at(given.index()) = {least, most};
  for (std::size_t size = given.index() + 1; size < rules_.size(); ++size) bound(SizeId(size));
}

}  // namespace rosetta
