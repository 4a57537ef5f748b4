" Generated from lexer/primitives.cpp by `cmake --build build --target editors`.
if exists('b:current_syntax')
  finish
endif
scriptencoding utf-8

syntax match rosettamSpecial `\v%(∘|∇|∂|²|¨|\\squared%([[:lower:][:upper:]])@!|\\partial%([[:lower:][:upper:]])@!|\\jot%([[:lower:][:upper:]])@!|\\grad%([[:lower:][:upper:]])@!|\\each%([[:lower:][:upper:]])@!|\\|/|\.)`
highlight default link rosettamSpecial Special

syntax match rosettamOperator `\v%(⧉|⍳|⍟|⍒|⍋|⍉|⌽|⌊|⌈|≥|≤|≢|≠|∨|∧|√|−|÷|×|\~|\||\\window%([[:lower:][:upper:]])@!|\\transpose%([[:lower:][:upper:]])@!|\\times%([[:lower:][:upper:]])@!|\\sqrt%([[:lower:][:upper:]])@!|\\size%([[:lower:][:upper:]])@!|\\reverse%([[:lower:][:upper:]])@!|\\or%([[:lower:][:upper:]])@!|\\min%([[:lower:][:upper:]])@!|\\max%([[:lower:][:upper:]])@!|\\log%([[:lower:][:upper:]])@!|\\iota%([[:lower:][:upper:]])@!|\\gradeup%([[:lower:][:upper:]])@!|\\gradedown%([[:lower:][:upper:]])@!|\\div%([[:lower:][:upper:]])@!|\\and%([[:lower:][:upper:]])@!|\>\=|\>|\=|\<\=|\<|-|\+|\*|!\=)`
highlight default link rosettamOperator Operator

syntax match rosettamDelimiter `\v%(⋄|≅|→|←|…|\\cong%([[:lower:][:upper:]])@!|\<-|;|\.\.\.|-\>)`
highlight default link rosettamDelimiter Delimiter

syntax match rosettamIdentifier `\v%(⍺|⍵|\\right%([[:lower:][:upper:]])@!|\\left%([[:lower:][:upper:]])@!)`
highlight default link rosettamIdentifier Identifier

