#pragma once

#include <atomic>
#include <cstdint>
#include <span>
#include <string_view>

#include "base/error.h"
#include "ir/program.h"

namespace rosetta {

// What a running program needs from its surroundings, on either engine.
class Host {
 public:
  virtual ~Host() = default;
  // Called on the thread that started the run. The arrays are valid only during the call.
  virtual void perform(const Effect& effect, std::span<const Array> values) = 0;

  std::uint64_t stream = 0;                  // see op::Stream
  std::atomic<std::int32_t> interrupted{0};  // once set, the run soon stops with the Error "interrupted"
};

// The run-time faults, worded alike by both engines.
[[nodiscard]] Error index_fault(const Graph& graph, NodeId check, double index);
[[nodiscard]] Error index_fault(const Graph& graph, NodeId check, std::string_view index);
[[nodiscard]] Error overflow_fault(const Graph& graph, NodeId node);
[[nodiscard]] Error matrix_fault(const Graph& graph, NodeId routine);
// That of any node which compiled code may blame. Only a bad index has a value to show.
[[nodiscard]] Error fault_at(const Program& program, NodeId node, std::string_view index);
[[nodiscard]] Error interruption();

}  // namespace rosetta
