#include "faces/math/lines.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "faces/math/print/print.h"
#include "faces/math/recurrence.h"
#include "faces/math/signatures.h"
#include "faces/walk.h"

namespace rosetta::math {
namespace {

using record::Expr;
using record::FunctionId;
using record::Kind;
using record::Statement;
using record::StatementId;

// 0, …, last; a short list is written out.
std::vector<Formula> steps_from(std::int64_t first, const Formula& last) {
  if (last->text == std::to_string(first)) return {last};
  if (last->text == std::to_string(first + 1)) return {whole(first).formula, last};
  return {whole(first).formula, leaf(Form::Sign, "…"), last};
}

class Writer {
 public:
  Writer(const record::Record& record, Style style, bool headlines_only)
      : record_(record),
        context_(record, style),
        loops_(record, context_.names),
        style_(style),
        headlines_only_(headlines_only) {
    for (std::size_t at = 0; at < record.functions.size(); ++at) {
      const record::Function& function = record.functions[at];
      if (!function.prelude) signatures_[function.symbol].emplace_back(at);
    }
  }

  std::vector<Line> write(const std::vector<StatementId>& statements, bool with_legend) {
    // A line that is shown alone cannot lean on the times that other lines give.
    timing_ = !headlines_only_ && statements == record_.program;
    find_recurrences(statements);
    defined_ = assigned_in(record_,
                           {record_.program.begin(), std::ranges::find(record_.program, statements.front())});
    Equations equations(context_, style_);
    for (const StatementId id : statements) statement(id, equations);
    if (with_legend && !lines_.empty()) legend();
    return std::move(lines_);
  }

 private:
  void legend() {
    const auto say = [&](Formula words) {
      lines_.push_back({.equation = {.right = std::move(words)}, .is_legend = true});
    };
    for (const AxisId axis : context_.left_out) {
      const Formula range = listed(steps_from(0, context_.last(axis).formula));
      say(row({leaf(Form::Prose, "for each "),
               compared(context_.position(axis).phrase(), "=", {range}).formula,
               leaf(Form::Prose, " (" + record_.axes[axis].name + "), where that index is left out")}));
    }
    AxisSet sized;
    for (const Line& line : lines_) {
      find_sizes(line.equation.left, sized);
      find_sizes(line.equation.right, sized);
    }
    std::vector<Formula> sizes;
    for (const AxisId axis : sized)
      sizes.push_back(compared(context_.size(axis), "=", whole(record_.axes.size(axis))).formula);
    const Formula comma = row({leaf(Form::Comma, ","), leaf(Form::Gap, "")});
    if (!sizes.empty()) say(row({leaf(Form::Prose, "with "), separated(sizes, comma)}));
  }

  void find_sizes(const Formula& formula, AxisSet& sized) const {
    if (!formula) return;
    if (const AxisId axis = context_.names.axis_sized_by(formula); axis.valid()) sized.insert(axis);
    for (const Formula& part : formula->parts) find_sizes(part, sized);
  }

  void find_recurrences(const std::vector<StatementId>& block) {
    if (!timing_) return;
    for (auto& [loop, recurrence] : loops_.recurrences(block)) {
      for (const SymbolId name : recurrence.carried) context_.next_times[name] = Index{.offset = -1};
      recurrences_[loop] = std::move(recurrence);
    }
  }

  // Keeping hₜ for a later loop needs no line: that loop can speak of hₜ itself.
  bool keeps_history(const Statement& statement) {
    if (statement.axes.size() != 1 || record_[statement.value].kind != Kind::Name) return false;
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
        introduce(id, equations);
        return add(id, equations.expression(statement.value));
      case Statement::Kind::If: return conditional(id, equations);
      case Statement::Kind::Assert: return assertion(id, equations);
      case Statement::Kind::Setting: return bounds(id);
      case Statement::Kind::Output:
      case Statement::Kind::Save: return;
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
      introduce(id, equations);
      for (Equation equation : equations.assignment(statement, defines)) {
        if (statement.kind == Statement::Kind::State) {
          equation.left = row({leaf(Form::Keyword, "state "), equation.left});
          if (equation.relation->text != "∈")
            equation.right = row({equation.right, leaf(Form::Prose, " at first")});
        }
        add(id, equation);
      }
    }
    for (const SymbolId name : names) {
      if (context_.next_times.contains(name)) context_.times[name] = context_.next_times[name];
    }
  }

  // T ∈ {1, …, 512}, where the ledger brings in a size that the caller chooses.
  void bounds(StatementId id) {
    for (const record::Token& token : tokens_in(record_, record_[id].span)) {
      const AxisId axis = record_[token.symbol].axis;
      const SizeId size = axis.valid() ? record_.axes[axis].formula : SizeId();
      if (!size.valid() || record_.axes.sizes[size].kind != SizeRule::Kind::Given || !is_shown(id) ||
          !bounded_.insert(size).second) {
        continue;
      }
      add(id, {context_.size(axis).formula, leaf(Form::Relation, "∈"),
               fenced(listed(steps_from(1, whole(record_.axes.size(axis)).formula)), "{}")});
    }
  }