syntax match rosettamName `\v%(%(\\zeta%([[:lower:][:upper:]])@!|\\xi%([[:lower:][:upper:]])@!|\\vartheta%([[:lower:][:upper:]])@!|\\varsigma%([[:lower:][:upper:]])@!|\\varrho%([[:lower:][:upper:]])@!|\\varpi%([[:lower:][:upper:]])@!|\\varphi%([[:lower:][:upper:]])@!|\\varepsilon%([[:lower:][:upper:]])@!|\\upsilon%([[:lower:][:upper:]])@!|\\theta%([[:lower:][:upper:]])@!|\\tau%([[:lower:][:upper:]])@!|\\sigma%([[:lower:][:upper:]])@!|\\rho%([[:lower:][:upper:]])@!|\\psi%([[:lower:][:upper:]])@!|\\pi%([[:lower:][:upper:]])@!|\\phi%([[:lower:][:upper:]])@!|\\omega%([[:lower:][:upper:]])@!|\\nu%([[:lower:][:upper:]])@!|\\mu%([[:lower:][:upper:]])@!|\\lambda%([[:lower:][:upper:]])@!|\\kappa%([[:lower:][:upper:]])@!|\\gamma%([[:lower:][:upper:]])@!|\\eta%([[:lower:][:upper:]])@!|\\epsilon%([[:lower:][:upper:]])@!|\\delta%([[:lower:][:upper:]])@!|\\chi%([[:lower:][:upper:]])@!|\\beta%([[:lower:][:upper:]])@!|\\alpha%([[:lower:][:upper:]])@!|\\Xi%([[:lower:][:upper:]])@!|\\Upsilon%([[:lower:][:upper:]])@!|\\Theta%([[:lower:][:upper:]])@!|\\Sigma%([[:lower:][:upper:]])@!|\\Psi%([[:lower:][:upper:]])@!|\\Pi%([[:lower:][:upper:]])@!|\\Phi%([[:lower:][:upper:]])@!|\\Omega%([[:lower:][:upper:]])@!|\\Lambda%([[:lower:][:upper:]])@!|\\Gamma%([[:lower:][:upper:]])@!|\\Delta%([[:lower:][:upper:]])@!)|[[:lower:][:upper:]])%(%(\\zeta%([[:lower:][:upper:]])@!|\\xi%([[:lower:][:upper:]])@!|\\vartheta%([[:lower:][:upper:]])@!|\\varsigma%([[:lower:][:upper:]])@!|\\varrho%([[:lower:][:upper:]])@!|\\varpi%([[:lower:][:upper:]])@!|\\varphi%([[:lower:][:upper:]])@!|\\varepsilon%([[:lower:][:upper:]])@!|\\upsilon%([[:lower:][:upper:]])@!|\\theta%([[:lower:][:upper:]])@!|\\tau%([[:lower:][:upper:]])@!|\\sigma%([[:lower:][:upper:]])@!|\\rho%([[:lower:][:upper:]])@!|\\psi%([[:lower:][:upper:]])@!|\\pi%([[:lower:][:upper:]])@!|\\phi%([[:lower:][:upper:]])@!|\\omega%([[:lower:][:upper:]])@!|\\nu%([[:lower:][:upper:]])@!|\\mu%([[:lower:][:upper:]])@!|\\lambda%([[:lower:][:upper:]])@!|\\kappa%([[:lower:][:upper:]])@!|\\gamma%([[:lower:][:upper:]])@!|\\eta%([[:lower:][:upper:]])@!|\\epsilon%([[:lower:][:upper:]])@!|\\delta%([[:lower:][:upper:]])@!|\\chi%([[:lower:][:upper:]])@!|\\beta%([[:lower:][:upper:]])@!|\\alpha%([[:lower:][:upper:]])@!|\\Xi%([[:lower:][:upper:]])@!|\\Upsilon%([[:lower:][:upper:]])@!|\\Theta%([[:lower:][:upper:]])@!|\\Sigma%([[:lower:][:upper:]])@!|\\Psi%([[:lower:][:upper:]])@!|\\Pi%([[:lower:][:upper:]])@!|\\Phi%([[:lower:][:upper:]])@!|\\Omega%([[:lower:][:upper:]])@!|\\Lambda%([[:lower:][:upper:]])@!|\\Gamma%([[:lower:][:upper:]])@!|\\Delta%([[:lower:][:upper:]])@!)|%([[:lower:][:upper:]0-9_₀-₉ₐ-ₜ′']))*`

syntax match rosettamFunction `\v%(σ|ρ|π|where|unstack|uniform|total|tanh|tan|stack|split|solve|sinh|sin|shuffle|pow|normal|logdet|log1p|load|lgamma|join|expm1|exists|erfc|erf|eigh|digamma|detach|det|custom|cosh|cos|cholesky|atan|asin|argmin|argmax|acos|\\sigma%([[:lower:][:upper:]])@!|\\rho%([[:lower:][:upper:]])@!|\\pi%([[:lower:][:upper:]])@!)%(%([[:lower:][:upper:]0-9_₀-₉ₐ-ₜ′']))@!`
highlight default link rosettamFunction Function

syntax match rosettamNumber `\v%(¯|_)?%(%([0-9]+%(\.[0-9]+)?|\.[0-9]+)%([eE][-+¯_]?[0-9]+)?|%(∞|\\infty%([[:lower:][:upper:]])@!))`
highlight default link rosettamNumber Number

syntax match rosettamKeyword `\v%(^|[;⋄{])@<=\s*%(%(window|use|seed|save|precision|output|input|if|for|axis|assert)|state%(\s+\\?[[:lower:][:upper:]])@=)%(%([[:lower:][:upper:]0-9_₀-₉ₐ-ₜ′']))@!%(\s*%(:|%(←|\<-)))@!|%([}])@<=\s*%(until|else\s+if|else)%(%([[:lower:][:upper:]0-9_₀-₉ₐ-ₜ′']))@!`
highlight default link rosettamKeyword Keyword

syntax match rosettamString `\v"[^"]*"`
highlight default link rosettamString String

syntax match rosettamComment `\v%(⍝|#).*`
highlight default link rosettamComment Comment

let b:current_syntax = 'rosettam'
