#include "library.h"

#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <map>
#include <stdexcept>

#include "codegen/library/library.h"

namespace rosetta::random_programs {
namespace {

using Role = Argument::Role;

Array guarded(DType dtype, const std::vector<std::int64_t>& shape, GuardPages side) {
  const Array unfilled(dtype, shape, nullptr);
  return {dtype, shape, map_guarded(unfilled.byte_count(), side)};
}

std::vector<std::int64_t> shape_of(const Argument& argument, const std::map<AxisId, std::int64_t>& sizes) {
  std::vector<std::int64_t> shape = argument.shape;
  for (std::size_t at = 0; at < shape.size(); ++at) {
    if (const auto size = sizes.find(argument.order[at]); size != sizes.end()) shape[at] = size->second;
  }
  return shape;
}

}  // namespace

Library::Library(const Program& program, const JitOptions& options) : guard_pages_(options.guard_pages) {
  Program described = program;
  signature_ = signature_of(described);
  std::string folder = std::filesystem::temp_directory_path() / "random-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) throw std::runtime_error("no folder for the library");
  const std::string path = folder + "/random.so";
  try {
    write_library(program, path,
                  {.target = options.target,
                   .threads = options.threads,
                   .render = [](const Diagnostic& fault) { return fault.name + ":" + fault.message; }});
  } catch (...) {
    std::filesystem::remove_all(folder);
    throw;
  }
  handle_ = dlopen(path.c_str(), RTLD_NOW);
  std::filesystem::remove_all(folder);
  if (handle_ == nullptr) throw std::runtime_error(dlerror());
}

template <typename Function>
Function* Library::function(const std::string& suffix) const {
  void* const address = dlsym(handle_, ("m_random_" + suffix).c_str());
  if (address == nullptr) throw std::runtime_error(dlerror());
  return reinterpret_cast<Function*>(address);
}

void Library::require_done(int status) const {
  if (status == 0) return;
  const std::string text = function<const char*()>("error")();
  throw Error(text.substr(0, text.find(':')), text);
}

Results Library::run(const Program& bound, int calls, std::uint64_t stream) const {
  // The varying axes are in the order in which the arrays first have them.
  std::map<AxisId, std::int64_t> sizes;
  std::vector<void*> arguments(signature_.callers_sizes.size());
  std::vector<void*> size_places;
  std::vector<void*> state;
  std::vector<Array> arrays;
  for (const Argument& argument : signature_.arrays) {
    Array data;
    if (argument.role == Role::Input) data = data_of(bound, argument.name).converted(argument.dtype);
    const auto shape = argument.role == Role::Input ? data.shape() : shape_of(argument, sizes);
    for (std::size_t at = 0; at < shape.size(); ++at) {
      if (argument.varies[at] && !sizes.contains(argument.order[at]))
        size_places.push_back(&(sizes[argument.order[at]] = shape[at]));
    }
    arguments.push_back(arrays.emplace_back(guarded(argument.dtype, shape, guard_pages_)).bytes());
    if (argument.role == Role::Input) std::memcpy(arguments.back(), data.bytes(), data.byte_count());
    if (argument.role == Role::State) state.push_back(arguments.back());
  }
  const auto programs_places = size_places.begin() + std::ssize(signature_.callers_sizes);
  std::copy(size_places.begin(), programs_places, arguments.begin());
  arguments.insert(arguments.end(), programs_places, size_places.end());

  if (!state.empty()) require_done(function<int(void* const*)>("start_call")(state.data()));
  for (int call = 0; call < calls; ++call)
    require_done(function<int(void* const*, std::uint64_t)>("call_seeded")(arguments.data(), stream));

  Results results;
  for (auto array = arrays.begin(); const Argument& argument : signature_.arrays) {
    const std::shared_ptr<std::byte> unowned(std::shared_ptr<void>(), array++->bytes());
    if (argument.role == Role::Output)
      results.push_back(
          result_of(argument.name, "", Array(argument.dtype, shape_of(argument, sizes), unowned)));
  }
  return results;
}

}  // namespace rosetta::random_programs
