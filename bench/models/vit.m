⍝ ViT-Base
⍝ hub: google/vit-base-patch16-224

precision f32
weights ← "model.safetensors"
Images : [batch, rgb, y, x]

We : [D, rgb, py, px] ← load "{weights}" "vit.embeddings.patch_embeddings.projection.weight"
be : [D, …] ← load "{weights}" "vit.embeddings.patch_embeddings.projection.bias"
Class : [one, first, D, …] ← load "{weights}" "vit.embeddings.cls_token"
Place : [one, t, D, …] ← load "{weights}" "vit.embeddings.position_embeddings"
g1 : [layer, D, …] ← load "{weights}" "vit.encoder.layer.{layer}.layernorm_before.weight"
b1 : [layer, D, …] ← load "{weights}" "vit.encoder.layer.{layer}.layernorm_before.bias"
Wq : [layer, H, D] ← load "{weights}" "vit.encoder.layer.{layer}.attention.attention.query.weight"
bq : [layer, H, …] ← load "{weights}" "vit.encoder.layer.{layer}.attention.attention.query.bias"
Wk : [layer, H, D] ← load "{weights}" "vit.encoder.layer.{layer}.attention.attention.key.weight"
bk : [layer, H, …] ← load "{weights}" "vit.encoder.layer.{layer}.attention.attention.key.bias"
Wv : [layer, H, D] ← load "{weights}" "vit.encoder.layer.{layer}.attention.attention.value.weight"
bv : [layer, H, …] ← load "{weights}" "vit.encoder.layer.{layer}.attention.attention.value.bias"
Wo : [layer, D, H] ← load "{weights}" "vit.encoder.layer.{layer}.attention.output.dense.weight"
bo : [layer, D, …] ← load "{weights}" "vit.encoder.layer.{layer}.attention.output.dense.bias"
g2 : [layer, D, …] ← load "{weights}" "vit.encoder.layer.{layer}.layernorm_after.weight"
b2 : [layer, D, …] ← load "{weights}" "vit.encoder.layer.{layer}.layernorm_after.bias"
Wu : [layer, F, D] ← load "{weights}" "vit.encoder.layer.{layer}.intermediate.dense.weight"
bu : [layer, F, …] ← load "{weights}" "vit.encoder.layer.{layer}.intermediate.dense.bias"
Wd : [layer, D, F] ← load "{weights}" "vit.encoder.layer.{layer}.output.dense.weight"
bd : [layer, D, …] ← load "{weights}" "vit.encoder.layer.{layer}.output.dense.bias"
g3 : [D, …] ← load "{weights}" "vit.layernorm.weight"
b3 : [D, …] ← load "{weights}" "vit.layernorm.bias"
Wc : [class, D] ← load "{weights}" "classifier.weight"
bc : [class, …] ← load "{weights}" "classifier.bias"
axis head = 12, key ≅ t
axis H ≅ head × d, y ≅ row × py, x ≅ col × px, patch ≅ row × col, t ≅ first + patch

(g b) ln X ← b + g × (X − mean[D] X) ÷ √(1e¯12 + variance[D] X)
(W b) heads X ← ρ[H→head×d] (b + X +.× W)

Patches ← ρ[row×col→patch] (be + We +.×[rgb,py,px] ρ[y→row×py, x→col×px] Images)
X ← Place[one=0] + (⍳[t] = 0) where (Class[one=0, first=0], Patches[patch = 0 ⌈ (⍳[t] − 1)])
for layer {
  N ← (g1 b1)[layer] ln X
  Q ← (Wq bq)[layer] heads N
  K ← ρ[t→key] (Wk bk)[layer] heads N
  V ← ρ[t→key] (Wv bv)[layer] heads N
  A ← softmax[key] ((Q +.×[d] K) ÷ √≢[d])
  X ← X + bo[layer] + (ρ[head×d→H] (A +.×[key] V)) +.× Wo[layer]
  X ← X + bd[layer] + (gelu (bu[layer] + ((g2 b2)[layer] ln X) +.× Wu[layer])) +.× Wd[layer]
}
logits ← bc + ((g3 b3) ln X[t=0]) +.× Wc
output logits