  void assertion(StatementId id, Equations& equations) {
    const Statement& statement = record_[id];
    if (!is_shown(id)) return;
    define_anonymous(id);
    const Formula holds = equations.condition(statement.value);
    const Formula reason =
        statement.text.empty()
            ? nullptr
            : row({leaf(Form::Gap, ""), leaf(Form::Prose, "(else: " + statement.text + ")")});
    add(id, {.right = row({leaf(Form::Keyword, "assert ", statement.symbol), holds, reason})});
  }

  // An `if`, with each `else if` that follows. If all their blocks give one name a value, that is one
  // equation by cases.
  void conditional(StatementId id, Equations& equations) {
    const bool is_large = has_headline(record_, record_[id]);
    if (headlines_only_ && !in_headline_ && !is_large) return block(blocks_of(id), equations);
    std::vector<StatementId> chain = {id};
    for (const std::vector<StatementId>* rest = &record_[id].otherwise;
         rest->size() == 1 && record_[rest->front()].kind == Statement::Kind::If;
         rest = &record_[chain.back()].otherwise) {
      chain.push_back(rest->front());
    }
    for (const StatementId link : chain) define_anonymous(link);

    const std::size_t start = lines_.size();
    const std::set<SymbolId> before = defined_;
    std::set<SymbolId> after;
    std::vector<Formula> conditions;
    std::vector<Equation> choices;
    const auto add_block = [&](StatementId link, const Formula& words, const std::vector<StatementId>& body) {
      add(link, {.right = row({words, leaf(Form::Comma, ":")})}, is_large);
      const std::size_t first = lines_.size();
      ++depth_, ++conditions_;
      block(body, equations);
      --depth_, --conditions_;
      if (lines_.size() == first + 1) choices.push_back(lines_.back().equation);
      after.merge(std::exchange(defined_, before));
    };
    for (const StatementId link : chain) {
      conditions.push_back(equations.condition(record_[link].value));
      add_block(
          link,
          row({leaf(Form::Keyword, link == id ? "if " : "else if ", record_[id].symbol), conditions.back()}),
          record_[link].body);
    }
    if (const std::vector<StatementId>& last = record_[chain.back()].otherwise; !last.empty())
      add_block(chain.back(), leaf(Form::Keyword, "else", record_[id].symbol), last);
    defined_ = std::move(after);

    if (choices.size() <= chain.size()) return;
    if (const std::optional<Equation> one = by_cases(choices, conditions, record_[id].symbol)) {
      lines_.resize(start);
      add(id, *one, is_large);
    }
  }

  void block(const std::vector<StatementId>& body, Equations& equations) {
    find_recurrences(body);
    for (const StatementId id : body) statement(id, equations);
  }

  [[nodiscard]] std::vector<StatementId> blocks_of(StatementId id) const {
    std::vector<StatementId> both = record_[id].body;
    both.insert(both.end(), record_[id].otherwise.begin(), record_[id].otherwise.end());
    return both;
  }

  // The condition, and the size that the loop leaves its axis with.
  void until(StatementId id, const Index& index, Equations& equations, bool is_timed) {
    const Statement& loop = record_[id];
    if (headlines_only_ && !in_headline_) return;
    define_anonymous(id);
    const Formula stops = equations.condition(loop.value);
    add(id, {.right = row({leaf(Form::Keyword, "until ", loop.symbol), stops})});
    if (is_timed || is_size_used(loop)) {
      add(id, {context_.size(loop.axis).formula, leaf(Form::Relation, "="), (index + 1).formula()});
    }
  }

  [[nodiscard]] bool is_size_used(const Statement& loop) const {
    const SizeId count = record_.axes[loop.axis].formula;
    const auto follows = [&](AxisId axis) {
      return is_counted(record_.axes, axis) &&
             std::ranges::count(record_.axes.sizes.counts(record_.axes[axis].formula), count) > 0;
    };
    return std::ranges::any_of(record_.exprs,
                               [&](const Expr& expr) {
                                 return expr.kind != Kind::Position &&
                                        (std::ranges::any_of(expr.axes, follows) ||
                                         std::ranges::any_of(expr.value.axes, follows));
                               }) ||
           std::ranges::any_of(record_.statements, [&](const Statement& other) {
             return other.kind == Statement::Kind::Loop && &other != &loop && follows(other.axis);
           });
  }

  void loop(StatementId id, Equations& equations) {
    const Statement& loop = record_[id];
    const Index index = context_.bind(loop.axis);
    const auto outer = context_.loops;
    context_.loops[loop.axis] = index;
    const SymbolId countdown = loops_.countdown(loop);
    if (countdown.valid()) context_.countdowns[countdown] = loop.axis;

    const std::optional<Index> bound = loop.value.valid() ? context_.bound(loop.axis) : std::nullopt;
    std::vector<Formula> range =
        steps_from(0, bound ? (*bound + -1).formula() : context_.last(loop.axis).formula);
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
    if (loop.value.valid()) until(id, index, equations, !recurrence.timed.empty());
    for (const SymbolId name : recurrence.timed) context_.times[name] = Index::of(context_.last(loop.axis));

    context_.loops = outer;
    context_.release(index);
  }

