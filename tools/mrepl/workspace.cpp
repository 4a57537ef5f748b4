#include "tools/mrepl/workspace.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <iostream>
#include <set>
#include <utility>

#include "parser/parser.h"
#include "tools/driver/console_host.h"
#include "tools/driver/process.h"
#include "tools/mrepl/plot.h"

namespace rosetta::repl {
namespace {

using Clock = std::chrono::steady_clock;

// One run of a program that was cut out of the session.
class Run {
 public:
  Run(Program program, driver::RunOptions options, int digits = kUsualDigits)
      : program_(std::move(program)),
        host_(program_, std::cout,
              {.width = screen_width(),
               .digits = digits,
               .progress = isatty(STDERR_FILENO) != 0,
               .on_trace = [this](const driver::TracePoint& point) { losses_.add(point); }}) {
    if (program_.roots().empty()) return;
    const Clock::time_point start = Clock::now();
    Clock::time_point compiled;
    options.watch = [&compiled, watch = options.watch](Host* host) {
      watch(host);
      if (host != nullptr) compiled = Clock::now();
    };
    outputs = driver::run(program_, options, host_);
    if (host_.interrupted != 0) throw interruption();
    timing = {compiled - start, Clock::now() - compiled};
    host_.end_bars();
    std::cerr << losses_.plot(screen_width());
  }

  [[nodiscard]] driver::ConsoleHost& host() { return host_; }

  std::vector<NamedArray> outputs;
  Timing timing;

 private:
  Program program_;
  LossCurves losses_;
  driver::ConsoleHost host_;
};

const syntax::Phrase& only_expression(const syntax::Module& module) {
  const auto* expression =
      module.statements.size() == 1 ? std::get_if<syntax::Expression>(&module.statements[0].form) : nullptr;
  if (expression == nullptr) throw Error("command", "this command takes one expression, such as `W +.× X`");
  return expression->value;
}

void announce(const Session::Resizing& resizing) {
  if (resizing.axes.size() == 1 && resizing.dropped.empty()) return;
  std::cerr << fmt::format("note: dropped the old {} {}", resizing.axes.size() == 1 ? "axis" : "axes",
                           fmt::join(resizing.axes, ", "));
  if (!resizing.dropped.empty())
    std::cerr << fmt::format(", and so `{}`", fmt::join(resizing.dropped, "`, `"));
  std::cerr << '\n';
}

}  // namespace

void report_or_refuse(std::span<const Diagnostic> diagnostics, const Sources& sources) {
  driver::report(diagnostics, sources);
  if (std::ranges::count(diagnostics, Severity::Error, &Diagnostic::severity) != 0) throw Refused();
}

int screen_width() { return terminal_width(STDOUT_FILENO, driver::kWidthWithoutTerminal); }

// Undoes what the session has checked since its last commit.
class Workspace::Attempt {
 public:
  explicit Attempt(Workspace& workspace) : session_(workspace.session_) {
    workspace.memo_.start_statement(session_);
  }
  Attempt(const Attempt&) = delete;
  Attempt& operator=(const Attempt&) = delete;
  ~Attempt() { session_.roll_back(); }

