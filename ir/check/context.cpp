#include "ir/check/context.h"

#include <algorithm>
#include <charconv>
#include <numbers>

#include "ir/check/lengths.h"
#include "ir/precision.h"
#include "parser/parser.h"

namespace rosetta::embedded {
std::string_view prelude();
}

namespace rosetta::check {
namespace {

// Those of the -D values that could be an axis's size.
std::map<std::string, std::int64_t> sizes_in(const std::map<std::string, std::string>& defines) {
  std::map<std::string, std::int64_t> sizes;
  for (const auto& [name, text] : defines) {
    std::int64_t size = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), size);
    if (error == std::errc() && end == text.data() + text.size() && size >= 1) sizes[name] = size;
  }
  return sizes;
}

}  // namespace

bool Interface::note_used(const std::filesystem::path& path) {
  std::error_code unreadable;
  const std::filesystem::path canonical = std::filesystem::weakly_canonical(path, unreadable);
  return used.insert(unreadable ? path : canonical).second;
}

void Interface::note_file(const std::filesystem::path& path) {
  if (std::ranges::find(files, path) == files.end()) files.push_back(path);
}

Context::Context(Sources& all_sources, CheckOptions given)
    : sources(all_sources),
      options(std::move(given)),
      ledger(graph.axes, sizes_in(options.defines), [this](SizeId lesser, SizeId greater, Diagnostic fault) {
        check_at_run_time(*this, lesser, greater, std::move(fault));
      }) {
  program.precision = options.precision.value_or(Precision::F64);
  define_predefined_names();
}

void Context::define_predefined_names() {
  for (const PrimitiveRow& row : primitives()) {
    if (row.kind != PrimitiveKind::Named) continue;
    predefined.bindings[std::string(row.glyph)].value =
        row.id == Primitive::Pi ? Value(Tensor{graph.variable(graph.real(std::numbers::pi))})
                                : Value(Function{Builtin{.f = row.id}});
  }
  prelude_.bindings["logistic"].value = Value(Function{Private::Logistic});
  prelude_.bindings["log1p_exp"].value = Value(Function{Private::Softplus});
  prelude_.bindings["class_label"].value = Value(Function{Private::ClassLabel});

  std::string prelude(embedded::prelude());
  if (options.no_dropout) prelude += "p drop X ← X × (1.0 + 0 × p)\n";  // of the same type as before
  recorder.prelude = reporter.prelude = sources.add("prelude", std::move(prelude));
  for (const syntax::Statement& statement : parse(reporter.prelude).statements) {
    const auto& definition = std::get<syntax::Definition>(statement.form);
    const Closure closure{&definition, &definition.body, &prelude_, definition.name.text, &statement.comment};
    predefined.bindings[closure.name].value = Value(Function{closure});
  }
}

const syntax::Module& Context::parse(FileId file) {
  const syntax::Module& module = modules_.emplace_back(rosetta::parse(sources, file));
  for (const Diagnostic& error : module.errors) report(error);
  return module;
}

void Context::report(Diagnostic found) {
  if (found.severity == Severity::Error) recorder.stop();
  reporter.report(std::move(found));
  if (reporter.is_full()) ledger.stop_suggesting();
}

std::filesystem::path Context::locate(const std::string& path, Span written) const {
  return std::filesystem::path(sources[written.file].name()).parent_path() / path;
}

std::string Context::from_main_file(const std::string& path, Span written) const {
  const FileId main = recorder.file();
  if (!main.valid() || main == written.file) return path;
  return locate(path, written).lexically_proximate(locate("", {main}));
}

NodeId Context::add_input(Input input) {
  const Type type{AxisSet(input.port.order), rosetta::is_whole(input.dtype) ? Element::Whole : Element::Real};
  program.inputs.push_back(std::move(input));
  return graph.add(op::Input{InputId(program.inputs.size() - 1)}, {}, type);
}

void Context::settle_precision() { round_inputs(program); }

std::vector<Listing> Context::names() const {
  std::map<int, Listing> ordered;
  for (const auto& [name, binding] : top.bindings) {
    if (!binding.value.failed()) ordered[binding.serial] = {name, say.full_type(binding.value)};
  }
  std::vector<Listing> lines;
  lines.reserve(ordered.size());
  for (auto& entry : ordered) lines.push_back(std::move(entry.second));
  return lines;
}

Context::Nested::Nested(Context& context, Span span) : depth_(context.depth_) {
  // Brackets and calls are each limited to kMaxNesting. This bounds the stack that they take together.
  constexpr int kMaxDepth = 10 * syntax::kMaxNesting;
  if (depth_ == kMaxDepth) {
    throw Error("too-deep", "brackets, blocks and calls together are nested more than 10,000 deep", span);
  }
  ++depth_;
}

}  // namespace rosetta::check
