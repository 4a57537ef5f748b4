#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "fixture.h"

namespace rosetta {

template <typename... Numbers>
std::string packed(Numbers... numbers) {
  std::string bytes;
  (bytes.append(reinterpret_cast<const char*>(&numbers), sizeof numbers), ...);
  return bytes;
}

inline std::string gguf_text(std::string_view text) {
  return packed(std::uint64_t{text.size()}).append(text);
}

inline std::string gguf_pair(std::string_view key, std::uint32_t type, std::string_view value) {
  return (gguf_text(key) + packed(type)).append(value);
}

// A GGUF file to be written, which need not be a sound one.
struct Gguf {
  struct Tensor {
    std::string key;
    std::uint32_t type = 0;
    Shape shape;  // outermost first
    std::string data;
    std::int64_t displacement = 0;  // added to the offset that the header gives
  };

  [[nodiscard]] std::string bytes() const {
    const auto pad = [&](std::string& text) {
      text.append((alignment - text.size() % alignment) % alignment, '\0');
    };
    std::string header =
        "GGUF" + packed(version, std::uint64_t{tensors.size()}, std::uint64_t{metadata.size()});
    for (const std::string& pair : metadata) header += pair;
    std::string data;
    for (const Tensor& tensor : tensors) {
      pad(data);
      header += gguf_text(tensor.key) + packed(static_cast<std::uint32_t>(tensor.shape.size()));
      for (std::size_t d = tensor.shape.size(); d-- > 0;) header += packed(tensor.shape[d]);
      header += packed(tensor.type, std::ssize(data) + tensor.displacement);
      data += tensor.data;
    }
    pad(header);
    return header + data;
  }

  std::vector<Tensor> tensors;
  std::vector<std::string> metadata;
  std::uint32_t version = 3;
  std::size_t alignment = 32;
};

class GgufTest : public FileTest {
 protected:
  static constexpr const char* kName = "model.gguf";

  [[nodiscard]] LoadRequest narrow(const char* key, const std::vector<std::string>& axes) const {
    LoadRequest result = request(kName, axes, {key});
    result.keeps_narrow = true;
    return result;
  }
};

}  // namespace rosetta
