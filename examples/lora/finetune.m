⍝ Fine-tuning all-MiniLM-L6-v2 with LoRA
⍝ It draws the two sentences of each pair together, against the rest of their batch. It stops once the held-out
⍝ pairs no longer improve, and a later run goes on from where it was. See pairs.py.

precision f32
folder ← "."
use "../embeddings/weights.m"

axis rank = 8, batch = 16, key ≅ t
Ids : [pair, side, t] ← load "{folder}/pairs.npy"   ⍝ tokens, padded with 0
axis check = 1 ⌈ ⌊ ≢[pair]÷(5×≢[batch])             ⍝ a fifth of the batches are held out
axis train = ≢[pair] − ≢[check] × ≢[batch], step = ⌊ ≢[train]÷≢[batch]
input η ← 0.001
input patience ← 2   ⍝ epochs without a better loss

(W b A B) adapted X ← ρ[H→head×d] (b + (X +.× W) + (X +.× A) +.× B)
Θ encode ids ← {
  mask : [batch, side, t, …] ← ids > 0
  X ← (g0 b0) ln (Word[vocab=ids] + Place[pos=⍳[t]] + Kind[kind=0])
  for layer {
    Q ← (Wq, bq, Θ.Aq, Θ.Bq)[layer] adapted X
    K ← ρ[t→key, H→head×d] (bk[layer] + X +.× Wk[layer])
    V ← ρ[t→key] (Wv, bv, Θ.Av, Θ.Bv)[layer] adapted X
    A ← softmax[key] (ρ[t→key] mask) where ((Q +.×[d] K) ÷ √≢[d], ¯∞)
    X ← (g1 b1)[layer] ln (X + bo[layer] + (ρ[head×d→H] (A +.×[key] V)) +.× Wo[layer])
    X ← (g2 b2)[layer] ln (X + bd[layer] + (gelu (bu[layer] + X +.× Wu[layer])) +.× Wd[layer])
  }
  E ← +/[t] mask × X
  E ÷ norm[D] E
}
Θ loss pairs ← {
  E ← Θ encode Ids[pair=pairs]
  mean ⍳[batch] crossentropy[batch′] (20 × E[side=0] +.×[D] ρ[batch→batch′] E[side=1])
}

Zeros : [layer, H, rank] ← 0
Θ ← (Aq: normal[layer, rank, D] ÷ √≢[D], Bq: Zeros, Av: normal[layer, rank, D] ÷ √≢[D], Bv: Zeros)
S ← adam_start Θ
best ← ∞
if exists "{folder}/run.safetensors" {
  Θ ← load "{folder}/run.safetensors"
  S ← load "{folder}/run.safetensors"
  best ← load "{folder}/run.safetensors"
}
seed S.t

stale ← 0
for epoch ≤ 20 {
  Order ← shuffle[train]
  for step {
    L ← Θ loss Order[train = (step × ≢[batch]) + ⍳[batch]]
    (Θ S) ← (η, 0.01) adamw (Θ, 1 clip_norm ∇Θ L, S)
  }
  for check { Losses[check] ← Θ loss (≢[train] + (check × ≢[batch]) + ⍳[batch]) }
  validation ← mean Losses
  steps ← S.t
  "after {steps} steps, the held-out loss is {validation}"
  stale ← stale + 1
  if validation < best {
    best ← validation ⋄ stale ← 0
    save "{folder}/adapter_model.safetensors" (
      "base_model.model.encoder.layer.{layer}.attention.self.query.lora_A.weight": Θ.Aq,
      "base_model.model.encoder.layer.{layer}.attention.self.query.lora_B.weight": Θ.Bq,
      "base_model.model.encoder.layer.{layer}.attention.self.value.lora_A.weight": Θ.Av,
      "base_model.model.encoder.layer.{layer}.attention.self.value.lora_B.weight": Θ.Bv)
  }
  save "{folder}/run.safetensors" (Θ S best)
} until stale ≥ patience
output best
