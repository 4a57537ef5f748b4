#include "ir/check/statements/statements.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "ir/check/chosen_sizes.h"
#include "ir/check/expressions/expressions.h"
#include "ir/check/names.h"
#include "ir/check/own_axes.h"

namespace rosetta::check {
namespace {

using Kind = record::Statement::Kind;

Operand evaluate_result(Context& cx, Scope& scope, const syntax::Phrase& phrase) {
  declare_plain_sizes(cx, scope, phrase);
  const Operand result = evaluate(cx, scope, phrase);
  if (result.value.text() != nullptr) {
    throw Error(
        "text-as-value",
        "a function's last expression is its result, which cannot be a text; to print it, put a result "
        "after it",
        result.span);
  }
  require_data(cx, result);
  return result;
}

void check_use(Context& cx, const syntax::Use& use) {
  const Context::Nested nested(cx, use.path.span);
  const std::filesystem::path path = cx.locate(interpolate(cx, cx.top, use.path), use.path.span);
  if (!cx.interface.note_used(path)) return;
  cx.interface.note_file(path);
  const syntax::Module& module = cx.parse(cx.files().read_source(cx.sources, path, use.path.span));
  if (module.statements.empty() && !module.errors.empty()) throw AlreadyReported{};
  check_top_level(cx, module.statements);
}

// One call operator per kind of statement.
class Statements {
 public:
  Statements(Context& cx, Scope& scope, const syntax::Statement& statement)
      : cx_(cx), scope_(scope), statement_(statement) {}

  record::Statement operator()(const syntax::Axes& axes) const {
    for (const syntax::AxisClause& clause : axes.clauses) {
      const AxisId axis = declare(clause);
      // A spelling belongs to one axis alone.
      const bool is_spelled_elsewhere =
          statement_.comment && !statement_.comment->spelling.empty() && &clause != &axes.clauses.back();
      if (statement_.comment && !is_spelled_elsewhere)
        cx_.recorder.document(cx_.recorder.axis(axis, {}), statement_.comment);
    }
    return {Kind::Setting};
  }

  record::Statement operator()(const syntax::Windows& windows) const {
    for (const syntax::Window& window : windows.windows)
      cx_.ledger.add_window(read_window(cx_, scope_, window), window.span);
    return {Kind::Setting};
  }

  record::Statement operator()(const syntax::Declaration& declaration) const {
    const record::Statement made = check_declaration(cx_, scope_, declaration);
    note_documentation(declaration.name.text);
    return made;
  }

  record::Statement operator()(const syntax::Assignment& assignment) const {
    const record::Statement made = check_assignment(cx_, scope_, assignment);
    note_documentation(assignment.target);
    return made;
  }

  record::Statement operator()(const syntax::Update& update) const {
    const record::Statement made = check_update(cx_, scope_, update);
    note_documentation(update.target.name.text);
    return made;
  }

  record::Statement operator()(const syntax::Definition& definition) const {
    return check_definition(cx_, scope_, definition);
  }

  record::Statement operator()(const syntax::Loop& loop) const {
    return check_loop(cx_, scope_, loop, statement_.span);
  }

  record::Statement operator()(const syntax::Conditional& conditional) const {
    return check_conditional(cx_, scope_, conditional, statement_.span);
  }

  record::Statement operator()(const syntax::Assertion& assertion) const {
    return check_assertion(cx_, scope_, assertion, statement_.span);
  }

  record::Statement operator()(const syntax::Expression& expression) const {
    return {.kind = Kind::Show, .value = check_printing(cx_, scope_, expression.value)};
  }

  record::Statement operator()(const syntax::Use& use) const {
    check_use(cx_, use);
    return {Kind::Setting};
  }

  record::Statement operator()(const syntax::Outputs& outputs) const {
    cx_.interface.outputs.emplace_back(&outputs, cx_.recorder.next_statement());
    return {Kind::Output};
  }

  record::Statement operator()(const syntax::SetPrecision& setting) const {
    const Precision precision = setting.f32 ? Precision::F32 : Precision::F64;
    if (cx_.interface.precision && *cx_.interface.precision != precision) {
      Fault("precision-conflict", statement_.span,
            fmt::format("`precision` holds for the whole program, which is {} already",
                        setting.f32 ? "f64" : "f32"))
          .note("It was set here.", cx_.interface.precision_span)
          .raise();
    }
    cx_.interface.precision = precision;
    cx_.interface.precision_span = statement_.span;
    cx_.program.precision = cx_.options.precision.value_or(precision);
    return {Kind::Setting};
  }

  record::Statement operator()(const syntax::Seed& seed) const {
    const Operand value = evaluate_data(cx_, scope_, seed.value);
    const Tensor* given = value.value.tensor();
    if (given == nullptr || !given->type.is_scalar() || cx_.known_values.obstacle(given->node).empty()) {
      cx_.stream = {known_whole(cx_, value, "a seed", "not-whole", std::numeric_limits<std::int64_t>::min())};
    } else if (cx_.is_whole(given->node)) {
      cx_.stream = {.run_time_seed = value.value};
    } else {
      throw Error(
          "not-whole",
          fmt::format("a seed must be whole, but `{}` is real; an input is whole if it is declared `int`",
                      cx_.say.quote(value.span)),
          value.span);
    }
    return {Kind::Setting};
  }

  record::Statement operator()(const syntax::Save& save) const {
    return check_save(cx_, scope_, save, statement_.span);
  }

