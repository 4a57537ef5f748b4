#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <utility>

#include "base/unicode.h"
#include "faces/math/print/print.h"

namespace rosetta::math {
namespace {

// Rows of one width. Boxes side by side share their baselines.
struct Box {
  std::vector<std::string> rows{""};
  int baseline = 0;
  int width = 0;

  [[nodiscard]] int height() const { return static_cast<int>(rows.size()); }
};

Box words(std::string text) {
  const int width = unicode::width(text);
  return {{std::move(text)}, 0, width};
}

std::string repeated(std::string_view text, int count) {
  std::string out;
  for (int at = 0; at < count; ++at) out += text;
  return out;
}

void append(Box& left, const Box& right) {
  const int above = std::max(right.baseline - left.baseline, 0);
  left.rows.insert(left.rows.begin(), above, std::string(above > 0 ? left.width : 0, ' '));
  left.baseline += above;
  const int top = left.baseline - right.baseline;
  while (left.height() < top + right.height()) left.rows.emplace_back(left.width, ' ');
  for (int at = 0; at < left.height(); ++at) {
    left.rows[at] +=
        at >= top && at < top + right.height() ? right.rows[at - top] : std::string(right.width, ' ');
  }
  left.width += right.width;
}

enum class Align { Left, Centre, Right };

Box padded(Box box, int width, Align align) {
  const int spare = width - box.width;
  const int before = align == Align::Left ? 0 : align == Align::Centre ? spare / 2 : spare;
  for (std::string& line : box.rows)
    line = std::string(before, ' ') + line + std::string(spare - before, ' ');
  box.width = width;
  return box;
}

// One above another, on the baseline of the box numbered `main`.
Box stacked(const std::vector<Box>& boxes, std::size_t main, Align align = Align::Centre) {
  Box stack{.rows = {}};
  for (const Box& box : boxes) stack.width = std::max(stack.width, box.width);
  for (const Box& box : boxes) {
    if (&box == &boxes[main]) stack.baseline = stack.height() + box.baseline;
    const Box wide = padded(box, stack.width, align);
    stack.rows.insert(stack.rows.end(), wide.rows.begin(), wide.rows.end());
  }
  return stack;
}

// A bracket as tall as `inside`.
Box bracket(const std::string& sign, const Box& inside) {
  // The top, the side, the middle and the bottom.
  static const std::map<std::string, std::array<std::string, 4>> kPieces = {
      {"(", {"⎛", "⎜", "⎜", "⎝"}}, {")", {"⎞", "⎟", "⎟", "⎠"}}, {"[", {"⎡", "⎢", "⎢", "⎣"}},
      {"]", {"⎤", "⎥", "⎥", "⎦"}}, {"⌈", {"⎡", "⎢", "⎢", "⎢"}}, {"⌉", {"⎤", "⎥", "⎥", "⎥"}},
      {"⌊", {"⎢", "⎢", "⎢", "⎣"}}, {"⌋", {"⎥", "⎥", "⎥", "⎦"}}, {"{", {"⎧", "⎪", "⎨", "⎩"}},
      {"}", {"⎫", "⎪", "⎬", "⎭"}}, {"|", {"│", "│", "│", "│"}}, {"‖", {"║", "║", "║", "║"}}};
  const auto& pieces = kPieces.at(sign);
  Box box{std::vector(inside.rows.size(), pieces[1]), inside.baseline, 1};
  box.rows[box.rows.size() / 2] = pieces[2];
  box.rows.front() = pieces[0];
  box.rows.back() = pieces[3];
  return box;
}

Box bracketed(const std::string& open, const Box& inside, const std::string& close, bool tall) {
  tall = tall && inside.height() > 1;
  Box box = tall ? bracket(open, inside) : words(open);
  append(box, inside);
  if (!close.empty()) append(box, tall ? bracket(close, inside) : words(close));
  return box;
}

// The box in Unicode's own small characters, if there is one for each of its.
std::optional<std::string> in_miniature(const Box& box, bool above) {
  const std::u32string_view large = above ? U"0123456789+−=()in⊤′" : U"0123456789+−=()aehijklmnoprstuvx,";
  const std::u32string_view small = above ? U"⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ⁱⁿᵀ′" : U"₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ,";
  if (box.height() > 1) return std::nullopt;
  std::u32string text = unicode::decode(box.rows[0]);
  for (char32_t& character : text) {
    const std::size_t at = large.find(character);
    if (at == std::u32string_view::npos) return std::nullopt;
    character = small[at];
  }
  return unicode::encode(text);
}

class Printer {
 public:
  Box box(const Formula& formula) {
    const Node& node = *formula;
    const auto& parts = node.parts;
    switch (node.form) {
      case Form::Letter:
      case Form::Word:
      case Form::Function:
      case Form::Number:
      case Form::Keyword:
      case Form::Sign:
      case Form::Large:
      case Form::Open:
      case Form::Close: return words(node.text);
      case Form::Prose: {
        std::u32string text = unicode::decode(node.text);
        std::ranges::replace_if(text, unicode::is_control, unicode::kReplacement);
        return words(unicode::encode(text));
      }
      case Form::Operator:
      case Form::Relation: return words(small_ && node.text != "mod" ? node.text : " " + node.text + " ");
      case Form::Comma: return words(node.text + (small_ ? "" : " "));
      case Form::Times: return words(small_ ? node.text : " ");
      case Form::Gap: return words("  ");
      case Form::Row: return sequence(node);
      case Form::Fraction: {
        const Box top = box(parts[0]);
        const Box bottom = box(parts[1]);
        return stacked({top, words(repeated("─", std::max(top.width, bottom.width) + 2)), bottom}, 1);
      }
      case Form::Root: return root(box(parts[0]));
      case Form::Scripts: return scripts(node);
      case Form::Limits: {
        if (!parts[2]) return stacked({box(parts[0]), script(parts[1])}, 0);
        return stacked({script(parts[2]), box(parts[0]), script(parts[1])}, 1);
      }
      case Form::Fence: {
        const auto [open, close] = delimiters(node);
        return bracketed(open, box(parts[0]), close, node.height == Height::Tall);
      }
      case Form::Stack: {
        std::vector<Box> rows;
        for (const Formula& part : parts) rows.push_back(box(part));
        return stacked(rows, 0);
      }
      case Form::Matrix: return table(node, Align::Right);
      case Form::Cases: return bracketed("{", table(node, Align::Left), node.text, true);
      case Form::Shape:
      case Form::Summed: break;
    }
    return box(parts[0]);
  }

