⍝ all-MiniLM-L6-v2
⍝ Sentence embeddings: a BERT encoder, a mean over the real tokens, and unit length.

precision f32
weights ← "model.safetensors"

axis batch ≤ 64, t ≤ 512
ids : [batch, t] int    ⍝ the tokens, padded on the right
mask : [batch, t, …] int   ⍝ 1 at a real token, 0 at padding

axis head = 12, key ≅ t

Word : [vocab, D] ← load "{weights}" "embeddings.word_embeddings.weight"
Place : [pos, D, …] ← load "{weights}" "embeddings.position_embeddings.weight"
Kind : [kind, D, …] ← load "{weights}" "embeddings.token_type_embeddings.weight"
g0 : [D, …] ← load "{weights}" "embeddings.LayerNorm.weight"
b0 : [D, …] ← load "{weights}" "embeddings.LayerNorm.bias"
Wq : [layer, H, D] ← load "{weights}" "encoder.layer.{layer}.attention.self.query.weight"
bq : [layer, H, …] ← load "{weights}" "encoder.layer.{layer}.attention.self.query.bias"
Wk : [layer, H, D] ← load "{weights}" "encoder.layer.{layer}.attention.self.key.weight"
bk : [layer, H, …] ← load "{weights}" "encoder.layer.{layer}.attention.self.key.bias"
Wv : [layer, H, D] ← load "{weights}" "encoder.layer.{layer}.attention.self.value.weight"
bv : [layer, H, …] ← load "{weights}" "encoder.layer.{layer}.attention.self.value.bias"
Wo : [layer, D, H] ← load "{weights}" "encoder.layer.{layer}.attention.output.dense.weight"
bo : [layer, D, …] ← load "{weights}" "encoder.layer.{layer}.attention.output.dense.bias"
g1 : [layer, D, …] ← load "{weights}" "encoder.layer.{layer}.attention.output.LayerNorm.weight"
b1 : [layer, D, …] ← load "{weights}" "encoder.layer.{layer}.attention.output.LayerNorm.bias"
Wu : [layer, F, D] ← load "{weights}" "encoder.layer.{layer}.intermediate.dense.weight"
bu : [layer, F, …] ← load "{weights}" "encoder.layer.{layer}.intermediate.dense.bias"
Wd : [layer, D, F] ← load "{weights}" "encoder.layer.{layer}.output.dense.weight"
bd : [layer, D, …] ← load "{weights}" "encoder.layer.{layer}.output.dense.bias"
g2 : [layer, D, …] ← load "{weights}" "encoder.layer.{layer}.output.LayerNorm.weight"
b2 : [layer, D, …] ← load "{weights}" "encoder.layer.{layer}.output.LayerNorm.bias"
axis H ≅ head × d

(g b) ln X ← b + g × (X − mean[D] X) ÷ √(1e¯12 + variance[D] X)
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
