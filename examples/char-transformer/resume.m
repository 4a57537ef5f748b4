⍝ Resuming from a checkpoint
⍝ Trains on from where train.m, or the last run of this file, stopped.

⍝   mc examples/char-transformer/resume.m

use "model.m"

Θ ← load "{checkpoint}"
S ← load "{checkpoint}"
(Θ S L) ← train (Θ S)
save "{checkpoint}" (Θ S)
output L
