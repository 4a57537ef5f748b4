⍝ The weights of all-MiniLM-L6-v2, and its layer normalisation

weights ← "model.safetensors"
axis head = 12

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
