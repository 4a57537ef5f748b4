#include "codegen/plan/winograd/sketch.h"

#include "codegen/plan/walk.h"

namespace rosetta::plan {
namespace {

Term map(ScalarOp op, const Terms& operands, ValueType type = ValueType::F32) {
  std::vector<ExprId> ids;
  for (const Term operand : operands) ids.push_back(operand.id);
  return {operands[0].nest, operands[0].nest->map(op, type, std::move(ids))};
}

}  // namespace

Dimensions joined(const std::vector<Dimensions>& lists) {
  Dimensions all;
  for (const Dimensions& list : lists) all.insert(all.end(), list.begin(), list.end());
  return all;
}

Term operator+(Term a, Term b) { return map(ScalarOp::Add, {a, b}); }
Term operator-(Term a, Term b) { return map(ScalarOp::Subtract, {a, b}); }
Term operator*(Term a, Term b) { return map(ScalarOp::Multiply, {a, b}); }
Term operator*(Term a, double factor) { return factor == 1 ? a : a * a.constant(factor); }
Term abs(Term a) { return map(ScalarOp::Abs, {a}); }
Term sqrt(Term a) { return map(ScalarOp::Sqrt, {a}); }
Term max(Term a, Term b) { return map(ScalarOp::Max, {a, b}); }
Term min(Term a, Term b) { return map(ScalarOp::Min, {a, b}); }

Term less(Term a, Term b) { return map(ScalarOp::Less, {a, b}, ValueType::Bool); }
Term is_zero(Term a) { return map(ScalarOp::Not, {is_nonzero(a)}, ValueType::Bool); }
Term is_nonzero(Term a) { return {a.nest, a.nest->converted(a.id, ValueType::Bool)}; }
Term both(Term a, Term b) { return map(ScalarOp::And, {a, b}, ValueType::Bool); }
Term either(Term a, Term b) { return map(ScalarOp::Or, {a, b}, ValueType::Bool); }
Term where(Term truth, Term a, Term b) { return map(ScalarOp::Where, {truth, a, b}); }
Term as_number(Term truth) { return {truth.nest, truth.nest->converted(truth.id, ValueType::F32)}; }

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

bool Sketch::can_be_negative(const Linear& margin) const {
  return range_of(margin, nest_.extents()).first < 0;
}

Term Sketch::is_negative(const Linear& margin) {
  return {&nest_, nest_.compare(ScalarOp::LessEqual, Linear(-1) - margin)};
}

bool Sketch::only_where(const Linear& margin) {
  const auto [least, greatest] = range_of(margin, nest_.extents());
  if (least < 0 && greatest >= 0)
    only_if({&nest_, nest_.compare(ScalarOp::LessEqual, margin)},
            static_cast<double>(greatest + 1) / static_cast<double>(greatest - least + 1));
  return greatest >= 0;
}

void Sketch::only_if(Term truth, double frequency) {
  nest_.require(truth.id);
  nest_.frequency *= frequency;
}

Access Sketch::place(const Sketched& in) const {
  Access access{in.buffer};
  for (const Dimension dimension : in.dimensions) access.index.push_back(at(dimension));
  return access;
}

Term Sketch::load(Access access) { return {&nest_, nest_.load(ValueType::F32, std::move(access))}; }

Terms Sketch::load_each(const Sketched& source, Dimension along) {
  return load_each(source, along, {}, dimensions_[along.index()].extent);
}

Terms Sketch::load_each(const Sketched& source, Dimension along, const Linear& first, std::int64_t count) {
  Terms terms;
  for (std::int64_t n = 0; n < count; ++n) {
    set(along, first + Linear(n));
    terms.push_back(load(place(source)));
  }
  return terms;
}

void Sketch::store_each(const Sketched& result, Dimension along, const Linear& first, const Terms& terms) {
  for (std::size_t n = 0; n < terms.size(); ++n) {
    set(along, first + Linear(static_cast<std::int64_t>(n)));
    store(place(result), terms[n]);
  }
}

void Sketch::store_product(const Sketched& result, const Sketched& a, const Sketched& b) {
  store(place(result), sum(load(place(a)) * load(place(b))));
}

Term Sketch::value_of(Nest other) {
  take_in(std::move(other));
  const ExprId value = nest_.stores.back().value;
  nest_.stores.pop_back();
  return {&nest_, value};
}

Term Sketch::sum(Term term) { return {&nest_, nest_.reduce(ScalarOp::Add, term.id)}; }

Dimension Sketcher::dimension(std::string name, std::int64_t extent, std::optional<Length> length) {
  dimensions_.push_back({.extent = extent, .name = std::move(name), .length = std::move(length)});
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
  if (liveness_) sketch.nest_.live = liveness_(sketch).id;
  tidy(sketch.nest_);
  plan_.steps.emplace_back(std::move(sketch.nest_));
}

void Sketcher::add(Nest nest) {
  Sketch sketch(dimensions_);
  sketch.nest_ = std::move(nest);
  add(std::move(sketch));
}

void Sketcher::live_if(Term (*truth)(Term), const Sketched& flag, const std::function<void()>& body) {
  liveness_ = [&](Sketch& sketch) { return truth(sketch.load(sketch.place(flag))); };
  body();
  liveness_ = {};
}

}  // namespace rosetta::plan
