⍝ Messages on a graph, the best of them, and a median, where the equations inline the calls.
axis node = 3, k = 2, kind = {low, high}
from : [edge] ← 0 1 2 2 1
to : [edge] ← 1 2 0 1 0
H : [node, f=2] ← 1 2  3 ¯1  0.5 4
pass X ← {
  M ← sin X[node=from]
  low ← ⍳[edge] > 1
  count ← +/[edge → node=to] 1
  (⌈/[edge → node=to] M) + ((+/[f] +/[edge → node=to] M²) ÷ count)[node=0] + total (⌊/[edge → kind=+low] M)²
}
best X ← total X[node = ⍒[node→k] X]²
G ← ∇H ((best pass H) + (+/[f] median[node] sin H) + total (⍳[node] ∘.× sort[node] H²))
N ← ∇H total (G × 0.1 rmsnorm[f] silu 0.2 layernorm[node] 1 clip_norm H)
output G, N
