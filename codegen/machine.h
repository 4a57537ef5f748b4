#pragma once

namespace rosetta {

// What the planner believes that things cost. Times are in cycles. One description serves every processor,
// beside the sizes of its vectors and caches; bench/regret.py measures how well it chooses.
struct Machine {
  // One core.
  double instructions_per_cycle = 2;  // of vector arithmetic
  double add_latency = 4;
  double chain_wait = 0.5;      // for each instruction of a long chain, shared by interleaved vectors
  double streamed_load = 1.25;  // of a vector that a product's register tile takes
  double far_dot_load = 2;      // the same in a tile of dot products that outgrows the first-level cache
  double predicted_steps = 32;  // the end of a longer loop comes as a surprise
  double restart = 30;          // after such a surprise
  double nest_start = 25;
  double resuming = 12;  // for each vector of a product's results, in each piece of its sum

  // Caches. A miss is for each byte.
  double cache_ways = 8;
  double refetch = 2;  // of a line that an aliasing one drove out
  double first_level_miss = 0.02;
  double second_level_miss = 0.13;
  double last_level_miss = 0.12;
  double spill = 1;        // for each byte of an intermediate array, and each doubling past the last level
  double run_start = 128;  // the bytes' worth of time that it takes to start a run of neighbours
  double streams = 24;     // runs that the processor follows at once

  // The shares of a wait for memory that arithmetic does not hide. A late panel stalls a whole register tile.
  // With 16 registers a tile is narrow, so it takes rows twice as quickly, and panels more slowly.
  double exposed_rows = 0.3;
  double exposed_panels = 1.2;
  double exposed_in_narrow_tiles = 0.8;
  double exposed_by_prefetch = 0.2;
  double long_narrow_panel = 0.012;  // for each byte that a narrow tile rereads from the second level

  // Moving data.
  double writing_behind = 0.7;      // a write's cost beside a read's; an ordinary one costs 1.5
  double writing_far_behind = 1.3;  // if the staged tiles outgrow the first-level cache
  double double_sum_byte = 0.08;    // of a piece that is added in double precision
  double transposed_element = 0.35;
  double widened_element = 0.2;
  double shifted_sum = 5;      // a load that overlaps part of a store still in flight
  double lost_locality = 0.4;  // for each element of an array that cannot be taken a slice at a time
  double lost_fusion = 1.25;   // the factor by which that slows its nest
  double unstored_byte = 0.4;  // of a large array that passes between kernels, and is written back

  // Threads. A plan is made for this many, and never for the number that will run it.
  double threads = 2;
  double threads_start = 6000;
  double work_per_thread = 30000;  // less is not worth a thread
  double least_portion = 10000;    // on each thread, for one claim of tasks

  // Winograd's method. Times are in multiply-adds of a vector.
  double point_byte = 0.07;          // to write a byte of a transformed block, and read it
  double spilled_point_byte = 0.12;  // more, once a row of blocks and the weights are twice the cache
  double distant_point_byte = 0.3;   // and more again, once a row outgrows the last cache
  double weight_byte = 0.2;          // to transform it, or to fetch it if that was done beforehand
  double transforms_start = 30000;
  double guarded = 1.2;  // the time with the guard and the cascaded sums, over that without
  double guarded_for_kernel = 1.1;
};

}  // namespace rosetta
