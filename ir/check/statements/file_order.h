#pragma once

#include <filesystem>

#include "ir/check/context.h"

// Refuses a `load` that comes after a `save` of the same file, whether further down or in a later iteration.
namespace rosetta::check {

void note_load(Context& cx, const std::filesystem::path& path, Span span);
// The path is these pieces, with a whole number from run time between each two.
void note_save(Context& cx, const std::vector<std::string>& pieces, Span span);

}  // namespace rosetta::check
