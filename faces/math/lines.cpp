#include "faces/math/lines.h"

#include <algorithm>
#include <utility>

#include "faces/math/print/print.h"
#include "faces/math/recurrence.h"

namespace rosetta::math {
namespace {

using record::Expr;
using record::FunctionId;
using record::Kind;
using record::Statement;
using record::StatementId;

class Writer {
 public:
  Writer(const record::Record& record, Style style, bool headlines_only)
      : record_(record), context_(record), loops_(record), style_(style), headlines_only_(headlines_only) {
    for (std::size_t at = 0; at < record.functions.size(); ++at) {
      const record::Function& function = record.functions[at];
      if (!function.prelude) signatures_[function.symbol].emplace_back(at);
    }
  }

  std::vector<Line> write(const std::vector<StatementId>& statements) {
    // A line that is shown alone cannot lean on the times that other lines give.
    if (!headlines_only_ && statements == record_.program) {
      recurrences_ = loops_.recurrences();
      for (const auto& [loop, recurrence] : recurrences_) {
        for (const SymbolId name : recurrence.carried) context_.next_times[name] = Index{.offset = -1};
      }
    } else {
      for (const StatementId id : record_.program) {
        if (id == statements.front()) break;
        if (!record_[id].target.valid()) continue;
        for (const SymbolId name : record::assigned(record_, record_[id].target)) defined_.insert(name);
      }
    }
    Equations equations(context_, style_);
    for (const StatementId id : statements) statement(id, equations);
    return std::move(lines_);
  }

 private:
  void statement(StatementId id, Equations& equations) {
    const Statement& statement = record_[id];
    switch (statement.kind) {
      case Statement::Kind::Assign:
      case Statement::Kind::Declare:
      case Statement::Kind::Input:
      case Statement::Kind::Collect: return assignment(id, equations);
      case Statement::Kind::Loop: return loop(id, equations);
      case Statement::Kind::Define: return definition(id);
      case Statement::Kind::Show:
        if (!is_shown(id) || record_[statement.value].kind == Kind::Text) return;
        define_anonymous(id);
        return add(id, equations.expression(statement.value));
      case Statement::Kind::Output:
      case Statement::Kind::Save:
      case Statement::Kind::Setting: return;
    }
  }

  void assignment(StatementId id, Equations& equations) {
    const Statement& statement = record_[id];
    if (statement.value.valid() && record_[statement.value].kind == Kind::Text) return;
    const std::vector<SymbolId> names = record::assigned(record_, statement.target);
    bool defines = true;
    for (const SymbolId name : names) {
      defines = (defined_.insert(name).second || context_.next_times.contains(name)) && defines;
    }
    each_expr(record_, statement.value, [&](const Expr& expr) {
      // A function's local may start from the outer name that it hides.
      const auto hides = [&](SymbolId name) { return record_[name].name == record_[expr.symbol].name; };
      if (expr.kind == Kind::Name && !context_.times.contains(expr.symbol) &&
          std::ranges::any_of(names, hides)) {
        defines = false;
      }
    });
    if (is_shown(id)) {
      define_anonymous(id);
      for (const Equation& equation : equations.assignment(statement, defines)) add(id, equation);
    }
    for (const SymbolId name : names) {
      if (context_.next_times.contains(name)) context_.times[name] = context_.next_times[name];
    }
  }

  void loop(StatementId id, Equations& equations) {
    const Statement& loop = record_[id];
    const Index index = context_.bind(loop.axis);
    const auto outer = context_.loops;
    context_.loops[loop.axis] = index;
    const SymbolId countdown = loops_.countdown(loop);
    if (countdown.valid()) context_.countdowns[countdown] = loop.axis;

    std::vector<Formula> range{whole(0).formula, leaf(Form::Sign, "…"), context_.last(loop.axis).formula};
    if (range[2]->text == "0") range.resize(1);
    if (range.back()->text == "1") range.erase(range.begin() + 1);
    if (countdown.valid()) std::ranges::reverse(range);
    const Formula steps = compared(index.phrase(), "=", {listed(range)}).formula;
    heading(id, row({leaf(Form::Keyword, "for ", loop.symbol), steps}));

    const Recurrence recurrence = recurrences_.contains(id) ? recurrences_[id] : Recurrence();
    for (const SymbolId name : recurrence.carried) context_.times[name] = index + -1;
    for (const SymbolId name : recurrence.timed) context_.next_times[name] = index;
    ++depth_;
    for (std::size_t at = countdown.valid() ? 1 : 0; at < loop.body.size(); ++at)
      statement(loop.body[at], equations);
    --depth_;
    for (const SymbolId name : recurrence.timed) context_.times[name] = Index::of(context_.last(loop.axis));

    context_.loops = outer;
    context_.release(index);
  }

