#include "runtime/json.h"

#include <cmath>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "runtime/print.h"

namespace rosetta {

// The values are streamed, since a JSON tree would take several times the arrays' memory.
void write_json(std::ostream& out, std::span<const NamedArray> arrays) {
  out << '{';
  for (const NamedArray& value : arrays) {
    std::vector<std::string> axes;
    for (const Dimension& dimension : value.dimensions) axes.push_back(dimension.name);
    out << (&value == arrays.data() ? "" : ", ") << nlohmann::json(value.name) << R"(: {"axes": )"
        << nlohmann::json(axes) << R"(, "shape": )" << nlohmann::json(value.array.shape())
        << R"(, "values": [)";
    const std::int64_t count = value.array.count();
    for (std::int64_t i = 0; i < count; ++i) {
      const char* quote = std::isfinite(value.array.real_at(i)) ? "" : "\"";
      out << (i == 0 ? "" : ",") << quote << format_exactly(value.array, i) << quote;
    }
    out << "]}";
  }
  out << "}\n";
}

}  // namespace rosetta
