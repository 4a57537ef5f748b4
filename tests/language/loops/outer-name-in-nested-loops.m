⍝ An outer name that an inner loop reads first is carried through both loops.
n ← 1
f x ← {
  for a = 2 { for b = 2 { n ← n × x } }
  n
}
Y ← f 3
⍝= Y [] 81
