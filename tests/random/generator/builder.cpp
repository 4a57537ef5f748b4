#include "generator/builder.h"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <utility>

namespace rosetta::generator {
namespace {

constexpr std::int64_t kLargestSize = 130;
constexpr int kMostBounded = 3;

// The names in a statement: all are letters and then digits.
std::set<std::string> words(const std::string& text) {
  std::set<std::string> found;
  std::string word;
  for (const char letter : text + ' ') {
    if (std::isalnum(static_cast<unsigned char>(letter)) != 0) {
      word += letter;
    } else {
      found.insert(std::exchange(word, ""));
    }
  }
  return found;
}

}  // namespace

bool has(const Axes& axes, const Axis& axis) { return std::ranges::find(axes, axis) != axes.end(); }

Axes operator|(Axes left, const Axes& right) {
  for (const Axis& axis : right) {
    if (!has(left, axis)) left.push_back(axis);
  }
  return left;
}

Axes operator-(Axes left, const Axes& right) {
  std::erase_if(left, [&](const Axis& axis) { return has(right, axis); });
  return left;
}

Axes operator&(const Axes& left, const Axes& right) { return left - (left - right); }

bool same(const Axes& left, const Axes& right) {
  return left.size() == right.size() && (left - right).empty();
}

bool varies(const Axes& axes) { return std::ranges::any_of(axes, &Axis::varies); }

std::int64_t volume(const Axes& axes) {
  std::int64_t product = 1;
  for (const Axis& axis : axes) product *= axis.size;
  return product;
}

std::string list(const Axes& axes) {
  std::string text;
  for (const Axis& axis : axes) text += (text.empty() ? "" : ",") + axis.name;
  return text;
}

bool Builder::fits(const Axes& axes, std::int64_t slack) const {
  return axes.size() <= 8 && volume(axes) <= context.room * slack;
}

std::int64_t Builder::room_beside(const Axes& axes) const {
  return std::max<std::int64_t>(1, context.room / volume(axes));
}

std::int64_t Builder::size(std::int64_t most) {
  most = std::clamp<std::int64_t>(most, 1, kLargestSize);
  const std::int64_t width = dice.one_of({4, 8, 16, 32, 64, 128});
  const std::int64_t edge = width + dice.between(-1, 1);
  if (edge <= most && dice.percent(40)) return edge;
  return dice.between(dice.percent(60) ? (most + 1) / 2 : 1, most);
}

Axis Builder::new_axis(std::int64_t size) {
  const Axis axis{new_name("a"), size};
  sketch.axes.push_back({axis.name, size});
  return offer(axis);
}

bool Builder::may_bound() const { return features.sizes && bounded_ < kMostBounded; }

Axis Builder::bounded_axis(std::int64_t size, std::int64_t least, std::int64_t step) {
  ++bounded_;
  const Axis axis{new_name("a"), size, least, true};
  sketch.axes.push_back({.name = axis.name, .size = size, .least = least, .step = step});
  sketch.inputs.push_back({new_name("x"), axis.name, true});  // some input must have it
  return offer(axis);
}

Axis Builder::free_axis(std::int64_t size, std::int64_t least) {
  if (!may_bound() || dice.percent(40)) return new_axis(size);
  return bounded_axis(size, dice.percent(30) ? dice.between(least, (least + size) / 2) : least, 1);
}

Composite Builder::solved(bool is_product, const Axis& part, std::int64_t rest) {
  // A bound need not be a size that splits.
  const Axis whole = is_product ? bounded_axis(part.size * rest + dice.below(part.size), part.size, part.size)
                                : bounded_axis(part.size + rest, part.size + 1, 1);
  const bool is_first = dice.percent(50);
  const Axis other = related_axis({whole}, rest, 1,
                                  fmt::format("axis {} ≅ {} {} {}", whole.name, is_first ? part.name : "{0}",
                                              is_product ? "×" : "+", is_first ? "{0}" : part.name));
  return (is_product ? products : sums)
      .emplace_back(Composite{whole, is_first ? part : other, is_first ? other : part});
}

Axis Builder::related_axis(const Axes& parts, std::int64_t size, std::int64_t least,
                           const std::string& statement) {
  const bool counted = std::ranges::any_of(parts, &Axis::counted);
  const Axis axis{new_name("a"), size, least, varies(parts), counted, counted ? context.depth : 0};
  const std::string declaration = fmt::format(fmt::runtime(statement), axis.name);
  if (counted) {
    write(declaration);
  } else {
    sketch.axes.push_back({axis.name, size, declaration});
  }
  return offer(axis);
}

Axis Builder::twin_of(const Axis& axis) {
  return related_axis({axis}, axis.size, axis.least, "axis {0} ≅ " + axis.name);
}

Composite Builder::product_of(const Axis& major, const Axis& minor) {
  const Axis whole = related_axis({major, minor}, major.size * minor.size, major.least * minor.least,
                                  fmt::format("axis {{0}} ≅ {} × {}", major.name, minor.name));
  return products.emplace_back(Composite{whole, major, minor});
}

Composite Builder::sum_of(const Axis& first, const Axis& second) {
  const Axis whole = related_axis({first, second}, first.size + second.size, first.least + second.least,
                                  fmt::format("axis {{0}} ≅ {} + {}", first.name, second.name));
  return sums.emplace_back(Composite{whole, first, second});
}

Axes Builder::lasting(Axes axes) const {
  std::erase_if(axes, [&](const Axis& axis) { return axis.counted && axis.depth == context.depth; });
  return axes;
}

void Builder::end_axes() { axes_ = lasting(axes_); }

Axis Builder::any_axis(std::int64_t most, const Axes& avoid) {
  Axes old = axes_ - avoid;
  std::erase_if(old, [&](const Axis& axis) { return axis.size > most; });
  return !old.empty() && dice.percent(45) ? dice.one_of(old) : free_axis(size(most));
}

Axes Builder::any_shape() {
  Axes axes;
  for (int left = dice.one_of({0, 1, 1, 2, 2, 2, 2, 2, 3, 3, 3, 4}); left > 0; --left) {
    const std::int64_t room = room_beside(axes);
    const auto share = static_cast<std::int64_t>(1.5 * std::pow(room, 1.0 / left));
    axes.push_back(any_axis(std::min(room, share), axes));
  }
  return axes;
}

std::string Builder::new_name(const char* prefix) { return prefix + std::to_string(++names_); }

Value Builder::along_counted(const Axes& axes, const Axis& counted, bool whole) {
  const Axis fixed = new_axis(counted.size);
  const Value data = input((axes - Axes{counted}) | Axes{fixed}, whole);
  return {fmt::format("{}[{}=⍳[{}]]", data.name, fixed.name, counted.name), axes, whole};
}

Value Builder::input(const Axes& axes, bool whole) {
  if (const auto counted = std::ranges::find_if(axes, &Axis::counted); counted != axes.end())
    return along_counted(axes, *counted, whole);
  const bool is_state = features.state && !varies(axes) && dice.percent(30);
  if (is_state || (features.narrow && !varies(axes) && dice.percent(50))) {
    const char* type = whole ? dice.one_of({"i8", "u8"}) : dice.one_of({"f16", "bf16", "f32"});
    const Value value = loaded(dice.shuffled(axes), type);
    sketch.inputs.back().is_state = is_state;
    return is_state ? states.emplace_back(value) : value;
  }
  const Value value{new_name("x"), dice.shuffled(axes), whole};
  sketch.inputs.push_back({value.name, list(value.axes), whole});
  return inputs_.emplace_back(value);
}

Value Builder::loaded(const Axes& order, const std::string& type) {
  const Value value{new_name("x"), order, type == "i8" || type == "u8"};
  sketch.inputs.push_back({value.name, list(order), value.whole, type});
  return inputs_.emplace_back(value);
}

Value Builder::pick(bool whole) {
  std::vector<Value> suitable = visible;
  std::erase_if(suitable, [&](const Value& value) { return value.whole != whole || !fits(value.axes); });
  if (suitable.empty()) return input(any_shape(), whole);
  if (dice.percent(65)) return suitable.back();
  if (!inputs_.empty() && dice.percent(20)) {
    Value old = dice.one_of(inputs_);
    if (old.whole == whole && fits(old.axes)) return old;
  }
  return dice.one_of(suitable);
}

Value Builder::partner(const Axes& axes, bool whole) {
  std::vector<Value> suitable = visible;
  suitable.insert(suitable.end(), inputs_.begin(), inputs_.end());
  std::erase_if(suitable,
                [&](const Value& value) { return value.whole != whole || !same(value.axes, axes); });
  return !suitable.empty() && dice.percent(50) ? dice.one_of(suitable) : input(axes, whole);
}

void Builder::write(std::string text, const Value& assigns) {
  read_.merge(words(text));
  Sketch::Line line{.text = std::move(text), .depth = context.depth};
  if (context.depth == 0) line.assigns = {assigns.name, list(assigns.axes), assigns.whole};
  sketch.lines.push_back(std::move(line));
}

void Builder::write_both(const Wording& statement) {
  write(statement.text);
  sketch.lines.back().plain = statement.plain;
}

Value Builder::define_both(const Axes& axes, const Wording& expression, bool whole) {
  const Value value{new_name("v"), dice.shuffled(axes), whole};
  const std::string target = fmt::format("{} : [{}] ← ", value.name, list(value.axes));
  write(target + expression.text, value);
  if (expression.plain) sketch.lines.back().plain = target + *expression.plain;
  return introduce(value);
}

void Builder::assign(const std::string& target, const std::string& expression) {
  Wording statement = {target + " ← " + expression};
  if (!context.guard.empty())
    statement.plain = fmt::format("{0} ← ({1}) where ({2}, {0})", target, context.guard, expression);
  write_both(statement);
}

void Builder::add_guard(const std::string& condition) {
  context.guard += (context.guard.empty() || condition.empty() ? "" : " ∧ ") + condition;
}

Value Builder::define(const Axes& axes, const std::string& expression, bool whole) {
  const Value value{new_name("v"), dice.shuffled(axes), whole};
  const std::string declaration = dice.percent(25) ? " : [" + list(value.axes) + "]" : "";
  write(value.name + declaration + " ← " + expression, value);
  const std::set<std::string> operands = words(expression);
  for (const auto* values : {&visible, &inputs_}) {
    for (const Value& other : *values) {
      if (operands.contains(other.name) && other.whole == whole && same(other.axes, axes)) {
        sketch.lines.back().simpler.push_back(value.name + " ← " + other.name);
      }
    }
  }
  return introduce(value);
}

Value Builder::introduce(Value value) {
  read_.erase(value.name);
  return visible.emplace_back(std::move(value));
}

std::vector<Value> Builder::unread(std::size_t first) const {
  std::vector<Value> values(visible.begin() + static_cast<std::ptrdiff_t>(first), visible.end());
  std::erase_if(values, [&](const Value& value) { return read_.contains(value.name); });
  return values;
}

std::string Builder::blend(const std::vector<Value>& values, const Axes& axes) {
  std::vector<std::string> terms;
  Axes missing = axes;
  for (const Value& value : values) {
    std::string term = value.whole ? "sin " + value.name : value.name;
    if (const Axes extra = value.axes - axes; !extra.empty()) {
      // A plain mean would give every element the same adjoint, and hide one that is misplaced.
      const std::string weights = dice.percent(50) ? input(extra).name + " ∘.×" : "sin";
      term = fmt::format("(+/[{0}] {1} {2}) ÷ √≢[{0}]", list(extra), weights, term);
    }
    terms.push_back("(" + term + ")");
    missing = missing - value.axes;
  }
  if (!missing.empty() || terms.empty()) terms.push_back(input(missing).name);
  return fmt::to_string(fmt::join(terms, " ∘.+ "));
}

}  // namespace rosetta::generator
