#include "ir/check/session.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "ir/check/context.h"
#include "ir/check/expressions/expressions.h"
#include "ir/check/lengths.h"
#include "ir/check/names.h"
#include "ir/check/statements/statements.h"

namespace rosetta {
namespace {

using namespace check;

// What a statement can change, apart from adding nodes and axes that nothing else refers to.
struct Snapshot {
  explicit Snapshot(const Context& cx)
      : top(cx.top),
        ledger(cx.ledger),
        stream(cx.stream),
        interface(cx.interface),
        counts(cx.counts),
        cropped_axes(cx.cropped_axes),
        size_checks(cx.program.size_checks),
        chosen(cx.program.chosen),
        precision(cx.program.precision),
        nodes(cx.graph.size()) {}

  void restore(Context& cx) const {
    cx.top = top;
    cx.ledger.restore(ledger);
    cx.stream = stream;
    cx.interface = interface;
    cx.counts = counts;
    cx.cropped_axes = cropped_axes;
    cx.program.size_checks = size_checks;
    cx.program.chosen = chosen;
    cx.program.precision = precision;
    cx.known_values.forget_since(nodes);  // an axis may yet get another size
  }

  Scope top;
  Ledger ledger;
  RandomStream stream;
  Interface interface;
  std::map<SizeId, NodeId> counts;
  std::map<AxisId, AxisId> cropped_axes;
  std::vector<SizeCheck> size_checks;
  std::map<SizeId, std::int64_t> chosen;
  Precision precision;
  std::size_t nodes;
};

void add_leaves(const Value& value, const std::string& name, std::vector<Output>& outputs) {
  for (const NamedTensor& leaf : named_leaves(value, name)) {
    outputs.push_back({{leaf.name, leaf.tensor.type.real}, leaf.tensor.node});
  }
}

// Adds the files whose syntax trees a function points into.
void add_trees(const Value& value, std::set<FileId>& files) {
  if (!value.holds_function()) return;
  if (const Tuple* tuple = value.tuple()) {
    for (const Value& part : tuple->parts) add_trees(part, files);
    return;
  }
  if (const auto& brackets = value.function()->brackets) files.insert(brackets->span.file);
  const auto& callee = value.function()->callee;
  for (const Closure* closure = std::get_if<Closure>(&callee); closure != nullptr;
       closure = closure->other.get())
    files.insert(closure->body->span.file);
  if (const auto* differentiation = std::get_if<Differentiation>(&callee))
    files.insert(differentiation->syntax->target.span.file);
}

// The axis of the ledger that an error would not resize. Such an error starts at the axis's name.
AxisId refused_axis(const Ledger& ledger, const Sources& sources, std::span<const Diagnostic> diagnostics) {
  for (const Diagnostic& found : diagnostics) {
    if (found.name != "resized-axis" || !found.span.valid()) continue;
    const std::string_view text = sources.text(found.span);
    const AxisId axis =
        ledger.find(std::string(text.substr(0, std::min(text.find_first_of(" \t=<\\"), text.find("≤")))));
    if (axis.valid() && ledger[axis].sized) return axis;
  }
  return {};
}

// A leaf that was repeated over one of the old axes is repeated over the axis that now has its name.
Value repeated_anew(Ledger& ledger, const Value& value, const AxisSet& old) {
  return map_leaves(value, [&](Tensor leaf) {
    for (const AxisId axis : leaf.type.repeats& old)
      leaf.type.repeats =
          (leaf.type.repeats - AxisSet{axis}) | AxisSet{ledger.named(std::string(ledger.name(axis)))};
    return leaf;
  });
}

// Nothing if no leaf but a scalar is repeated over one of the axes.
std::optional<Session::Shape> shape_if_repeated(const Ledger& ledger, const Value& value,
                                                const AxisSet& axes) {
  if (const Tensor* leaf = value.tensor()) {
    const ArrayType& type = leaf->type;
    const auto is_named = [&](AxisId axis) { return !ledger[axis].unnamed; };
    if (type.is_scalar() || (type.repeats & axes).empty() || !std::ranges::all_of(type.real, is_named))
      return std::nullopt;
    return Session::Shape{.axes = fmt::format("[{}, ({}){}]", ledger.joined(type.real, ", "),
                                              ledger.joined(type.repeats.items(), "), ("),
                                              type.repeats_over_any ? ", …" : "")};
  }
  const Tuple* tuple = value.tuple();
  if (tuple == nullptr) return std::nullopt;
  Session::Shape shape{.fields = tuple->fields};
  bool is_repeated = false;
  for (const Value& part : tuple->parts) {
    const std::optional<Session::Shape> inner = shape_if_repeated(ledger, part, axes);
    is_repeated = is_repeated || inner;
    shape.parts.push_back(inner.value_or(Session::Shape()));
  }
  return is_repeated ? std::optional(shape) : std::nullopt;
}

// Frees the axes' names. The values that had them as real axes become unreadable.
Session::Resizing give_up(Context& cx, const AxisOrder& axes) {
  Session::Resizing resizing;
  if (axes.empty()) return resizing;
  AxisSet roots;
  for (const AxisId axis : axes) roots = roots | AxisSet(cx.ledger.give_up(axis));
  AxisSet old;
  for (const AxisId root : roots) {
    resizing.axes.push_back(cx.ledger.name(root));
    old = old | AxisSet(cx.ledger[root].family);
  }
  for (const Listing& listed : cx.names()) {
    Binding& binding = *cx.top.local(listed.name);
    const AxisSet had = AxisSet(real_axes(binding.value)) & old;
    if (!had.empty()) {
      resizing.dropped.push_back(listed.name);
      binding = {.span = binding.span,
                 .serial = binding.serial,
                 .unreadable = fmt::format("this statement gives its axis {} a new size",
                                           cx.ledger.name(*had.begin()))};
      continue;
    }
    (binding.value.function() != nullptr ? resizing.functions : resizing.kept).push_back(listed.name);
    if (auto shape = shape_if_repeated(cx.ledger, binding.value, old))
      resizing.repeated[listed.name] = std::move(*shape);
    binding.value = repeated_anew(cx.ledger, binding.value, old);
    binding.declared.like = repeated_anew(cx.ledger, binding.declared.like, old);
  }
  return resizing;
}

}  // namespace

struct Session::State {
  State(Sources& sources, CheckOptions options) : cx(sources, std::move(options)), committed(cx) {}