  // One definition for each way that the function's signatures read.
  void definition(StatementId id) {
    const Statement& statement = record_[id];
    const bool outer = std::exchange(in_headline_, in_headline_ || statement.headline);
    std::set<std::string> written;
    for (const FunctionId function : signatures_[statement.symbol]) {
      const Span span = record_[function].span;
      if (span.file != statement.span.file || span.begin < statement.span.begin ||
          span.end > statement.span.end)
        continue;
      const std::size_t first = lines_.size();
      define(id, function);
      std::string text;
      for (std::size_t at = first; at < lines_.size(); ++at) {
        text += to_latex(row({lines_[at].equation.left, lines_[at].equation.right}));
      }
      if (!written.insert(text).second) lines_.resize(first);
    }
    in_headline_ = outer;
  }

  void define_anonymous(StatementId id) {
    const bool outer = std::exchange(in_headline_, in_headline_ || record_[id].headline);
    each_expr(record_, record_[id].value, [&](const Expr& expr) {
      if (expr.kind != Kind::Call || record_[expr.function].symbol.valid()) return;
      if (anonymous_.insert(expr.function).second) define(id, expr.function);
    });
    in_headline_ = outer;
  }

  void define(StatementId id, FunctionId function) {
    const std::vector<StatementId>& body = record_[function].body;
    // The letter of a loop that the function is called from means the same inside it.
    const auto outer_loops = context_.loops;
    std::vector<Index> borrowed;
    for (const AxisId axis : loops_.enclosing(body)) {
      if (!context_.loops.contains(axis)) borrowed.push_back(context_.loops[axis] = context_.bind(axis));
    }
    const auto outer_names = std::exchange(defined_, {});
    for (const record::ExprId parameter : record_[function].parameters) {
      for (const SymbolId name : record::assigned(record_, parameter)) defined_.insert(name);
    }

    Equations equations(context_, style_);
    equations.enter(function);
    const bool block = body.size() > 1;
    if (block) heading(id, row({leaf(Form::Keyword, "function "), equations.header(function)}));
    depth_ += block ? 1 : 0;
    for (std::size_t at = 0; at + 1 < body.size(); ++at) statement(body[at], equations);
    if (is_shown(body.back())) {
      define_anonymous(body.back());
      add(block ? body.back() : id, equations.result(function));
    }
    depth_ -= block ? 1 : 0;

    defined_ = outer_names;
    for (const Index& index : borrowed) context_.release(index);
    context_.loops = outer_loops;
  }

  [[nodiscard]] bool is_shown(StatementId id) const {
    return !headlines_only_ || in_headline_ || record_[id].headline;
  }

  void heading(StatementId id, const Formula& words) {
    if (!headlines_only_ || in_headline_) add(id, {.right = row({words, leaf(Form::Comma, ":")})});
  }

  void add(StatementId id, Equation equation) {
    const int depth = headlines_only_ && !in_headline_ ? 0 : depth_;
    lines_.push_back({std::move(equation), id, depth, in_headline_ || record_[id].headline});
  }

  const record::Record& record_;
  Context context_;
  const LoopPatterns loops_;
  const Style style_;
  const bool headlines_only_;
  std::map<SymbolId, std::vector<FunctionId>> signatures_;
  std::map<StatementId, Recurrence> recurrences_;
  std::set<SymbolId> defined_;
  std::set<FunctionId> anonymous_;
  std::vector<Line> lines_;
  int depth_ = 0;
  bool in_headline_ = false;
};

}  // namespace

std::vector<Line> write_lines(const record::Record& record, const std::vector<StatementId>& statements,
                              Style style, bool headlines_only) {
  if (statements.empty()) return {};
  return Writer(record, style, headlines_only).write(statements);
}

}  // namespace rosetta::math
