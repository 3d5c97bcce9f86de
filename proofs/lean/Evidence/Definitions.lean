/-!
# Definitions

Everything that the statements in `Claims/` mention. Lean checks the proofs; a reader must check this file.
`Θ` is any parameter set, `K` any ordered field. Numbers in brackets are equations of Bickel (2019).
-/
open Lean.Grind
namespace Evidence
variable {K Θ ι : Type} [Field K] [LE K] [LT K]

/-! ## Hypotheses -/

/-- A hypothesis is any subset of the parameter set. -/
abbrev Hyp (Θ : Type) := Θ → Prop
def univ : Hyp Θ := fun _ => True
def empty : Hyp Θ := fun _ => False
def inter (A B : Hyp Θ) : Hyp Θ := fun t => A t ∧ B t
def compl (A : Hyp Θ) : Hyp Θ := fun t => ¬ A t
def Sub (A B : Hyp Θ) : Prop := ∀ t, A t → B t
/-- `H` is the union of the family `F`. -/
def IsUnion (F : ι → Hyp Θ) (H : Hyp Θ) : Prop := ∀ t, H t ↔ ∃ i, F i t
/-- Non-empty and disjoint. -/
def Apart (A B : Hyp Θ) : Prop := (∃ t, A t) ∧ (∃ t, B t) ∧ ∀ t, A t → ¬ B t
/-- `R` has points both inside and outside `H`, so that odds of `H` given `R` can exist. -/
def Splits (H R : Hyp Θ) : Prop := Apart (inter H R) (inter (compl H) R)

/-! ## Likelihoods -/

/-- `s` is the least upper bound in [0, ∞) of `g` on `A`. So the supremum of the empty set is 0. -/
structure IsSup (g : ι → K) (A : ι → Prop) (s : K) : Prop where
  nonneg : 0 ≤ s
  upper : ∀ t, A t → g t ≤ s
  least : ∀ b, 0 ≤ b → (∀ t, A t → g t ≤ b) → s ≤ b

/-- A bounded likelihood `f`, not zero throughout, with its supremum `S A` on each set. `S A` need not be attained. -/
structure Model (Θ K : Type) [Field K] [LE K] [LT K] where
  f : Θ → K
  f_nonneg : ∀ t, 0 ≤ f t
  S : Hyp Θ → K
  isSup : ∀ A, IsSup f A (S A)
  pos : 0 < S univ

/-! ## Ratios that may be infinite -/

inductive Ext (K : Type) | fin (a : K) | inf
  deriving DecidableEq

def Ext.le : Ext K → Ext K → Prop
  | _, .inf => True
  | .inf, .fin _ => False
  | .fin a, .fin b => a ≤ b

/-- Division with 0/0 = 1 and a/0 = ∞. -/
def ediv [DecidableEq K] (a b : K) : Ext K :=
  if b = 0 then (if a = 0 then .fin 1 else .inf) else .fin (a / b)

def Ext.inv [DecidableEq K] : Ext K → Ext K
  | .inf => .fin 0
  | .fin a => ediv 1 a

/-! ## Measures of evidence -/

variable (M : Model Θ K)
/-- (1): likeliness L(H). -/
def L (H : Hyp Θ) : K := M.S H / M.S univ
/-- (2): L(H | R). Claims about it assume L(R) > 0. -/
def Lc (H R : Hyp Θ) : K := L M (inter H R) / L M R
/-- Unlikeliness U(H). -/
def U (H : Hyp Θ) : K := L M (compl H)
/-- U(H | R). -/
def Uc (H R : Hyp Θ) : K := Lc M (compl H) R
/-- The points whose likelihood is within a factor `k` of the supremum. -/
def likelihoodSet (k : K) : Hyp Θ := fun t => M.S univ ≤ k * M.f t

section
variable [DecidableEq K]
/-- (3): weight of evidence W(A; B). -/
def W2 (A B : Hyp Θ) : Ext K := ediv (M.S A) (M.S B)
/-- (4): W(A; B | R). -/
def W2c (A B R : Hyp Θ) : Ext K := W2 M (inter A R) (inter B R)
/-- W(H | R). -/
def Wc (H R : Hyp Θ) : Ext K := W2c M H (compl H) R
/-- W(H). -/
def W (H : Hyp Θ) : Ext K := Wc M H univ
end

/-! ## Bayes factors, for Theorem 2 -/

/-- `m` lies between the infimum and the supremum of `f` on `A`, as the mean of `f` under any prior on `A` does. -/
def Between (A : Hyp Θ) (m : K) : Prop := (∀ lo, (∀ t, A t → lo ≤ M.f t) → lo ≤ m) ∧ m ≤ M.S A

/-- `x` is a ratio of such means. Every Bayes factor (10) of `A` against `B` is one. -/
def RatioOfMeans (A B : Hyp Θ) (x : K) : Prop := ∃ m n, Between M A m ∧ Between M B n ∧ 0 < n ∧ x = m / n

/-- Definition 1 for one `R`, repaired: a prior for each hypothesis in (11), and one direction of (13). -/
structure RelevantAndSufficient (R : Hyp Θ) (w : Hyp Θ → K) : Prop where
  bayes : ∀ H, Splits H R → RatioOfMeans M (inter H R) (inter (compl H) R) (w H)
  coherent : ∀ A B, Splits A R → Splits B R → Sub A B → w A ≤ w B

/-- The same demands on a measure `v A B` of one hypothesis against another: it rises in `A` and falls in `B`. -/
structure Admissible (v : Hyp Θ → Hyp Θ → K) : Prop where
  bayes : ∀ A B, Apart A B → RatioOfMeans M A B (v A B)
  coherent : ∀ A B A' B', Apart A B → Apart A' B' → Sub A A' → Sub B' B → v A B ≤ v A' B'

end Evidence
