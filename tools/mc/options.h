#pragma once

#include <map>
#include <memory>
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

struct FaceOptions {
  std::string math = "index";
  std::vector<std::string> only;
  std::vector<std::string> derivatives;
  std::vector<std::string> weights;
  bool standalone = false;
  bool fused = false;
};

struct Options {
  std::vector<std::string> files;  // "-" is standard input
  std::string stdin_name = "<stdin>";
  CheckOptions checking;           // but for its mode, which the command chooses
  std::shared_ptr<Files> overlay;  // what checking.files points to, if anything
  driver::RunOptions running;
  std::map<std::string, std::string> output_files;  // --out name=path
  std::string destination;                          // -o
  std::string data_file;                            // --data
  std::string emit;
  FaceOptions face;
  std::string fix;  // "keep" or "school"
  bool format = false;
  bool json = false;
  bool check = false;
  bool vjp = false;
  bool residuals = false;
  std::vector<std::string> differentiated;  // --wrt; if none, every real input
  std::string weights_folder;
  bool function = false;
  bool start = false;
  bool watch = false;
  bool lsp = false;

  // Whether --emit names a stage of the compiler, and whether a face that is drawn from the record.
  [[nodiscard]] bool emits_stage() const {
    return emit == "signature" || emit == "ir" || emit == "plan" || emit == "llvm" || emit == "asm" ||
           emit == "stablehlo";
  }
  [[nodiscard]] bool emits_face() const { return !emit.empty() && emit != "trace" && !emits_stage(); }
};

// Nothing if it has answered --help or --version. Throws a UsageError.
[[nodiscard]] std::optional<Options> parse_command_line(int argc, const char* const* argv);

}  // namespace rosetta::mc
