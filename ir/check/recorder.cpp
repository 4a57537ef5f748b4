#include "ir/check/recorder.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/unicode.h"

namespace rosetta::check {
namespace {

using record::Role;
using Form = syntax::Glyph::Form;

record::Value recorded(const Value& value) {
  if (const Tensor* tensor = value.tensor()) {
    const ArrayType type = tensor->type.is_scalar() ? ArrayType{} : tensor->type;
    return {.axes = type.real,
            .virtual_axes = type.repeats.items(),
            .repeats_over_any = type.repeats_over_any,
            .node = tensor->node};
  }
  if (value.tuple() == nullptr) return {};
  record::Value tuple{.fields = value.tuple()->fields};
  for (const Value& part : value.tuple()->parts) tuple.parts.push_back(recorded(part));
  return tuple;
}

// Only at the end, since closing a loop can turn whole values real.
void settle_wholeness(const Graph& graph, record::Value& value) {
  value.whole = value.node.valid() && graph[value.node].type.element == Element::Whole;
  for (record::Value& part : value.parts) settle_wholeness(graph, part);
}

void forget_nodes(record::Value& value) {
  value.node = {};
  for (record::Value& part : value.parts) forget_nodes(part);
}

void sign(const AxisOrder& axes, std::vector<std::int32_t>& signature) {
  signature.push_back(static_cast<std::int32_t>(axes.size()));
  for (const AxisId axis : axes) signature.push_back(axis.value);
}

void sign(const record::Value& value, std::vector<std::int32_t>& signature) {
  sign(value.axes, signature);
  signature.push_back(static_cast<std::int32_t>(value.parts.size()));
  for (const record::Value& part : value.parts) sign(part, signature);
}

// Every call of a function shares the symbols of its locals.
const void* identity(const Scope& scope) {
  return scope.is_function() ? static_cast<const void*>(scope.body) : &scope;
}

const PrimitiveUse& use_of(Primitive primitive, bool has_left) {
  const PrimitiveRow& row = row_of(primitive);
  return (has_left && row.two.exists()) || !row.one.exists() ? row.two : row.one;
}

struct Keyword {
  std::string_view word;
  std::string_view doc;
};

// Null for a statement that has its symbol already, or none.
const Keyword* keyword_of(record::Statement::Kind kind) {
  using enum record::Statement::Kind;
  static constexpr Keyword kIf{"if",
                               "Runs its block if a scalar is true, and otherwise the block after `else`."};
  static constexpr Keyword kAssert{"assert", "Stops the program unless every element is true."};
  return kind == If ? &kIf : kind == Assert ? &kAssert : nullptr;
}

}  // namespace

void Recorder::start(FileId main) {
  record_ = std::make_shared<record::Record>();
  record_->file = main;
  open_block();
}

record::SymbolId Recorder::symbol(const void* owner, record::Symbol made, Span span) {
  const auto [entry, is_new] =
      symbols_.try_emplace({owner, made.role, made.name, made.doc}, SymbolId(record_->symbols.size()));
  if (is_new) record_->symbols.push_back(std::move(made));
  if (span.valid()) record_->tokens.push_back({span, entry->second});
  return entry->second;
}

record::SymbolId Recorder::axis(AxisId axis, Span span) {
  if (!record_) return {};
  return symbol(ledger_[axis].own ? &ledger_ : nullptr,
                {.role = Role::Axis, .name = ledger_.name(axis), .axis = axis}, span);
}

record::SymbolId Recorder::name(const Scope& owner, const std::string& name, const Value& value, Span span) {
  if (!record_) return {};
  if (value.function() != nullptr)
    return symbol(identity(owner), {.role = Role::Function, .name = name}, span);
  const SymbolId found = symbol(identity(owner), {.role = Role::Result, .name = name}, span);
  if (typed_.insert(found).second) record_->symbols[found.index()].value = recorded(value);
  return found;
}

void Recorder::collected(const Scope& owner, const std::string& name, const Value& value) {
  if (record_) record_->symbols[this->name(owner, name, value, {}).index()].value = recorded(value);
}

record::SymbolId Recorder::primitive(Primitive primitive, bool has_left, Span span) {
  if (!record_) return {};
  return symbol(nullptr,
                {.role = Role::Operator,
                 .name = std::string(row_of(primitive).glyph),
                 .doc = std::string(use_of(primitive, has_left).doc)},
                span);
}

record::SymbolId Recorder::builtin(const Builtin& builtin, bool has_left, Span span) {
  if (!record_) return {};
  const std::string_view f = row_of(builtin.f).glyph;
  const std::string_view g = row_of(builtin.g).glyph;
  const auto derived = [&](std::string name, Primitive by) {
    return symbol(nullptr, {Role::Operator, std::move(name), std::string(use_of(by, has_left).doc)}, span);
  };
  switch (builtin.form) {
    case Form::Plain: break;
    case Form::Reduce: return derived(fmt::format("{}/", f), Primitive::Reduce);
    case Form::Scan: return derived(fmt::format("{}\\", f), Primitive::Scan);
    case Form::Inner: return derived(fmt::format("{}.{}", f, g), Primitive::Inner);
    case Form::Outer: return derived(fmt::format("∘.{}", g), Primitive::Outer);
  }
  return primitive(builtin.f, has_left, span);
}

record::SymbolId Recorder::loop(Span statement) {
  if (!record_) return {};
  const std::string keyword = "for";
  statement.end = statement.begin + static_cast<std::uint32_t>(keyword.size());
  return symbol(nullptr,
                {Role::Operator, keyword, "Runs its body once for each coordinate of an axis, in order."},
                statement);
}

record::SymbolId Recorder::arrow(Span target, Span value) {
  if (!record_) return {};
  const std::string_view between = sources_.text({target.file, target.end, value.begin});
  const PrimitiveRow& row = row_of(Primitive::Assign);
  const std::string_view written = between.rfind(row.glyph) != std::string_view::npos ? row.glyph : row.ascii;
  const auto begin = static_cast<std::uint32_t>(target.end + between.rfind(written));
  return primitive(Primitive::Assign, false,
                   {target.file, begin, begin + static_cast<std::uint32_t>(written.size())});
}

void Recorder::document(SymbolId symbol, const std::optional<syntax::Comment>& comment) {
  if (!record_ || !documented_.insert(symbol).second || !comment) return;
  record_->symbols[symbol.index()].doc = sources_.text(comment->span);
}

record::ExprId Recorder::add(record::Expr expr, const Value& value) {
  if (!record_) return {};
  expr.value = recorded(value);
  if (!functions_.empty()) {
    std::vector<std::int32_t>& signature = functions_.back().signature;
    signature.insert(signature.end(), {expr.symbol.value, expr.function.value});
    if (expr.kind == record::Kind::Function) signature.push_back(static_cast<std::int32_t>(expr.span.begin));
    signature.insert(signature.end(), expr.text.begin(), expr.text.end());
    sign(expr.axes, signature);
    sign(expr.value, signature);
  }
  record_->exprs.push_back(std::move(expr));
  return ExprId(record_->exprs.size() - 1);
}

void Recorder::set_value(ExprId expr, const Value& value) {
  if (record_) record_->exprs[expr.index()].value = recorded(value);
}

record::ExprId Recorder::copy(ExprId expr) {
  std::vector<ExprId> tree = {expr};
  for (std::size_t next = 0; next < tree.size(); ++next) {
    const std::vector<ExprId>& operands = (*record_)[tree[next]].operands;
    tree.insert(tree.end(), operands.begin(), operands.end());
  }
  std::ranges::sort(tree);
  const std::size_t first = record_->exprs.size();
  for (const ExprId old : tree) {
    record::Expr made = (*record_)[old];
    for (ExprId& operand : made.operands) {
      operand = ExprId(first + (std::ranges::lower_bound(tree, operand) - tree.begin()));
    }
    record_->exprs.push_back(std::move(made));
  }
  return ExprId(record_->exprs.size() - 1);
}

std::vector<record::ExprId> Recorder::choices(const Operand& pair) {
  if (!record_) return {};
  record::Expr& written = record_->exprs[pair.expr.index()];
  if (written.kind == record::Kind::Tuple) return std::exchange(written.operands, {});
  const Tuple& tuple = *pair.value.tuple();
  std::vector<ExprId> fields;
  for (const int part : {0, 1}) {
    fields.push_back(add({.kind = record::Kind::Field,
                          .operands = {part == 0 ? pair.expr : copy(pair.expr)},
                          .span = pair.span,
                          .text = tuple.key(part),
                          .part = part},
                         tuple.parts[part]));
  }
  return fields;
}

void Recorder::add(record::Statement made, const syntax::Statement& written) {
  if (!record_) return;
  made.span = written.span;
  made.latest = latest();
  if (written.comment) made.comment = sources_.text(written.comment->span);
  if (const Keyword* keyword = keyword_of(made.kind)) {
    const auto end = made.span.begin + static_cast<std::uint32_t>(keyword->word.size());
    made.symbol = symbol(nullptr, {Role::Operator, std::string(keyword->word), std::string(keyword->doc)},
                         {made.span.file, made.span.begin, end});
  }
  if (made.kind == record::Statement::Kind::Define) document(made.symbol, written.comment);
  if (made.target.valid()) {
    for (const SymbolId name : record::assigned(*record_, made.target)) document(name, written.comment);
  }
  blocks_.back().emplace_back(record_->statements.size());
  record_->statements.push_back(std::move(made));
}

record::ExprId Recorder::add_targets(std::vector<ExprId> parts, Span span) {
  if (!record_) return {};
  if (parts.size() == 1) return parts.front();
  record::Expr tuple{.kind = record::Kind::Tuple, .operands = std::move(parts), .span = span};
  for (const ExprId part : tuple.operands) tuple.value.parts.push_back((*record_)[part].value);
  record_->exprs.push_back(std::move(tuple));
  return ExprId(record_->exprs.size() - 1);
}

record::StatementId Recorder::next_statement() const {
  return record_ ? record::StatementId(record_->statements.size()) : record::StatementId{};
}

void Recorder::set_value(record::StatementId statement, ExprId value) {
  if (record_) record_->statements[statement.index()].value = value;
}

void Recorder::bound(const Scope& scope, const std::string& name, const Value& value, RegionId carried_by) {
  const bool is_users =
      name != "⍺" && name != "⍵" && (!scope.is_function() || scope.body->span.file != prelude);
  if (!record_ || !is_users || !value.is_data()) return;
  record_->provenance.bindings.push_back(
      {{name, recorded(value)}, latest(), !scope.is_function(), carried_by});
}

void Recorder::called(const std::string& name, const record::Expr& call, std::vector<NodeId> arguments,
                      const Value& result) {
  if (record_)
    record_->provenance.calls.push_back({{name, recorded(result)}, call.axes, std::move(arguments)});
}

void Recorder::differentiated(record::Provenance::Derivative made, const NamedValues& places,
                              const Value& result) {
  if (!record_) return;
  for (const auto& [name, value] : places) made.places.push_back({name, recorded(value)});
  made.result = recorded(result);
  made.latest = latest();
  record_->provenance.derivatives.push_back(std::move(made));
}

void Recorder::happened(record::Provenance::Event made, const NamedValues& values) {
  if (!record_) return;
  for (const auto& [name, value] : values) made.values.push_back({name, recorded(value)});
  if (!made.span.valid()) made.span = graph_.span;
  made.latest = latest();
  record_->provenance.events.push_back(std::move(made));
}

Recorder::Mark Recorder::mark() const {
  return record_ ? Mark{latest(), record_->exprs.size(), record_->symbols.size()} : Mark();
}

void Recorder::forget_values(const Mark& since) {
  if (!record_) return;
  for (record::Expr& expr : std::span(record_->exprs).subspan(since.exprs)) forget_nodes(expr.value);
  for (record::Symbol& symbol : std::span(record_->symbols).subspan(since.symbols))
    forget_nodes(symbol.value);
  record::Provenance& provenance = record_->provenance;
  const auto forget = [&](auto& list, const auto& node_of) {
    while (!list.empty() && node_of(list.back()) > since.latest) list.pop_back();
  };
  forget(provenance.bindings, [](const auto& binding) { return binding.latest; });
  forget(provenance.derivatives, [](const auto& derivative) { return derivative.latest; });
  forget(provenance.calls, [](const auto& call) { return call.value.node; });
}

void Recorder::open_block() {
  if (record_) blocks_.emplace_back();
}

std::vector<record::StatementId> Recorder::close_block() {
  if (!record_) return {};
  std::vector<record::StatementId> block = std::move(blocks_.back());
  blocks_.pop_back();
  return block;
}

void Recorder::open_function() {
  if (!record_) return;
  functions_.push_back({.exprs = record_->exprs.size(), .statements = record_->statements.size()});
  open_block();
}

record::FunctionId Recorder::close_function(record::Function made) {
  if (!record_) return {};
  OpenFunction open = std::move(functions_.back());
  functions_.pop_back();
  made.body = close_block();
  sign(made.axes, open.signature);
  const auto [entry, is_new] =
      signatures_.try_emplace({made.span, std::move(open.signature)}, record_->functions.size());
  if (is_new) {
    record_->functions.push_back(std::move(made));
  } else {
    record_->exprs.resize(open.exprs);
    record_->statements.resize(open.statements);
  }
  return entry->second;
}

void Recorder::add_ledger(const Scope& top) {
  for (const AxisId id : ledger_.declared_axes(/*with_own=*/true)) {
    const Ledger::Entry& entry = ledger_[id];
    record::LedgerEntry made{
        .axis = id, .symbol = axis(id, {}), .products = entry.products, .sum = entry.sum, .own = entry.own};
    if (!entry.size_name.empty() && !entry.own) {
      made.size_name = symbol(identity(top), {.role = Role::Result, .name = entry.size_name}, {});
    }
    made.congruent = entry.congruent;
    record_->ledger.push_back(std::move(made));
  }
  record_->windows = ledger_.windows();
  record_->axes = graph_.axes;
  // The graph pads an axis that a loop counts, but to a reader it has the size that was counted.
  for (const record::LedgerEntry& entry : record_->ledger) {
    if (ledger_.is_padded(entry.axis)) record_->axes[entry.axis].formula = ledger_[entry.axis].size;
  }
  name_own_axes();
}

// So that to the faces, an axis is its name. Calls that declare an axis alike share one.
void Recorder::name_own_axes() {
  std::set<std::string> taken;
  for (const AxisId id : ledger_.declared_axes()) taken.insert(ledger_.name(ledger_[id].root));
  std::map<std::string, int> numbers;
  std::map<std::tuple<std::string, Span, std::optional<std::int64_t>>, std::string> chosen;
  for (const record::LedgerEntry& entry : record_->ledger) {
    const Ledger::Entry& known = ledger_[entry.axis];
    if (!known.own || known.root != entry.axis) continue;
    const std::string& stem = ledger_.name(entry.axis);
    std::string& name = chosen[{stem, known.declared, graph_.axes[entry.axis].size}];
    if (name.empty()) {
      for (name = stem; !taken.insert(name).second;) name = unicode::subscripted(stem, ++numbers[stem]);
    }
    for (const AxisId member : known.family) record_->axes[member].name.replace(0, stem.size(), name);
  }
}

std::shared_ptr<const record::Record> Recorder::finish(const Scope& top) {
  if (!record_) return nullptr;
  record_->program = close_block();
  add_ledger(top);
  for (record::Expr& expr : record_->exprs) settle_wholeness(graph_, expr.value);
  for (record::Symbol& symbol : record_->symbols) settle_wholeness(graph_, symbol.value);
  std::erase_if(record_->tokens, [&](const record::Token& token) { return token.span.file == prelude; });
  const auto keep_source = [&](FileId file) {
    if (file != prelude) record_->sources.try_emplace(file, sources_[file].text());
  };
  keep_source(record_->file);
  for (const record::Statement& statement : record_->statements) keep_source(statement.span.file);
  record::complete(*record_);
  return std::move(record_);
}

}  // namespace rosetta::check