 private:
  Box script(const Formula& formula) {
    const bool outer = std::exchange(small_, true);
    Box result = box(formula);
    small_ = outer;
    return result;
  }

  static void flatten(const Node& row, std::vector<const Formula*>& items) {
    for (const Formula& part : row.parts)
      part->form == Form::Row ? flatten(*part, items) : items.push_back(&part);
  }

  Box sequence(const Node& node) {
    std::vector<const Formula*> items;
    flatten(node, items);
    Box line;
    bool after_operator = false;
    for (const Formula* item : items) {
      const Node& here = **item;
      const Form head = here.form == Form::Limits ? here.parts[0]->form : here.form;
      if (after_operator && here.form != Form::Fence) append(line, words(" "));
      append(line, box(*item));
      after_operator = head == Form::Large || head == Form::Function;
    }
    return line;
  }

  static Box root(const Box& inside) {
    if (inside.height() == 1 && inside.width == 1) return words("√" + inside.rows[0]);
    Box sign{std::vector<std::string>(inside.rows.size(), " │"), inside.baseline, 2};
    sign.rows.back() = "╲│";
    append(sign, inside);
    return stacked({words(" ┌" + repeated("─", inside.width)), sign}, 1);
  }

  Box scripts(const Node& node) {
    Box base = box(node.parts[0]);
    std::optional<Box> under;
    std::optional<Box> over;
    if (node.parts[1]) under = script(node.parts[1]);
    if (node.parts[2]) over = script(node.parts[2]);
    const bool tall = node.parts[0]->height == Height::Tall;
    for (std::optional<Box>* side : {&under, &over}) {
      const auto small = *side && !tall ? in_miniature(**side, side == &over) : std::nullopt;
      if (!small) continue;
      append(base, words(*small));
      side->reset();
    }
    if (!under && !over) return base;
    std::vector<Box> column{tall ? Box{std::vector<std::string>(base.rows.size()), base.baseline} : Box()};
    if (over) column.insert(column.begin(), *over);
    if (under) column.push_back(*under);
    append(base, stacked(column, over ? 1 : 0, Align::Left));
    return base;
  }

  Box table(const Node& node, Align align) {
    std::vector<std::vector<Box>> cells;
    std::vector<int> widths(node.parts[0]->parts.size());
    for (const Formula& line : node.parts) {
      cells.emplace_back();
      for (std::size_t column = 0; column < widths.size(); ++column) {
        cells.back().push_back(box(line->parts[column]));
        widths[column] = std::max(widths[column], cells.back().back().width);
      }
    }
    std::vector<Box> lines(cells.size());
    for (std::size_t at = 0; at < cells.size(); ++at) {
      for (std::size_t column = 0; column < widths.size(); ++column) {
        append(lines[at], words(" "));
        append(lines[at], padded(cells[at][column], widths[column], align));
        append(lines[at], words(" "));
      }
    }
    Box all = stacked(lines, 0);
    all.baseline = (all.height() - 1) / 2;
    return all;
  }

  bool small_ = false;
};

}  // namespace

std::string to_text(const Formula& formula) {
  std::string out;
  for (const std::string& line : Printer().box(formula).rows) {
    out += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  return out;
}

}  // namespace rosetta::math
