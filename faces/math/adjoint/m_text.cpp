#include "faces/math/adjoint/m_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <numbers>
#include <ranges>

#include "base/error.h"
#include "base/unicode.h"
#include "faces/math/adjoint/textbook.h"
#include "ir/edit/views.h"
#include "ir/element_wise.h"
#include "ir/routines.h"
#include "lexer/lexer.h"
#include "parser/parser.h"

namespace rosetta::math::adjoint {
namespace {

using edit::is_map;
using enum ScalarOp;

std::string number_text(const Scalar& value) {
  std::string text;
  for (const char c : std::visit([](auto x) { return fmt::format("{}", x); }, value)) {
    const bool pads_exponent = c == '+' || (c == '0' && text.ends_with("e¯"));
    text += c == '-' ? "¯" : pads_exponent ? "" : std::string(1, c);
  }
  if (text.ends_with("inf")) return text.substr(0, text.size() - 3) + "∞";
  if (text.ends_with("nan")) return "(0÷0)";
  const bool looks_whole = text.find_first_of(".e") == std::string::npos;
  return looks_whole && std::holds_alternative<double>(value) ? text + ".0" : text;
}

// How the rules on grouping see a function that is written with spaces.
grouping::Traits spaced_traits(const std::string& function, bool has_left) {
  Sources sources;
  const syntax::Module module = parse(sources, sources.add("", fmt::format("(0 {} 0)", function)));
  const syntax::Item& bracket = std::get<syntax::Expression>(module.statements.at(0).form).value.items.at(0);
  return grouping::traits_of(std::get<syntax::Group>(bracket.atom).phrase.items.at(1), has_left);
}

// The right argument goes without brackets only where school rules would read it as M does. The result has
// its type.
Piece applied(const std::string& left, const std::string& function, Piece right) {
  const grouping::Traits traits = spaced_traits(function, !left.empty());
  grouping::Preceding preceding;
  preceding.add(traits, 0);
  for (const grouping::Traits& next : std::views::reverse(right.functions)) {
    if (preceding.conflict_with(next)) {
      right = {right.atom(), right.type, right.is_ordered};
      break;
    }
    preceding.add(next, 0, /*is_exempt=*/true);
  }
  // A bracket that touches a glyph ends its phrase here, so it is no misleading call.
  const bool is_tight = left.empty() && right.functions.empty() && unicode::decode(function).size() == 1 &&
                        !read_name(function) && !(right.text.starts_with('(') && !right.text.ends_with(')'));
  right.text = (left.empty() ? "" : left + " ") + function + (is_tight ? "" : " ") + right.text;
  right.functions.push_back(traits);
  return right;
}

// With other real axes, and those of its virtual ones that are left. Losing axes keeps the others' order.
Piece retyped(Piece piece, const AxisSet& axes) {
  if (piece.type.axes.empty()) piece.type = {};
  piece.is_ordered &= piece.axes().includes(axes);
  std::erase_if(piece.type.axes, [&](AxisId axis) { return !axes.contains(axis); });
  if (!piece.is_ordered) piece.type.axes = axes.items();
  piece.type.virtual_axes = (AxisSet(piece.type.virtual_axes) - axes).items();
  return piece;
}

// With the order of the first argument that has all the axes, and the virtual axes that they all allow.
Piece combined(Piece piece, const std::vector<Piece>& arguments, const AxisSet& axes) {
  const auto first = std::ranges::find(arguments, axes, &Piece::axes);
  piece.is_ordered = first != arguments.end() && (first->is_ordered || axes.size() < 2);
  piece.type = {.axes = piece.is_ordered ? first->type.axes : axes.items(), .repeats_over_any = true};
  AxisSet candidates;
  for (const Piece& argument : arguments) {
    candidates = candidates | AxisSet(argument.type.virtual_axes);
    piece.type.repeats_over_any &= argument.type.axes.empty() || argument.type.repeats_over_any;
  }
  for (const AxisId axis : candidates - axes) {
    if (std::ranges::all_of(arguments, [&](const Piece& argument) { return argument.allows({axis}); }))
      piece.type.virtual_axes.push_back(axis);
  }
  return piece;
}

// The axes whose size a node is, if it was written as `≢`.
AxisSet size_of(const Node& node) {
  if (const auto* size = node.as<op::Size>()) return size->size_of;
  return node.is<op::Constant>() ? node.as<op::Constant>()->size_of : AxisSet();
}

// Whether it has or allows the axes by name, with no help from `…`.
bool covers(Piece piece, const AxisSet& axes) {
  piece.type.repeats_over_any = false;
  return piece.allows(axes);
}

}  // namespace

Piece MText::of(NodeId node) {
  if (script_.knows(node)) return script_.read(node);
  const Piece piece = written(node);
  if (piece.axes() == graph_.axes_of(node)) return piece;
  return script_.declare(script_.naming.fresh("u"), {graph_.axes_of(node).items()}, piece);
}

Piece MText::loosely(NodeId id) {
  const Node& node = graph_[id];
  if (script_.knows(id)) return script_.read(id);
  const auto* view = node.as<op::View>();
  if (is_map(node, ToReal) || (view != nullptr && changes_of(view->map).empty()))
    return loosely(node.operands[0]);
  Piece piece = written(id);
  if (node.is<op::Constant>() && piece.text.ends_with(".0") && piece.text != "¯0.0")
    piece.text.resize(piece.text.size() - 2);
  return piece;
}

Piece MText::assign(const std::string& name, NodeId id, const std::optional<record::Value>& type) {
  if (!script_.knows(id) && graph_[id].is<op::Update>()) {
    const Piece named = assign(name, graph_[id].operands[0], type);
    update(name, graph_[id]);
    return named;
  }
  const Piece piece = script_.knows(id) ? script_.read(id) : written(id);
  if (!type && piece.axes() == graph_.axes_of(id)) return script_.assign(name, piece);
  return script_.declare(name, type.value_or(record::Value{graph_.axes_of(id).items()}), piece);
}

void MText::update(const std::string& name, const Node& node) {
  const std::string slice = of(node.operands[1]).text;
  script_.add(name + indices(node.as<op::Update>()->axes, std::span(node.operands).subspan(2)) + " ← " +
              slice);
}

std::string MText::for_source(const record::Value& value, bool is_fitted) {
  return gathered(value, [&](const record::Value& array) {
    for (const AxisId axis : array.axes) {
      if (derivation_.is_padded(axis) && axes_.introduce(axis)) count_again(axis);
    }
    const Piece piece = of(derivation_(array.node));
    const bool is_right =
        has_type(piece, array) || (is_fitted && derivation_.newly_named(array.axes).empty());
    return script_.without_names(is_right ? piece : script_.declare(script_.naming.fresh("u"), array, piece));
  });
}

// Only a loop can give the source an axis that a loop in an inlined call had counted.
void MText::count_again(AxisId padded) {
  const NodeId count = derivation_.count(padded);
  const std::string& name = derivation_.record.axes[padded].name;
  if (!count.valid()) {
    throw Error("no-adjoint-equations",
                fmt::format("the adjoint equations inline a call that sizes axis {} from a loop's count; "
                            "make that axis outside the function",
                            name));
  }
  const std::string iterations = of(count).atom();
  script_.add(fmt::format("for {0} ≤ {1} {{}} until ({0} + 1) = {2}", name, bound(padded), iterations));
}

std::string MText::bound(AxisId axis) {
  const Axis& known = graph_.axes[axis];
  return known.formula.valid() ? "≢[" + axes_(axis) + "]" : std::to_string(graph_.axes.size(axis));
}

bool MText::has_type(const Piece& piece, const record::Value& type) {
  const bool has_order = type.axes.size() < 2 || (piece.is_ordered && piece.type.axes == type.axes);
  return type.axes.empty() || (has_order && covers(piece, AxisSet(type.virtual_axes)) &&
                               (piece.type.repeats_over_any || !type.repeats_over_any));
}

std::string MText::gathered(const record::Value& like,
                            const std::function<std::string(const record::Value&)>& text_of) {
  if (!like.is_tuple()) return text_of(like);
  std::vector<std::string> parts;
  for (const record::Value& part : like.parts) parts.push_back(gathered(part, text_of));
  if (like.fields.empty() && parts.size() == 1) {  // brackets alone would make no tuple
    return fmt::format("({{unstack[{0}] (⍵ ∘.+ ⍳[{0}=1])}} ({1}))", script_.naming.fresh("only"), parts[0]);
  }
  const auto is_name = [](const std::string& part) { return read_name(part).has_value(); };
  if (like.fields.empty())
    return fmt::format("({})", fmt::join(parts, std::ranges::all_of(parts, is_name) ? " " : ", "));
  std::vector<std::string> fields;
  for (std::size_t at = 0; at < parts.size(); ++at) fields.push_back(like.fields[at] + ": " + parts[at]);
  return fmt::format("({})", fmt::join(fields, ", "));
}

// It may lack axes along which it repeats.
Piece MText::written(NodeId id) {
  const Node& node = graph_[id];
  const Nodes& operands = node.operands;
  if (const Provenance::Call* known = derivation_.call(id)) return call(*known, node);
  if (operands.empty()) return leaf(node);
  if (node.is<op::Map>()) return map(node);
  if (node.is<op::View>()) return view(node);
  if (node.is<op::Variable>() || node.is<op::CheckIndex>() || node.is<op::Enter>()) return of(operands[0]);
  if (node.is<op::Detach>()) return applied("", word("detach"), of(operands[0]));
  if (node.is<op::Update>()) return assign(script_.naming.fresh("u"), id);
  if (const auto* spread = node.as<op::Spread>()) return renamed(spread->map, true, node);
  if (const auto* reduce = node.as<op::Reduce>())
    return along(glyph_of(reduce->op) + "/", reduce->axes, operands[0], node);
  if (const auto* scan = node.as<op::Scan>())
    return along(glyph_of(scan->op) + "\\", {scan->axis}, operands[0], node);
  if (const auto* formula = node.as<op::Formula>()) {
    const std::string name(op::Formula::kNames.at(static_cast<std::size_t>(formula->kind)));
    return along(word(name), formula->axes, operands[0], node);
  }
  if (node.is<op::Routine>()) return routine(node);
  if (const auto* determinant = node.as<op::Determinant>())
    return of_matrix(determinant->is_logarithm ? "logdet" : "det", determinant->axes, node);
  if (const auto* sum = node.as<op::Scatter>()) return in_groups(Add, sum->axes, node);
  if (const auto* extreme = node.as<op::ScatterExtreme>()) return in_groups(extreme->op, extreme->axes, node);
  if (const auto* gather = node.as<op::Gather>()) {
    const Piece source = of(operands[0]);
    if (operands.size() == 2 && is_mirror(graph_, operands[1], gather->axes[0]))
      return applied("", "⌽" + brackets(gather->axes, source.axes()), source);
    return retyped({source.atom() + indices(gather->axes, std::span(operands).subspan(1)), source.type},
                   node.type.axes);
  }
  std::vector<Piece> pieces;
  for (const NodeId operand : operands) pieces.push_back(of(operand));
  if (const auto* contract = node.as<op::Contract>()) {
    if (contract->axes.empty()) return element_wise("×", pieces[0], pieces[1]);
    const std::string function =
        "+.×" + brackets(contract->axes.items(), pieces[0].axes() & pieces[1].axes());
    Piece made = applied(pieces[0].atom(), function, pieces[1]);
    made.type = {pieces[0].type.axes};
    std::ranges::stable_partition(made.type.axes,
                                  [&](AxisId axis) { return pieces[1].axes().contains(axis); });
    std::ranges::copy_if(pieces[1].type.axes, std::back_inserter(made.type.axes),
                         [&](AxisId axis) { return !pieces[0].axes().contains(axis); });
    made.is_ordered = std::ranges::all_of(
        pieces, [](const Piece& piece) { return piece.is_ordered || piece.type.axes.size() < 2; });
    return retyped(made, node.type.axes);
  }
  const auto* joined = node.as<op::Concatenate>();
  ensure(joined != nullptr, "M has a phrase for each kind of node that is left");
  if (joined->along[0].valid()) axes_.relate(joined->axis, joined->along, " + ");
  std::vector<std::string> parts;
  for (const Piece& piece : pieces) parts.push_back(piece.text);
  if (parts.size() == 1) return pieces[0];
  const std::string function =
      fmt::format("{}[{}]", word(joined->along[0].valid() ? "join" : "stack"), axes_(joined->axis));
  return retyped(applied("", function, {fmt::format("({})", fmt::join(parts, ", "))}), node.type.axes);
}

Piece MText::leaf(const Node& node) {
  const record::Value type{node.type.axes.items()};
  if (const auto* constant = node.as<op::Constant>()) {
    if (constant->value == Scalar(std::numbers::pi)) return {word("π")};
    const AxisOrder& sized = constant->size_of.items();
    return {sized.empty() || axes_.has_unnamed(sized) ? number_text(constant->value)
                                                      : "≢[" + axes_.list(sized) + "]"};
  }
  if (const auto* known = node.as<op::Size>())
    return known->size_of.empty() ? size(known->formula)
                                  : Piece{"≢[" + axes_.list(known->size_of.items()) + "]"};
  if (const auto* position = node.as<op::Position>()) return {script_.positions.at(position->region)};
  if (const auto* coordinate = node.as<op::Coordinate>())
    return {"⍳[" + axes_(coordinate->axis) + "]", {.axes = type.axes, .repeats_over_any = true}};
  ensure(node.is<op::Input>(), "the source or a loop holds every other leaf");
  const Array& data = derivation_.data(*node.as<op::Input>());
  std::vector<std::string> numbers;
  for (std::int64_t at = 0; at < data.count(); ++at)
    numbers.push_back(
        number_text(is_whole(data.dtype()) ? Scalar(data.whole_at(at)) : Scalar(data.real_at(at))));
  const Piece vector{fmt::format("({})", fmt::join(numbers, " ")), type};
  return script_.declare(script_.naming.fresh("u"), type, vector);
}

Piece MText::size(SizeId formula) {
  using enum SizeRule::Kind;
  const SizeRule& rule = graph_.axes.sizes[formula];
  if (rule.kind == Constant) return {number_text(rule.a)};
  if (const AxisId axis = axes_.having_size(formula); axis.valid()) return {"≢[" + axes_(axis) + "]"};
  ensure(rule.is_arithmetic(), "the source has an axis for each size that a caller chooses");
  const Piece a = size(SizeId(rule.a));
  const Piece b = size(SizeId(rule.b));
  if (rule.kind == Quotient) return applied("", "⌊", element_wise("÷", a, b));
  return element_wise(rule.kind == Sum          ? "+"
                      : rule.kind == Difference ? "−"
                      : rule.kind == Product    ? "×"
                                                : "⌈",
                      a, b);
}

Piece MText::call(const Provenance::Call& call, const Node& node) {
  const Piece right = of(derivation_(call.arguments.back()));
  const std::string left = call.arguments.size() > 1 ? of(derivation_(call.arguments[0])).atom() : "";
  Piece made = applied(left, word(call.name) + brackets(call.axes, right.axes()), right);
  if (!call.axes.empty())
    made.type = {made.type.axes, (AxisSet(call.axes) & AxisSet(call.value.virtual_axes)).items()};
  made.is_ordered &= left.empty();
  return retyped(made, node.type.axes);
}

// Where one operand is surely real, the others need not look it.
std::vector<Piece> MText::mixed(std::span<const NodeId> operands, bool makes_reals) {
  const auto is_real = [&](NodeId x) {
    while (!script_.knows(x) && graph_[x].is<op::View>()) x = graph_[x].operands[0];
    return graph_[x].type.element == Element::Real && !graph_[x].is<op::Constant>() &&
           !is_map(graph_[x], ToReal);
  };
  std::vector<Piece> pieces;
  bool is_settled = makes_reals || std::ranges::any_of(operands, is_real);
  for (const NodeId operand : operands) {
    pieces.push_back(is_settled ? loosely(operand) : of(operand));
    is_settled = is_settled || graph_[operand].type.element == Element::Real;
  }
  return pieces;
}

Piece MText::map(const Node& node) {
  const ScalarOp op = node.as<op::Map>()->op;
  const Nodes& operands = node.operands;
  if (op == Where) {
    std::vector<Piece> pieces = mixed(std::span(operands).subspan(1), false);
    pieces.insert(pieces.begin(), loosely(operands[0]));
    return choice(pieces, pieces[0].axes() | pieces[1].axes() | pieces[2].axes());
  }
  if (op == Multiply && operands[0] == operands[1] && node.type.element == Element::Real) {
    const Piece x = loosely(operands[0]);
    return {x.atom() + "²", x.type, x.is_ordered};
  }
  const auto* sum =
      op == Divide && !script_.knows(operands[0]) ? graph_[operands[0]].as<op::Reduce>() : nullptr;
  const auto* count = graph_[operands.back()].as<op::Constant>();
  if (sum != nullptr && sum->op == Add && size_of(graph_[operands.back()]) == sum->axes)
    return along(word("mean"), sum->axes, graph_[operands[0]].operands[0], node);

  const std::vector<Piece> pieces = mixed(operands, info(op).result != ResultKind::AsOperands);
  if (op == ToReal && count != nullptr && count->size_of.empty()) return {pieces[0].text + ".0"};
  if (op == ToReal) return applied("1.0", "×", pieces[0]);
  if (is_rounded_quotient(op))
    return applied("", op == FloorDivide ? "⌊" : "⌈", element_wise("÷", pieces[0], pieces[1]));
  const std::string function = word(op == Logistic ? "sigmoid" : op == Softplus ? "softplus" : glyph_of(op));
  if (pieces.size() == 1) return applied("", function, pieces[0]);
  if ((op == Less || op == LessEqual) && graph_[operands[0]].is<op::Constant>())
    return element_wise(op == Less ? ">" : "≥", pieces[1], pieces[0]);
  return element_wise(function, pieces[0], pieces[1]);
}

Piece MText::element_wise(const std::string& function, Piece a, Piece b) {
  const AxisSet axes = a.axes() | b.axes();
  const bool agree = a.allows(axes) && b.allows(axes) && (covers(a, axes) || covers(b, axes));
  if (!agree && axes_.has_unnamed(a.type.axes) && axes_.has_unnamed(b.type.axes)) throw NeedsNames();
  Piece made = combined(applied(a.atom(), agree ? function : "∘." + function, b), {a, b}, axes);
  made.is_ordered &= agree;
  return made;
}

Piece MText::choice(std::vector<Piece> pieces, const AxisSet& axes) {
  const auto is_whole = [&](const Piece& piece) { return !piece.type.axes.empty() && covers(piece, axes); };
  for (Piece& piece : pieces) {
    if (piece.allows(axes) && (covers(piece, axes) || std::ranges::any_of(pieces, is_whole))) continue;
    if (axes_.has_unnamed(axes.items())) throw NeedsNames();
    piece =
        script_.declare(script_.naming.fresh("u"), {piece.type.axes, (axes - piece.axes()).items()}, piece);
  }
  const Piece pair{fmt::format("({}, {})", pieces[1].text, pieces[2].text)};
  return combined(applied(pieces[0].atom(), word("where"), pair), pieces, axes);
}

// The axes that it loses become virtual.
Piece MText::along(const std::string& function, const AxisSet& axes, NodeId x, const Node& node) {
  const Piece argument = of(x);
  Piece made = applied("", function + brackets(axes.items(), argument.axes()), argument);
  made.type = {made.type.axes, axes.items()};
  made.is_ordered &= argument.functions.empty();  // a product would be read as a contraction
  return retyped(made, node.type.axes);
}

// Loosely, but with these axes at least.
Piece MText::having(NodeId node, const AxisSet& axes) {
  NodeId inner = node;
  while (!script_.knows(inner) &&
         (is_map(graph_[inner], ToReal) ||
          (graph_[inner].is<op::View>() && changes_of(graph_[inner].as<op::View>()->map).empty())))
    inner = graph_[inner].operands[0];
  return of(graph_.axes_of(inner).includes(axes) ? inner : node);
}

Piece MText::routine(const Node& node) {
  const op::Routine& kind = *node.as<op::Routine>();
  if (kind.kind == RoutineKind::Cholesky) return of_matrix("cholesky", kind.axes, node);
  if (is_grade(kind.kind)) {
    const Piece x = having(node.operands[0], graph_.axes_of(node.operands[0]));
    const std::string along = kind.axes[0] == kind.axes[1] ? brackets({kind.axes[0]}, x.axes())
                                                           : "[" + axes_.list(kind.axes, "→") + "]";
    return retyped(applied("", (kind.kind == RoutineKind::GradeUp ? "⍋" : "⍒") + along, x), node.type.axes);
  }
  // Every kind of solve is a plain one, from the axis of its right-hand side to that of its result.
  const RoutineSlices slices = slices_of(kind);
  ensure(!slices.right.empty(), "factors do not show, and `eigh` has a statement of its own");
  const AxisOrder square = {slices.right[0], slices.result[0]};
  const Piece a = having(node.operands[0], AxisSet(square));
  const Piece b = having(node.operands.back(), {square[0]});
  Piece made = applied(a.atom(), word("solve") + "[" + axes_.list(square) + "]", b);
  made.type = {((a.axes() | b.axes()) - AxisSet{square[0]}).items()};
  made.is_ordered = false;
  return made;
}

Piece MText::of_matrix(const std::string& function, const AxisOrder& axes, const Node& node) {
  const Piece a = having(node.operands[0], graph_.axes_of(node.operands[0]));
  Piece made = applied("", word(function) + "[" + axes_.list({axes[0], axes[1]}) + "]", a);
  made.type = {made.type.axes};
  return retyped(made, node.type.axes);
}

void MText::assign_eigen(const std::string& values, const std::string& vectors, const Node& part) {
  const std::string pair = of_matrix("eigh", part.as<op::Routine>()->axes, part).text;
  script_.add(fmt::format("({} {}) ← {}", values, vectors, pair));
}

Piece MText::in_groups(ScalarOp op, const AxisOrder& groups, const Node& node) {
  const NodeId values = node.operands[1];
  const AxisSet reduced = graph_.axes_of(values) - (node.type.axes - AxisSet(groups));
  std::vector<std::string> places;
  AxisSet indexed;
  for (std::size_t at = 0; at < groups.size(); ++at) {
    const Piece index = of(node.operands[at + 2]);
    const bool is_label = std::ranges::count(graph_.axes[groups[at]].labels, index.text) > 0;
    places.push_back(axes_(groups[at]) + "=" + (is_label ? "+" : "") + index.text);
    indexed = indexed | index.axes();
  }
  // A number is repeated over the axes of the indices.
  const Node& terms = graph_[values];
  const bool is_number =
      terms.is<op::View>() && graph_.axes_of(terms.operands[0]).empty() && indexed == terms.type.axes;
  const Piece x = of(is_number ? terms.operands[0] : values);
  Piece made = applied(
      "", fmt::format("{}/[{} → {}]", glyph_of(op), axes_.list(reduced.items()), fmt::join(places, ", ")), x);
  made.type = {node.type.axes.items()};
  made.is_ordered = false;
  return made;
}

Piece MText::view(const Node& node) {
  const IndexMap& map = node.as<op::View>()->map;
  const std::vector<IndexMap::Entry> changes = changes_of(map);
  const ViewForm form = form_of(graph_, derivation_.record, node);
  if (form == ViewForm::Rename) return renamed(map, false, node);
  Piece made = of(node.operands[0]);
  if (form == ViewForm::Repeat) return made;
  if (form == ViewForm::Declaration)
    return script_.declare(script_.naming.fresh("u"), {factors_of(changes[0].index)}, made);
  std::vector<std::string> arrows;
  for (const auto& [source, index] : changes) {
    if (form == ViewForm::Reverse) {
      made = applied("", "⌽" + brackets({source}, made.axes()), made);
      continue;
    }
    arrows.push_back(axes_.arrow(source, index));
  }
  if (arrows.empty()) return made;
  const std::string fill = node.operands.size() > 1 ? of(node.operands[1]).atom() : "";
  made.is_ordered = false;
  return retyped(applied(fill, fmt::format("⧉[{}]", fmt::join(arrows, ", ")), made), edit::axes_read(map));
}

Piece MText::renamed(const IndexMap& map, bool is_inverse, const Node& node) {
  Piece made = of(node.operands[0]);
  std::vector<std::string> arrows;
  for (const auto& [source, index] : changes_of(map)) {
    const AxisOrder factors = factors_of(index);
    if (factors.size() == 1 && axes_.are_alike(source, factors[0])) continue;
    axes_.relate(source, factors, factors.size() > 1 ? " × " : "");
    const std::string product = axes_.list(factors, "×");
    arrows.push_back(is_inverse ? product + "→" + axes_(source) : axes_(source) + "→" + product);
  }
  if (!arrows.empty()) made = applied("", fmt::format("{}[{}]", word("ρ"), fmt::join(arrows, ", ")), made);
  made.is_ordered = false;
  return retyped(made, is_inverse ? node.type.axes : edit::axes_read(map));
}

std::string MText::indices(const AxisOrder& order, std::span<const NodeId> places) {
  std::vector<std::string> parts;
  for (std::size_t at = 0; at < order.size(); ++at) {
    const std::string& name = axes_(order[at]);
    const std::vector<std::string>& labels = graph_.axes[order[at]].labels;
    std::string index = of(places[at]).text;
    const auto* number = graph_[places[at]].as<op::Constant>();
    if (std::ranges::count(labels, index) > 0) {
      index = "+" + index;
    } else if (number != nullptr && !labels.empty()) {
      const std::string& label = labels.at(std::get<std::int64_t>(number->value));
      if (script_.naming.assignments(label) == 0) index = label;
    }
    const bool is_own = index == name && std::ranges::count(std::views::values(script_.positions), name) > 0;
    parts.push_back(is_own ? name : name + "=" + index);
  }
  return fmt::format("[{}]", fmt::join(parts, ", "));
}

// An unnamed axis can be meant only as the one that there is, or as one of all.
std::string MText::brackets(const AxisOrder& order, const AxisSet& all) {
  if (order.empty()) return "";
  if (!axes_.has_unnamed(order) || AxisSet(order) != all) return "[" + axes_.list(order) + "]";
  return order.size() > 1 ? "[…]" : "";
}

}  // namespace rosetta::math::adjoint
