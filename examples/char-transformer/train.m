⍝ Training from scratch
⍝ Trains the character-level transformer, and saves its weights and the optimiser's state.

⍝   mc examples/char-transformer/train.m -D text=$PWD/book.txt -D step=2000

use "model.m"

(Θ S L) ← train (Θ S)
save "{checkpoint}" (Θ S)
output L
