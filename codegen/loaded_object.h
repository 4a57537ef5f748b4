#pragma once

#include <memory>
#include <string>
#include <vector>

namespace rosetta {

// Object files, linked into this process against libc, libm and support/ for as long as this lives.
class LoadedObject {
 public:
  explicit LoadedObject(const std::vector<std::string>& objects);
  LoadedObject(const LoadedObject&) = delete;
  LoadedObject& operator=(const LoadedObject&) = delete;
  ~LoadedObject();

  template <typename FunctionPointer>
  [[nodiscard]] FunctionPointer function(const char* name) const {
    return reinterpret_cast<FunctionPointer>(address(name));
  }

 private:
  [[nodiscard]] void* address(const char* name) const;

  struct Session;
  std::unique_ptr<Session> session_;
};

}  // namespace rosetta
