#include "ir/check/reporter.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "base/render.h"

namespace rosetta::check {

void Reporter::report(Diagnostic found) {
  const bool is_error = found.severity == Severity::Error;
  if (is_error) ++failures_;
  const Span origin = calls.empty() ? found.span : place_at_call(found);
  if (origin.valid() && !seen_.emplace(found.name, origin).second) return;
  if (is_error) ++errors_;
  diagnostics_.push_back(std::move(found));
}

Diagnostic Reporter::placed(Diagnostic found) const {
  if (!calls.empty()) place_at_call(found);
  return found;
}

bool Reporter::is_full() const { return errors_ >= kMaxErrorsShown; }

std::vector<Diagnostic> Reporter::take() {
  std::ranges::sort(diagnostics_, {}, [](const Diagnostic& found) {
    return std::tuple(!found.span.valid(), found.span, std::string_view(found.message));
  });
  seen_.clear();
  errors_ = 0;
  return std::exchange(diagnostics_, {});
}

Label Reporter::label_of(const CallSite& call) const {
  const std::string left = call.left != nullptr ? say_.type(call.left->value) + " and " : "";
  return {call.span, "called with " + left + say_.type(call.right->value)};
}

Span Reporter::place_at_call(Diagnostic& found) const {
  constexpr std::size_t kMostCallsShown = 6;
  std::size_t written = 1;  // how many of the calls the user wrote; the prelude made the rest
  while (written < calls.size() && calls[written].span.file != prelude) ++written;
  const CallSite& innermost = calls[written - 1];
  const bool is_in_prelude = found.span.file == prelude;
  const Span origin = is_in_prelude ? innermost.span : found.span;

  std::erase_if(found.labels, [&](const Label& label) { return label.span.file == prelude; });
  std::vector<Note> path;
  for (std::size_t depth = 1; depth < written; ++depth) {
    if (depth == kMostCallsShown && depth + 1 < written) {
      path.push_back({fmt::format("… and {} further in …", count_of(written - 1 - depth, "call"))});
      depth = written - 1;
    }
    path.push_back(
        {fmt::format("`{}` calls `{}`", calls[depth - 1].name, calls[depth].name), calls[depth].span});
  }
  if (!is_in_prelude && found.span != calls.front().span) {
    // Its labels, if it has any, show that line already.
    path.push_back(
        found.labels.empty()
            ? Note{fmt::format("the fault is in `{}`", innermost.name), found.span}
            : Note{fmt::format("{}: the fault is in `{}`", say_.place(found.span), innermost.name)});
  }
  found.notes.insert(found.notes.begin(), path.begin(), path.end());
  if (is_in_prelude && written > 1) found.labels.push_back(label_of(innermost));
  found.labels.insert(found.labels.begin(), label_of(calls.front()));
  found.message = fmt::format("in `{}`: {}", innermost.name, found.message);
  found.span = calls.front().span;
  return origin;
}

}  // namespace rosetta::check
