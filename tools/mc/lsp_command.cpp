#include "tools/mc/commands.h"

namespace rosetta::mc {

int lsp_command(const Options& /*options*/) { throw UsageError("--lsp is not built yet"); }

}  // namespace rosetta::mc
