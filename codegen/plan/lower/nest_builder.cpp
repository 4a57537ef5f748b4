#include "codegen/plan/lower/nest_builder.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"

namespace rosetta::plan {
namespace {

constexpr double kNoOverflow = 0x1p62;
constexpr double kFits32Bits = 0x1p30;

// A bound on the result of a whole operation, from those of its operands.
double whole_magnitude(ScalarOp op, const std::vector<double>& of) {
  switch (op) {
    case ScalarOp::Add:
    case ScalarOp::Subtract: return of[0] + of[1];
    case ScalarOp::Multiply: return of[0] * of[1];
    case ScalarOp::Sign: return 1;
    case ScalarOp::FloorDivide:
    case ScalarOp::CeilingDivide: return of[0];
    case ScalarOp::WrappingAdd:
    case ScalarOp::Mix: return 0x1p63;
    default: return std::ranges::max(of);
  }
}

bool can_overflow(ScalarOp op) {
  return op == ScalarOp::Add || op == ScalarOp::Subtract || op == ScalarOp::Multiply ||
         op == ScalarOp::Negate || op == ScalarOp::Abs;
}

// The reciprocal of a power of two is exact, so a product with it is the quotient, bit for bit.
bool has_exact_reciprocal(const Expr& expr) {
  int exponent = 0;
  return expr.real() && std::abs(std::frexp(*expr.real(), &exponent)) == 0.5 && std::abs(exponent) < 100;
}

}  // namespace

Linear LoweringContext::position(RegionId region) const {
  const auto open = std::find(regions.rbegin(), regions.rend(), region);
  ensure(open != regions.rend(), "a position is read inside its loop");
  return Linear(Var{Var::Kind::Position, static_cast<int>(regions.rend() - open) - 1});
}

Linear LoweringContext::size(AxisId axis) const {
  const AxisTable& axes = program.graph.axes;
  return axes.varies(axis) ? Linear(Var{Var::Kind::Size, axes[axis].formula.value}) : Linear(axes.size(axis));
}

std::optional<Length> LoweringContext::length(AxisId axis) const {
  return program.graph.axes.varies(axis) ? std::optional(Length{size(axis)}) : std::nullopt;
}

Linear evaluate(const Affine& index, const Coordinates& at) {
  Linear sum(index.offset);
  for (const Affine::Term& term : index.terms) sum = sum + at.at(term.axis) * term.stride;
  return sum;
}

NestBuilder::NestBuilder(const LoweringContext& context)
    : context_(context),
      graph_(context.program.graph),
      real_(value_type(context.program.dtype(Element::Real))) {
  for (const RegionId region : context.regions) {
    nest_.trips *= static_cast<double>(graph_.axes.size(graph_.region_axis(region)));
  }
}

Coordinates NestBuilder::loops(const AxisSet& axes, NestLoop::Role role) {
  Coordinates at;
  for (const AxisId axis : axes)
    at[axis] = nest_.add_loop({graph_.axes.size(axis), role, graph_.axes[axis].name, context_.length(axis)});
  return at;
}

Linear NestBuilder::loop(AxisId axis, std::int64_t extent, const Linear& count) {
  return nest_.add_loop({extent, NestLoop::Role::Free, graph_.axes[axis].name,
                         count.terms().empty() ? std::nullopt : std::optional(Length{count})});
}

ExprId NestBuilder::add(Expr expr, double magnitude) {
  magnitudes_.push_back(expr.type == ValueType::Bool ? 1 : std::min(magnitude, 0x1p63));
  return nest_.add(std::move(expr));
}

ExprId NestBuilder::converted(ExprId value, ValueType type) {
  const Expr& expr = nest_[value];

  if (expr.kind == Expr::Kind::Constant && expr.type == ValueType::Whole && is_real(type) &&
      magnitude(value) < 0x1p53) {
    return add(constant_expr(type, static_cast<double>(expr.constant)));
  }
  const ExprId result = nest_.converted(value, type);
  magnitudes_.resize(nest_.exprs.size(), type == ValueType::Bool ? 1 : magnitude(value));
  return result;
}

ExprId NestBuilder::index_expr(const Linear& linear) {
  double bound = std::abs(static_cast<double>(linear.offset()));
  for (const auto& [var, stride] : linear.terms()) {
    const SizeTable& sizes = graph_.axes.sizes;
    const std::int64_t extent = var.kind == Var::Kind::Local ? nest_.loops[var.loop()].extent
                                : var.kind == Var::Kind::Size
                                    ? std::max(sizes.most(SizeId(var.index)), -sizes.least(SizeId(var.index)))
                                    : graph_.axes.size(graph_.region_axis(context_.regions[var.index]));
    bound += std::abs(static_cast<double>(stride)) * static_cast<double>(extent);
  }
  if (linear.terms().empty()) return add({.constant = linear.offset()}, bound);
  return add({.kind = Expr::Kind::Index, .linear = linear}, bound);
}

Linear NestBuilder::index(ExprId value) const {
  const Expr& expr = nest_[value];
  if (expr.kind == Expr::Kind::Index) return expr.linear;
  if (expr.kind == Expr::Kind::Constant) return Linear(expr.constant);
  // Vectors can then still be loaded whole along the loops of a symbolic term.
  const auto is_symbolic = [&](ExprId term) { return nest_[term].kind == Expr::Kind::Index; };
  if (expr.kind == Expr::Kind::Map && expr.op == ScalarOp::Add && !expr.check.valid() &&
      std::ranges::any_of(expr.operands, is_symbolic))
    return index(expr.operands[0]) + index(expr.operands[1]);
  return Linear(Var{Var::Kind::Value, value.value});
}

ExprId NestBuilder::load(Access access) {
  const DType dtype = context_.plan[access.buffer].dtype;
  const ValueType type = value_type(dtype) == ValueType::F32 ? real_ : value_type(dtype);
  return add({.kind = Expr::Kind::Load, .type = type, .access = std::move(access)},
             dtype == DType::U8 || dtype == DType::I8 ? 255 : 0x1p63);
}

ExprId NestBuilder::value(NodeId node, const Coordinates& at) {
  std::vector<Linear> place;
  for (const AxisId axis : graph_.axes_of(node)) place.push_back(at.at(axis));
  const auto [entry, fresh] = known_.try_emplace({node, place});
  if (!fresh) return entry->second;

  const auto binding = context_.bindings.find(node);
  if (binding == context_.bindings.end()) return entry->second = compute(node, at);
  if (!binding->second.through.empty()) {
    place.clear();
    for (const Affine& index : binding->second.through) place.push_back(evaluate(index, at));
  }
  const ExprId loaded = load({binding->second.buffer, std::move(place)});
  magnitudes_.back() = std::min(magnitudes_.back(), binding->second.magnitude);
  return entry->second = loaded;
}

ExprId NestBuilder::compute(NodeId id, const Coordinates& at) {
  const Node& node = graph_[id];
  if (const auto* constant = node.as<op::Constant>()) {
    if (const auto* whole = std::get_if<std::int64_t>(&constant->value)) return index_expr(Linear(*whole));
    return add(constant_expr(real_, std::get<double>(constant->value)));
  }
  if (const auto* size = node.as<op::Size>())
    return index_expr(Linear(Var{Var::Kind::Size, size->formula.value}));
  if (node.is<op::Enter>()) return value(node.operands[0], at);
  if (const auto* crop = node.as<op::Crop>()) {
    Coordinates source = at;
    source[crop->from] = at.at(crop->to);
    return value(node.operands[0], source);
  }
  if (const auto* stream = node.as<op::Stream>())
    return add({.kind = Expr::Kind::Stream, .constant = stream->seed});
  if (const auto* position = node.as<op::Position>()) return index_expr(context_.position(position->region));
  if (const auto* coordinate = node.as<op::Coordinate>()) {
    // Under a gather, a coordinate is partly a computed value.
    const Linear& place = at.at(coordinate->axis);
    ExprId sum = index_expr(
        place.substituted([](Var var) { return var.kind == Var::Kind::Value ? Linear() : Linear(var); }));
    for (const auto& [var, stride] : place.terms()) {
      if (var.kind != Var::Kind::Value) continue;
      sum = map(ScalarOp::Add,
                {sum, map(ScalarOp::Multiply, {ExprId(var.index), index_expr(Linear(stride))}, {})}, {});
    }
    return sum;
  }
  if (const auto* view = node.as<op::View>()) {
    Coordinates source;
    for (const IndexMap::Entry& entry : view->map.entries) source[entry.source] = evaluate(entry.index, at);
    return value(node.operands[0], source);
  }
  if (const auto* gather = node.as<op::Gather>()) {
    Coordinates source = at;
    for (std::size_t n = 0; n < gather->axes.size(); ++n) {
      source[gather->axes[n]] = index_at(node.operands[n + 1], at);
    }
    return value(node.operands[0], source);
  }
  std::vector<ExprId> operands;
  for (const NodeId operand : node.operands) operands.push_back(value(operand, at));
  if (const auto* check = node.as<op::CheckIndex>()) {
    const std::int64_t size = graph_.axes.size(check->axis);
    const ExprId checked = converted(operands[0], common_type(operands));
    return add({.kind = Expr::Kind::CheckIndex,
                .operands = {checked},
                .constant = size,
                .linear = context_.size(check->axis),
                .check = id},
               static_cast<double>(size));
  }
  ensure(node.is<op::Map>(), "only element-wise work and views are computed in place");
  return map(node.as<op::Map>()->op, std::move(operands), id);
}

ValueType NestBuilder::common_type(std::span<const ExprId> operands) const {
  const bool real =
      std::ranges::any_of(operands, [&](ExprId operand) { return nest_[operand].type == real_; });
  return real ? real_ : ValueType::Whole;
}

// Sums and comparisons of coordinates stay symbolic, so that an index made of them is still an address.
ExprId NestBuilder::index_arithmetic(ScalarOp op, const std::vector<ExprId>& operands) {
  for (const ExprId operand : operands) {
    const Expr& expr = nest_[operand];
    const bool symbolic = expr.kind == Expr::Kind::Index || expr.kind == Expr::Kind::Constant;
    if (!symbolic || expr.type != ValueType::Whole || magnitude(operand) >= kFits32Bits) return {};
  }
  const Linear a = index(operands.front());
  const Linear b = index(operands.back());
  const auto compare = [&](ScalarOp how, const Linear& linear) {
    return add({.kind = Expr::Kind::Compare, .type = ValueType::Bool, .op = how, .linear = linear});
  };
  switch (op) {
    case ScalarOp::Negate: return index_expr(a * -1);
    case ScalarOp::Add: return index_expr(a + b);
    case ScalarOp::Subtract: return index_expr(a - b);
    case ScalarOp::Multiply:
      if (a.terms().empty()) return index_expr(b * a.offset());
      return b.terms().empty() ? index_expr(a * b.offset()) : ExprId{};
    case ScalarOp::Less: return compare(ScalarOp::LessEqual, b - a - Linear(1));
    case ScalarOp::LessEqual:
    case ScalarOp::Equal:
    case ScalarOp::NotEqual: return compare(op, b - a);
    default: return {};
  }
}

// A comparison of a whole number with a real, if rounding the whole one could make them equal. Where it does,
// they are compared again as whole numbers.
ExprId NestBuilder::exact_comparison(ScalarOp op, const std::vector<ExprId>& operands) {
  const std::size_t side = nest_[operands[0]].type == ValueType::Whole ? 0 : 1;
  const ExprId whole = operands[side];
  const Expr other = nest_[operands[1 - side]];
  if (nest_[whole].type != ValueType::Whole || other.type != real_) return {};
  const double exact_below = real_ == ValueType::F32 ? 0x1p24 : 0x1p53;
  const bool is_small = other.real() && std::abs(*other.real()) < exact_below;
  if (is_small || magnitude(whole) < exact_below) return {};

  const ExprId greatest = add(constant_expr(real_, 0x1p63 * (1 - 1 / exact_below)));
  const ExprId rounded = map(ScalarOp::Min, {greatest, converted(whole, real_)}, {});
  const auto compare = [&](ExprId mine, ExprId theirs) {
    return side == 0 ? map(op, {mine, theirs}, {}) : map(op, {theirs, mine}, {});
  };
  const ExprId is_tied = map(ScalarOp::Equal, {rounded, operands[1 - side]}, {});
  const ExprId as_wholes =
      map(ScalarOp::And, {is_tied, compare(whole, converted(rounded, ValueType::Whole))}, {});
  const ExprId as_reals =
      map(ScalarOp::And, {map(ScalarOp::Not, {is_tied}, {}), compare(rounded, operands[1 - side])}, {});
  return map(ScalarOp::Or, {as_wholes, as_reals}, {});
}

ExprId NestBuilder::map(ScalarOp op, std::vector<ExprId> operands, NodeId blamed) {
  if (const ExprId folded = index_arithmetic(op, operands); folded.valid()) return folded;
  if (const ExprId exact = is_comparison(op) ? exact_comparison(op, operands) : ExprId(); exact.valid())
    return exact;
  if (op == ScalarOp::ToReal) return converted(operands[0], real_);

  const bool logic = op == ScalarOp::And || op == ScalarOp::Or || op == ScalarOp::Not;
  const bool draw = is_draw(op);
  const ResultKind result = info(op).result;
  const std::span<ExprId> values = std::span(operands).subspan(op == ScalarOp::Where ? 1 : 0);
  ValueType works_in = result == ResultKind::Real ? real_ : common_type(values);
  if (logic) works_in = ValueType::Bool;
  if (draw) works_in = ValueType::Whole;
  if (op == ScalarOp::Where) operands[0] = converted(operands[0], ValueType::Bool);
  std::vector<double> magnitudes;
  for (ExprId& operand : values) {
    operand = converted(operand, works_in);
    magnitudes.push_back(magnitude(operand));
  }
  if (op == ScalarOp::Divide && has_exact_reciprocal(nest_[operands[1]])) {
    op = ScalarOp::Multiply;
    operands[1] = add(constant_expr(real_, 1 / *nest_[operands[1]].real()));
  }

  ValueType type = result == ResultKind::Real ? real_ : works_in;
  if (result == ResultKind::Whole && !draw) type = ValueType::Bool;
  double bound = whole_magnitude(op, magnitudes);
  const Expr& first = nest_[operands[0]];
  if (op == ScalarOp::Modulo && first.kind == Expr::Kind::Constant && first.constant != 0)
    bound = magnitudes[0];
  const Expr& last = nest_[operands.back()];
  const bool may_trap = is_rounded_quotient(op) && !(last.kind == Expr::Kind::Constant && last.constant > 0);
  const bool checked = type == ValueType::Whole && (may_trap || (can_overflow(op) && bound >= kNoOverflow));
  return add({.kind = Expr::Kind::Map,
              .type = type,
              .op = op,
              .operands = operands,
              .check = checked ? blamed : NodeId{}},
             bound);
}

ExprId NestBuilder::reduce(ScalarOp op, ExprId term, NodeId blamed) {
  term = converted(term, op == ScalarOp::Multiply ? real_ : common_type({&term, 1}));
  if (nest_.reduced() == 0) return term;
  const ValueType type = nest_[term].type;
  const double bound = magnitude(term) * (op == ScalarOp::Add ? nest_.volume(nest_.reduced()) : 1);
  const bool checked = type == ValueType::Whole && op == ScalarOp::Add && bound >= kNoOverflow;
  return add({.kind = Expr::Kind::Reduce,
              .type = type,
              .op = op,
              .operands = {term},
              .check = checked ? blamed : NodeId{}},
             bound);
}

ExprId NestBuilder::assertion(NodeId effect) {
  const NodeId condition = graph_[effect].operands[1];
  const ExprId fails =
      map(ScalarOp::Not, {value(condition, loops(graph_.axes_of(condition), NestLoop::Role::Reduced))}, {});
  return add({.kind = Expr::Kind::CheckIndex,
              .operands = {reduce(ScalarOp::Max, fails, {})},
              .constant = 1,
              .check = effect},
             0);
}

ExprId NestBuilder::nearest_size(NodeId scalar, AxisId axis) {
  const ExprId wanted = value(scalar, {});
  const ExprId fitting = map(ScalarOp::Min, {wanted, index_expr(context_.size(axis))}, {});
  return map(ScalarOp::Max, {fitting, index_expr(Linear(1))}, {});
}

ExprId NestBuilder::reduction(NodeId id, Coordinates at) {
  const Node& node = graph_[id];
  const auto* reduced = node.as<op::Reduce>();
  for (auto& [axis, place] :
       loops(reduced ? reduced->axes : node.as<op::Contract>()->axes, NestLoop::Role::Reduced)) {
    at[axis] = place;
  }
  const ExprId first = value(node.operands[0], at);
  if (reduced) return reduce(reduced->op, first, id);
  return reduce(ScalarOp::Add, map(ScalarOp::Multiply, {first, value(node.operands[1], at)}, id), id);
}

void NestBuilder::store(Access access, ExprId value) {
  value = converted(value, value_type(context_.plan[access.buffer].dtype));
  nest_.stores.push_back({.access = std::move(access), .value = value});
}

void NestBuilder::add_to(Access access, ExprId value, NodeId blamed, ScalarOp by) {
  const bool whole = is_whole(context_.plan[access.buffer].dtype);
  store(std::move(access), value);
  nest_.stores.back().adds = true;
  nest_.stores.back().adds_by = by;
  if (whole) nest_.stores.back().check = blamed;
}

Nest NestBuilder::finish(bool running) && {
  nest_.running = running && nest_.reduces();
  if (nest_.running) nest_.summation = Summation::InDouble;
  tidy(nest_);
  return std::move(nest_);
}

}  // namespace rosetta::plan
