#include <csignal>
#include <iostream>
#include <optional>

#include "tools/driver/process.h"
#include "tools/mc/commands.h"

namespace rosetta::mc {
namespace {

int perform(const Options& options, Sources& sources) {
  if (options.lsp) return lsp_command(options);
  if (options.format) return format_command(options, sources);
  if (!options.fix.empty()) return fix_command(options, sources);
  if (options.check) return check_command(options, sources);
  if (options.emit == "signature") return signature_command(options, sources);
  if (options.emit == "stablehlo") return stablehlo_command(options, sources);
  if (options.emit == "cost") return cost_command(options, sources);
  if (options.emits_stage()) return stage_command(options, sources);
  if (options.emits_face()) return face_command(options, sources);
  if (options.emit.empty() && !options.destination.empty()) return library_command(options, sources);
  return run_command(options, sources);
}

int obey(int argc, const char* const* argv, Sources& sources) {
  try {
    const std::optional<Options> options = parse_command_line(argc, argv);
    if (options && options->watch) return watch_command(*options, perform);
    const int status = options ? perform(*options, sources) : driver::kSuccess;
    if (!std::cout.flush()) throw Error("file-write", "cannot write to standard output");
    return status;
  } catch (const UsageError& error) {
    std::cerr << "mc: error: " << error.what() << "\nTry `mc --help`.\n";
    return driver::kWrongCommandLine;
  }
}

}  // namespace
}  // namespace rosetta::mc

int main(int argc, char** argv) {
  std::signal(SIGXFSZ, SIG_IGN);  // a file over its size limit is then an ordinary failed write
  rosetta::Sources sources;
  return rosetta::driver::reporting_faults(sources, [&] {
    return rosetta::driver::with_large_stack([&] { return rosetta::mc::obey(argc, argv, sources); });
  });
}
