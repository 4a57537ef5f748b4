#include "codegen/listing.h"

#include "codegen/compilation.h"

namespace rosetta {

std::string list(Stage stage, Program& program, const Target& target) {
  const Planned planned = make_plan(program, target);
  if (stage == Stage::Plan) return describe(planned);
  Compilation compilation(target);
  compilation.add_entry(planned);
  return stage == Stage::Llvm ? compilation.llvm_text() : compilation.assembly();
}

}  // namespace rosetta
