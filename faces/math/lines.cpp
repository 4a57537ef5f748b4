#include "faces/math/lines.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "faces/math/print/print.h"
#include "faces/math/recurrence.h"
#include "faces/walk.h"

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
      : record_(record),
        context_(record),
        loops_(record, context_.names),
        style_(style),
        headlines_only_(headlines_only) {
    for (std::size_t at = 0; at < record.functions.size(); ++at) {
      const record::Function& function = record.functions[at];
      if (!function.prelude) signatures_[function.symbol].emplace_back(at);
    }
  }

  std::vector<Line> write(const std::vector<StatementId>& statements) {
    // A line that is shown alone cannot lean on the times that other lines give.
    timing_ = !headlines_only_ && statements == record_.program;
    find_recurrences(statements);
    defined_ = assigned_in(record_,
                           {record_.program.begin(), std::ranges::find(record_.program, statements.front())});
    Equations equations(context_, style_);
    for (const StatementId id : statements) statement(id, equations);
    return std::move(lines_);
  }

 private:
  void find_recurrences(const std::vector<StatementId>& block) {
    if (!timing_) return;
    for (auto& [loop, recurrence] : loops_.recurrences(block)) {
      for (const SymbolId name : recurrence.carried) context_.next_times[name] = Index{.offset = -1};
      recurrences_[loop] = std::move(recurrence);
    }
  }

  // Keeping hₜ for a later loop needs no line: that loop can speak of hₜ itself.
  bool keeps_history(const Statement& statement) {
    if (statement.kind != Statement::Kind::Collect || record_[statement.value].kind != Kind::Name)
      return false;
    const SymbolId kept = record_[statement.value].symbol;
    const SymbolId history = record_[statement.target].symbol;
    const auto time = context_.times.find(kept);
    if (time == context_.times.end() || time->second.letters != context_.loops.at(statement.axis).letters ||
        !loops_.is_only_replayed(history)) {
      return false;
    }
    context_.histories[history] = {kept, statement.axis, time->second.offset};
    return true;
  }

  void statement(StatementId id, Equations& equations) {
    const Statement& statement = record_[id];
    switch (statement.kind) {
      case Statement::Kind::Assign:
      case Statement::Kind::Declare:
      case Statement::Kind::Input:
      case Statement::Kind::State:
      case Statement::Kind::Collect: return assignment(id, equations);
      case Statement::Kind::Loop: return loop(id, equations);
      case Statement::Kind::Define: return definition(id);
      case Statement::Kind::Show:
        if (!is_shown(id) || record_[statement.value].kind == Kind::Text) return;
        define_anonymous(id);
        return add(id, equations.expression(statement.value));
      case Statement::Kind::If:
      case Statement::Kind::Assert:
      case Statement::Kind::Output:
      case Statement::Kind::Save:
      case Statement::Kind::Setting: return;
    }
  }

  void assignment(StatementId id, Equations& equations) {
    const Statement& statement = record_[id];
    if (statement.value.valid() && record_[statement.value].kind == Kind::Text) return;
    if (keeps_history(statement)) return;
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
    find_recurrences(loop.body);
    ++depth_;
    for (std::size_t at = countdown.valid() ? 1 : 0; at < loop.body.size(); ++at)
      statement(loop.body[at], equations);
    --depth_;
    for (const SymbolId name : recurrence.timed) context_.times[name] = Index::of(context_.last(loop.axis));

    context_.loops = outer;
    context_.release(index);
  }

  // A formula as text that is the same whatever its axes are called.
  void describe(const Formula& formula, std::vector<std::string>& axes, std::string& text) const {
    if (!formula) return;
    const Node& stem = formula->form == Form::Scripts ? *formula->parts[0] : *formula;
    const bool named = stem.form == Form::Letter || stem.form == Form::Word;
    if (named && stem.symbol.valid() && record_[stem.symbol].role == record::Role::Axis) {
      const std::string name = to_latex(formula);
      const auto known = std::ranges::find(axes, name);
      text += "#" + std::to_string(known - axes.begin());
      if (known == axes.end()) axes.push_back(name);
      return;
    }
    text += formula->text + "(";
    for (const Formula& part : formula->parts) describe(part, axes, text);
    text += ")";
  }

  // One definition for each way that the function's signatures read. Their headers then tell them apart.
  void definition(StatementId id) {
    const Statement& statement = record_[id];
    const bool outer = std::exchange(in_headline_, in_headline_ || statement.headline);
    std::set<std::string> written;
    std::vector<FunctionId> distinct;
    const std::size_t start = lines_.size();
    const std::set<FunctionId> anonymous = anonymous_;
    for (const FunctionId function : signatures_[statement.symbol]) {
      if (!encloses(statement.span, record_[function].span)) continue;
      const std::size_t first = lines_.size();
      define(id, function);
      std::string text;
      std::vector<std::string> axes;
      for (std::size_t at = first; at < lines_.size(); ++at) {
        describe(row({lines_[at].equation.left, lines_[at].equation.right}), axes, text);
      }
      written.insert(text).second ? distinct.push_back(function) : lines_.resize(first);
    }
    if (distinct.size() > 1) {
      lines_.resize(start);
      anonymous_ = anonymous;
      for (const FunctionId function : distinct) define(id, function, true);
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

  void define(StatementId id, FunctionId function, bool shaped = false) {
    const std::vector<StatementId>& body = record_[function].body;
    // The letter of a loop that the function is called from means the same inside it.
    const auto outer_loops = context_.loops;
    std::vector<Index> borrowed;
    for (const AxisId axis : loops_.enclosing(body)) {
      if (!context_.loops.contains(axis)) borrowed.push_back(context_.loops[axis] = context_.bind(axis));
    }
    const auto outer_names = std::exchange(defined_, parameters_of(record_, record_[function]));

    const auto outer_times = std::pair(context_.times, context_.next_times);
    find_recurrences(body);
    Equations equations(context_, style_);
    equations.enter(function, shaped);
    const bool block = body.size() > 1;
    if (block) heading(id, row({leaf(Form::Keyword, "function "), equations.header(function)}));
    depth_ += block ? 1 : 0;
    for (std::size_t at = 0; at + 1 < body.size(); ++at) statement(body[at], equations);
    if (is_shown(body.back())) {
      define_anonymous(body.back());
      add(block ? body.back() : id, equations.result(function));
    }
    depth_ -= block ? 1 : 0;

    std::tie(context_.times, context_.next_times) = outer_times;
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
  bool timing_ = false;
};

}  // namespace

std::vector<Line> write_lines(const record::Record& record, const std::vector<StatementId>& statements,
                              Style style, bool headlines_only) {
  if (statements.empty()) return {};
  return Writer(record, style, headlines_only).write(statements);
}

}  // namespace rosetta::math
