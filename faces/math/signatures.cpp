#include "faces/math/signatures.h"

#include <algorithm>
#include <set>
#include <utility>

#include "faces/walk.h"
#include "runtime/array.h"

namespace rosetta::math {
namespace {

using record::Expr;
using record::FunctionId;
using record::Kind;

// Axes go by their names, since each call makes its own anew.
class Comparison {
 public:
  Comparison(const record::Record& record, FunctionId general, FunctionId special)
      : record_(record), mapped_(parameter_axes(general)) {
    for (const Key& axis : parameter_axes(special)) mapped_.erase(axis);
  }

  bool agree(FunctionId general, FunctionId special) {
    if (!compared_.emplace(general, special).second) return true;
    const record::Function& a = record_[general];
    const record::Function& b = record_[special];
    if (a.span != b.span || !named_alike(a.axes, b.axes)) return false;
    return std::ranges::equal(exprs_of(a), exprs_of(b),
                              [&](const Expr* x, const Expr* y) { return agree(*x, *y); });
  }

 private:
  using Key = std::pair<std::string, std::optional<std::int64_t>>;

  Key key(AxisId axis) const { return {record_.axes[axis].name, record_.axes[axis].size}; }

  std::set<Key> axes_of(const record::Value& type) const {
    std::set<Key> axes;
    type.each_leaf([&](const record::Value& leaf) {
      for (const AxisId axis : leaf.axes) axes.insert(key(axis));
    });
    return axes;
  }

  std::set<Key> parameter_axes(FunctionId function) const {
    std::set<Key> axes;
    for (const record::ExprId parameter : record_[function].parameters)
      each_expr(record_, parameter, [&](const Expr& expr) { axes.merge(axes_of(expr.value)); });
    return axes;
  }

  std::vector<const Expr*> exprs_of(const record::Function& function) const {
    std::vector<const Expr*> all;
    const auto note = [&](const Expr& expr) { all.push_back(&expr); };
    for (const record::ExprId parameter : function.parameters) each_expr(record_, parameter, note);
    each_expr(record_, function.body, note);
    return all;
  }

  // Axes that an operation names are not mapped over.
  bool named_alike(const AxisOrder& a, const AxisOrder& b) const {
    return axes_of({.axes = a}) == axes_of({.axes = b}) &&
           std::ranges::none_of(a, [&](AxisId axis) { return mapped_.contains(key(axis)); });
  }

  bool agree(const Leaf& general, const Leaf& special) const {
    std::set<Key> axes = axes_of(*general.type);
    std::erase_if(axes, [&](const Key& axis) { return mapped_.contains(axis); });
    return general.field == special.field && axes == axes_of(*special.type) &&
           std::ranges::none_of(general.type->axes,
                                [&](AxisId axis) { return record_.axes[axis].name == kUnnamedAxis; });
  }

  bool agree(const Expr& a, const Expr& b) {
    if (a.kind != b.kind || a.span != b.span || a.fn != b.fn || a.fold != b.fold || a.text != b.text ||
        a.numbers != b.numbers || (a.kind == Kind::Function && a.symbol != b.symbol) ||
        !named_alike(a.axes, b.axes) ||
        !std::ranges::equal(leaves_of(a.value), leaves_of(b.value),
                            [&](const Leaf& x, const Leaf& y) { return agree(x, y); })) {
      return false;
    }
    // These act on every axis of their operand, without naming any.
    if (a.kind == Kind::Total || a.kind == Kind::Jacobian)
      return axes_of(record_[a.operands.back()].value) == axes_of(record_[b.operands.back()].value);
    return a.kind != Kind::Call || agree(a.function, b.function);
  }

  const record::Record& record_;
  std::set<Key> mapped_;  // the axes that only the general signature has
  std::set<std::pair<FunctionId, FunctionId>> compared_;
};

}  // namespace

bool covers(const record::Record& record, FunctionId general, FunctionId special) {
  return Comparison(record, general, special).agree(general, special);
}

}  // namespace rosetta::math