  record::Statement operator()(const syntax::Broken&) const { throw AlreadyReported{}; }

 private:
  AxisId declare(const syntax::AxisClause& clause) const {
    using enum syntax::AxisClause::Kind;
    if (clause.kind == Size) return declare_size(cx_, scope_, clause.axis, *clause.size);
    if (clause.kind == Bound) return declare_bound(cx_, scope_, clause);
    std::vector<std::string> labels;
    AxisOrder others;
    for (const syntax::Name& name : clause.names) {
      if (clause.kind == Labels) {
        labels.push_back(name.text);
      } else {
        claim_if_unsized(cx_, scope_, name.text);
        others.push_back(axis_named(cx_, scope_, name));
      }
    }
    const bool gives_size =
        clause.kind == Labels || (clause.kind == Alias && cx_.ledger.find_size(others[0]));
    (gives_size ? claim_axis : claim_if_unsized)(cx_, scope_, clause.axis.text);
    const AxisId axis = axis_named(cx_, scope_, clause.axis);
    if (clause.kind == Labels) cx_.ledger.set_labels(axis, labels, clause.span);
    if (clause.kind == Alias) cx_.ledger.add_alias(axis, others.front(), clause.span);
    if (clause.kind == Product) cx_.ledger.add_product(axis, others, clause.span);
    if (clause.kind == Sum) cx_.ledger.add_sum(axis, others, clause.span);
    return axis;
  }

  // The comment on a top-level name's first assignment documents it at the program's edge.
  void note_documentation(const std::string& name) const {
    if (!scope_.is_function())
      cx_.interface.docs.try_emplace(name, statement_.comment ? statement_.comment->text : "");
  }
  void note_documentation(const syntax::Pattern& pattern) const {
    if (!pattern.is_tuple()) note_documentation(pattern.place.name.text);
    for (const syntax::Pattern& part : pattern.parts) note_documentation(part);
  }

  Context& cx_;
  Scope& scope_;
  const syntax::Statement& statement_;
};

template <typename Work>
void guarded(Context& cx, Scope& scope, const syntax::Statement& statement, const Work& work) {
  cx.at(statement.span);
  try {
    if (cx.recovery.gave_up) throw AlreadyReported{};
    if (statement.span.file != cx.reporter.prelude) cx.review.read(scope, statement);
    return cx.recorder.add(work(), statement);
  } catch (Error& error) {
    if (!error.diagnostic.span.valid()) error.diagnostic.span = statement.span;
    cx.recovery.gave_up = error.diagnostic.name == "too-many-nodes";
    cx.report(std::move(error.diagnostic));
  } catch (const AlreadyReported&) {
    cx.recorder.stop();
    cx.reporter.note_echo();
  }
  recover(cx, scope, statement);
}

void report_unread(Context& cx, const Scope& scope) {
  std::vector<std::pair<Span, std::string>> unread;
  for (const auto& [name, binding] : scope.bindings) {
    if (binding.must_be_read) unread.emplace_back(binding.span, name);
  }
  std::ranges::sort(unread);
  for (const auto& [span, name] : unread) cx.report(unread_assignment(name, scope.bindings.at(name)));
}

}  // namespace

void check_statement(Context& cx, Scope& scope, const syntax::Statement& statement) {
  if (!scope.is_function()) cx.recovery.failed_functions.clear();
  guarded(cx, scope, statement, [&] { return std::visit(Statements(cx, scope, statement), statement.form); });
}

void check_block(Context& cx, Scope& scope, const syntax::Block& block) {
  ++cx.open_blocks;
  for (const syntax::Statement& statement : block.statements) check_statement(cx, scope, statement);
  --cx.open_blocks;
}

void require_top_level(const Context& cx, const Scope& scope, const std::string& what, Span span) {
  if (!scope.is_function() && cx.open_blocks == 0) return;
  throw Error("top-level-only", what + " stands only at the top level", span);
}

void check_top_level(Context& cx, std::span<const syntax::Statement> statements) {
  for (const syntax::Statement& statement : statements) {
    if (cx.recovery.gave_up) return;
    check_statement(cx, cx.top, statement);
    for (auto& [node, error] : std::exchange(cx.if_whole, {})) {
      if (cx.is_whole(node)) cx.report(std::move(error));
    }
    for (auto& [node, error] : std::exchange(cx.if_real, {})) {
      if (!cx.is_whole(node)) cx.report(std::move(error));
    }
  }
}

Value check_body(Context& cx, Scope& scope, const syntax::Block& body) {
  const syntax::Statement* last = nullptr;
  for (const syntax::Statement& statement : body.statements) {
    if (std::holds_alternative<syntax::Expression>(statement.form)) last = &statement;
  }
  const std::size_t failures = cx.reporter.failures();
  Value result;
  for (const syntax::Statement& statement : body.statements) {
    if (&statement != last) {
      check_statement(cx, scope, statement);
      continue;
    }
    guarded(cx, scope, statement, [&] {
      const Operand value = evaluate_result(cx, scope, std::get<syntax::Expression>(statement.form).value);
      result = value.value;
      return record::Statement{.kind = Kind::Show, .value = value.expr};
    });
  }
  if (cx.reporter.failures() == failures) report_unread(cx, scope);
  if (cx.reporter.failures() == failures && last == nullptr) {
    cx.report({"no-result", "a function's result is its last expression, but this one has none", body.span});
  }
  return result;
}

}  // namespace rosetta::check
