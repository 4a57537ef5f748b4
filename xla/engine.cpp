#include "xla/engine.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <utility>

// Each message from the worker is JSON, and arrays may follow it: see worker.py.
namespace rosetta::xla {
namespace {

using Json = nlohmann::json;

std::span<std::byte> bytes_of(const Array& array) {
  return {array.bytes(), static_cast<std::size_t>(array.byte_count())};
}

class Run {
 public:
  Run(const Program& program, const stablehlo::Options& options, Host& host, Worker& worker)
      : program_(program),
        options_(options),
        host_(host),
        worker_(worker),
        module_(stablehlo::emit_module(program, options)) {}

  std::vector<Array> finish() {
    static_cast<void>(next_message());  // that it is ready
    worker_.send(
        Json{{"stream", static_cast<std::int64_t>(host_.stream)}, {"shard", options_.sharded}}.dump());
    worker_.send(module_.text);
    for (const InputId id : module_.arguments) {
      const Input& input = program_.inputs[id.index()];
      if (!input.data) throw InternalError("input " + input.port.name + " is read before it is bound");
      worker_.send(bytes_of(input.data->converted(input.dtype)));
    }
    for (;;) {
      const Json message = next_message();
      if (!message.contains("effect")) return receive_arrays(message);
      const Effect& effect = program_.effects.at(message["effect"]);
      host_.perform(effect, receive_arrays(message));
    }
  }

 private:
  Json next_message() {
    do {
      if (host_.interrupted.load() != 0) throw interruption();
    } while (!worker_.wait());
    Json message = Json::parse(worker_.receive());
    if (message.contains("error")) throw Error(message["error"], message["message"]);
    if (!message.contains("fault")) return message;
    const NodeId node = module_.faults.at(message["fault"].get<std::size_t>() - 1);
    throw fault_at(program_, node, fmt::to_string(receive(DType::F64, {}).real_at(0)));
  }

  std::vector<Array> receive_arrays(const Json& message) {
    std::vector<Array> arrays;
    for (const Json& array : message["arrays"])
      arrays.push_back(
          receive(program_.dtype(array["whole"] ? Element::Whole : Element::Real), array["shape"]));
    return arrays;
  }

  Array receive(DType dtype, std::vector<std::int64_t> shape) {
    Array array(dtype, std::move(shape));
    worker_.receive(bytes_of(array));
    return array;
  }

  const Program& program_;
  const stablehlo::Options& options_;
  Host& host_;
  Worker& worker_;
  stablehlo::Module module_;
};

}  // namespace

std::vector<Array> Engine::run(const Program& program, const stablehlo::Options& options, Host& host) {
  try {
    if (!worker_) worker_.emplace();
    return Run(program, options, host, *worker_).finish();
  } catch (...) {
    worker_.reset();  // it may be in the midst of the run
    throw;
  }
}

}  // namespace rosetta::xla
