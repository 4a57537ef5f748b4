⍝ SmolLM2-135M
⍝ hub: HuggingFaceTB/SmolLM2-135M-Instruct
⍝ A Llama: RMSNorm, rotary embeddings, grouped-query attention and SwiGLU. It reads the prompt in one pass, then goes on greedily.

precision f32
weights ← "model.safetensors"
gguf ← 0   ⍝ 1 if the weights are a GGUF file, whose heads are not permuted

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
Layers ← (g1: g1, q: Wq, k: Wk, v: Wv, o: Wo, g2: g2, gate: Wg, up: Wu, down: Wd)
prompt : [given] int

axis kv = 3, group = 3, half = 2, new = 32
axis HQ ≅ kv × group × d, HK ≅ kv × d, d ≅ half × r, t ≅ given + new

g rms X ← g × X ÷ √(1e¯5 + mean[D] X²)
at rope X ← {
  θ ← at ∘.× 100000 pow (−⍳[r] ÷ ≢[r])
  (a b) ← unstack[half] ρ[d→half×r] X
  ρ[half×r→d] stack[half] ((a ∘.× cos θ) − b ∘.× sin θ, (b ∘.× cos θ) + a ∘.× sin θ)
}
(W at) project X ← {
  H ← W.g1 rms X
  (at rope ρ[HQ→kv×group×d] (H +.× W.q), at rope ρ[HK→kv×d] (H +.× W.k), ρ[HK→kv×d] (H +.× W.v))
}
(W A) finish X ← {
  X ← X + (ρ[kv×group×d→HQ] A) +.× W.o
  H ← W.g2 rms X
  G ← H +.× W.gate
  X + (G × (sigmoid G) × H +.× W.up) +.× W.down
}

K : [layer, kv, t, d] ← 0
V : [layer, kv, t, d] ← 0
X ← Token[vocab=prompt]
for layer {
  (Qs Ks Vs) ← (Layers[layer], ⍳[given]) project X
  for given {
    K[layer, t=given] ← Ks[given]
    V[layer, t=given] ← Vs[given]
  }
  A ← softmax[t] (⍳[given] ∘.≥ ⍳[t]) where ((Qs +.×[d] K[layer]) ÷ √≢[d], ¯∞)
  X ← (Layers[layer], A +.×[t] V[layer]) finish X
}

x ← X[given = ≢[given] − 1]
for new {
  token ← argmax[vocab] (Token +.× g3 rms x)
  tokens[new] ← token
  now ← new + ≢[given]
  x ← Token[vocab=token]
  for layer {
    (q k v) ← (Layers[layer], now) project x
    K[layer, t=now] ← k
    V[layer, t=now] ← v
    a ← softmax[t] (⍳[t] ≤ now) where ((q +.×[d] K[layer]) ÷ √≢[d], ¯∞)
    x ← (Layers[layer], a +.×[t] V[layer]) finish x
  }
}
output tokens
