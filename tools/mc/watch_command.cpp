#include "tools/mc/commands.h"

namespace rosetta::mc {

int watch_command(const Options& /*options*/,
                  const std::function<int(const Options&, Sources&)>& /*command*/) {
  throw UsageError("--watch is not built yet");
}

}  // namespace rosetta::mc