  // Each check has outputs, effects, errors and limits of its own, and may declare an input again.
  void begin() {
    is_changed = true;
    cx.program.last_effect = {};
    cx.interface.outputs.clear();
    cx.interface.last_assigned.clear();
    cx.interface.inputs.clear();
    cx.interface.input_names.clear();
    cx.interface.state.clear();
    cx.recovery = {};
    cx.dropouts = {};
    cx.file_order = {};
    cx.terms_checked = 0;
  }

  void reporting_errors(const std::function<void()>& work) {
    try {
      work();
    } catch (const Error& error) {
      cx.report(error.diagnostic);
    } catch (const AlreadyReported&) {
      cx.reporter.note_echo();
    }
  }

  Outcome finish() {
    for (Diagnostic& error : cx.review.finish()) cx.report(std::move(error));
    cx.files().close();
    return {.diagnostics = cx.reporter.take(),
            .outputs = std::exchange(cx.program.outputs, {}),
            .has_output_statement = !cx.interface.outputs.empty()};
  }

  Outcome check(std::span<const syntax::Statement> statements, const AxisOrder& resized) {
    begin();
    Resizing resizing = give_up(cx, resized);
    check_top_level(cx, statements);
    if (!cx.recovery.gave_up) {
      finish_outputs(cx);
      reporting_errors([&] { finish_state(cx); });
    }
    for (const std::string& name : resizing.dropped) {
      const Binding* binding = cx.top.local(name);
      if (binding != nullptr && !binding->unreadable.empty()) cx.top.bindings.erase(name);
    }
    Outcome outcome = finish();
    outcome.resizing = std::move(resizing);
    return outcome;
  }

