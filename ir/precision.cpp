#include "ir/precision.h"

namespace rosetta {

void round_inputs(Program& program) {
  const DType real = program.dtype(Element::Real);
  for (Input& input : program.inputs) {
    if (is_whole(input.dtype) || input.dtype == real) continue;
    if (input.role == Input::Role::Data && input.dtype != DType::F64) continue;
    input.dtype = real;
    if (input.data) input.data = input.data->converted(real);
  }
}

}  // namespace rosetta
