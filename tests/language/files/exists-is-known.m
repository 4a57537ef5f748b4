⍝ It may decide a size. A folder is no file.
axis n = 1 + (exists "tiny.gguf") + (exists "tiny") + exists "absent.npy"
Y ← ⍳[n]
⍝= Y [n=2] 0 1
