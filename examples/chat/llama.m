⍝ SmolLM2, a Llama
⍝ RMSNorm, rotary embeddings, grouped-query attention and SwiGLU. Each call reads some more tokens, be they a
⍝ prompt or the last one written, and gives the scores of the next.

precision f32
weights ← "model.safetensors"
gguf ← 0   ⍝ 1 if the weights are a GGUF file
base ← 100000   ⍝ of the rotary embeddings' wavelengths

axis n ≤ 512
tokens : [n] int

if gguf {
  Token : [vocab, D] ← load "{weights}" "token_embd.weight"
  g1 : [layer, D, …] ← load "{weights}" "blk.{layer}.attn_norm.weight"
  Wq : [layer, HQ, D] ← load "{weights}" "blk.{layer}.attn_q.weight"
  Wk : [layer, HK, D] ← load "{weights}" "blk.{layer}.attn_k.weight"
  Wv : [layer, HK, D] ← load "{weights}" "blk.{layer}.attn_v.weight"
  Wo : [layer, D, HQ] ← load "{weights}" "blk.{layer}.attn_output.weight"
  g2 : [layer, D, …] ← load "{weights}" "blk.{layer}.ffn_norm.weight"
  Wg : [layer, F, D] ← load "{weights}" "blk.{layer}.ffn_gate.weight"
  Wu : [layer, F, D] ← load "{weights}" "blk.{layer}.ffn_up.weight"
  Wd : [layer, D, F] ← load "{weights}" "blk.{layer}.ffn_down.weight"
  g3 : [D, …] ← load "{weights}" "output_norm.weight"
} else {
  Token : [vocab, D] ← load "{weights}" "model.embed_tokens.weight"
  g1 : [layer, D, …] ← load "{weights}" "model.layers.{layer}.input_layernorm.weight"
  Wq : [layer, HQ, D] ← load "{weights}" "model.layers.{layer}.self_attn.q_proj.weight"
  Wk : [layer, HK, D] ← load "{weights}" "model.layers.{layer}.self_attn.k_proj.weight"
  Wv : [layer, HK, D] ← load "{weights}" "model.layers.{layer}.self_attn.v_proj.weight"
  Wo : [layer, D, HQ] ← load "{weights}" "model.layers.{layer}.self_attn.o_proj.weight"
  g2 : [layer, D, …] ← load "{weights}" "model.layers.{layer}.post_attention_layernorm.weight"
  Wg : [layer, F, D] ← load "{weights}" "model.layers.{layer}.mlp.gate_proj.weight"
  Wu : [layer, F, D] ← load "{weights}" "model.layers.{layer}.mlp.up_proj.weight"
  Wd : [layer, D, F] ← load "{weights}" "model.layers.{layer}.mlp.down_proj.weight"
  g3 : [D, …] ← load "{weights}" "model.norm.weight"
}

axis kv = 3, group = 3, half = 2, t = 2048
axis HQ ≅ kv × group × d, HK ≅ kv × d, d ≅ half × r, d ≅ r × half

state K : [layer, kv, t, d] ← 0
state V : [layer, kv, t, d] ← 0
state now ← 0   ⍝ how many tokens the cache holds
assert (now + ≢[n]) ≤ ≢[t], "the conversation is longer than the cache"

at ← now + ⍳[n]
θ ← at ∘.× base pow (−⍳[r] ÷ ≢[r])
g rms X ← g × rmsnorm[D] X
rope X ← {
  ⍝ A GGUF file keeps the two numbers that turn together side by side.
  if gguf { P ← ρ[d→r×half] X } else { P ← ρ[d→half×r] X }
  (a b) ← unstack[half] P
  ρ[half×r→d] stack[half] ((a ∘.× cos θ) − b ∘.× sin θ, (b ∘.× cos θ) + a ∘.× sin θ)
}

X ← Token[vocab=tokens]
for layer {
  H ← g1[layer] rms X
  Q ← rope ρ[HQ→kv×group×d] (H +.× Wq[layer])
  K[layer, t=at] ← rope ρ[HK→kv×d] (H +.× Wk[layer])
  V[layer, t=at] ← ρ[HK→kv×d] (H +.× Wv[layer])
  A ← softmax[t] (⍳[t] ∘.≤ at) where ((Q +.×[d] K[layer]) ÷ √≢[d], ¯∞)
  X ← X + (ρ[kv×group×d→HQ] (A +.×[t] V[layer])) +.× Wo[layer]
  H ← g2[layer] rms X
  X ← X + ((silu (H +.× Wg[layer])) × H +.× Wu[layer]) +.× Wd[layer]
}
now ← now + ≢[n]
scores ← Token +.× g3 rms X[n = ≢[n] − 1]
output scores
