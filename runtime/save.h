#pragma once

#include <filesystem>
#include <span>

#include "runtime/array.h"

namespace rosetta {

// Writes the arrays in the format that the path's extension names, replacing the file atomically.
// Narrow reals are written as F32. Throws an Error, with no span, that names the file.
void save_arrays(const std::filesystem::path& path, std::span<const NamedArray> arrays);

// Throws the Error that `save_arrays` would for an unknown format, or one that cannot hold arrays with these
// names and dimensions, so that a program can be refused before it runs. It reads only each `name` and
// `dimensions`, and does not touch the disk.
void check_savable(const std::filesystem::path& path, std::span<const NamedArray> arrays);

}  // namespace rosetta
