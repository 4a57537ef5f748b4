#include "faces/math/formula.h"

#include <unicode/uchar.h>

#include <algorithm>
#include <limits>

#include "base/unicode.h"

namespace rosetta::math {
namespace {

constexpr double kScriptScale = 0.65;

double width_of(const Formula& formula) { return formula ? formula->width : 0; }

double widest(const std::vector<Formula>& parts, std::size_t first = 0) {
  double width = 0;
  for (std::size_t at = first; at < parts.size(); ++at) width = std::max(width, width_of(parts[at]));
  return width;
}

double estimate_width(const Node& node) {
  const auto& parts = node.parts;
  switch (node.form) {
    case Form::Letter: return 1.25;
    case Form::Word:
    case Form::Function:
    case Form::Number:
    case Form::Prose:
    case Form::Keyword:
    case Form::Sign:
    case Form::Open:
    case Form::Close: return unicode::width(node.text);
    case Form::Operator:
    case Form::Relation: return 1.5 + unicode::width(node.text);
    case Form::Comma: return 0.7;
    case Form::Large: return 3;
    case Form::Times: return node.text.empty() ? 0 : 0.3;
    case Form::Gap: return 2;
    case Form::Fraction: return widest(parts) + 0.5;
    case Form::Root:
    case Form::Fence: return widest(parts) + 1.6;
    case Form::Scripts: return parts[0]->width + kScriptScale * widest(parts, 1);
    case Form::Limits: return std::max(parts[0]->width, kScriptScale * widest(parts, 1));
    case Form::Matrix:
    case Form::Cases: return widest(parts) + 2.0 * static_cast<double>(parts[0]->parts.size());
    case Form::Stack:
    case Form::Shape:
    case Form::Summed: return widest(parts);
    case Form::Row: break;
  }
  double width = 0;
  for (const Formula& part : parts) width += part->width;
  return width;
}

Height estimate_height(const Node& node) {
  const Form form = node.form;
  if (form == Form::Fraction || form == Form::Large || form == Form::Matrix || form == Form::Cases) {
    return Height::Tall;
  }
  if (form == Form::Scripts) return node.parts[0]->height;
  Height height = form == Form::Limits ? Height::Raised : Height::Line;
  for (const Formula& part : node.parts) {
    if (part) height = std::max(height, part->height);
  }
  return height;
}

struct Piece {
  Formula formula;
  int depth;  // in brackets
};

// Brackets are opened up only if what they hold cannot fit a row.
void cut_into_pieces(const Formula& formula, int depth, double width, std::vector<Piece>& pieces) {
  if (formula->form == Form::Row) {
    for (const Formula& part : formula->parts) cut_into_pieces(part, depth, width, pieces);
  } else if (formula->form == Form::Fence && formula->parts[0]->form == Form::Row &&
             formula->width > 0.8 * width) {
    const auto [open, close] = delimiters(*formula);
    Node side{.form = Form::Open, .text = open, .width = 1, .height = formula->height};
    pieces.push_back({std::make_shared<Node>(side), depth});
    cut_into_pieces(formula->parts[0], depth + 1, width, pieces);
    side.form = Form::Close;
    side.text = close;
    pieces.push_back({std::make_shared<Node>(side), depth + 1});
  } else {
    pieces.push_back({formula, depth});
  }
}

constexpr int kNever = std::numeric_limits<int>::max();

// How bad it is to start a row with this piece.
int penalty(const std::vector<Piece>& pieces, std::size_t at) {
  const Node& here = *pieces[at].formula;
  const Form before = pieces[at - 1].formula->form;
  const int nesting = 2 * pieces[at].depth;
  if (before == Form::Comma) return nesting;
  if (here.form == Form::Operator) return nesting + (here.text == "+" || here.text == "−" ? 0 : 3);
  const bool dot = here.form == Form::Limits && here.parts[0]->form == Form::Operator;
  if (here.form == Form::Times) return nesting + (here.text.empty() ? 7 : 5);
  return dot ? nesting + 3 : kNever;
}

// Where the row that starts at `first` ends.
std::size_t end_of_row(const std::vector<Piece>& pieces, std::size_t first, double width) {
  std::size_t best = pieces.size();
  double best_cost = kNever;
  double used = pieces[first].formula->width;
  for (std::size_t at = first + 1; at < pieces.size(); ++at) {
    // A row left a sixth shorter is as bad as one more point of penalty.
    const double cost = penalty(pieces, at) + 6 * (1 - used / width);
    if (penalty(pieces, at) != kNever && cost <= best_cost && used > width / 8) {
      best = at;
      best_cost = cost;
    }
    used += pieces[at].formula->width;
    if (used > width && best != pieces.size()) return best;
  }
  return pieces.size();
}

}  // namespace

Formula make(Form form, std::vector<Formula> parts, std::string_view text, record::SymbolId symbol) {
  Node node{.form = form, .text = std::string(text), .parts = std::move(parts), .symbol = symbol};
  node.width = estimate_width(node);
  node.height = estimate_height(node);
  return std::make_shared<Node>(std::move(node));
}

Formula leaf(Form form, std::string_view text, record::SymbolId symbol) {
  return make(form, {}, text, symbol);
}

Formula row(std::vector<Formula> items) {
  std::erase(items, nullptr);
  return items.size() == 1 ? items[0] : make(Form::Row, std::move(items));
}

Formula separated(const std::vector<Formula>& items, const Formula& separator) {
  std::vector<Formula> parts;
  for (const Formula& item : items) {
    if (!parts.empty()) parts.push_back(separator);
    parts.push_back(item);
  }
  return row(std::move(parts));
}

Formula listed(const std::vector<Formula>& items) { return separated(items, leaf(Form::Comma, ",")); }

Formula fenced(Formula inside, std::string_view pair, record::SymbolId symbol) {
  return make(Form::Fence, {std::move(inside)}, pair, symbol);
}

Formula subscript(Formula base, Formula under) {
  return make(Form::Scripts, {std::move(base), std::move(under), nullptr});
}

Formula limits(Formula base, Formula under, Formula over) {
  return make(Form::Limits, {std::move(base), std::move(under), std::move(over)});
}

bool same(const Formula& a, const Formula& b) {
  if (!a || !b) return a == b;
  return a->form == b->form && a->text == b->text && std::ranges::equal(a->parts, b->parts, same);
}

std::size_t count_primes(const Formula& superscript) {
  const auto is_prime = [](const Formula& item) { return item->form == Form::Sign && item->text == "′"; };
  if (!superscript || superscript->form != Form::Row) return superscript && is_prime(superscript) ? 1 : 0;
  return std::ranges::all_of(superscript->parts, is_prime) ? superscript->parts.size() : 0;
}

std::size_t end_of_character(std::u32string_view text, std::size_t first) {
  std::size_t end = first + 1;
  while (end < text.size() && u_getCombiningClass(static_cast<UChar32>(text[end])) != 0) ++end;
  return end;
}

std::pair<std::string, std::string> delimiters(const Node& fence) {
  std::size_t middle = 0;
  unicode::next(fence.text, middle);
  return {fence.text.substr(0, middle), fence.text.substr(middle)};
}

std::vector<Formula> wrap(const Formula& formula, double width) {
  if (formula->width <= width) return {formula};
  std::vector<Piece> pieces;
  cut_into_pieces(formula, 0, width, pieces);
  std::vector<Formula> rows;
  for (std::size_t first = 0; first < pieces.size();) {
    const std::size_t end = end_of_row(pieces, first, width);
    std::vector<Formula> items;
    for (std::size_t at = first; at < end; ++at) items.push_back(pieces[at].formula);
    if (items[0]->form == Form::Times) items[0] = leaf(Form::Operator, "×", items[0]->symbol);
    rows.push_back(row(std::move(items)));
    first = end;
  }
  return rows;
}

}  // namespace rosetta::math
