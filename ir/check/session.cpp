#include "ir/check/session.h"

#include <functional>
#include <map>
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
  if (!value.is_data()) return;
  for (const NamedTensor& leaf : named_leaves(value, name)) {
    outputs.push_back({{leaf.name, leaf.tensor.type.real}, leaf.tensor.node});
  }
}

// Adds the files whose syntax trees a function points into.
void add_trees(const Value& value, std::set<FileId>& files) {
  if (value.function() == nullptr) return;
  const auto& callee = value.function()->callee;
  for (const Closure* closure = std::get_if<Closure>(&callee); closure != nullptr;
       closure = closure->other.get())
    files.insert(closure->body->span.file);
  if (const auto* differentiation = std::get_if<Differentiation>(&callee))
    files.insert(differentiation->syntax->target.span.file);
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
  state_->begin();
  check_top_level(state_->cx, statements);
  if (!state_->cx.recovery.gave_up) {
    finish_outputs(state_->cx);
    state_->reporting_errors([&] { finish_state(state_->cx); });
  }
  return state_->finish();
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
    if (!value.is_data()) return;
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
