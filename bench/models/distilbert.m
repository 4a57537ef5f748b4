⍝ DistilBERT
⍝ hub: distilbert/distilbert-base-uncased

precision f32
weights ← "model.safetensors"

ids : [batch, t] int
mask : [batch, t, …] int

axis head = 12, key ≅ t

Word : [vocab, D] ← load "{weights}" "distilbert.embeddings.word_embeddings.weight"
Place : [pos, D, …] ← load "{weights}" "distilbert.embeddings.position_embeddings.weight"
g0 : [D, …] ← load "{weights}" "distilbert.embeddings.LayerNorm.weight"
b0 : [D, …] ← load "{weights}" "distilbert.embeddings.LayerNorm.bias"
Wq : [layer, H, D] ← load "{weights}" "distilbert.transformer.layer.{layer}.attention.q_lin.weight"
bq : [layer, H, …] ← load "{weights}" "distilbert.transformer.layer.{layer}.attention.q_lin.bias"
Wk : [layer, H, D] ← load "{weights}" "distilbert.transformer.layer.{layer}.attention.k_lin.weight"
bk : [layer, H, …] ← load "{weights}" "distilbert.transformer.layer.{layer}.attention.k_lin.bias"
Wv : [layer, H, D] ← load "{weights}" "distilbert.transformer.layer.{layer}.attention.v_lin.weight"
bv : [layer, H, …] ← load "{weights}" "distilbert.transformer.layer.{layer}.attention.v_lin.bias"
Wo : [layer, D, H] ← load "{weights}" "distilbert.transformer.layer.{layer}.attention.out_lin.weight"
bo : [layer, D, …] ← load "{weights}" "distilbert.transformer.layer.{layer}.attention.out_lin.bias"
g1 : [layer, D, …] ← load "{weights}" "distilbert.transformer.layer.{layer}.sa_layer_norm.weight"
b1 : [layer, D, …] ← load "{weights}" "distilbert.transformer.layer.{layer}.sa_layer_norm.bias"
Wu : [layer, F, D] ← load "{weights}" "distilbert.transformer.layer.{layer}.ffn.lin1.weight"
bu : [layer, F, …] ← load "{weights}" "distilbert.transformer.layer.{layer}.ffn.lin1.bias"
Wd : [layer, D, F] ← load "{weights}" "distilbert.transformer.layer.{layer}.ffn.lin2.weight"
bd : [layer, D, …] ← load "{weights}" "distilbert.transformer.layer.{layer}.ffn.lin2.bias"
g2 : [layer, D, …] ← load "{weights}" "distilbert.transformer.layer.{layer}.output_layer_norm.weight"
b2 : [layer, D, …] ← load "{weights}" "distilbert.transformer.layer.{layer}.output_layer_norm.bias"
axis H ≅ head × d

(g b) ln X ← b + g × (X − mean[D] X) ÷ √(1e¯12 + variance[D] X)
(W b) heads X ← ρ[H→head×d] (b + X +.× W)

X ← (g0 b0) ln (Word[vocab=ids] + Place[pos=⍳[t]])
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
