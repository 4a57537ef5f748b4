#include "ir/check/statements/file_order.h"

#include <fmt/format.h>

#include <optional>
#include <string_view>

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

}  // namespace

void note_load(Context& cx, const std::filesystem::path& path, Span span) {
  FileOrder& files = cx.file_order;
  const std::optional<RegionId> loop = outermost_repeating_loop(cx);
  if (files.saves.empty() && !loop) return;
  const FileIdentity file(path);
  if (const auto save = files.saves.find(file); save != files.saves.end())
    refuse(path, span, save->second, "earlier", "use the saved value itself, or load first");
  if (loop) files.loads_in_loops.try_emplace({*loop, file}, span);
}

void note_save(Context& cx, const std::filesystem::path& path, Span span) {
  if (cx.options.saves_have_run) return;
  FileOrder& files = cx.file_order;
  const FileIdentity file(path);
  files.saves.try_emplace(file, span);
  const std::optional<RegionId> loop = outermost_repeating_loop(cx);
  if (!loop) return;
  if (const auto load = files.loads_in_loops.find({*loop, file}); load != files.loads_in_loops.end())
    refuse(path, load->second, span, "in the iteration before", "load it before the loop");
}

}  // namespace rosetta::check