  Context cx;
  Snapshot committed;
  bool is_changed = false;
  std::map<FileId, std::shared_ptr<const syntax::Module>> modules;
};

Session::Session(Sources& sources, CheckOptions options)
    : state_(std::make_unique<State>(sources, std::move(options))) {}

Session::~Session() = default;

Session::Outcome Session::check(std::shared_ptr<const syntax::Module> module,
                                std::span<const syntax::Statement> statements) {
  const FileId file = module->file;
  state_->modules[file] = std::move(module);
  // Merely showing a value must cost no other.
  const bool may_drop =
      statements.size() != 1 || !std::holds_alternative<syntax::Expression>(statements[0].form);
  AxisOrder resized;
  Outcome outcome = state_->check(statements, resized);
  while (true) {
    const AxisId axis = refused_axis(state_->committed.ledger, state_->cx.sources, outcome.diagnostics);
    if (!axis.valid() || std::ranges::count(resized, axis) > 0) return outcome;
    resized.push_back(axis);
    roll_back();
    Outcome next = state_->check(statements, resized);
    if (!may_drop && !next.resizing.dropped.empty()) return outcome;
    outcome = std::move(next);
  }
}

Session::Outcome Session::check(const syntax::Phrase& expression) {
  Context& cx = state_->cx;
  state_->begin();
  const syntax::Statement statement{syntax::Expression{expression}, expression.span};
  Value value;
  state_->reporting_errors([&] {
    cx.at(expression.span);
    cx.review.read(cx.top, statement);
    declare_plain_sizes(cx, cx.top, expression);
    value = evaluate(cx, cx.top, expression).value;
  });
  if (value.is_data())
    add_leaves(map_leaves(value, [&](const Tensor& leaf) { return cropped(cx, leaf); }), "",
               cx.program.outputs);
  Outcome outcome = state_->finish();
  if (!value.failed()) outcome.type = cx.say.full_type(value);
  return outcome;
}

void Session::commit() {
  state_->committed = Snapshot(state_->cx);
  state_->is_changed = false;
  std::set<FileId> needed;
  for (const auto& [name, binding] : state_->cx.top.bindings) add_trees(binding.value, needed);
  std::erase_if(state_->modules, [&](const auto& entry) { return !needed.contains(entry.first); });
}

void Session::roll_back() {
  if (std::exchange(state_->is_changed, false)) state_->committed.restore(state_->cx);
}

const Program& Session::program() const { return state_->cx.program; }

std::vector<Output> Session::values() const {
  std::vector<Output> values;
  for (const Scope* scope : {&state_->cx.top, &state_->cx.predefined}) {
    for (const auto& [name, binding] : scope->bindings) add_leaves(binding.value, name, values);
  }
  add_leaves(state_->cx.stream.run_time_seed, "seed", values);
  for (const auto& [size, count] : state_->cx.counts) add_leaves(Tensor{count}, "≢", values);
  return values;
}

std::vector<NodeId> Session::last_assignments() const {
  const check::Flow& flow = state_->cx.flow;
  std::vector<NodeId> nodes;
  for (const Output& value : values()) {
    const check::Flow::Exit* exit = flow.exit(value.node);
    for (; exit != nullptr && exit->kind == check::Flow::Exit::Kind::Assigned; exit = flow.exit(exit->inner))
      nodes.insert(nodes.end(), {exit->loop, exit->inner});
  }
  return nodes;
}

std::vector<Listing> Session::ledger() const { return state_->cx.ledger.listing(); }

std::vector<Listing> Session::names() const {
  Context& cx = state_->cx;
  std::vector<Listing> lines = cx.names();
  for (Listing& line : lines) {
    const AxisId ended = ended_axis(cx, cx.top.local(line.name)->value);
    if (ended.valid())
      line.description = "unreadable, since its axis " + cx.ledger.name(ended) + " has ended";
  }
  return lines;
}

std::vector<Axis> Session::axes() const {
  std::vector<Axis> axes;
  for (const AxisId axis : state_->cx.ledger.declared_axes()) axes.push_back(state_->cx.graph.axes[axis]);
  return axes;
}

std::vector<std::string> Session::predefined_names() const {
  std::vector<std::string> names;
  for (const auto& [name, binding] : state_->cx.predefined.bindings) names.push_back(name);
  return names;
}

std::vector<Span> Session::definitions(const std::string& name) const {
  const Found found = find_name(state_->cx.top, name);
  const Function* function = found ? found.binding->value.function() : nullptr;
  const Closure* closure = function != nullptr ? std::get_if<Closure>(&function->callee) : nullptr;
  std::vector<Span> spans;
  for (; closure != nullptr; closure = closure->other.get()) {
    Span span = closure->header != nullptr ? cover(closure->header->header, closure->body->span)
                                           : closure->body->span;
    const SourceFile& file = state_->cx.sources[span.file];
    const int last_line = file.line_of(span.end);
    span.end = file.line_start(last_line) + static_cast<std::uint32_t>(file.line_text(last_line).size());
    spans.insert(spans.begin(), span);
  }
  return spans;
}

const Session::UnseenSources& Session::unseen_sources() const { return state_->cx.flow.hidden(); }

void Session::move_to(Program smaller, std::span<const NodeId> moved) {
  Context& cx = state_->cx;
  cx.known_values.move_to(moved, smaller.graph.size());
  cx.program = std::move(smaller);
  cx.flow.move_to(moved);
  const auto move = [&](Value& value) {
    std::vector<NodeId> nodes;
    for (const Tensor& leaf : leaves(value)) nodes.push_back(moved[leaf.node.index()]);
    value = with_nodes(value, nodes);
  };
  for (Scope* scope : {&cx.top, &cx.predefined}) {
    for (auto& [name, binding] : scope->bindings) move(binding.value);
  }
  move(cx.stream.run_time_seed);
  for (auto& [size, count] : cx.counts) count = moved[count.index()];
  commit();
}

}  // namespace rosetta
