⍝ A free name is looked up where the function was written, not where it is called.
k ← 1
get x ← k + x
outer k ← {
  inner x ← k × x
  inner get 10
}
Y ← outer 5
⍝= Y [] 55