  // A formula as text that is the same whatever its axes are called.
  void describe(const Formula& formula, std::vector<std::string>& axes, std::string& text) const {
    if (!formula) return;
    if (const AxisId sized = context_.names.axis_sized_by(formula); sized.valid()) {
      text += std::to_string(record_.axes.size(sized));
      return;
    }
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
    define_each(id, signatures_[statement.symbol], statement.span);
    in_headline_ = outer;
  }

  void define_each(StatementId id, std::vector<FunctionId> functions, Span within) {
    std::erase_if(functions, [&](FunctionId function) { return !encloses(within, record_[function].span); });
    std::map<FunctionId, std::string> texts;
    std::set<std::string> written;
    const std::size_t start = lines_.size();
    const std::set<FunctionId> anonymous = anonymous_;
    for (const FunctionId function : functions) {
      const std::size_t first = lines_.size();
      define(id, function);
      std::vector<std::string> axes;
      for (std::size_t at = first; at < lines_.size(); ++at) {
        describe(row({lines_[at].equation.left, lines_[at].equation.right}), axes, texts[function]);
      }
      if (!written.insert(texts[function]).second) lines_.resize(first);
    }
    if (written.size() <= 1) return;

    lines_.resize(start);
    anonymous_ = anonymous;
    written.clear();
    const std::set<FunctionId> covering = choose_definitions(functions);
    std::erase_if(functions, [&](FunctionId function) {
      return context_.defined_by.contains(function) ||
             (!written.insert(texts[function]).second && !covering.contains(function));
    });
    for (const FunctionId function : functions) define(id, function, functions.size() > 1);
  }

  // Leaves each signature to the most general one that covers it, and gives those that stand for others.
  std::set<FunctionId> choose_definitions(const std::vector<FunctionId>& functions) {
    std::vector<FunctionId> general;
    const auto covering = [&](FunctionId special) {
      return std::ranges::find_if(general, [&](FunctionId one) { return covers(record_, one, special); });
    };
    for (const FunctionId function : functions) {
      if (covering(function) != general.end()) continue;
      std::erase_if(general, [&](FunctionId one) { return covers(record_, function, one); });
      general.push_back(function);
    }
    std::set<FunctionId> chosen;
    for (const FunctionId function : functions) {
      if (std::ranges::count(general, function) > 0) continue;
      if (const auto found = covering(function); found != general.end())
        chosen.insert(context_.defined_by[function] = *found);
    }
    return chosen;
  }

  // The functions and the arguments that a statement's own line needs names for.
  void introduce(StatementId id, Equations& equations) {
    define_anonymous(id);
    for (const Equation& equation : equations.arguments(record_[id].value)) add(id, equation);
  }

  void define_anonymous(StatementId id) {
    const bool outer = std::exchange(in_headline_, in_headline_ || record_[id].headline);
    each_expr(record_, record_[id].value, [&](const Expr& expr) {
      if (expr.kind == Kind::Function && !expr.symbol.valid()) {
        std::vector<FunctionId> calls = signatures_[SymbolId()];
        std::erase_if(calls, [&](FunctionId one) {
          return record_[one].span != expr.span || !anonymous_.insert(one).second;
        });
        define_each(id, calls, expr.span);
      }
      // One that was passed is defined where it was written.
      if (expr.kind != Kind::Call || record_[expr.function].symbol.valid() ||
          context_.names.is_passed(expr.symbol))
        return;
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
    const bool block = body.size() > 1 || !equations.arguments(record_[body.back()].value).empty();
    if (block) heading(id, row({leaf(Form::Keyword, "function "), equations.header(function)}));
    depth_ += block ? 1 : 0;
    for (std::size_t at = 0; at + 1 < body.size(); ++at) statement(body[at], equations);
    if (is_shown(body.back())) {
      introduce(body.back(), equations);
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

  // A line that is shown without its loop still stands under its conditions.
  void add(StatementId id, Equation equation, bool is_headline = false) {
    const int depth = headlines_only_ && !in_headline_ ? conditions_ : depth_;
    lines_.push_back(
        {std::move(equation), id, depth, is_headline || in_headline_ || record_[id].headline, conditions_});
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
  std::set<SizeId> bounded_;
  int depth_ = 0;
  int conditions_ = 0;  // how many of those levels are blocks of an `if`
  bool in_headline_ = false;
  bool timing_ = false;
};

}  // namespace

std::vector<Line> write_lines(const record::Record& record, const std::vector<StatementId>& statements,
                              Style style, bool headlines_only, bool with_legend) {
  if (statements.empty()) return {};
  return Writer(record, style, headlines_only).write(statements, with_legend);
}

}  // namespace rosetta::math
