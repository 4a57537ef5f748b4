#include "faces/flow/caption.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "ir/elementary.h"
#include "runtime/array.h"

namespace rosetta::flow {
namespace {

using drawing::Ink;
using drawing::Level;
using drawing::name_text;
using record::Fn;
using record::Kind;

// clang-format off
std::string function_word(Fn fn) {
  switch (fn) {
    case Fn::Same: case Fn::Add: return "+";
    case Fn::Negate: case Fn::Subtract: return "−";
    case Fn::Sign: return "sign";
    case Fn::Reciprocal: return "1 ÷";
    case Fn::Exp: return "exp";
    case Fn::Log: return "log";
    case Fn::Ceiling: return "ceil";
    case Fn::Floor: return "floor";
    case Fn::Abs: return "abs";
    case Fn::Sqrt: return "√";
    case Fn::Square: return "square";
    case Fn::Not: return "not";
    case Fn::Logistic: return "σ";
    case Fn::Softplus: return "softplus";
    case Fn::Detach: return "detach";
    case Fn::Multiply: return "×";
    case Fn::Divide: return "÷";
    case Fn::Power: return "power";
    case Fn::Max: return "max";
    case Fn::Min: return "min";
    case Fn::Modulo: return "mod";
    case Fn::Equal: return "=";
    case Fn::NotEqual: return "≠";
    case Fn::Less: return "<";
    case Fn::LessEqual: return "≤";
    case Fn::Greater: return ">";
    case Fn::GreaterEqual: return "≥";
    case Fn::And: return "and";
    case Fn::Or: return "or";
    case Fn::Where: return "where";
    case Fn::Elementary: break;
  }
  return std::string(elementary_row(fn)->glyph);
}
// clang-format on

std::string fold_word(Fn fold) {
  if (fold == Fn::And || fold == Fn::Or) return fold == Fn::And ? "all" : "any";
  return fold == Fn::Add ? "Σ" : fold == Fn::Multiply ? "Π" : function_word(fold);
}

std::string number_text(Scalar number) {
  const std::string text = std::visit([](auto value) { return fmt::format("{}", value); }, number);
  const bool negative = text.starts_with('-');
  std::string digits = text.substr(negative ? 1 : 0);
  if (const std::size_t at = digits.find("e-"); at != std::string::npos) {
    digits = fmt::format("{}e−{}", digits.substr(0, at), std::stoi(digits.substr(at + 2)));
  }
  return (negative ? "−" : "") + (digits == "inf" ? "∞" : digits);
}

// How tightly a formula holds together, by the loosest sign outside its brackets.
enum class Grip { Words, Sum, Product, Atom };

Grip grip(const Text& text) {
  const std::string words = text.plain();
  Grip loosest = Grip::Atom;
  int depth = 0;
  for (std::size_t at = 0; at < words.size(); ++at) {
    depth += words[at] == '(' ? 1 : words[at] == ')' ? -1 : 0;
    if (depth > 0 || words[at] != ' ') continue;
    const std::size_t end = std::min(words.find(' ', at + 1), words.size());
    const std::string sign = words.substr(at + 1, end - at - 1);
    loosest = std::min(loosest, sign == "+" || sign == "−"   ? Grip::Sum
                                : sign == "×" || sign == "÷" ? Grip::Product
                                                             : Grip::Words);
    at = end;
  }
  return loosest;
}

Text bracketed(const Text& text, Grip needed = Grip::Atom) {
  return grip(text) >= needed ? text : Text("(") + text + Text(")");
}

// What a power is taken of. Unlike a factor, it needs brackets around a sign or a power of its own.
Text base(const Text& text) {
  const bool loose = text.plain().starts_with("−") || text.plain().starts_with("√") ||
                     text.runs.back().level == Level::Superscript;
  return loose ? Text("(") + text + Text(")") : bracketed(text);
}

Text spaced(std::vector<Text> parts) {
  std::erase_if(parts, [](const Text& part) { return part.empty(); });
  return drawing::joined(parts, " ");
}

Text unary_text(const record::Expr& expr, const Text& word, const Text& operand) {
  if (operand.empty()) return expr.fn == Fn::Negate ? Text("negate", expr.symbol) : word;
  if (expr.fn == Fn::Square) return base(operand) + Text("2", expr.symbol).at(Level::Superscript);
  if (expr.fn == Fn::Sqrt || expr.fn == Fn::Negate) return word + bracketed(operand);
  return expr.fn == Fn::Reciprocal || expr.fn == Fn::Same ? spaced({word, bracketed(operand)})
                                                          : applied(word, operand);
}

Text target_text(const record::Record& record, record::ExprId target) {
  const record::Expr& expr = record[target];
  if (expr.kind == Kind::Name) return name_text(record[expr.symbol].name, expr.symbol);
  if (expr.kind == Kind::Position) return literal_text(record, expr);
  if (expr.kind == Kind::Field) return target_text(record, expr.operands[0]) + Text("." + expr.text);

  constexpr std::size_t kMostNamed = 4;
  std::vector<Text> parts;
  for (const record::ExprId part : expr.operands) parts.push_back(target_text(record, part));
  if (parts.size() > kMostNamed) parts = {parts.front(), Text("…"), parts.back()};
  return drawing::joined(parts, ", ");
}

// clang-format off
std::string primitive_word(const record::Expr& expr) {
  switch (expr.kind) {
    case Kind::Coordinate: return "0, 1, 2…";
    case Kind::Load: return "load";
    case Kind::Normal: return "normal";
    case Kind::Uniform: return "uniform";
    case Kind::Shuffle: return "shuffle";
    case Kind::Map: return function_word(expr.fn);
    case Kind::Reduce: return fold_word(expr.fold);
    case Kind::Scan: return "running " + fold_word(expr.fold);
    case Kind::ArgMax: return "argmax";
    case Kind::ArgMin: return "argmin";
    case Kind::GradeUp: return "argsort";
    case Kind::GradeDown: return "argsort↓";
    case Kind::Group: return fold_word(expr.fold);
    case Kind::Solve: return "solve";
    case Kind::Cholesky: return "cholesky";
    case Kind::Determinant: return "det";
    case Kind::LogDeterminant: return "logdet";
    case Kind::Eigen: return "eigh";
    case Kind::Total: return "total";
    case Kind::Inner: return fold_word(expr.fold) + " " + function_word(expr.fn);
    case Kind::Index: return "index";
    case Kind::Reverse: return "reverse";
    case Kind::Transpose: return "transpose";
    case Kind::Rename: return "ρ";
    case Kind::Window: return "window";
    case Kind::Join: return "join";
    case Kind::Split: return "split";
    case Kind::Stack: return "stack";
    case Kind::Unstack: return "unstack";
    case Kind::Custom: return "custom";
    case Kind::Gradient: return "∇";
    case Kind::Jacobian: return "∂";
    // These make no step, or are worded by name.
    case Kind::Number: case Kind::Text: case Kind::Name: case Kind::Position: case Kind::Label: case Kind::Size:
    case Kind::Tuple: case Kind::Field: case Kind::Call: case Kind::Weave: case Kind::Slice:
    case Kind::Function: break;
  }
  return {};
}
// clang-format on

Text function_name(const record::Record& record, record::SymbolId symbol) {
  return symbol.valid() ? name_text(record[symbol].name, symbol) : Text("function");
}

}  // namespace

record::SymbolId axis_symbol(const record::Record& record, AxisId axis) {
  const record::LedgerEntry* entry = axis.valid() ? record.entry(axis) : nullptr;
  return entry != nullptr ? entry->symbol : record::SymbolId();
}

Text axis_name(const record::Record& record, AxisId axis) {
  return name_text(record.axes[axis].name, axis_symbol(record, axis));
}

Text axis_and_size(const record::Record& record, AxisId axis) {
  const std::string size = std::to_string(record.axes.size(axis));
  if (record.axes[axis].name == kUnnamedAxis) return Text(size).inked(Ink::Muted);
  return axis_name(record, axis).inked(Ink::Shape) +
         Text((record.axes.varies(axis) ? " ≤ " : " ") + size, axis_symbol(record, axis)).inked(Ink::Muted);
}

Text axis_list(const record::Record& record, const AxisOrder& axes, const std::string& separator) {
  std::vector<Text> names;
  for (const AxisId axis : axes) names.push_back(axis_name(record, axis));
  return drawing::joined(names, separator);
}

Text value_name(const Flow& flow, ValueId id) { return tuple_name(flow, {id}); }

Text tuple_name(const Flow& flow, const Leaves& leaves) {
  const Value& first = flow[leaves.front()];
  if (!first.symbol.valid()) return first.literal;
  std::string fields = first.field;
  for (const ValueId leaf : leaves) {
    while (!(flow[leaf].field + ".").starts_with(fields + ".")) fields.erase(fields.rfind('.'));
  }
  std::vector<Text> parts;
  for (const auto part : std::views::split((*flow.record)[first.symbol].name + fields, '.'))
    parts.push_back(name_text({part.begin(), part.end()}, first.symbol));
  const Text name = drawing::joined(parts, ".");
  return first.indices.empty() ? name : name + Text("[") + drawing::joined(first.indices, ", ") + Text("]");
}

Text group_title(const Flow& flow, GroupId id) {
  const Group& group = flow[id];
  if (group.is_loop()) return Text("for ", group.symbol) + axis_and_size(*flow.record, group.axis);
  if (group.is_block()) return group.heading;
  if (!group.is_definition) return function_name(*flow.record, group.symbol);
  const record::Function& function = (*flow.record)[group.function];
  std::vector<Text> parameters;
  for (const record::ExprId parameter : function.parameters) {
    if (parameter.valid()) parameters.push_back(target_text(*flow.record, parameter));
  }
  return applied(function_name(*flow.record, function.symbol), drawing::joined(parameters, ", "));
}

Text literal_text(const record::Record& record, const record::Expr& expr) {
  if (expr.kind == Kind::Position) return axis_name(record, expr.axes.front());
  if (expr.kind == Kind::Size) return Text("|") + axis_list(record, expr.axes, "| |") + Text("|");
  if (expr.kind == Kind::Function)
    return expr.text.empty() ? function_name(record, expr.symbol) : Text(expr.text, expr.symbol);
  if (expr.kind != Kind::Number) return name_text(expr.text);

  constexpr std::size_t kMostNumbers = 4;
  std::vector<Text> numbers;
  for (std::size_t i = 0; i < std::min(expr.numbers.size(), kMostNumbers); ++i) {
    numbers.emplace_back(number_text(expr.numbers[i]));
  }
  if (expr.numbers.size() > kMostNumbers) numbers.back() = Text("…");
  return drawing::joined(numbers, ", ");
}

Text formula_text(const record::Record& record, record::ExprId id) {
  constexpr std::uint32_t kLongestSource = 80;  // in bytes; it bounds the recursion
  constexpr double kWidest = 14;
  const record::Expr& expr = record[id];
  if (expr.span.end - expr.span.begin > kLongestSource) return {};
  if (expr.kind == Kind::Name) return name_text(record[expr.symbol].name, expr.symbol);
  if (expr.kind == Kind::Number || expr.kind == Kind::Position || expr.kind == Kind::Size)
    return literal_text(record, expr);
  if (expr.kind != Kind::Map) return {};
  std::vector<Text> operands;
  for (const record::ExprId operand : expr.operands) operands.push_back(formula_text(record, operand));
  if (std::ranges::any_of(operands, &Text::empty)) return {};
  const Text text = map_text(expr, operands);
  return text.width(1) <= kWidest ? text : Text();
}

Text applied(const Text& function, const Text& operand) { return function + Text("(") + operand + Text(")"); }

Text map_text(const record::Expr& expr, const std::vector<Text>& operands) {
  const Text word(function_word(expr.fn), expr.symbol);
  if (operands.size() == 1) return unary_text(expr, word, operands[0]);
  if (expr.fn == Fn::Max || expr.fn == Fn::Min) {
    const bool has_both = !operands[0].empty() && !operands[1].empty();
    return has_both ? applied(word, drawing::joined(operands, ", "))
                    : spaced({word, bracketed(operands[0] + operands[1])});
  }
  const bool sums = expr.fn == Fn::Add || expr.fn == Fn::Subtract;
  const bool multiplies = expr.fn == Fn::Multiply || expr.fn == Fn::Divide;
  const Grip own = sums ? Grip::Sum : multiplies ? Grip::Product : Grip::Atom;
  const Text left = bracketed(operands[0], own);
  const Text right = bracketed(operands[1], commutes(expr.fn) ? own : sums ? Grip::Product : Grip::Atom);
  if (expr.fn == Fn::Where) {
    const auto clause = [](const std::string& lead, const Text& text) {
      return text.empty() ? text : Text(lead) + text;
    };
    return spaced({word, left, clause("then ", right),
                   clause(left.empty() && right.empty() ? "true, else " : "else ", bracketed(operands[2]))});
  }
  const bool is_flat =
      std::ranges::all_of(right.runs, [](const drawing::Run& run) { return run.level == Level::Base; });
  if (expr.fn == Fn::Power && !right.empty() && is_flat) {
    Text exponent = operands[1].at(Level::Superscript);
    if (!exponent.runs.front().symbol.valid()) exponent.runs.front().symbol = expr.symbol;
    return (left.empty() ? Text("(·)", expr.symbol) : base(operands[0])) + exponent;
  }
  return expr.fn == Fn::Modulo ? spaced({right, word, left}) : spaced({left, word, right});
}

bool commutes(Fn fn) {
  constexpr std::array kCommuting = {Fn::Add,   Fn::Multiply, Fn::Max, Fn::Min,
                                     Fn::Equal, Fn::NotEqual, Fn::And, Fn::Or};
  return std::ranges::count(kCommuting, fn) > 0;
}

Text step_title(const Flow& flow, const Step& step) {
  const record::Record& record = *flow.record;
  switch (step.kind) {
    case Step::Kind::Alias:
    case Step::Kind::Carry: return {};
    case Step::Kind::Conform:
      return {flow[step.results[0]].axes.size() > flow[step.operands[0][0]].axes.size() ? "repeat"
                                                                                        : "arrange"};
    case Step::Kind::Update: return {"update", step.expr->symbol};
    case Step::Kind::Collect: return {"collect"};
    case Step::Kind::Choose:
    case Step::Kind::Test: return {std::string(step.keyword), step.symbol};
    case Step::Kind::Mask: return {step.mask.is_causal ? "causal mask" : "mask", step.symbol};
    case Step::Kind::Closed: return group_title(flow, step.closed);
    case Step::Kind::Primitive: break;
  }
  const record::Expr& expr = *step.expr;
  if (expr.kind == Kind::Call) {
    return function_name(record, expr.symbol.valid() ? expr.symbol : record[expr.function].symbol);
  }
  const Text word(primitive_word(expr), expr.symbol);
  if (expr.kind == Kind::Custom && record[expr.operands[1]].symbol.valid())
    return word + literal_text(record, record[expr.operands[1]]).at(Level::Subscript);
  const bool derivative = expr.kind == Kind::Gradient || expr.kind == Kind::Jacobian;
  return derivative ? word + target_text(record, expr.operands[0]).at(Level::Subscript) : word;
}

AxisOrder step_axes(const Flow& flow, const Step& step) {
  if (step.expr == nullptr || step.kind == Step::Kind::Mask) return step.mask.axes;
  return step.is(Kind::Call) ? (*flow.record)[step.expr->function].axes : step.expr->axes;
}

}  // namespace rosetta::flow
