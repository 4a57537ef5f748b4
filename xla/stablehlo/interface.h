#pragma once

#include <map>
#include <optional>

#include "xla/stablehlo/builder.h"
#include "xla/stablehlo/module.h"

namespace rosetta::stablehlo {

// The first fault so far, if any. It also puts effects in order, since each takes the code and gives it back.
struct Status {
  Tensor code;   // 0, or a place in Module::faults, from 1
  Tensor index;  // the bad one
};

// By each axis that a loop has counted, how many of its elements are in use.
using Lengths = std::map<AxisId, Tensor>;

// All that passes between a module and its surroundings: arguments, faults, effects and shardings.
class Interface {
 public:
  // Opens the block of `main`.
  Interface(const Program& program, const Options& options, Builder& builder);

  Status status;
  bool may_stop_early = false;  // a loop that is being emitted

  [[nodiscard]] Tensor input(InputId id);
  [[nodiscard]] Tensor stream();
  [[nodiscard]] Tensor size(SizeId formula);

  // Records a fault of the node, if any element has `failed`.
  void check(NodeId node, const Tensor& failed, const std::optional<Tensor>& indices = {});
  void perform(EffectId id, Tensors values, const Lengths& lengths);
  [[nodiscard]] Tensor shard(const Tensor& x);
  // A constant to XLA, which keeps only the branch that it chooses.
  [[nodiscard]] Tensor is_on_gpu();

  [[nodiscard]] Module finish(Tensors outputs, const Lengths& lengths);

 private:
  // A function that returns its first argument, until whoever runs the module gives it another body.
  struct Hook {
    std::string_view kind;  // as the manifest has it
    Tensors arguments;
    EffectId effect;
    AxisOrder counted;  // the axes whose lengths end its arguments
  };

  [[nodiscard]] Tensor call(const Hook& hook);
  [[nodiscard]] std::string manifest(const Tensors& outputs, const AxisOrder& counted) const;
  [[nodiscard]] std::int64_t steps_between_traces(const Effect& trace) const;

  const Program& program_;
  const Options& options_;
  Builder& builder_;
  Module module_;
  Tensors arguments_;
  Lengths adjoints_lengths_;  // further arguments
  std::optional<Tensor> stream_;
  std::vector<Hook> hooks_;
  bool has_status_ = false;
};

}  // namespace rosetta::stablehlo
