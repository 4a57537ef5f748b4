#include "codegen/plan/winograd/sketch.h"

#include "codegen/plan/walk.h"

namespace rosetta::plan {
namespace {

Term map(ScalarOp op, Term a, Term b) {
  return {a.nest,
          a.nest->add(
              {.kind = Expr::Kind::Map, .type = (*a.nest)[a.id].type, .op = op, .operands = {a.id, b.id}})};
}

}  // namespace

Dimensions joined(const std::vector<Dimensions>& lists) {
  Dimensions all;
  for (const Dimensions& list : lists) all.insert(all.end(), list.begin(), list.end());
  return all;
}

Term operator+(Term a, Term b) { return map(ScalarOp::Add, a, b); }
Term operator-(Term a, Term b) { return map(ScalarOp::Subtract, a, b); }
Term operator*(Term a, Term b) { return map(ScalarOp::Multiply, a, b); }
Term operator*(Term a, double factor) {
  return a * Term{a.nest, a.nest->add(constant_expr(ValueType::F32, factor))};
}

void Sketch::add_loops(const Dimensions& dimensions, NestLoop::Role role) {
  for (const Dimension dimension : dimensions) {
    NestLoop loop = dimensions_[dimension.index()];
    loop.role = role;
    at_[dimension] = nest_.add_loop(std::move(loop));
  }
}

Linear Sketch::at(Dimension dimension) const {
  return at_.contains(dimension) ? at_.at(dimension) : Linear();
}

bool Sketch::only_where(const Linear& margin) {
  const auto [least, greatest] = range_of(margin, nest_.extents());
  if (least < 0) {
    const ExprId holds = nest_.add(
        {.kind = Expr::Kind::Compare, .type = ValueType::Bool, .op = ScalarOp::LessEqual, .linear = margin});
    nest_.condition =
        nest_.condition.valid() ? map(ScalarOp::And, {&nest_, nest_.condition}, {&nest_, holds}).id : holds;
  }
  return greatest >= 0;
}

void Sketch::only_if_not_zero(Term value) {
  nest_.condition = nest_.converted(value.id, ValueType::Bool);
  nest_.is_remedy = true;
}

Access Sketch::place(const Sketched& in) const {
  Access access{in.buffer};
  for (const Dimension dimension : in.dimensions) access.index.push_back(at(dimension));
  return access;
}

Term Sketch::load(Access access) {
  return {&nest_, nest_.add({.kind = Expr::Kind::Load, .type = ValueType::F32, .access = std::move(access)})};
}

Term Sketch::sum(Term term) {
  return {
      &nest_,
      nest_.add(
          {.kind = Expr::Kind::Reduce, .type = ValueType::F32, .op = ScalarOp::Add, .operands = {term.id}})};
}

Dimension Sketcher::dimension(std::string name, std::int64_t extent) {
  dimensions_.push_back({.extent = extent, .name = std::move(name)});
  return Dimension(dimensions_.size() - 1);
}

Sketched Sketcher::buffer(const Dimensions& dimensions) {
  Buffer buffer{.dtype = DType::F32, .node = node_, .keeps_order = true};
  for (const Dimension dimension : dimensions) buffer.extents.push_back(extent(dimension));
  return {plan_.add(std::move(buffer)), dimensions};
}

Sketch Sketcher::nest(const Dimensions& dimensions,
                      const std::map<Dimension, std::int64_t>& shortened) const {
  Sketch sketch(dimensions_);
  sketch.nest_.trips = trips_;
  for (const Dimension dimension : dimensions) {
    NestLoop loop = dimensions_[dimension.index()];
    if (shortened.contains(dimension)) loop.extent = shortened.at(dimension);
    sketch.at_[dimension] = sketch.nest_.add_loop(std::move(loop));
  }
  return sketch;
}

void Sketcher::add(Sketch sketch) {
  tidy(sketch.nest_);
  plan_.steps.emplace_back(std::move(sketch.nest_));
}

}  // namespace rosetta::plan
