⍝ The derivatives of the element-wise functions and of the prelude's formulas, for `∇` and for the equations
⍝ that the faces show. Those of the elementary functions are in their rows, in lexer/primitives.cpp.
⍝
⍝ The first rule whose Y matches a node applies: see ir/edit/pattern.h. From the adjoint δY it gives that of
⍝ each operand, which is then summed over the axes that the operand lacks. A product or a quotient is 0 wherever
⍝ the adjoint in it is, even if the other factor is ∞ or NaN. `chain_both` is also 0 where that factor is.

⍝ Layer normalisation is shorter as a whole than step by step, and so is its second half.
C ← X − mean X ⋄ S ← √ (ε + mean C²) ⋄ Y ← C ÷ S ⋄ δX ← ((δY − mean δY) − Y × mean δY × Y) ÷ S
S ← √ (ε + mean X²) ⋄ Y ← X ÷ S ⋄ δX ← (δY − Y × mean δY × Y) ÷ S

Y ← softmax Z    ⋄ δZ ← Y × (δY − +/ δY × Y)
Y ← logsoftmax Z ⋄ δZ ← δY − (+/δY) × softmax Z
Y ← logsumexp Z  ⋄ δZ ← δY × softmax Z

⍝ Step by step, the two halves of this slope would cancel for a small X. It is in that of asin.
Y ← (1 − X) × (1 + X) ⋄ δX ← ¯2 × δY × X

Y ← to_real X ⋄ δX ← δY
Y ← −X        ⋄ δX ← −δY
Y ← A + B     ⋄ δA ← δY ⋄ δB ← δY
Y ← A − B     ⋄ δA ← δY ⋄ δB ← −δY
Y ← A × B     ⋄ δA ← δY × B ⋄ δB ← δY × A
Y ← A ÷ B     ⋄ δA ← δY ÷ B ⋄ δB ← −(δY × Y) ÷ B

Y ← √X           ⋄ δX ← 0.5 × δY ÷ Y
Y ← *X           ⋄ δX ← δY × Y
Y ← ⍟X           ⋄ δX ← δY ÷ X
Y ← logistic X   ⋄ δX ← δY × Y × (1 − Y)
Y ← softplus X   ⋄ δX ← δY × logistic X
Y ← tanh_slope X ⋄ δX ← ¯2 × δY × Y × tanh X

⍝ A power is flat in its base where the exponent is 0, and in its exponent where the base is 0 and the exponent
⍝ is not negative.
Y ← A pow 0
Y ← A pow 1 ⋄ δA ← δY
Y ← A pow 2 ⋄ δA ← 2 × δY × A
Y ← p pow B ⋄ δB ← δY × (Y chain ⍟p)
Y ← A pow B ⋄ δA ← (δY chain_both B) × A pow (B − 1) ⋄ δB ← δY × (Y chain ⍟ ((A = 0) ∧ 0 ≤ B) where (1, A))

⍝ Y is B − N×A. Taking N from Y keeps the two consistent where B ÷ A rounds up to a whole number.
Y ← A | B ⋄ N ← (A = 0) where (0, ⌊ (0.5 + ((to_real B) − Y) ÷ A)) ⋄ δA ← −δY × N ⋄ δB ← δY

Y ← |X             ⋄ δX ← (X = 0) where (0, δY × ×X)
Y ← C where (A, B) ⋄ δA ← C where (δY, 0) ⋄ δB ← C where (0, δY)

⍝ A NaN is what ⌈ and ⌊ choose, and otherwise a tie goes to the left. Against a constant, as in a relu, asking Y
⍝ means that B need not be kept.
Y ← k ⌈ B ⋄ δB ← (Y ≤ k) where (0, δY)
Y ← k ⌊ B ⋄ δB ← (Y ≥ k) where (0, δY)
Y ← A ⌈ k ⋄ δA ← (A < k) where (0, δY)
Y ← A ⌊ k ⋄ δA ← (A > k) where (0, δY)
Y ← A ⌈ B ⋄ C ← (A ≥ B) ∨ A ≠ A ⋄ δA ← C where (δY, 0) ⋄ δB ← C where (0, δY)
Y ← A ⌊ B ⋄ C ← (A ≤ B) ∨ A ≠ A ⋄ δA ← C where (δY, 0) ⋄ δB ← C where (0, δY)

⍝ What a first derivative leaves for a second. Where A, itself an adjoint, is 0, B was not chosen.
Y ← A chain B        ⋄ δA ← δY × B ⋄ δB ← δY chain_both A
Y ← A chain_both B   ⋄ δA ← δY chain_both B ⋄ δB ← δY chain_both A
Y ← A chain_divide B ⋄ δA ← δY ÷ B ⋄ δB ← −(δY chain_both Y) ÷ B
