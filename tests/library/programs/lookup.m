axis word = 4, place = 2
input Table : [word] ← 10 20 30 40
I : [place] int
input scale ← 2.0
Y ← scale × Table[word=I]   ⍝ 100%s %n
output Y
