#include "faces/math/layout.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "base/unicode.h"
#include "faces/walk.h"

namespace rosetta::math {
namespace {

using record::Expr;
using record::Fn;
using record::Kind;
using record::Statement;

bool is_subsequence(const AxisOrder& part, const AxisOrder& all) {
  auto next = part.begin();
  for (const AxisId axis : all) next += next != part.end() && *next == axis ? 1 : 0;
  return next == part.end();
}

// A declaration that reads no array lays out data, or first values.
bool lays_out_data(const record::Record& record, const Statement& statement) {
  using enum Statement::Kind;
  bool is_data = statement.kind == Declare || statement.kind == Input || statement.kind == State;
  each_expr(record, statement.value, [&](const Expr& expr) {
    is_data = is_data && (expr.kind != Kind::Name || expr.value.axes.empty());
  });
  return is_data;
}

bool assigns_an_adjoint(const record::Record& record, const Statement& statement) {
  const auto is_adjoint = [&](record::SymbolId name) { return record[name].name.starts_with("δ"); };
  return statement.target.valid() &&
         std::ranges::any_of(record::assigned(record, statement.target), is_adjoint);
}

AxisSet axes_of_weights(const record::Record& record) {
  AxisSet axes;
  for (const record::Symbol& symbol : record.symbols) {
    if (symbol.role == record::Role::Parameter)
      symbol.value.each_leaf([&](const record::Value& leaf) { axes = axes | AxisSet(leaf.axes); });
  }
  return axes;
}

}  // namespace

std::vector<AxisId> representatives(const AxisTable& axes,
                                    const std::vector<std::pair<AxisId, AxisId>>& links) {
  std::vector<AxisId> oldest;
  for (AxisId axis(0); axis.index() < axes.count(); ++axis.value) oldest.push_back(axis);
  const auto find = [&](AxisId axis) {
    while (oldest[axis.index()] != axis) axis = oldest[axis.index()];
    return axis;
  };
  for (const auto& [a, b] : links) {
    const auto [older, younger] = std::minmax({find(a), find(b)});
    oldest[younger.index()] = older;
  }
  for (AxisId& axis : oldest) axis = oldest[axis.index()];
  return oldest;
}

AxisSet axes_named(const record::Record& record, const Expr& expr) {
  if (expr.kind == Kind::Size) return {};
  AxisSet axes(expr.kind == Kind::Call ? record[expr.function].axes : expr.axes);
  for (const record::Renaming& arrow : expr.renamings) axes = axes | AxisSet(arrow.from) | AxisSet(arrow.to);
  for (const record::Window& window : expr.windows)
    axes = axes | AxisSet{window.source, window.position, window.kernel};
  if (expr.kind == Kind::Total || expr.kind == Kind::Jacobian) {
    for (const record::ExprId operand : expr.operands)
      record[operand].value.each_leaf([&](const record::Value& leaf) { axes = axes | AxisSet(leaf.axes); });
  }
  return axes;
}

const Expr* contracted_product(const record::Record& record, const Expr& expr) {
  if ((expr.kind != Kind::Inner && expr.kind != Kind::Reduce) || expr.fold != Fn::Add) return nullptr;
  const Expr& product = expr.kind == Kind::Inner ? expr : record[expr.operands[0]];
  const auto has_them = [&](record::ExprId factor) {
    return AxisSet(record[factor].value.axes).includes(AxisSet(expr.axes));
  };
  const bool multiplies = (&product == &expr || product.kind == Kind::Map) && product.fn == Fn::Multiply;
  return multiplies && std::ranges::all_of(product.operands, has_them) ? &product : nullptr;
}

void Layout::Precedence::add(AxisId first, AxisId second) {
  if (first == second || followers_[first].contains(second) || followers_[second].contains(first)) return;
  const AxisSet later = followers_[second] | AxisSet{second};
  for (auto& [axis, followers] : followers_) {
    if (axis == first || followers.contains(first)) followers = followers | later;
  }
}

std::size_t Layout::Precedence::followers(AxisId axis) const {
  const auto found = followers_.find(axis);
  return found == followers_.end() ? 0 : found->second.size();
}

Layout::Layout(const record::Record& record, Style style) : record_(record), style_(style) {
  if (!uses_indices(style)) return;
  for (const Statement& statement : record.statements) {
    if (statement.kind == Statement::Kind::Loop) looped_.insert(statement.axis);
    if (statement.kind == Statement::Kind::Collect && style == Style::Matrix)
      collected_.insert(statement.axis);
  }
  find_orders();
  const AxisSet mapped = mapped_axes();
  const AxisSet batch = with_stand_ins(batch_axes(mapped));
  // In a program that trains, what is mapped over and has no weights counts examples.
  rank(batch, axes_of_weights(record).empty() ? AxisSet() : mapped);
  if (style != Style::Matrix) return;
  batch_ = batch;
  find_slices();
}

void Layout::find_orders() {
  std::set<std::pair<bool, AxisOrder>> seen;
  const auto note = [&](const record::Value& type, bool is_given, const AxisOrder& collected = {}) {
    type.each_leaf([&](const record::Value& leaf) {
      AxisOrder axes = collected;
      axes.insert(axes.end(), leaf.axes.begin(), leaf.axes.end());
      if (axes.size() > 1 && seen.emplace(is_given, axes).second)
        (is_given ? given_ : others_).push_back(axes);
    });
  };
  for (const Statement& statement : record_.statements) {
    if (!record_.sources.contains(statement.span.file)) continue;
    each_expr(record_, statement.value, [&](const Expr& expr) {
      const bool is_drawn =
          (expr.kind == Kind::Normal || expr.kind == Kind::Uniform) && expr.operands.empty();
      note(expr.value, is_drawn || expr.kind == Kind::Jacobian);
    });
    if (!statement.target.valid()) continue;
    note(record_[statement.target].value,
         lays_out_data(record_, statement) && !assigns_an_adjoint(record_, statement),
         statement.kind == Statement::Kind::Collect ? statement.axes : AxisOrder());
  }
}

// Those that no weight has and no operation names, but to sum a loss or an adjoint.
AxisSet Layout::mapped_axes() const {
  AxisSet others = axes_of_weights(record_) | looped_;
  for (const Statement& statement : record_.statements) {
    if (!record_.sources.contains(statement.span.file) || assigns_an_adjoint(record_, statement)) continue;
    each_expr(record_, statement.value, [&](const Expr& expr) {
      const bool is_scalar = !expr.value.is_tuple() && expr.value.axes.empty();
      if (!is_scalar && expr.kind != Kind::Coordinate) others = others | axes_named(record_, expr);
    });
  }
  AxisSet mapped;
  for (const record::LedgerEntry& entry : record_.ledger) {
    if (!others.contains(entry.axis)) mapped.insert(entry.axis);
  }
  return mapped;
}

// An axis that is called a batch, or one that is only mapped over and makes the data a stack of matrices to
// multiply. The filters of a convolution's kernel are not that.
AxisSet Layout::batch_axes(const AxisSet& mapped) const {
  AxisSet multiplied;
  AxisSet kernels;
  for (const Expr& expr : record_.exprs) {
    if (contracted_product(record_, expr) != nullptr) multiplied = multiplied | AxisSet(expr.value.axes);
    for (const record::Window& window : expr.windows) kernels.insert(window.kernel);
  }
  AxisSet batch;
  for (const AxisOrder& axes : given_) {
    if ((AxisSet(axes) & kernels).empty())
      batch = batch | (AxisSet(AxisOrder(axes.begin(), axes.end() - 2)) & mapped & multiplied);
  }
  for (const record::LedgerEntry& entry : record_.ledger) {
    const std::string name = unicode::fold_case(record_.axes[entry.axis].name);
    if (name.ends_with("batch") && !looped_.contains(entry.axis)) batch.insert(entry.axis);
  }
  return batch;
}

// Adds the axes that a function is given in a batch's place, as a test set's is.
AxisSet Layout::with_stand_ins(AxisSet batch) const {
  std::map<std::pair<Span, std::size_t>, std::vector<AxisOrder>> by_parameter;
  for (const record::Function& function : record_.functions) {
    std::size_t place = 0;
    for (const record::ExprId parameter :
         function.prelude ? std::vector<record::ExprId>() : function.parameters) {
      record_[parameter].value.each_leaf([&](const record::Value& leaf) {
        if (!leaf.axes.empty()) by_parameter[{function.span, place}].push_back(leaf.axes);
        ++place;
      });
    }
  }
  for (const auto& [parameter, orders] : by_parameter) {
    const auto batched =
        std::ranges::find_if(orders, [&](const AxisOrder& axes) { return batch.contains(axes[0]); });
    if (batched == orders.end()) continue;
    for (const AxisOrder& axes : orders) {
      if (std::equal(axes.begin() + 1, axes.end(), batched->begin() + 1, batched->end()) &&
          !looped_.contains(axes[0]))
        batch.insert(axes[0]);
    }
  }
  return batch;
}

// The data have the first say. Then a loop's axis or a batch goes before the rest, and after that the first
// use decides.
void Layout::rank(const AxisSet& batch, const AxisSet& examples) {
  std::vector<std::pair<AxisId, AxisId>> links;
  std::map<std::string, AxisId> by_name;  // each call makes its own axes anew
  for (const record::LedgerEntry& entry : record_.ledger) {
    links.emplace_back(entry.axis,
                       by_name.try_emplace(record_.axes[entry.axis].name, entry.axis).first->second);
    for (const AxisId other : entry.congruent) links.emplace_back(entry.axis, other);
  }
  for (const Expr& expr : record_.exprs) {
    for (const record::Window& window : expr.windows) links.emplace_back(window.source, window.position);
  }
  kin_ = representatives(record_.axes, links);

  const auto add = [&](AxisId first, AxisId second) {
    of_kin_.add(kin_[first.index()], kin_[second.index()]);
    if (kin_[first.index()] == kin_[second.index()]) of_axes_.add(first, second);
  };
  const auto follow = [&](const std::vector<AxisOrder>& orders) {
    for (const AxisOrder& axes : orders) {
      for (auto first = axes.begin(); first != axes.end(); ++first)
        std::for_each(first + 1, axes.end(), [&](AxisId second) { add(*first, second); });
    }
  };
  follow(given_);
  for (const AxisSet& leading : {looped_, batch, examples}) {
    for (const AxisOrder& axes : others_) {
      for (const AxisId first : AxisSet(axes) & leading) {
        for (const AxisId second : AxisSet(axes) - leading) add(first, second);
      }
    }
  }
  follow(others_);
}

// Where a contraction has more axes than a matrix product, those that it matches number the products. Failing
// that, all but the last that it sums do, as in ∑ₕ Oₕ Wₕ.
void Layout::find_slices() {
  for (const std::vector<AxisOrder>* orders : {&given_, &others_}) {
    for (const AxisOrder& axes : *orders) {
      if (axes.size() > 2 && looped_.contains(axes[0])) layers_.insert(axes[0]);
    }
  }
  AxisSet windowed;
  for (const Expr& expr : record_.exprs) {
    if (contracted_product(record_, expr) != nullptr) layers_ = layers_ - AxisSet(expr.value.axes);
    if (expr.kind == Kind::Window) windowed = windowed | axes_named(record_, expr);
  }
  for (const bool by_matching : {true, false}) {
    for (const Expr& expr : record_.exprs) {
      const Expr* product = contracted_product(record_, expr);
      if (product == nullptr) continue;
      const AxisOrder& left = record_[product->operands[0]].value.axes;
      const AxisSet a = AxisSet(left) - batch_ - slices_;
      const AxisSet b = AxisSet(record_[product->operands[1]].value.axes) - batch_ - slices_;
      if (a == b || std::max(a.size(), b.size()) <= 2 || !((a | b) & windowed).empty()) continue;
      AxisOrder summed = ordered(left);
      std::erase_if(summed, [&](AxisId axis) { return !(a & AxisSet(expr.axes)).contains(axis); });
      if (!summed.empty()) summed.pop_back();
      slices_ = slices_ | (by_matching ? (a & b) - AxisSet(expr.axes) : AxisSet(summed));
    }
  }
}

AxisOrder Layout::ordered(AxisOrder stored) const {
  if (!uses_indices(style_) || stored.size() < 2) return stored;
  if (std::ranges::none_of(given_, [&](const AxisOrder& data) { return is_subsequence(stored, data); })) {
    std::ranges::stable_sort(stored, std::greater(), [&](AxisId axis) {
      return std::pair(of_kin_.followers(kin_[axis.index()]), of_axes_.followers(axis));
    });
  }
  std::ranges::stable_sort(stored, std::greater(), [&](AxisId axis) {
    return std::tuple(layers_.contains(axis) || collected_.contains(axis), batch_.contains(axis),
                      slices_.contains(axis));
  });
  return stored;
}

}  // namespace rosetta::math
