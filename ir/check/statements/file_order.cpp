#include "ir/check/statements/file_order.h"

#include <fmt/format.h>

#include <optional>
#include <set>
#include <string_view>
#include <utility>

namespace rosetta::check {
namespace {

std::optional<RegionId> outermost_repeating_loop(Context& cx) {
  for (const Region& region : cx.regions.all()) {
    if (region.kind == Region::Kind::Loop && cx.graph.axes.sizes.most(region.most) != 1) return region.id;
  }
  return std::nullopt;
}

[[noreturn]] void refuse(const std::filesystem::path& path, Span load, Span save, std::string_view when,
                         std::string_view remedy) {
  Fault("load-after-save", load,
        fmt::format("{} is saved {}, but `load` would read it as it was before the run; {}", path.string(),
                    when, remedy))
      .note("It is saved here.", save)
      .raise();
}

// Whether some numbers between the pieces make the path. It goes by spelling, and follows no link.
bool may_be(const std::vector<std::string>& pieces, const std::filesystem::path& path) {
  const auto normal = [](const std::filesystem::path& any) {
    std::error_code ignored;
    return std::filesystem::absolute(any, ignored).lexically_normal().string();
  };
  constexpr std::string_view kNumber = "\n";  // no text holds one
  const std::string text = normal(path);
  std::set<std::size_t> ends = {0};  // of the starts of the text that match so far
  for (const char wanted : normal(fmt::to_string(fmt::join(pieces, kNumber)))) {
    for (std::size_t end : std::exchange(ends, {})) {
      if (wanted != kNumber[0]) {
        if (text[end] == wanted) ends.insert(end + 1);
        continue;
      }
      end += text[end] == '-' ? 1 : 0;
      while (text[end] >= '0' && text[end] <= '9') ends.insert(++end);
    }
  }
  return ends.contains(text.size());
}

}  // namespace

void note_load(Context& cx, const std::filesystem::path& path, Span span) {
  constexpr std::string_view kRemedy = "use the saved value itself, or load first";
  FileOrder& files = cx.file_order;
  for (const auto& [pieces, save] : files.numbered_saves) {
    if (may_be(pieces, path)) refuse(path, span, save, "earlier", kRemedy);
  }
  const std::optional<RegionId> loop = outermost_repeating_loop(cx);
  if (files.saves.empty() && !loop) return;
  const FileIdentity file(path);
  if (const auto save = files.saves.find(file); save != files.saves.end())
    refuse(path, span, save->second, "earlier", kRemedy);
  if (loop) files.loads_in_loops.try_emplace({*loop, file}, path, span);
}

void note_save(Context& cx, const std::vector<std::string>& pieces, Span span) {
  if (cx.options.saves_have_run) return;
  FileOrder& files = cx.file_order;
  const bool is_numbered = pieces.size() > 1;
  const FileIdentity file(pieces.front());
  if (is_numbered) {
    files.numbered_saves.emplace_back(pieces, span);
  } else {
    files.saves.try_emplace(file, span);
  }
  const std::optional<RegionId> loop = outermost_repeating_loop(cx);
  for (const auto& [where, load] : files.loads_in_loops) {
    if (where.first == loop && (is_numbered ? may_be(pieces, load.first) : where.second == file))
      refuse(load.first, load.second, span, "in the iteration before", "load it before the loop");
  }
}

}  // namespace rosetta::check
