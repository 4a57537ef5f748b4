⍝ all-MiniLM-L6-v2
⍝ Sentence embeddings: a BERT encoder, a mean over the real tokens, and unit length.

precision f32
use "weights.m"

axis batch ≤ 64, t ≤ 512
ids : [batch, t] int    ⍝ the tokens, padded on the right
mask : [batch, t, …] int   ⍝ 1 at a real token, 0 at padding

axis key ≅ t

(W b) heads X ← ρ[H→head×d] (b + X +.× W)

X ← (g0 b0) ln (Word[vocab=ids] + Place[pos=⍳[t]] + Kind[kind=0])
for layer {
  Q ← (Wq bq)[layer] heads X
  K ← ρ[t→key] (Wk bk)[layer] heads X
  V ← ρ[t→key] (Wv bv)[layer] heads X
  A ← softmax[key] (ρ[t→key] mask) where ((Q +.×[d] K) ÷ √≢[d], ¯∞)
  X ← (g1 b1)[layer] ln (X + bo[layer] + (ρ[head×d→H] (A +.×[key] V)) +.× Wo[layer])
  X ← (g2 b2)[layer] ln (X + bd[layer] + (gelu (bu[layer] + X +.× Wu[layer])) +.× Wd[layer])
}
E ← (+/[t] mask × X) ÷ +/[t] mask
E ← E ÷ norm[D] E
output E
