#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <ostream>
#include <string>

#include "ir/program.h"

namespace rosetta {

// The data of a program's inputs, as one block.
class Weights {
 public:
  explicit Weights(const Program& program);

  // Where each input that has data starts, by its index.
  [[nodiscard]] const std::map<std::size_t, std::int64_t>& offsets() const { return offsets_; }
  [[nodiscard]] std::int64_t bytes() const { return bytes_; }
  void write(std::ostream& file) const;
  // Writes them to a file that is named after its contents, unless the folder has it. Returns that name.
  [[nodiscard]] std::string keep_in(const std::filesystem::path& folder) const;

 private:
  std::map<std::size_t, Array> arrays_;
  std::map<std::size_t, std::int64_t> offsets_;
  std::int64_t bytes_ = 0;
};

}  // namespace rosetta
