// The part of the ledger that gives axes their sizes, and solves each `≅` for the one that it lacks.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "ir/check/fault.h"
#include "ir/check/ledger.h"

namespace rosetta::check {

using Kind = SizeRule::Kind;

AxisOrder Ledger::sized_together(AxisId axis) const {
  AxisOrder roots = {entries_.at(axis).root};
  std::set<AxisId> seen = {roots[0]};
  for (std::size_t next = 0; next < roots.size(); ++next) {
    for (const AxisId other : entries_.at(roots[next]).awaiting) {
      if (seen.insert(other).second) roots.push_back(other);
    }
  }
  return roots;
}

SizeId Ledger::positions_that_fit(const Window& window) const {
  SizeTable& sizes = table_->sizes;
  const SizeId padding = sizes.times(sizes.constant(window.offset), window.offset < 0 ? -2 : -1);
  const SizeId reach = sizes.times(sizes.plus(entries_.at(window.kernel).size, -1), window.dilation);
  const SizeId spare = sizes.combined(Kind::Difference, sizes.plus(padding, -1), reach);
  const SizeId room = sizes.combined(Kind::Sum, entries_.at(window.source).size, spare);
  return sizes.plus(sizes.combined(Kind::Quotient, room, sizes.constant(window.stride)), 1);
}

SizeId Ledger::implied_size(AxisId axis) const {
  const auto is_sized = [&](AxisId other) { return entries_.at(other).sized; };
  if (is_sized(axis)) return entries_.at(axis).size;
  const AxisSet alike(sized_together(axis));
  for (const Window& window : windows_) {
    if (!alike.contains(entries_.at(window.position).root) || !is_sized(window.source) ||
        !is_sized(window.kernel))
      continue;
    if (const SizeId positions = positions_that_fit(window); table_->sizes.most(positions) >= 1)
      return positions;
  }
  return {};
}

std::optional<std::int64_t> Ledger::find_size(AxisId axis) {
  const SizeId size = implied_size(axis);
  if (!size.valid()) return std::nullopt;
  set_size(axis, size, entries_.at(axis).declared);
  return table_->size(axis);
}

void Ledger::refuse_if_counting(AxisId axis, const char* error, Span use) const {
  const AxisId root = entries_.at(axis).root;
  if (!entries_.at(root).counting) return;
  throw Error(error,
              fmt::format("axis {0} has no size until `for {0} ≤ …` has ended; inside that loop `{0}` is the "
                          "coordinate, and an axis only to collect along",
                          name(root)),
              use);
}

SizeId Ledger::size(AxisId axis, Span use) {
  refuse_if_counting(axis, "unsized-axis", use);
  // A window may slide along the positions of another, which are then sized first.
  AxisOrder chain = {axis};
  for (std::size_t next = 0; next < chain.size(); ++next) {
    if (implied_size(chain[next]).valid()) continue;
    const AxisSet alike(sized_together(chain[next]));
    for (const Window& window : windows_) {
      if (alike.contains(entries_.at(window.position).root) && std::ranges::count(chain, window.source) == 0)
        chain.push_back(window.source);
    }
  }
  for (; chain.size() > 1; chain.pop_back()) static_cast<void>(find_size(chain.back()));
  if (find_size(axis)) {
    mention(axis, use);  // one that only -D sizes
    return entries_.at(axis).size;
  }
  if (is_excused(axis)) throw AlreadyReported{};
  const Span declared = entries_.at(axis).declared;
  if (!declared.valid()) {
    Fault("unknown-axis", use, fmt::format("there is no axis {}{}", name(axis), suggestion(axis)))
        .note(fmt::format("Declare it first, as in `axis {0} = 8`, or here, as in `[{0}=8]`.", name(axis)))
        .raise();
  }
  Fault("unsized-axis", use,
        fmt::format("axis {0} has no size; give it one, as in `axis {0} = 8` or `-D {0}=8`", name(axis)))
      .note(
          "An axis takes its size only from a number, or from a vector, a file or an input that it is "
          "declared on. A scalar sizes nothing.")
      .raise();
}

SizeId Ledger::coordinates(AxisId axis, Span use) {
  const SizeId found = size(axis, use);
  if (!entries_.at(axis).per_slice) return found;
  throw Error("varying-axis",
              fmt::format("in a weave each slice stops by itself, so of axis {0} only `≢[{0}]` may be used",
                          name(axis)),
              use);
}

SizeId Ledger::volume(const AxisOrder& axes) const {
  std::vector<SizeId> factors;
  for (const AxisId axis : axes) factors.push_back(entries_.at(axis).size);
  return table_->sizes.product(std::move(factors));
}

bool Ledger::is_fixed(AxisId axis) const {
  const SizeId size = implied_size(axis);
  return !size.valid() || table_->sizes.is_constant(size);
}

bool Ledger::is_padded(AxisId axis) const {
  return entries_.at(axis).sized && !table_->sizes.counts(entries_.at(axis).size).empty();
}

std::string Ledger::describe(SizeId size) const {
  return fmt::format("{}{}", table_->sizes.is_constant(size) ? "" : "at most ", table_->sizes.most(size));
}

void Ledger::require_at_most(SizeId lesser, SizeId greater, const std::function<Diagnostic()>& fault) const {
  const SizeTable& sizes = table_->sizes;
  if (sizes.is_at_most(lesser, greater)) return;
  if (sizes.least(lesser) > sizes.most(greater)) throw Error(fault());
  defer_(lesser, greater, fault());
}

void Ledger::require_equal(SizeId a, SizeId b, const std::function<Diagnostic()>& fault) const {
  require_at_most(a, b, fault);
  require_at_most(b, a, fault);
}

void Ledger::set_size(AxisId axis, SizeId size, Span span) {
  const Entry& root = entries_.at(entries_.at(axis).root);
  refuse_if_counting(axis, "resized-axis", span);
  if (table_->sizes.most(size) > kMaxSize) {
    throw Error("too-large", fmt::format("axis {} would have more than 2⁶² coordinates", name(axis)), span);
  }
  if (root.sized) {
    if (root.size == size) return mention(axis, span);
    Fault("resized-axis", span,
          fmt::format("axis {} has size {} already, not {}", name(axis), describe(root.size), describe(size)))
        .note(root.overridden ? "Its size was given by -D." : "It got its size here.", root.declared)
        .note(
            "L1: there is one ledger, and an axis has one size in it. Give the other axis a name of its own.")
        .raise();
  }
  require_at_most(table_->sizes.constant(1), size, [&] {
    return Diagnostic{"data-size", fmt::format("axis {} would have no coordinate", name(axis)), span};
  });
  for (const AxisId alike : sized_together(axis)) {
    for (const AxisId member : entries_.at(alike).family) {
      table_->set_size(member, table_->sizes.room_for(size));
      entries_.at(member).size = size;
      entries_.at(member).sized = true;
      note_declared(member, span);
    }
  }
}

AxisId Ledger::unknown_of(AxisId whole, const AxisOrder& parts, Span span) {
  AxisOrder all = parts;
  all.push_back(whole);
  AxisSet unknown;
  for (const AxisId axis : all) {
    if (!find_size(axis)) unknown.insert(axis);
  }
  if (unknown.size() > 1) {
    if (std::ranges::any_of(unknown, [&](AxisId axis) { return is_excused(axis); })) throw AlreadyReported{};
    Fault("bad-congruence", span,
          fmt::format("{} have no size yet, but in a product or a sum at most one axis may be new; size the "
                      "others first",
                      joined(unknown.items(), " and ")))
        .raise();
  }
  for (const AxisId axis : all) mention(axis, span);
  return unknown.empty() ? AxisId{} : *unknown.begin();
}

Diagnostic Ledger::unequal_sides(AxisId whole, const AxisOrder& parts, const std::string& sign,
                                 AxisId unknown, Span span) const {
  const auto size_text = [&](AxisId axis) {
    return axis == unknown || !is_fixed(axis) ? name(axis) : std::to_string(table_->size(axis));
  };
  std::vector<std::string> sizes;
  for (const AxisId part : parts) sizes.push_back(size_text(part));
  const std::string relation = fmt::format("`{} ≅ {}`", name(whole), joined(parts, sign));
  const std::string equation = fmt::format("{} = {}", size_text(whole), fmt::join(sizes, sign));
  return Fault("bad-congruence", span,
               unknown.valid() ? fmt::format("{} gives {} no whole size of at least 1: it needs {}", relation,
                                             name(unknown), equation)
                               : fmt::format("{} does not hold: it needs {}", relation, equation))
      .note("L7, L8: a `≅` pairs coordinates one for one, so both sides have the same number of them.")
      .error();
}

void Ledger::add_alias(AxisId whole, AxisId other, Span span) {
  if (!find_size(whole) && !find_size(other)) {
    for (const auto& [axis, partner] : {std::pair(whole, other), std::pair(other, whole)}) {
      mention(axis, span);
      entries_.at(entries_.at(axis).root).awaiting.push_back(entries_.at(partner).root);
    }
    return link(whole, other);
  }
  const AxisId unknown = unknown_of(whole, {other}, span);
  if (unknown.valid()) set_size(unknown, size(unknown == whole ? other : whole, span), span);
  require_equal(size(whole, span), size(other, span),
                [&] { return unequal_sides(whole, {other}, "", {}, span); });
  link(whole, other);
}

void Ledger::add_product(AxisId whole, const AxisOrder& factors, Span span) {
  if ((AxisSet(factors) | AxisSet{whole}).size() != factors.size() + 1) {
    Fault("duplicate-axis", span,
          fmt::format("`{} ≅ {}` names an axis twice; prime one copy, as in `a × a′`", name(whole),
                      joined(factors, " × ")))
        .raise();
  }
  const AxisId unknown = unknown_of(whole, factors, span);
  AxisOrder others = factors;
  std::erase(others, unknown);
  SizeTable& sizes = table_->sizes;
  const SizeId known = volume(others);
  if (unknown == whole) set_size(whole, known, span);
  const auto fault = [&] { return unequal_sides(whole, factors, " × ", unknown, span); };
  const bool solving = unknown.valid() && unknown != whole;
  const SizeId solved =
      solving ? sizes.combined(Kind::Quotient, size(whole, span), known) : sizes.constant(1);
  require_equal(size(whole, span), sizes.combined(Kind::Product, solved, known), fault);
  if (solving) set_size(unknown, solved, span);
  std::vector<AxisOrder>& products = entries_.at(whole).products;
  if (std::ranges::find(products, factors) != products.end()) return;
  products.push_back(factors);
  for (const AxisId factor : factors) entries_.at(factor).wholes.push_back(whole);
}

void Ledger::add_sum(AxisId whole, const AxisOrder& parts, Span span) {
  const AxisOrder& old = entries_.at(whole).sum;
  if (!old.empty() && old != parts) {
    Fault("bad-congruence", span,
          fmt::format("axis {} is the sum {} already, and may have only one sum", name(whole),
                      joined(old, " + ")))
        .raise();
  }
  if (std::ranges::find(parts, whole) != parts.end()) {
    Fault("duplicate-axis", span, fmt::format("axis {} cannot be a part of itself", name(whole))).raise();
  }
  const AxisId unknown = unknown_of(whole, parts, span);
  SizeTable& sizes = table_->sizes;
  SizeId known = sizes.constant(0);
  for (const AxisId part : parts) {
    if (part != unknown) known = sizes.combined(Kind::Sum, known, size(part, span));
  }
  if (unknown == whole) set_size(whole, known, span);
  const auto fault = [&] { return unequal_sides(whole, parts, " + ", unknown, span); };
  if (const std::int64_t copies = std::ranges::count(parts, unknown); copies > 0) {
    const SizeId rest = sizes.combined(Kind::Difference, size(whole, span), known);
    const SizeId solved = sizes.combined(Kind::Quotient, rest, sizes.constant(copies));
    require_at_most(sizes.constant(1), solved, fault);
    require_equal(rest, sizes.times(solved, copies), fault);
    set_size(unknown, solved, span);
  } else {
    require_equal(size(whole, span), known, fault);
  }
  if (!old.empty()) return;
  entries_.at(whole).sum = parts;
  for (const AxisId part : parts) entries_.at(part).wholes.push_back(whole);
}

}  // namespace rosetta::check
