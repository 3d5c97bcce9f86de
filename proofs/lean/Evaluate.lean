import Evidence.Models.Table
/-!
# The finite model as a program: `lake env lean --run Evaluate.lean`

Each line of input is `A B R k f₀ f₁ ...`: three subsets as bit masks, a level, and the likelihoods as fractions.
Each line of output is the level-k likelihood set as a bit mask, L(A), and then L(A | R), U(A | R), W(A; B | R) and
W(A | R), or `undefined` for each of those four where L(R) = 0.
-/
open Evidence Table

def readFraction (text : String) : Option Rat :=
  match text.splitOn "/" with
  | [whole] => whole.toNat?.map Nat.cast
  | [top, bottom] => return mkRat (← top.toNat?) (← bottom.toNat?)
  | _ => none

def readMask {n : Nat} (text : String) : Option (Mask n) := text.toNat?.map fun bits t => bits.testBit t

def showMask {n : Nat} (A : Mask n) : String := toString (((List.finRange n).filter A).map (2 ^ ·.val)).sum

def showRatio : Ext Rat → String
  | .fin a => toString a
  | .inf => "oo"

def answers {n : Nat} (T : Table n) (A B R : Mask n) (k : Rat) : List String :=
  [showMask (T.likelihoodSet k), toString (T.L A)] ++
    if T.L R = 0 then .replicate 4 "undefined"
    else [toString (T.Lc A R), toString (T.Uc A R), showRatio (T.W2c A B R), showRatio (T.Wc A R)]

def evaluate (line : String) : Option String := do
  let a :: b :: r :: k :: rest := line.splitOn " " | none
  let values ← rest.mapM readFraction
  if valid : (∀ t, 0 ≤ values.get t) ∧ ∃ t, 0 < values.get t then
    " ".intercalate <|
      answers ⟨values.get, valid.1, valid.2⟩ (← readMask a) (← readMask b) (← readMask r) (← readFraction k)
  else none

def main : IO Unit := do
  for line in ← (← IO.getStdin).lines do
    let some answer := evaluate line | throw (.userError s!"cannot read: {line}")
    IO.println answer
