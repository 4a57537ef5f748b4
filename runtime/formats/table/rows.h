#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "runtime/formats/input.h"

namespace rosetta::formats {

struct Row {
  std::int64_t number = 0;         // as a spreadsheet counts: from 1, blank rows included
  std::vector<std::string> cells;  // unquoted and trimmed

  // Where the cells that hold something begin and end.
  [[nodiscard]] std::size_t begin() const;
  [[nodiscard]] std::size_t end() const;
};

// Calls `visit` with each row that is not blank, until it returns false. A row of `""` alone does not
// count as blank, since that is how a table of one column spells an empty cell. Few rows are held at a time.
void read_rows(const InputFile& file, char separator, const std::function<bool(const Row&)>& visit);

}  // namespace rosetta::formats
