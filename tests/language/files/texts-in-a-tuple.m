⍝ A text may be a part of an argument, with or without field names.
weights (file layer) ← {
  W : [out=2, in=3] ← load file "layers.{layer}.weight"
  W
}
named P ← {
  W : [out, in] ← load P.file "layers.0.weight"
  P.gain × W
}
axis out = 2, in = 3
index ← "tiny/model.safetensors.index.json"
same ← ∧/[out,in] ((2 × weights (index, 0)) = named (file: index, gain: 2))
⍝= same [] 1