 private:
  Session& session_;
};

Workspace::Workspace(Sources& sources, const CheckOptions& checking, driver::RunOptions running)
    : sources_(sources),
      running_(std::move(running)),
      session_(sources, checking),
      transcript_(sources, session_) {}

std::vector<NamedArray> Workspace::evaluate(FileId expression) {
  const auto module = parse_or_refuse(expression);
  const Attempt attempt(*this);
  const Session::Outcome outcome = check_expression(*module);
  return Run(memo_.cut_out(session_.program(), outcome.outputs), running_).outputs;
}

std::vector<NamedArray> Workspace::evaluate_pair(FileId phrase) {
  const auto module = parse_or_refuse(phrase);
  const syntax::Phrase& whole = only_expression(*module);
  if (whole.items.size() != 2) return {};
  const Attempt attempt(*this);
  if (std::ranges::count(session_.check(whole).diagnostics, "side-by-side", &Diagnostic::name) == 0)
    return {};
  session_.roll_back();

  std::vector<Output> outputs;
  for (const syntax::Item& item : whole.items) {
    const Session::Outcome outcome = session_.check(syntax::Phrase{{item}, item.span});
    report_or_refuse(outcome.diagnostics, sources_);
    if (outcome.outputs.size() != 1)
      throw Error("command", fmt::format("`{}` is not an array", sources_.text(item.span)), item.span);
    outputs.push_back(outcome.outputs.front());
    outputs.back().port.name = sources_.text(item.span);
  }
  return Run(memo_.cut_out(session_.program(), outputs), running_).outputs;
}

std::string Workspace::type_of(FileId expression) {
  const auto module = parse_or_refuse(expression);
  const Attempt attempt(*this);
  return check_expression(*module).type;
}

void Workspace::check_only(FileId entry) {
  const auto module = parse_or_refuse(entry);
  const Attempt attempt(*this);
  report_or_refuse(session_.check(module, module->statements).diagnostics, sources_);
}

std::shared_ptr<const syntax::Module> Workspace::parse_or_refuse(FileId file) const {
  auto module = std::make_shared<const syntax::Module>(parse(sources_, file));
  report_or_refuse(module->errors, sources_);
  return module;
}

Session::Outcome Workspace::check_expression(const syntax::Module& module) {
  Session::Outcome outcome = session_.check(only_expression(module));
  report_or_refuse(outcome.diagnostics, sources_);
  return outcome;
}

Timing Workspace::run(FileId entry, Manner manner) {
  const auto module = parse_or_refuse(entry);
  const std::span<const syntax::Statement> statements = module->statements;
  const std::size_t at_once = manner == Manner::File ? statements.size() : 1;
  Timing total;
  for (std::size_t first = 0; first < statements.size(); first += at_once) {
    const Timing timing = run_statements(module, statements.subspan(first, at_once), manner);
    total = {total.compiling + timing.compiling, total.running + timing.running};
    transcript_.add(statements[first].span);
  }
  transcript_.add({entry, 0, static_cast<std::uint32_t>(sources_[entry].text().size())});
  return total;
}

Timing Workspace::run_statements(const std::shared_ptr<const syntax::Module>& module,
                                 std::span<const syntax::Statement> statements, Manner manner) {
  const Attempt attempt(*this);
  const std::vector<Output> names_before =
      manner == Manner::Timed ? session_.values() : std::vector<Output>();
  Session::Outcome outcome = session_.check(module, statements);
  for (Diagnostic& found : outcome.diagnostics) {
    if (found.name == "missing-input")
      found.notes.push_back(
          {"Only `mc` takes `--in`. Here, write it as `input X : [axes] ← load \"x.npy\"`."});
  }
  report_or_refuse(outcome.diagnostics, sources_);

  const Program& program = session_.program();
  const std::vector<Output> wanted = memo_.wanted(program, session_.values());
  std::vector<Output> outputs = wanted;
  if (outcome.has_output_statement || manner != Manner::Entry) {
    outputs.insert(outputs.end(), outcome.outputs.begin(), outcome.outputs.end());
  }
  Run run(memo_.cut_out(program, outputs,
                        manner == Manner::Timed ? spelled_out(outputs, names_before) : std::vector<NodeId>()),
          running_, digits_);

  if (outcome.has_output_statement || (manner == Manner::File && !run.host().has_printed())) {
    for (const NamedArray& output : std::span(run.outputs).subspan(wanted.size())) run.host().print(output);
  }
  for (std::size_t at = 0; at < wanted.size(); ++at)
    memo_.remember(program, wanted[at], run.outputs[at].array);
  session_.commit();
  if (!outcome.resizing.axes.empty()) {
    announce(outcome.resizing);
    transcript_.note_resizing(statements.front().span, outcome.resizing);
  }
  return run.timing;
}

std::vector<NodeId> Workspace::spelled_out(std::span<const Output> outputs,
                                           std::span<const Output> names) const {
  const Program& program = session_.program();
  std::vector<NodeId> roots = program.roots();
  for (const Output& output : outputs) roots.push_back(output.node);
  std::set<NodeId> named;
  for (const Output& name : names) named.insert(name.node);
  return program.graph.reachable(roots, [&](NodeId node) { return !named.contains(node); });
}

}  // namespace rosetta::repl
