#pragma once

#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "tools/driver/pipeline.h"

namespace rosetta::mc {

// A command line that makes no sense, by itself or for its program.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Options {
  std::vector<std::string> files;  // "-" is standard input
  CheckOptions checking;           // but for its mode, which the command chooses
  driver::RunOptions running;
  std::map<std::string, std::string> output_files;  // --out name=path
  std::string destination;                          // -o
  std::string emit;
  bool json = false;
  bool check = false;
  bool vjp = false;
};

// Nothing if it has answered --help or --version. Throws a UsageError.
[[nodiscard]] std::optional<Options> parse_command_line(int argc, const char* const* argv);

}  // namespace rosetta::mc
