#include <iostream>

#include "tools/driver/process.h"
#include "tools/lsp/server.h"
#include "tools/mc/commands.h"

namespace rosetta::mc {

int lsp_command(const Options& options) {
  if (!options.checking.inputs.empty())
    throw UsageError("--lsp reads no data, so it takes no --in; give an input's sizes with --shape");
  if (options.overlay) throw UsageError("--lsp takes no --overlay: the editor sends what it has changed");
  std::ios::sync_with_stdio(false);  // so that std::cin can tell whether more has arrived
  const bool was_shut_down =
      lsp::serve(std::cin, std::cout, in_mode(options, CheckOptions::Mode::Describe), ROSETTA_VERSION);
  return was_shut_down ? driver::kSuccess : driver::kProgramFault;
}

}  // namespace rosetta::mc
