#pragma once

#include <optional>
#include <vector>

#include "base/id.h"
#include "faces/drawing/geometry.h"

// Graphviz's dot, as a function from sizes to positions. It sees none of the user's text.
namespace rosetta::drawing {

using ClusterId = Id<struct ClusterTag>;

struct Sketch {
  struct Cluster {
    ClusterId parent;  // older than this one
    Size title;
  };
  struct Node {
    Size size;
    ClusterId cluster;
    bool round = false;
    int column = 0;  // for Flow::Columns
  };
  struct Edge {
    std::size_t from = 0;
    std::size_t to = 0;
    Size label;
    int weight = 1;
    bool backwards = false;  // `to` comes first, and the arrow points against the flow
    // How far below a node's top the edge meets it, to an even number of points.
    std::optional<double> from_port;
    std::optional<double> to_port;
  };
  enum class Flow {
    Rightwards,
    Downwards,
    Columns,  // rightwards, each edge spanning one rank, and left for the caller to route
  };

  Flow flow = Flow::Rightwards;
  double node_gap = 12;
  double rank_gap = 24;
  bool hurried = false;  // settle for more crossings and bends
  std::vector<Cluster> clusters;
  std::vector<Node> nodes;
  std::vector<Edge> edges;
};

// One entry for each part of the sketch. A cluster that holds no node has no box.
struct Layout {
  struct Edge {
    Curve curve;  // stops where the arrowhead starts
    Point tip;
    Point label;
  };
  std::vector<std::optional<Box>> clusters;
  std::vector<Box> nodes;
  std::vector<Edge> edges;
};

[[nodiscard]] Layout lay_out(const Sketch& sketch);

}  // namespace rosetta::drawing
