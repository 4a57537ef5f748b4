#include "ir/check/check.h"

#include <algorithm>
#include <functional>

#include "ir/check/assumed_sizes.h"
#include "ir/check/chosen_sizes.h"
#include "ir/check/context.h"
#include "ir/check/index/indexer.h"
#include "ir/check/statements/statements.h"

namespace rosetta {

bool Checked::ok() const {
  return std::ranges::count(diagnostics, Severity::Error, &Diagnostic::severity) == 0;
}

namespace {

void reporting_faults(check::Context& cx, const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    cx.report(error.diagnostic);
  } catch (const check::AlreadyReported&) {
    cx.recorder.stop();
  }
}

// Adds to `options.real_state` what it finds.
Checked check_once(Sources& sources, FileId main, CheckOptions& options, Index* index) {
  check::Context cx(sources, options);
  check::Indexer indexer(cx);
  if (index != nullptr) cx.indexer = &indexer;
  if (options.record) cx.recorder.start(main);
  cx.interface.note_used(sources[main].name());
  check_top_level(cx, cx.parse(main).statements);
  if (index != nullptr) *index = {.rewritten = cx.review.rewritings()};
  for (Diagnostic& error : cx.review.finish()) cx.report(std::move(error));
  for (Diagnostic& error : cx.reporter.failures() == 0 ? cx.dropouts.errors() : std::vector<Diagnostic>())
    cx.report(std::move(error));
  std::vector<Listing> ledger = cx.ledger.listing();  // before any size is fixed
  std::vector<Listing> names = cx.names();
  std::shared_ptr<const record::Record> record;
  ForwardPart forward;
  reporting_faults(cx, [&] {
    if (!cx.recovery.gave_up) {
      finish_outputs(cx);
      if (options.mode == CheckOptions::Mode::Backward && cx.reporter.failures() == 0)
        forward = turn_backward(cx);
      finish_state(cx);
    }
    cx.settle_precision();
    record = cx.recorder.finish(cx.top);  // the faces show the sizes as they were written
  });
  if (index != nullptr) indexer.finish(*index);
  if (cx.reporter.failures() == 0) reporting_faults(cx, [&] { finish_sizes(cx); });
  options.real_state.merge(cx.interface.turned_real);
  if (cx.reporter.failures() == 0) {
    check_defines(cx);
    check_supplied(cx);
  }
  Checked checked{.diagnostics = cx.reporter.take(),
                  .has_output_statement = !cx.interface.outputs.empty(),
                  .ledger = std::move(ledger),
                  .names = std::move(names),
                  .files = cx.interface.files,
                  .record = record ? std::move(record) : cx.recorder.finish(cx.top),
                  .forward = std::move(forward)};
  ensure(cx.reporter.failures() == 0 || !checked.ok(), "a statement that fails has a diagnostic");
  checked.program = std::move(cx.program);
  return checked;
}

// State is guessed to be whole if its first value is. Where that was wrong, the program is checked again.
Checked check_with_state(Sources& sources, FileId main, CheckOptions options, Index* index) {
  Files disk;  // so that each file is read once
  if (options.files == nullptr) options.files = &disk;
  while (true) {
    const std::size_t known = options.real_state.size();
    Checked checked = check_once(sources, main, options, index);
    if (options.real_state.size() == known) return checked;
  }
}

Checked check_fully(Sources& sources, FileId main, const CheckOptions& options, Index* index) {
  return check::check_with_assumed_sizes(
      options, [&](const CheckOptions& tried) { return check_with_state(sources, main, tried, index); });
}

}  // namespace

Checked check_program(Sources& sources, FileId main, const CheckOptions& options) {
  return check_fully(sources, main, options, nullptr);
}

Checked index_program(Sources& sources, FileId main, const CheckOptions& options, Index& index) {
  return check_fully(sources, main, options, &index);
}

}  // namespace rosetta
