// Any text is refused with a diagnostic, or else checked and lowered. It is never run.
#include <cstdint>
#include <string>
#include <vector>

#include "base/render.h"
#include "ir/check/check.h"
#include "ir/check/files.h"
#include "ir/lower.h"

namespace rosetta {
namespace {

// Keeps the fuzzer off the disk: every path holds the same few definitions, or a small array of zeros.
class ImaginaryFiles : public Files {
 public:
  FileId read_source(Sources& sources, const std::filesystem::path& path, Span) override {
    return sources.add(path.string(), "axis used = 3\ndouble X ← 2 × X\n");
  }

  bool exists(const std::filesystem::path& path) override { return path.has_extension(); }

  Loaded load(const LoadRequest& request) override {
    std::vector<std::int64_t> shape;
    for (const DeclaredAxis& axis : request.axes) {
      shape.push_back(shape.size() < 6 && axis.size.value_or(2) <= 8 ? axis.size.value_or(2) : 1);
    }
    return {Array(request.selectors.empty() ? request.real : DType::I64, shape)};
  }
};

}  // namespace
}  // namespace rosetta

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace rosetta;
  using Mode = CheckOptions::Mode;
  constexpr Mode kModes[] = {Mode::Run, Mode::Describe, Mode::Library, Mode::Backward};

  Sources sources;
  ImaginaryFiles files;
  const Mode mode = kModes[size % std::size(kModes)];
  Checked checked = check_program(sources, sources.add("fuzz.m", std::string(data, data + size)),
                                  {.mode = mode, .record = mode == Mode::Describe, .files = &files});
  try {
    if (checked.ok()) lower(checked.program);
  } catch (const Error& error) {
    checked.diagnostics.push_back(error.diagnostic);
  }
  ensure(checked.ok() || !render(checked.diagnostics, sources).empty(), "an error has a message");
  return 0;
}
