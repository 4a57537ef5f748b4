#pragma once

#include <vector>

#include "faces/drawing/canvas.h"
#include "faces/flow/flow.h"

namespace rosetta::dataflow {

// What the dataflow face says, or one row of it, before it has a layout.
struct Network {
  // A name or an operation.
  struct Node {
    drawing::Text title;
    std::vector<drawing::Text> details;
    drawing::Pen pen = drawing::Pen::Operation;
    record::SymbolId symbol;
    flow::GroupId group;
    std::string call;      // the function, if it is a closed call
    flow::Leaves values;   // those that it names, or makes and leaves unnamed
    bool is_stub = false;  // where an edge breaks off at one row, or goes on in another

    [[nodiscard]] bool is_operation() const {
      return pen == drawing::Pen::Operation || pen == drawing::Pen::Window || pen == drawing::Pen::Call;
    }
  };
  struct Edge {
    std::size_t from = 0;
    std::size_t to = 0;
    std::vector<drawing::Text> lines;
    bool backwards = false;  // it runs from right to left, on the way back from a loss to the parameters
    bool feedback = false;   // it leads to the next iteration
  };

  std::vector<Node> nodes;
  std::vector<Edge> edges;
};

struct Chart : Network {
  flow::Flow flow;
};

// The chart points into the record.
[[nodiscard]] Chart make_chart(const record::Record& record, const flow::View& view);

}  // namespace rosetta::dataflow
