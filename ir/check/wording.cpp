#include "ir/check/wording.h"

#include <fmt/format.h>

#include <vector>

#include "base/unicode.h"

namespace rosetta::check {

std::string Wording::name(AxisId axis) const {
  return ledger_[axis].unnamed ? fmt::format("_={}", graph_.axes.size(axis)) : ledger_.name(axis);
}

std::string Wording::list(const AxisOrder& axes) const { return ledger_.joined(axes, ","); }

std::string Wording::brackets(const ArrayType& type, bool full) const {
  if (type.is_scalar()) return "scalar";
  std::vector<std::string> parts;
  for (const AxisId axis : type.real) {
    parts.push_back(full ? fmt::format("{}{}{}", ledger_.name(axis), ledger_.is_fixed(axis) ? "=" : "≤",
                                       graph_.axes.size(axis))
                         : name(axis));
  }
  for (const AxisId axis : type.repeats) parts.push_back(fmt::format("({})", name(axis)));
  if (type.repeats_over_any) parts.emplace_back("…");
  return fmt::format("[{}]", fmt::join(parts, ", "));
}

std::string Wording::structure(const Value& value, bool full) const {
  std::string text;
  append(value, full, text);
  return text;
}

void Wording::append(const Value& value, bool full, std::string& text) const {
  if (const Tensor* tensor = value.tensor()) {
    text += brackets(tensor->type, full);
    if (full && graph_[tensor->node].type.element == Element::Whole) text += " int";
    return;
  }
  if (value.tuple() == nullptr) {
    text += value.text() != nullptr ? "text" : "function";
    return;
  }
  const std::size_t room = full ? 2000 : 60;
  const Tuple& tuple = *value.tuple();
  text += '(';
  for (std::size_t part = 0; part < tuple.parts.size(); ++part) {
    if (part > 0) text += ", ";
    if (text.size() > room) {
      text += fmt::format("and {} more", tuple.parts.size() - part);
      break;
    }
    if (!tuple.fields.empty()) text += tuple.fields[part] + ": ";
    append(tuple.parts[part], full, text);
  }
  text += ')';
}

std::string Wording::axes(const AxisOrder& axes) const {
  if (axes.empty()) return "no axis";
  if (axes.size() == 1) {
    return ledger_[axes[0]].unnamed ? fmt::format("an unnamed axis of {}", graph_.axes.size(axes[0]))
                                    : "axis " + name(axes[0]);
  }
  std::string text = "axes " + name(axes[0]);
  for (std::size_t at = 1; at < axes.size(); ++at) {
    text += (at + 1 < axes.size() ? ", " : " and ") + name(axes[at]);
  }
  return text;
}

std::string Wording::origins(const AxisOrder& axes) const {
  std::vector<std::string> parts;
  AxisSet seen;
  for (const AxisId axis : axes) {
    const Ledger::Entry& entry = ledger_[axis];
    if (entry.unnamed || !entry.declared.valid() || seen.contains(axis)) continue;
    seen.insert(axis);
    const std::string size = entry.sized ? "size " + ledger_.describe(entry.size) : "no size";
    parts.push_back(fmt::format("{}{} has {} ({})", name(axis), entry.own ? ", the call's own," : "", size,
                                sources_.place(entry.declared)));
  }
  return parts.empty() ? "" : fmt::format("Axis {}.", fmt::join(parts, "; axis "));
}

std::string Wording::quote(Span span) const {
  constexpr std::size_t kKeptAtEachEnd = 24;
  const std::string_view text = sources_.text(span);
  std::u32string line;
  for (const char32_t character : unicode::decode(text)) {
    const bool is_space = character <= U' ';
    if (!is_space || !line.ends_with(U' ')) line += is_space ? U' ' : character;
  }
  if (line.size() > 3 * kKeptAtEachEnd)
    line.replace(kKeptAtEachEnd, line.size() - 2 * kKeptAtEachEnd, U" … ");
  return unicode::encode(line);
}

std::string count_of(std::size_t count, const std::string& noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string spelled(const Scalar& number) {
  std::string text = std::visit([](auto held) { return fmt::to_string(held); }, number);
  if (text.ends_with("nan")) return "NaN";
  if (text.ends_with("inf")) text.replace(text.size() - 3, 3, "∞");
  return text.starts_with('-') ? "¯" + text.substr(1) : text;
}

}  // namespace rosetta::check
