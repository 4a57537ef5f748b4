#include "codegen/listing.h"

#include "codegen/compilation.h"
#include "codegen/plan/plan.h"

namespace rosetta {

std::string list(Stage stage, const Planned& planned, const Target& target) {
  if (stage == Stage::Plan) return describe(planned);
  Compilation compilation(target);
  for (std::size_t step = 0; step < planned.plan->steps.size(); ++step) {
    if (std::holds_alternative<plan::Kernel>(planned.plan->steps[step]) &&
        code_of(*planned.plan, step) == step)
      compilation.add_kernel(planned, step);
  }
  compilation.add_entry(planned);
  return stage == Stage::Llvm ? compilation.llvm_text() : compilation.assembly();
}

}  // namespace rosetta
