import Evidence.Suprema
/-!
# A computable model: rational likelihoods on a finite frame

`Evaluate.lean` runs these functions for comparison with the Python engine. Each is proved equal to its namesake in
`Definitions.lean`.
-/
namespace Evidence

def largest {Θ : Type} (f : Θ → Rat) (points : List Θ) : Rat :=
  points.foldr (fun t s => if s ≤ f t then f t else s) 0

theorem largest_isSup {Θ : Type} (f : Θ → Rat) (points : List Θ) : IsSup f (· ∈ points) (largest f points) := by
  induction points with
  | nil => exact ⟨by simp [largest], by simp, fun _ h _ => h⟩
  | cons t rest ih =>
    have step : largest f (t :: rest) = if largest f rest ≤ f t then f t else largest f rest := rfl
    have := ih.nonneg
    exact ⟨by grind, fun u _ => by have := ih.upper u; grind,
      fun b hb hu => by have := ih.least b hb (by grind); have := hu t; grind⟩

structure Table (n : Nat) where
  f : Fin n → Rat
  nonneg : ∀ t, 0 ≤ f t
  pos : ∃ t, 0 < f t

namespace Table
variable {n : Nat} (T : Table n)

/-- A subset that can be computed with. -/
abbrev Mask (n : Nat) := Fin n → Bool
def Mask.hyp (A : Mask n) : Hyp (Fin n) := fun t => A t
def Mask.all : Mask n := fun _ => true
def Mask.inter (A B : Mask n) : Mask n := fun t => A t && B t
def Mask.compl (A : Mask n) : Mask n := fun t => !A t

def S (A : Mask n) : Rat := largest T.f ((List.finRange n).filter A)
def L (H : Mask n) : Rat := T.S H / T.S .all
def Lc (H R : Mask n) : Rat := T.L (H.inter R) / T.L R
def Uc (H R : Mask n) : Rat := T.Lc H.compl R
def W2c (A B R : Mask n) : Ext Rat := ediv (T.S (A.inter R)) (T.S (B.inter R))
def Wc (H R : Mask n) : Ext Rat := T.W2c H H.compl R
def likelihoodSet (k : Rat) : Mask n := fun t => T.S .all ≤ k * T.f t

theorem S_isSup (A : Mask n) : IsSup T.f A.hyp (T.S A) := by
  have : A.hyp = (· ∈ (List.finRange n).filter A) := by funext t; simp [Mask.hyp]
  exact this ▸ largest_isSup _ _

open Classical in
noncomputable def model : Model (Fin n) Rat where
  f := T.f
  f_nonneg := T.nonneg
  S A := T.S fun t => A t
  isSup A := by
    have : Mask.hyp (fun t => decide (A t)) = A := by funext t; simp [Mask.hyp]
    simpa only [this] using T.S_isSup fun t => A t
  pos := by
    obtain ⟨t, ht⟩ := T.pos
    have := (T.S_isSup fun t => univ t).upper t (@decide_eq_true _ (propDecidable _) trivial); grind

theorem hyp_all : (univ : Hyp (Fin n)) = Mask.all.hyp := by funext t; simp [Mask.hyp, Mask.all, univ]
theorem hyp_inter (A B : Mask n) : inter A.hyp B.hyp = (A.inter B).hyp := by
  funext t; simp [Mask.hyp, Mask.inter, inter]
theorem hyp_compl (A : Mask n) : compl A.hyp = A.compl.hyp := by funext t; simp [Mask.hyp, Mask.compl, compl]

theorem S_eq (A : Mask n) : T.model.S A.hyp = T.S A := (T.model.isSup _).unique (T.S_isSup A)
theorem L_eq (H : Mask n) : Evidence.L T.model H.hyp = T.L H := by simp only [Evidence.L, hyp_all, S_eq, L]
theorem Lc_eq (H R : Mask n) : Evidence.Lc T.model H.hyp R.hyp = T.Lc H R := by
  simp only [Evidence.Lc, hyp_inter, L_eq, Lc]
theorem Uc_eq (H R : Mask n) : Evidence.Uc T.model H.hyp R.hyp = T.Uc H R := by
  simp only [Evidence.Uc, hyp_compl, Lc_eq, Uc]
theorem W2c_eq (A B R : Mask n) : Evidence.W2c T.model A.hyp B.hyp R.hyp = T.W2c A B R := by
  simp only [Evidence.W2c, W2, hyp_inter, S_eq, W2c]
theorem Wc_eq (H R : Mask n) : Evidence.Wc T.model H.hyp R.hyp = T.Wc H R := by
  simp only [Evidence.Wc, hyp_compl, W2c_eq, Wc]
theorem likelihoodSet_eq (k : Rat) : Evidence.likelihoodSet T.model k = (T.likelihoodSet k).hyp := by
  funext t; simp only [Evidence.likelihoodSet, hyp_all, S_eq]; simp [Mask.hyp, likelihoodSet, model]

end Table
end Evidence
